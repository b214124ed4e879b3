"""How two nearly white series go together at each lag, with p-values that assume neither normality nor stationarity.

Three things make the p-values hold.

1. Each lag's sum of products is divided by the root of its own sum of squared products. One coincidence of two
   outliers or two steps then scores about 1, however large they are, and a changing variance does no harm.
2. What whitening left over widens the null distribution, by Bartlett's formula and by the far lags.
3. The best window of lags is compared with the same window at large time shifts, after Yuan and Shou (2024).
   A cycle that both series have scores as well there, and so proves nothing.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from bench import Array

from .common import SIGNIFICANCE
from .lagged import lagged_products
from .stretches import Indices, Stretches

MAX_LAG = 4096
# Values are clipped at this many deviations, so that an outlier does not drown the rest.
_CLIP = 3.5
# Lag k weighs exp(−k / 64) / (k + 4). A significant window adds its log p-value at this weight, at any lag.
_FAR_WEIGHT = 1 / 8
# A shifted window counts against the real one if it has this share of its excess over chance.
_RIVAL = 0.7
_MAX_FREEDOM = 48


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
        return min(self.ahead.log_p, self.behind.log_p, self.instant)


def dependence(x: Array, y: Array, stretches: Stretches, max_lag: int = MAX_LAG, share: float = 1.0) -> Dependence:
    """The dependence between two nearly white series of unit variance, out to a quarter of a typical stretch."""
    reach = min(max_lag, stretches.max_lag(4))
    present = stretches.spaced(np.ones(len(x)), reach)
    x, y = (_tamed(stretches.spaced(series, reach), present) for series in (x, y))
    far = min(2 * len(x) // 3, 3 * MAX_LAG + reach)
    sums, squares = cross_sums(x, y, far), cross_sums(x * x, y * y, far)
    pairs = len(x) - np.abs(np.arange(-far, far + 1.0)) if stretches.whole else cross_sums(present, present, far)
    pairs = np.maximum(pairs, 1)
    near = slice(far - reach, far + reach + 1)
    scores = sums[near] / np.sqrt(pairs[near])
    sums *= sums
    # A true correlation r raises the squared products by 2r², which is no sign of an outlier.
    tested = sums / np.maximum(squares - 2 * sums / pairs, pairs / 2 + squares / 4)
    variance, redundancy = _bartlett(x, y)
    peak, block = int(np.argmax(tested[near])) - reach, min(round(4 + 3 * redundancy), len(x) // 12 + 1)
    variance = max(variance, _clustering(x, y, peak, block))
    tested /= max(variance, float(tested.sum() - tested[near].sum()) / max(1, 2 * (far - reach)))
    # Where whitening left much over, that variance rests on few independent values.
    tested /= 1 + 0.1 * min(redundancy - 1, 3.5) + min(redundancy - 1, 4) / math.sqrt(pairs[far])
    shifts = _Shifts(tested, pairs, redundancy)
    sides = []
    for sign in (1, -1):
        start, stop, log_p = _best_window(tested[far + sign :: sign][:reach], redundancy)
        log_p = shifts.allowing(log_p - math.log(0.35 * share), min(sign * (start + 1), sign * stop), stop - start)
        surplus = max(0.0, math.log(SIGNIFICANCE) - log_p)
        energy = _windows(reach)[3] @ scores[reach + sign :: sign] ** 2 + _FAR_WEIGHT * surplus + 1e-12
        sides.append(Side(float(energy), stop if surplus else 0, log_p))
    instant = math.log(2) + float(scipy.special.log_ndtr(-math.sqrt(tested[far])))
    return Dependence(scores, sides[0], sides[1], shifts.allowing(instant - math.log(0.3 * share), 0, 1))


def cross_sums(x: Array, y: Array, reach: int) -> Array:
    """Σₜ x[t] y[t + k], for k from −`reach` to `reach`."""
    size = scipy.fft.next_fast_len(len(x) + reach, real=True)
    product = scipy.fft.rfft(x, size).conj()
    product *= scipy.fft.rfft(y, size)
    sums = scipy.fft.irfft(product, size, overwrite_x=True)
    return np.concatenate([sums[-reach:], sums[: reach + 1]])


def _tamed(series: Array, present: Array) -> Array:
    """The series at unit variance, with its outliers clipped and its spectral lines cut down. Gaps stay zero."""
    n, size = float(present.sum()), scipy.fft.next_fast_len(len(series), real=True)

    def scaled(values: Array) -> tuple[Array, float]:
        values = (values - values @ present / n) * present
        spread = math.sqrt(values @ values / n) or 1.0
        return values / spread, spread

    # An outlier hides lesser ones, and a drift beneath them all. So both steps are repeated while they change much.
    for _ in range(3):
        clipped, spread = scaled(np.clip(series, -_CLIP, _CLIP))
        # Where the outliers are the signal, as with steps, the rest is only what whitening left over.
        if spread < 0.8 and clipped[1:] @ clipped[:-1] > max(0.15 * n, float(series[1:] @ series[:-1])):
            spread = 1.0
        else:
            series = clipped
        spectrum = scipy.fft.rfft(series, size)
        if (gains := _flattening(spectrum.real**2 + spectrum.imag**2, n)).min() < 1:
            series = scaled(scipy.fft.irfft(spectrum * gains, size)[: len(series)])[0]
        if spread > 0.8:
            break
    return series


def _flattening(power: Array, n: float) -> Array:
    """Gains that cut down a periodogram's lines, and a drift too slow for the autoregression to have removed."""
    # White noise exceeds this power at some frequency in one record of forty.
    gains = np.minimum(1, (math.log(n) + 3) * n / (power + 1e-300))
    stop, kept = len(power) // 32, gains * power
    level = max(n, kept[stop : 4 * stop + 4].mean())
    while stop >= 4:
        band = slice(stop // 4 if stop >= 16 else 0, stop)
        if (excess := kept[band].mean() / level) > 1 + 3 / math.sqrt(stop):
            gains[band] /= excess
        stop //= 4
    return np.sqrt(gains)


def _bartlett(x: Array, y: Array) -> tuple[float, float]:
    """The variance of a score between independent series like these, and how many neighbouring lags count as one."""
    lags = min(32, len(x) // 4)
    first, second = (lagged_products(series, series, lags) for series in (x, y))
    first, second = (np.concatenate([each[:0:-1], each]) / (each[0] or 1.0) for each in (first, second))
    covariances = np.convolve(first, second)
    variance = max(1.0, float(covariances[2 * lags]))
    return variance, max(1.0, float(covariances @ covariances) / variance**2 - 4 * lags / len(x))


def _clustering(x: Array, y: Array, lag: int, block: int) -> float:
    """How much more the products at `lag` vary in blocks than singly. It is large where one slow event makes them."""
    products = x[max(0, -lag) : len(x) - max(0, lag)] * y[max(0, lag) : len(y) - max(0, -lag)]
    products -= products.mean()
    total = np.cumsum(products)
    sums = total[block:] - total[:-block]
    return float(sums @ sums / block / (products @ products + 1e-300))


@dataclass(frozen=True)
class _Shifts:
    """The squared scores at all lags, near and far, and the number of pairs of samples behind each."""

    tested: Array
    pairs: Array
    redundancy: float

    def allowing(self, log_p: float, first: int, width: int) -> float:
        """The larger of a window's `log_p` and the log of twice the share of time shifts that do as well."""
        if log_p > math.log(SIGNIFICANCE):
            return min(0.0, log_p)
        far, own = len(self.tested) // 2, len(self.tested) // 2 + first
        total = np.concatenate([[0], np.cumsum(self.tested - 1)])
        excess, share = total[width:] - total[:-width], self.pairs[width // 2 :][: len(total) - width] / self.pairs[far]
        # A cycle's score grows with the overlap, and chance does not. So only what is beyond chance is scaled up.
        chance = 2 * math.sqrt(2 * width * self.redundancy)
        excess = np.minimum(excess, chance) + np.maximum(excess - chance, 0) / np.maximum(share, 1 / 3)
        rivals = excess >= _RIVAL * excess[own]
        # The response itself may be long.
        skipped = width + min(far // 6, MAX_LAG) + 1
        rivals[max(0, own - skipped) : own + skipped + 1] = False
        if not rivals.any():
            return log_p
        # A shift does as well if a rival lies as near to it as the window lies to zero.
        distance = max(abs(first), abs(first + width - 1)) + 1
        gaps = np.diff(np.flatnonzero(rivals), prepend=-len(rivals))
        covered = np.minimum(gaps, 2 * distance + 1).sum() / max(1, len(rivals) - 2 * skipped)
        return max(log_p, min(0.0, math.log(2 * covered)))


@lru_cache(maxsize=32)
def _windows(reach: int) -> tuple[Indices, Indices, Array, Array]:
    """Windows' starts, stops and log shares of the significance level, and the lags' own weights.

    The windows are 1, 2, 4, … lags wide and overlap by half. The shares favour short delays.
    """
    spans = [
        (width, np.arange(0, reach - width + 1, max(1, width // 2)))
        for width in (2**power for power in range(24))
        if width <= reach
    ]
    start = np.concatenate([starts for _, starts in spans])
    width = np.concatenate([np.full(len(starts), width) for width, starts in spans])
    share, lags = np.maximum(1, width // 2) / (start + width) ** 1.5, np.arange(1, reach + 1)
    return start, start + width, np.log(share / share.sum()), np.exp(-lags / 64) / (lags + 4)


def _best_window(tested: Array, redundancy: float) -> tuple[int, int, float]:
    """The start, the stop and the log p-value of the most significant window of squared scores."""
    start, stop, log_share, _ = _windows(len(tested))
    # However wide a window, the level of chance is not known well enough for a slight excess to count.
    freedom = np.maximum(1, 1 / (redundancy / (stop - start) + 1 / _MAX_FREEDOM))
    cumulative = np.concatenate([[0], np.cumsum(tested)])
    mean = np.maximum((cumulative[stop] - cumulative[start]) / (stop - start), 1)
    # Chernoff's bound picks the window, and the χ² tail is then worked out for that one alone.
    bound = 0.5 * freedom * (mean - 1 - np.log(mean))
    best = int(np.argmax(bound + log_share))
    tail = float(scipy.special.chdtrc(freedom[best], freedom[best] * mean[best]))
    log_p = (math.log(tail) if tail > 0 else -bound[best]) - log_share[best]
    return int(start[best]), int(stop[best]), min(0.0, float(log_p))
