"""A series' innovations: what its trend, its own past and its season do not predict."""

import math

import numpy as np
import scipy

from bench import Array

from .common import detrended, standardised
from .lagged import Lagged

MOST_ORDER = 32
# Whitening lifts no frequency by more than the reciprocal of this, so a band with no power stays quiet.
RIDGE = 3e-3
# A season is looked for in this many samples, and must stand out by this many of the correlations' deviations.
SEARCHED, _SEASON_Z = 2**17, 3.5
# A series whose innovations repeat more than this is a periodic excitation. Its cycle is the signal.
_MOSTLY_PERIODIC = 0.7


def whitened(x: Array, y: Array, ridge: float = RIDGE) -> tuple[Array, Array]:
    """The innovations of both series, at unit variance."""
    order = min(MOST_ORDER, len(x) // 8)
    return _surprises(x, order, ridge), _surprises(y, order, ridge)


def deseasoned(x: Array, y: Array) -> tuple[Array, Array] | None:
    """Two innovations without the sharp season that the autoregression left in them, or None if there is none.

    Two such seasons correlate at some lag, whether or not the series are linked.
    """
    if period := _period(x[:SEARCHED], y[:SEARCHED]):
        rests = _without_season(x, period), _without_season(y, period)
        if min(rest @ rest for rest in rests) > (1 - _MOSTLY_PERIODIC) * len(x):
            return standardised(rests[0]), standardised(rests[1])
    return None


def repetition(x: Array, y: Array) -> Array:
    """The sum of the two series' autocovariances, times their length, at the lags up to half of it."""
    size = scipy.fft.next_fast_len(len(x) + len(x) // 2, real=True)
    spectra = scipy.fft.rfft(np.array([x, y]), size)
    return np.asarray(scipy.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=0), size)[: len(x) // 2 + 1])


def _surprises(series: Array, order: int, ridge: float) -> Array:
    # A steep trend would be all the variance, and the ridge would swamp the rest.
    series = detrended(series)
    gram = Lagged([series], order, ridge).gram(order)
    weights = scipy.linalg.lapack.dposv(gram[:-1, :-1], gram[:-1, -1])[1]
    return standardised(np.convolve(series, np.concatenate([[1.0], -weights]), "valid"))


def _period(x: Array, y: Array) -> int:
    """The whole number of samples after which the two repeat themselves, or 0."""
    candidates = np.arange(4, len(x) // 8 + 1)
    if len(candidates) < 8:
        return 0
    repeats = repetition(np.clip(x, -4, 4), np.clip(y, -4, 4))
    # The least of four multiples counts as much as their mean, since an echo shows at one lag only.
    multiples = repeats[np.outer([1, 2, 3, 4], candidates)]
    evidence = multiples.min(axis=0) + multiples.mean(axis=0)
    best = int(np.argmax(evidence))
    spread = math.sqrt(math.pi / 2) * float(np.abs(repeats[1:]).mean())
    return int(candidates[best]) if evidence[best] > _SEASON_Z * spread else 0


def _without_season(series: Array, period: int) -> Array:
    phases = np.arange(len(series)) % period
    return np.asarray(series - (np.bincount(phases, series) / np.bincount(phases))[phases])
