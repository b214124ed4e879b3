"""What the three stability tests share: the window, its units, and the step from two gains to a verdict."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from bench import Array, Verdict

from ..common import SIGNIFICANCE, refusal, root_mean_square, standardised
from ..link import NO_LINK, Link
from ..link import SHORTEST as MIN_LINKED
from ..little_data import is_predictable
from ..spectra import default_segment, power_spectrum

Scale = Literal["rms", "none", "dc"]
SHORTEST = 8


def toeplitz(series: Array) -> Array:
    """T(v): the matrix that convolves with `series`, from rest."""
    n, padded = len(series), np.concatenate([np.zeros(len(series) - 1), series])
    size = padded.itemsize
    return np.ndarray((n, n), float, padded, (n - 1) * size, (size, -size)).copy()


def residual_deviation(cause: Array, effect: Array, order: int) -> float:
    """The deviation of what `order` taps on the cause, from rest, leave of the effect."""
    regressors = toeplitz(cause)[:, :order]
    residual = (
        effect - regressors @ scipy.linalg.lstsq(regressors, effect, lapack_driver="gelsy", check_finite=False)[0]
    )
    return math.sqrt(residual @ residual / (len(effect) - order))


@dataclass(frozen=True)
class Windows:
    """The start of both series, each with a root mean square of 1.

    `units` holds the root mean squares that they have under the chosen `scale`. Gains are computed
    and judged without them, so that floors, ceilings and thresholds do not depend on the user's units.
    """

    x: Array
    y: Array
    units: tuple[float, float]


@dataclass(frozen=True)
class Rule:
    """Gains are clipped to `floor` and `ceiling`. They are bounded below `bounded`, and diverge above `diverged`."""

    floor: float
    bounded: float
    diverged: float
    ceiling: float


def windows_of(x: Array, y: Array, window: int, scale: Scale) -> Windows | Verdict:
    """The first `window` samples after any silence that both series begin with, or why there are none."""
    start = 0 if x[0] or y[0] else int(np.argmax((x != 0) | (y != 0)))
    first, second = x[start : start + window], y[start : start + window]
    if refused := refusal(first, second, min(SHORTEST, window), "series' window"):
        return refused
    sizes = root_mean_square(first), root_mean_square(second)
    units = sizes if scale == "none" else (1.0, 1.0)
    if scale == "dc":
        units = 1 / _zero_frequency(x[start:] / sizes[0]), 1 / _zero_frequency(y[start:] / sizes[1])
    return Windows(first / sizes[0], second / sizes[1], units)


def verdict_of(
    windows: Windows, gains: tuple[float, float], rule: Rule, details: dict[str, float], doubt: str = ""
) -> Verdict:
    """log(backward / forward), decided where one γ is bounded and the other diverges, and there is no `doubt`."""
    smaller, larger = sorted(gains)
    forward, backward = (math.log(min(max(gain, rule.floor), rule.ceiling)) for gain in gains)
    tilt = 2 * (math.log(windows.units[1]) - math.log(windows.units[0]))
    confidence = (backward - tilt) - (forward + tilt)
    if smaller >= rule.ceiling or abs(confidence) < 1e-9:
        confidence = 0.0
    if smaller >= rule.bounded:
        doubt = "Both gains are large: there is more noise than allowed, or the record does not start at rest."
    elif larger <= rule.diverged and not doubt:
        doubt = "Neither gain diverges: both directions may be stable."
    elif confidence * (backward - forward) <= 0 and not doubt:
        doubt = "The lean comes from the series' units."
    elif not doubt and _fits_by_chance(*(windows.x, windows.y)[:: 1 if forward < backward else -1]):
        doubt = NO_LINK
    note = doubt or (f"The larger γ is at least {rule.ceiling:.0e}." if larger >= rule.ceiling else "")
    ratio = windows.units[1] / windows.units[0]
    details = {"window": len(windows.x), **details}
    return Verdict(
        confidence, gains[0] * ratio * ratio, gains[1] / ratio / ratio, not doubt, note=note, details=details
    )


def _fits_by_chance(cause: Array, effect: Array) -> bool:
    """Whether the bounded gain proves nothing. A filter maps a smooth or sparse series to almost any other such."""
    if len(cause) < MIN_LINKED or not is_predictable(standardised(cause)):
        return False
    return Link(cause, effect).p_value >= SIGNIFICANCE


def _zero_frequency(series: Array) -> float:
    return math.sqrt(max(power_spectrum(series, max(2, default_segment(len(series))))[0], 1e-30))
