"""The methods' panels in ``bench infer --plot``. Each draws into a matplotlib subfigure."""

from typing import Any

import numpy as np

from bench import Array

from . import sic
from .link import Link
from .stability import noiseless


def lagged_dependence(figure: Any, x: Array, y: Array, names: tuple[str, str]) -> None:
    """The innovations' cross-correlation, out to the lags that matter."""
    axes = figure.subplots()
    found = Link(x, y).damped
    reach = len(found.scores) // 2
    shown = min(reach, max(20, 2 * found.ahead.last, 2 * found.behind.last))
    axes.axhspan(-2, 2, color="0.9")
    axes.vlines(np.arange(-shown, shown + 1), 0, found.scores[reach - shown : reach + shown + 1])
    axes.axvline(0, color="0.5", linewidth=0.5)
    axes.set(title="Lagged dependence, with each series' own past removed", ylabel="standard errors")
    axes.set_xlabel(f"← {names[1]} leads          lag in samples          {names[0]} leads →")


def spectra_and_gain(figure: Any, x: Array, y: Array, names: tuple[str, str]) -> None:
    """The two spectra, and their ratio."""
    left, right = figure.subplots(1, 2)
    sxx, syy, segment = sic.spectra_of(x, y)
    frequencies = np.fft.rfftfreq(segment)
    left.legend([left.semilogy(frequencies, spectrum)[0] for spectrum in (sxx, syy)], names)
    left.set(title="Spectra, at unit variance", xlabel="cycles per sample")
    right.semilogy(frequencies, syy / sxx, color="0.25")
    right.set(title=f"Squared gain, {names[0]} → {names[1]}", xlabel="cycles per sample")


def gain_growth(figure: Any, x: Array, y: Array, names: tuple[str, str]) -> None:
    """γ against the window's length, in both directions."""
    axes = figure.subplots()
    lengths = np.unique(np.linspace(2, min(len(x), noiseless.DEFAULT_WINDOW), 40).astype(int))
    verdicts = [noiseless.stability(x, y, int(length)) for length in lengths]
    lines = axes.semilogy(lengths, [(verdict.forward, verdict.backward) for verdict in verdicts])
    axes.legend(lines, [f"{names[0]} → {names[1]}", f"{names[1]} → {names[0]}"])
    axes.set(title="Stability: from rest and without noise, only the true direction stays bounded")
    axes.set(xlabel=f"samples N\n{verdicts[-1].note}", ylabel="γ")
