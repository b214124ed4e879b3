"""Two tests for a link that is plain to the eye, where correlations have too few samples or events to prove it."""

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from bench import Array

from .dependence import cross_sums
from .stretches import Stretches

# An event is an innovation of this many deviations. Its response is summed over each of these numbers of samples.
_EVENT_SIZE, _WIDTHS, _MAX_EVENTS = 4.0, (2, 8, 24), 64
_MAX_SHORT = 128
# An exact response divides the squared residuals by this much, in series whose own pasts leave this much.
_MIN_RATIO, _MIN_UNPREDICTABLE = 4.0, 0.04


def few_events(x: Array, y: Array, stretches: Stretches, share: float) -> float:
    """The p-value of one series' moving right after each of a few steps or spikes of the other, from innovations.

    Each event's response is ranked among those at all other times, and the ranks are combined by Fisher's method.
    The best one is left out, since one coincidence proves nothing. Time shifts that do as well set a floor.
    `share` is this test's share of the significance level.
    """
    x, y = (stretches.spaced(series, _WIDTHS[-1]) for series in (x, y))
    n, p_values = len(x), [1.0]
    for cause, effect in ((x, y), (y, x)):
        if len(times := _events(cause)) < 2:
            continue
        for width in (width for width in _WIDTHS if 8 * width < n):
            moves = np.abs(np.convolve(effect, np.ones(width))[width - 1 :]).round(9)
            ordered = np.sort(moves)
            rarities = -np.log(1 - np.searchsorted(ordered, moves[times]) / n)
            fisher = len(_WIDTHS) / share * scipy.special.gammaincc(len(times) - 1, rarities.sum() - rarities.max())
            if fisher < 1:
                excess = -np.log(1 - np.searchsorted(ordered, moves) / n) - 1
                shifted = cross_sums(np.bincount(times, minlength=n).astype(float), excess, n - 1)
                rivals, distance = shifted >= 0.6 * shifted[n - 1], np.abs(np.arange(1 - n, n)) / (width + 4)
                # The nearer shifts count apart, since a burst that both series have scores well only there.
                floor = max(rivals[(distance > 2) & (distance < limit)].mean() for limit in (16, n))
                p_values.append(max(fisher, 3 * floor))
    return float(min(p_values))


def _events(innovations: Array) -> list[int]:
    """The times of the largest innovations that stand apart."""
    sizes, times = np.abs(innovations).round(9), list[int]()
    large = np.flatnonzero(sizes > _EVENT_SIZE)
    for time in large[np.argsort(-sizes[large], kind="stable")[:_MAX_EVENTS]].tolist():
        if all(abs(time - other) > _WIDTHS[-1] for other in times):
            times.append(time)
    return times


def exact_response(x: Array, y: Array) -> float:
    """For a short record, the p-value of a filter on one series that explains nearly all that is new in the other.

    The largest innovations are left out, so that a step or an outlier proves nothing. Neither do series that are so
    smooth or so periodic that anything fits them.
    """
    if len(x) > _MAX_SHORT or is_predictable(x) or is_predictable(y):
        return 1.0
    orders = [lags for lags in (1, 2, 4, 7, 12) if len(x) >= 2 * lags + 5]
    return min(1.0, 10 * min(_f_test(*pair, lags) for pair in ((x, y), (y, x)) for lags in orders))


def _f_test(cause: Array, effect: Array, lags: int) -> float:
    causes, effects = (sliding_window_view(series, lags + 1) for series in (cause, effect))
    target = effects[:, -1]
    alone = _residuals(effects[:, -1 - min(lags, 2 + len(cause) // 30) : -1], target)
    kept = np.argsort(np.abs(alone))[: -max(2, len(target) // 8)]
    # The effect's own lags join in as far as the length allows.
    own = min(lags, max(0, (len(cause) - 2 * lags - 6) // 2))
    together = _residuals(np.column_stack([effects[:, lags - own : lags], causes]), target)
    ratio, count = np.mean(alone[kept] ** 2) / (np.mean(together[kept] ** 2) + 1e-4), own + lags + 1
    freedom = len(target) - count - 2
    return float(scipy.special.fdtrc(count, freedom, (ratio - 1) * freedom / count)) if ratio > _MIN_RATIO else 1.0


def is_predictable(series: Array) -> bool:
    """Whether a standardised series' own past leaves next to nothing of it: it is smooth, periodic or mostly flat."""
    windows, steps = sliding_window_view(series, min(12, len(series) // 4 + 1) + 1), np.diff(series)
    residuals = _residuals(windows[:, :-1], windows[:, -1])
    return bool(min(np.median(residuals**2), np.median((steps - np.median(steps)) ** 2)) < _MIN_UNPREDICTABLE)


def _residuals(regressors: Array, target: Array) -> Array:
    regressors = np.column_stack([np.ones(len(target)), regressors])
    return np.asarray(target - regressors @ np.linalg.lstsq(regressors, target, 1e-8)[0])
