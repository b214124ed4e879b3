"""The methods' panels in ``bench infer --plot``. Each draws into a matplotlib subfigure."""

from typing import Any

import numpy as np

from bench import Array

from . import sic
from .stability import noiseless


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
    axes.set(xlabel="samples N", ylabel="γ")
