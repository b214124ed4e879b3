"""Time order from innovations: the stability test's idea, for a record that is already running.

Each series is whitened by its own past. If x drives y through a causal system and nothing leads back,
y's innovations depend on x's past and present innovations and on no later ones, whatever the noise on
y. Haugh and Pierce's test of residual cross-correlation is the classical relative.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np
import scipy

from bench import Array, Between, Verdict

from .common import SIGNIFICANCE, impartially, refusal, standardised
from .lagged import lagged_products
from .whitening import deseasoned, whitened

SHORTEST = 12
MOST_LAG = 4096
# Innovations are clipped at this many deviations, so that two outliers that happen to meet prove nothing.
_CLIP = 4.0
# Spectral lines that whitening left are cut down to this many times the mean power.
_LINE = 30.0
# Lag k weighs exp(−k / 64) / (k + 4). A significant window adds its log p-value at this weight, at any lag.
_FAR_WEIGHT = 1 / 8


@dataclass(frozen=True)
class Side:
    """The dependence at the lags on one side of zero.

    energy: the weighted sum of the squared scores.
    last: the end of the most significant window of lags, or 0 if none is significant.
    log_p: the logarithm of that window's p-value, allowing for its choice.
    """

    energy: float
    last: int
    log_p: float


@dataclass(frozen=True)
class Dependence:
    """How two innovations go together, from lag −K to K. x leads at positive lags.

    scores: their cross-correlation, times √n.
    instant: the log p-value at lag 0.
    """

    scores: Array
    ahead: Side
    behind: Side
    instant: float

    @property
    def lean(self) -> float:
        """The log ratio of the two sides' energies."""
        return math.log(self.ahead.energy) - math.log(self.behind.energy)

    @property
    def log_p(self) -> float:
        """The log p-value of any correlation at all."""
        return min(0.0, math.log(3) + min(self.ahead.log_p, self.behind.log_p, self.instant))


def innovations(x: Array, y: Array, max_lag: Annotated[int, Between(1)] = MOST_LAG) -> Verdict:
    """Time order from innovations: each series is whitened by its own past, and the cause's surprises come first.

    forward is the energy of the whitened cross-correlation at the lags where x leads. Short lags weigh
    most, and a significant window counts at any lag. The confidence is log(forward / backward). The
    p-value is the winning side's, allowing for both sides and for the choice of window.

    max_lag: the longest delay looked for, or a quarter of the length if that is less.
    """

    def method(x: Array, y: Array) -> Verdict:
        found = dependence(*whitened(x, y), max_lag)
        lean = found.lean if abs(found.lean) > 1e-9 else 0.0
        winner, loser = (found.ahead, found.behind) if lean > 0 else (found.behind, found.ahead)
        p_value, note = min(1.0, 2 * math.exp(winner.log_p)), ""
        if p_value >= SIGNIFICANCE:
            linked = found.log_p < math.log(SIGNIFICANCE)
            note = "The series are linked, but neither clearly leads." if linked else "No significant link at any lag."
        elif loser.last and abs(lean) < math.log(2):
            note = "There is about as much dependence on either side."
        return Verdict(lean, found.ahead.energy, found.behind.energy, not note, p_value, note, {"window": winner.last})

    return refusal(x, y, SHORTEST) or impartially(method, x, y)


def dependence(x: Array, y: Array, max_lag: int = MOST_LAG) -> Dependence:
    """The dependence between two nearly white series of unit variance.

    A sharp season counts towards the lean, where it is some evidence, but never towards significance.
    """
    reach = max(1, min(max_lag, len(x) // 4))
    scores, tested, redundancy = _correlated(x, y, reach)
    if rests := deseasoned(x, y):
        _, tested, redundancy = _correlated(*rests, reach)
    ahead, behind = (
        _side(scores[lags] ** 2, tested[lags], redundancy)
        for lags in (slice(reach + 1, None), slice(reach - 1, None, -1))
    )
    return Dependence(scores, ahead, behind, math.log(2) + float(scipy.special.log_ndtr(-math.sqrt(tested[reach]))))


def _correlated(x: Array, y: Array, reach: int) -> tuple[Array, Array, float]:
    """The scores, their squares in units of what independence would give, and `_redundancy`."""
    n, size = len(x), scipy.fft.next_fast_len(len(x) + reach, real=True)
    overlap = n - np.abs(np.arange(-reach, reach + 1))
    x, y = standardised(np.clip(x, -_CLIP, _CLIP)), standardised(np.clip(y, -_CLIP, _CLIP))

    def correlation(first: np.ndarray, second: np.ndarray) -> Array:
        np.conjugate(first, out=first)
        first *= second
        return np.asarray(scipy.fft.irfft(first, size, overwrite_x=True))

    def near(sums: Array) -> Array:
        return np.asarray(np.concatenate([sums[-reach:], sums[: reach + 1]]) / overlap)

    # Where both series are agitated at once, chance products are larger too.
    agitation = np.maximum(near(correlation(scipy.fft.rfft(x * x, size), scipy.fft.rfft(y * y, size))), 1)
    sums = correlation(_without_lines(x, size), _without_lines(y, size))
    scores = near(sums) * np.sqrt(overlap)
    # Under independence all lags are alike, so their own mean square is their variance, white or not.
    # Outstanding ones are capped, or a true link would hide itself by raising it.
    variance = float(sums @ sums) / n**2
    variance -= np.maximum(scores**2 - 9 * variance, 0) @ overlap / n**2
    return scores, scores**2 / (max(variance, 1e-12) * agitation), _redundancy(sums[reach + 1 : -reach][:20_000])


def _without_lines(series: Array, size: int) -> np.ndarray:
    spectrum = scipy.fft.rfft(series, size)
    power = spectrum.real**2 + spectrum.imag**2
    lines = np.flatnonzero(power > _LINE * len(series))
    spectrum[lines] *= np.sqrt(_LINE * len(series) / power[lines])
    return np.asarray(spectrum)


def _redundancy(sums: Array) -> float:
    """How many neighbouring lags count as one, judged far from zero. It exceeds 1 where whitening was incomplete."""
    if len(sums) < 16 or not sums.any():
        return 1.0
    together = lagged_products(sums, sums, min(32, len(sums) // 4))[1:] / (sums @ sums)
    return max(1.0, 1 + 2 * float(together @ together - len(together) / len(sums)))


@lru_cache(maxsize=32)
def _windows(reach: int) -> tuple[np.ndarray, np.ndarray, Array, Array]:
    """Windows' starts, stops and log shares of the significance level, and the lags' own weights.

    The windows are 1, 4, 16, … lags wide and overlap by half. The shares favour short delays.
    """
    spans = [
        (width, np.arange(0, reach - width + 1, max(1, width // 2)))
        for width in (4**power for power in range(12))
        if width <= reach
    ]
    start = np.concatenate([starts for _, starts in spans])
    width = np.concatenate([np.full(len(starts), width) for width, starts in spans])
    share, lags = np.maximum(1, width // 2) / (start + width) ** 1.5, np.arange(1, reach + 1)
    return start, start + width, np.log(share / share.sum()), np.exp(-lags / 64) / (lags + 4)


def _side(squares: Array, tested: Array, redundancy: float) -> Side:
    start, stop, log_share, weights = _windows(len(squares))
    freedom, cumulative = np.maximum(1, (stop - start) / redundancy), np.concatenate([[0], np.cumsum(tested)])
    mean = np.maximum((cumulative[stop] - cumulative[start]) / (stop - start), 1)
    # Chernoff's bound picks the window, and the χ² tail is then worked out for that one alone.
    bound = 0.5 * freedom * (mean - 1 - np.log(mean))
    best = int(np.argmax(bound + log_share))
    tail = float(scipy.special.chdtrc(freedom[best], freedom[best] * mean[best]))
    log_p = min(0.0, float((math.log(tail) if tail > 0 else -bound[best]) - log_share[best]))
    surplus = max(0.0, math.log(SIGNIFICANCE) - log_p)
    return Side(float(weights @ squares) + _FAR_WEIGHT * surplus + 1e-12, int(stop[best]) if surplus else 0, log_p)
