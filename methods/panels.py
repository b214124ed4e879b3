"""The methods' panels in ``bench infer --plot``.

Each draws into a matplotlib subfigure, or returns False where it does not apply. `verdict` is the answer that the
figure illustrates, and one sample lasts `step` times `unit`.
"""

from textwrap import fill
from typing import Any

import numpy as np
import scipy

from bench import Array, Verdict

from . import sic
from .auto import response
from .common import standardised
from .link import SHORTEST, Link
from .stability import noiseless
from .stretches import Indices, Stretches

Names = tuple[str, str]
# A response is fitted to this many samples, and the fit is shown on at least so many, if the stretches allow.
_MAX_FITTED, _MIN_SHOWN = 100_000, 250


def fitted_response(
    figure: Any,
    x: Array,
    y: Array,
    names: Names,
    verdict: Verdict,
    given: Array | None,
    breaks: Indices,
    step: float,
    unit: str,
) -> bool:
    """The effect's response to a lasting rise in the cause, and the fit of the effect by the cause and by `given`."""
    if verdict.direction == "undecided":
        return False
    (cause, effect), names = ((x, y), names) if verdict.direction == "x->y" else ((y, x), names[::-1])
    stretches = Stretches.of(len(x), breaks).head(_MAX_FITTED)
    cause, effect, *others = (each[: stretches.n] for each in (cause, effect, *(() if given is None else given.T)))
    # A delay beyond the fit's reach is taken out first, and put back for the drawing.
    lag, order = int(np.nan_to_num(verdict.lag)), response.order_for(stretches)
    shift = max(0, lag - order // 2)
    target, *sources = (stretches.levelled(standardised(each)) for each in (effect, cause, *others))
    sources[0] = response.delayed(sources[0], shift, stretches)
    left, right = figure.subplots(1, 2, width_ratios=[2, 3])

    taps = response.Autoregression.best(target, sources, stretches).taps
    lags = np.arange(shift - 1, max(2 * lag, lag + order) + 1)
    rise = scipy.signal.lfilter(-taps[1], taps[0], 1.0 * (lags >= shift)) * effect.std() / cause.std()
    left.plot(lags * step, rise, marker="." if len(lags) < 60 else "", color="0.15")
    left.axhline(0, color="0.5", linewidth=0.5)
    if np.isfinite(verdict.lag):
        left.axvline(lag * step, color="0.5", linestyle=":", label="delay")
        left.legend()
    left.set(title="Fitted linear response", ylabel=fill(f"change in {names[1]}", 26), xlim=(-1.5 * step, None))
    left.set_xlabel(fill(f"{unit} after a lasting rise of 1 in {names[0]}", 48))
    left.locator_params("x", integer=step >= 1, nbins=6)

    rows, remaining = stretches.trimmed(order)
    unexplained = response.without_response(target, sources, stretches)
    fitted = effect[rows] - (unexplained - unexplained.mean()) * effect.std()
    length = min(max(_MIN_SHOWN, 4 * lag), remaining.typical)
    excerpts = remaining.frames(length, length)[:, None] + np.arange(length)
    shown = excerpts[effect[rows][excerpts].var(axis=1).argmax()]
    right.plot(np.arange(length) * step, effect[rows][shown], color="0.7", label="measured")
    right.plot(np.arange(length) * step, fitted[shown], color="0.15", linewidth=0.8, label="fitted")
    right.set(
        title=f"The effect, fitted from the cause{' and the other drivers' * bool(others)}", ylabel=fill(names[1], 26)
    )
    right.set_xlabel(f"{unit}, in the part of the record that varies most")
    right.margins(y=0.2)
    right.legend(ncols=2, loc="upper right", borderpad=0)
    return True


def lagged_dependence(
    figure: Any, x: Array, y: Array, names: Names, given: Array | None, breaks: Indices, step: float, unit: str
) -> bool:
    """The innovations' cross-correlation, out to the lags that matter."""
    stretches = Stretches.of(len(x), breaks)
    if len(x) < SHORTEST or stretches.refusal():
        return False
    x, y = (stretches.levelled(standardised(each)) for each in (x, y))
    found = Link(x, y, stretches).damped
    axes, reach = figure.subplots(), len(found.scores) // 2
    shown = min(reach, max(20, 2 * found.ahead.last, 2 * found.behind.last))
    axes.axhspan(-2, 2, color="0.9")
    axes.vlines(np.arange(-shown, shown + 1) * step, 0, found.scores[reach - shown : reach + shown + 1])
    axes.axvline(0, color="0.5", linewidth=0.5)
    alone = ", before any other column is controlled for" * (given is not None)
    axes.set(title=f"Lagged dependence, with each series' own past removed{alone}", ylabel="standard errors")
    axes.set_xlabel(f"← {names[1]} leads          lag in {unit}          {names[0]} leads →")
    return True


def spectra_and_gain(figure: Any, x: Array, y: Array, names: Names, verdict: Verdict, step: float, unit: str) -> bool:
    """The two spectra, and their ratio from cause to effect, where spectral independence supports the answer."""
    if not _supports(sic.sic(x, y), verdict):
        return False
    left, right = figure.subplots(1, 2)
    sxx, syy, segment = sic.spectra_of(x, y)
    frequencies, label = np.fft.rfftfreq(segment, step), f"cycles per {unit.removesuffix('s')}"
    left.legend([left.semilogy(frequencies, spectrum)[0] for spectrum in (sxx, syy)], names)
    left.set(title="Spectra, at unit variance", xlabel=label)
    way = 1 if verdict.direction == "x->y" else -1
    right.semilogy(frequencies, (syy / sxx) ** way, color="0.25")
    right.set(title=f"Their ratio, {' / '.join(names[::-way])}", xlabel=label)
    return True


def gain_growth(figure: Any, x: Array, y: Array, names: Names, verdict: Verdict) -> bool:
    """γ against the window's length in both directions, where the stability test decides as the answer does."""
    if not _supports(noiseless.stability(x, y), verdict):
        return False
    axes = figure.subplots()
    lengths = np.unique(np.linspace(2, min(len(x), noiseless.DEFAULT_WINDOW), 40).astype(int))
    verdicts = [noiseless.stability(x, y, int(length)) for length in lengths]
    lines = axes.semilogy(lengths, [(each.forward, each.backward) for each in verdicts])
    axes.legend(lines, [f"{names[0]} → {names[1]}", f"{names[1]} → {names[0]}"])
    axes.set(title="Stability: the gain stays bounded in one direction only", xlabel="samples used", ylabel="gain γ")
    return True


def _supports(own: Verdict, answer: Verdict) -> bool:
    return own.direction == answer.direction != "undecided"
