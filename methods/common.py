"""What several methods need: refusing a pair, scaling a series, and treating x and y exactly alike."""

import math
from collections.abc import Callable

import numpy as np

from bench import Array, Verdict

SIGNIFICANCE = 0.05


def undecided(note: str) -> Verdict:
    """No lean at all, and why."""
    return Verdict(0.0, decided=False, note=note)


def refusal(x: Array, y: Array, shortest: int, what: str = "series") -> Verdict | None:
    """The verdict on a pair that is too short or constant, or None if there is something to work with."""
    if len(x) < shortest:
        return undecided(f"Too short: this needs at least {shortest} samples.")
    if any(series[0] == series[-1] and series.min() == series.max() for series in (x, y)):
        return undecided(f"One {what} is constant.")
    return None


def root_mean_square(series: Array) -> float:
    """√⟨v²⟩, in any units that a float can hold."""
    value = math.sqrt(np.vdot(series, series) / len(series))
    if not 1e-140 < value < 1e140 and (peak := float(np.abs(series).max())):
        return peak * root_mean_square(series / peak)
    return value


def standardised(series: Array) -> Array:
    """A copy with mean 0 and variance 1."""
    centred: Array = series - np.add.reduce(series) / len(series)
    centred *= 1 / (root_mean_square(centred) or 1.0)
    return centred


def detrended(series: Array) -> Array:
    """A standardised copy without its linear trend."""
    times = np.arange(len(series), dtype=float)
    times -= times[-1] / 2
    series = standardised(series)
    times *= -(times @ series) / (times @ times)
    times += series
    return standardised(times)


def precedence(x: Array, y: Array) -> int:
    """An arbitrary order on standardised series: 1 or -1, flipping under a swap, or 0 if they are equal."""
    for stop in (8, len(x)):
        gaps = x[:stop] - y[:stop]
        if len(clear := np.flatnonzero(np.abs(gaps) > 1e-9)):
            return 1 if gaps[clear[0]] > 0 else -1
    return 0


def impartially(method: Callable[[Array, Array], Verdict], x: Array, y: Array) -> Verdict:
    """Apply `method` to the standardised pair in a fixed order, so that rounding cannot favour an argument."""
    x, y = standardised(x), standardised(y)
    order = precedence(x, y)
    if order == 0:
        return undecided("The two series are the same, apart from their units.")
    return method(x, y) if order > 0 else method(y, x).swapped()
