"""The test under known distortions of the output: the convex part of section 2.1 of Shah and Saligrama (2017)."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from bench import Array, Between, Verdict

from . import convex
from .noisy import LOUDEST, PEAK_FACTOR, RULE, Eta, noise_bound, verdict_with_noise
from .windows import Scale, Windows, toeplitz, windows_of

DEFAULT_WINDOW, LONGEST_WINDOW = 32, 100
# The estimated bound on the noise's root mean square, in residual deviations.
ENERGY_FACTOR = 1.25


def stability_iqc(
    x: Array,
    y: Array,
    eta: Eta = None,
    noise: Literal["energy", "peak"] = "energy",
    weighting: tuple[float, ...] = (1.0,),
    sector: Annotated[float, Between(0, 0.99)] = 0.0,
    saturation: bool = False,
    shift: Annotated[int, Between(0, LONGEST_WINDOW // 2)] = 0,
    constraint: Callable[[Any], Sequence[Any]] | None = None,
    window: Annotated[int, Between(2, LONGEST_WINDOW)] = DEFAULT_WINDOW,
    scale: Scale = "rms",
) -> Verdict:
    """The stability test under quadratic constraints, for an output that was distorted in a known way.

    forward = min ‖T(g)‖² over the g for which y is a distortion of g∗x + w, with w in the noise set.
    Each direction gets the same allowances. The record must start at rest.

    eta: the noise bound, in the units left by scale. By default estimated, alike for both directions.
    noise: eta bounds the root mean square (energy) or each sample (peak) of the weighted noise.
    weighting: taps of a filter that the noise passes first. 1..-0.9 forgives slow noise.
    sector: the sensor's gain may move anywhere within 1 ± sector.
    saturation: samples that share a series' highest or lowest value may stand for any beyond it.
    shift: the time stamps may be wrong by up to this many samples.
    constraint: from Python, a function from the cvxpy expression w to a list of convex constraints
        on it, in the units left by scale. It replaces the noise set.
    window: samples used. Time grows as about its fifth power.
    scale: as for stability.
    """
    import cvxpy as cp

    windows = windows_of(x, y, window, scale)
    if not isinstance(windows, Windows):
        return windows
    n = len(windows.x)
    weights = toeplitz(np.r_[weighting, np.zeros(n)][:n])

    def deviation(cause: Array, effect: Array, order: int) -> float:
        low, high = _possible_outputs(effect, 0.0, saturation, shift)
        known = low == high
        rows = (weights @ ~known == 0) & known
        regressors, target = (
            (weights @ toeplitz(cause))[rows, : order + shift],
            (weights @ np.where(known, low, 0))[rows],
        )
        residual = target - regressors @ np.linalg.lstsq(regressors, target)[0] if rows.any() else target
        return math.sqrt(residual @ residual / max(1, len(target) - order - shift))

    def gain(cause: Array, effect: Array, bound: float) -> float:
        def allowed(error: Any) -> Sequence[Any]:
            if constraint:
                return constraint(error * windows.units[effect is windows.y])
            if noise == "peak":
                return convex.peak_bound(bound)(weights @ error)
            return [cp.norm(weights @ error) <= bound * math.sqrt(n)]

        return convex.squared_gain(cause, *_possible_outputs(effect, sector, saturation, shift), allowed, RULE.ceiling)

    factor = PEAK_FACTOR if noise == "peak" else ENERGY_FACTOR
    if constraint:
        eta = math.nan
    return verdict_with_noise(windows, noise_bound(windows, factor, deviation) if eta is None else eta, gain, LOUDEST)


def _possible_outputs(recorded: Array, sector: float, saturation: bool, shift: int) -> tuple[Array, Array]:
    """The least and the greatest value that each sample may have had before it was distorted."""
    low, high = np.sort([recorded / (1 + sector), recorded / (1 - sector)], axis=0)
    if saturation:
        for limits, extreme, beyond in ((low, recorded.min(), -np.inf), (high, recorded.max(), np.inf)):
            if np.count_nonzero(clipped := recorded == extreme) > 1:
                limits[clipped] = beyond
    # Stamped early, the output has lost its first samples. A smaller error is this one and a delay in g,
    # which costs no gain, so the largest shift attains the minimum over all of them.
    unknown = np.full(shift, np.inf)
    return np.r_[-unknown, low][: len(low)], np.r_[unknown, high][: len(high)]
