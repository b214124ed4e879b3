"""A series' response to others: how late it comes, its sign, and what is left of the series without it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from bench import Array

from ..common import SIGNIFICANCE, standardised
from ..lagged import Lagged
from ..link import Finding, Link
from ..stretches import Stretches
from .nonlinear import bends

MAX_ORDER = 16
_RIDGE = 1e-7
# A score must reach this to date a response.
_MIN_SCORE = 2.5


def lag_and_sign(link: Link, direction: int) -> tuple[float, float]:
    """The delay at which the effect's innovations follow the cause's most closely, and whether they go the same way.

    `direction` is 1 if x is the cause, and −1 if y is. The lag is NaN if no delay of 0 or more stands out. The sign is
    NaN then too, and where the effect follows the cause's distance from its mean.
    """
    # Single samples date it best, and of those the fully whitened ones give the sharper peak.
    sharp = (Finding(each) for each in (link.white, link.damped) if each.log_p < math.log(SIGNIFICANCE))
    finding = next(sharp, link.strongest) if link.strongest.linear else link.strongest
    found, centre = finding.dependence, len(finding.dependence.scores) // 2
    # Beyond the significant window, a high score is a few events that happen to meet.
    reach = min(centre, (found.ahead if direction > 0 else found.behind).last * 5 // 4 + 16)
    after, before = (found.scores[centre::step][: reach + 1] for step in (direction, -direction))
    lag = int(np.argmax(after**2 - 2 * np.log(8 + np.arange(reach + 1))))
    if abs(after[lag]) < max(_MIN_SCORE, 0.5 * np.abs(before[1:]).max()):
        return math.nan, math.nan
    return float(lag * finding.block), float(np.sign(after[lag])) if finding.linear else math.nan


def delayed(series: Array, lag: int, stretches: Stretches) -> Array:
    """A standardised series `lag` samples late, and at its mean where its stretch does not reach back so far."""
    return standardised(np.roll(series, lag) * (stretches.positions >= lag)) if lag > 0 else series


def without_response(target: Array, sources: Sequence[Array], stretches: Stretches) -> Array:
    """What is left of a standardised series without its response to the present and the past of `sources`.

    The response is fitted as A(q)·target = Σ B(q)·source + innovation, and what is left is innovation / A(q). Where it
    fits better, each source may be bent before the filter, and the response after it. The first `order_for` samples
    of each stretch cannot be fitted, and are left out of the result.
    """
    skipped = order_for(stretches)
    rows, _ = stretches.trimmed(skipped)
    fit = Autoregression.best(target, sources, stretches)
    left = fit.disturbance(stretches)
    if len(target) >= 60 * len(sources):
        response = standardised(np.where(stretches.positions >= skipped, target - left, 0))
        curves = [each for series in (*sources, response) for each in bends(series)]
        curved = Autoregression.best(target, [*sources, *curves], stretches)
        if curved.criterion < fit.criterion:
            left = curved.disturbance(stretches)
    return left[rows]


def order_for(stretches: Stretches) -> int:
    """The most lags that a response is fitted with."""
    return min(MAX_ORDER, stretches.max_lag(12))


@dataclass(frozen=True)
class Autoregression:
    """A fit of the first of `series`: its innovation is the sum of each series convolved with its row of `taps`."""

    series: Sequence[Array]
    taps: Array
    criterion: float

    @classmethod
    def best(cls, target: Array, sources: Sequence[Array], stretches: Stretches) -> "Autoregression":
        """The fit whose order has the least corrected AIC."""
        series, lags, lapack = [target, *sources], order_for(stretches), scipy.linalg.lapack
        lagged, count = Lagged(series, lags, _RIDGE, stretches), len(series)
        # The sources' present first, then all series lag by lag, and last the target's present.
        columns = np.r_[lags * count + 1 : (lags + 1) * count, : lags * count, lags * count]
        factor, n = lapack.dpotrf(lagged.gram(lags)[np.ix_(columns, columns)])[0], lagged.rows(lags)
        sizes = np.arange(1, lags + 2) * count - 1
        sums = np.cumsum(factor[::-1, -1] ** 2)[::-1][sizes]
        criteria = np.log(sums) + 2 * sizes / np.maximum(n - 2 * sizes, 1e-3)
        order = int(np.argmin(criteria))
        weights = lapack.dtrtrs(factor[: sizes[order], : sizes[order]], factor[: sizes[order], -1])[0]
        return cls(series, np.r_[1, -weights].reshape(order + 1, count).T, float(criteria[order]))

    def disturbance(self, stretches: Stretches) -> Array:
        """The innovations, coloured again by the target's own dynamics."""
        n, (rows, _) = len(self.series[0]), stretches.trimmed(order_for(stretches))
        fitted = sum(np.convolve(series, taps)[:n] for series, taps in zip(self.series, self.taps, strict=True))
        innovations, size = np.zeros(n), scipy.fft.next_fast_len(n + min(2 * n, 4096), real=True)
        innovations[rows] = np.asarray(fitted)[rows]
        innovations[rows] -= innovations[rows].mean()
        # A little damping keeps a pole on the unit circle from ringing round the whole transform.
        poles = self.taps[0] * (1 - 2 / size) ** np.arange(self.taps.shape[1])
        return np.asarray(scipy.fft.irfft(scipy.fft.rfft(innovations, size) / scipy.fft.rfft(poles, size), size)[:n])


def explained(cause: Array, effect: Array, lag: int, stretches: Stretches) -> float:
    """The share of a standardised effect's variance that its response to the cause accounts for."""
    cause, effect, stretches = stretches.aligned(cause, effect, max(0, lag - order_for(stretches) // 2))
    effect = standardised(effect)
    left = without_response(effect, [standardised(cause)], stretches)
    whole = effect[stretches.trimmed(order_for(stretches))[0]]
    return float(np.clip(1 - left.var() / (whole.var() + 1e-12), 0, 1))
