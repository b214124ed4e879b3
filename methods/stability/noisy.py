"""The test with bounded noise: programs 9 to 11 of the paper."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np

from bench import Array, Between, Verdict

from . import convex, interior_point
from .noiseless import squared_gain
from .windows import Rule, Scale, Windows, residual_deviation, verdict_of, windows_of

DEFAULT_WINDOW, LONGEST_WINDOW = 64, 400
RULE = Rule(floor=1e-6, bounded=20.0, diverged=1e3, ceiling=1e6)
# A bound above this share of a window's root mean square leaves too little signal to vouch for.
LOUDEST = 0.5
# The estimated bound, in residual deviations, and its least value, in root mean squares.
PEAK_FACTOR, QUIETEST = 2.5, 1e-3

Eta = Annotated[float, Between(0, 1e300)] | None


def stability_noisy(
    x: Array,
    y: Array,
    eta: Eta = None,
    window: Annotated[int, Between(2, LONGEST_WINDOW)] = DEFAULT_WINDOW,
    scale: Scale = "rms",
    solver: Literal["structured", "cvxpy"] = "structured",
) -> Verdict:
    """The stability test with noise of at most η on each sample.

    forward = min ‖T(g)‖² over the impulse responses g with |y − g∗x| ≤ η, and the confidence is
    log(backward / forward). The record must start at rest.

    eta: the bound, in the units left by scale. By default 2.5 times the smaller residual deviation of
        the two least-squares fits, alike for both directions.
    window: samples used, from the start of the response. Time grows as its cube.
    scale: as for stability.
    solver: structured is an interior-point method for this program. cvxpy is the slow reference.
    """
    windows = windows_of(x, y, window, scale)
    if not isinstance(windows, Windows):
        return windows

    def gain(cause: Array, effect: Array, bound: float) -> float:
        if bound >= np.abs(effect).max():
            return 0.0
        if bound < interior_point.SMALLEST_BOUND:
            return min(squared_gain(cause, effect), RULE.ceiling)
        if solver == "cvxpy":
            return convex.squared_gain(cause, effect, effect, convex.peak_bound(bound), RULE.ceiling)
        return interior_point.squared_gain(cause, effect, bound, RULE.ceiling)

    return verdict_with_noise(windows, noise_bound(windows, PEAK_FACTOR) if eta is None else eta, gain, LOUDEST)


def verdict_with_noise(
    windows: Windows, eta: float, gain: Callable[[Array, Array, float], float], loudest: float
) -> Verdict:
    """The verdict from ``gain(cause, effect, bound)`` in both directions, with `eta` brought to each effect's units."""
    bounds = eta / windows.units[1], eta / windows.units[0]
    gains = gain(windows.x, windows.y, bounds[0]), gain(windows.y, windows.x, bounds[1])
    doubt = "The noise bound is too large beside the signal." if max(bounds) >= loudest else ""
    return verdict_of(windows, gains, RULE, {"eta": eta}, doubt)


def noise_bound(
    windows: Windows, factor: float, deviation: Callable[[Array, Array, int], float] = residual_deviation
) -> float:
    """`factor` times the smaller residual deviation of the two fits, with a tap for every four samples."""
    order = max(1, len(windows.x) // 4)
    forward, backward = deviation(windows.x, windows.y, order), deviation(windows.y, windows.x, order)
    return min(max(factor * forward, QUIETEST) * windows.units[1], max(factor * backward, QUIETEST) * windows.units[0])
