"""A series' innovations: what its trend and its own past do not predict."""

import numpy as np
import scipy

from bench import Array

from .common import detrended, standardised
from .lagged import Lagged
from .stretches import Stretches

MAX_ORDER = 32
# Whitening lifts no frequency by more than the reciprocal of this, so a band with no power stays quiet.
RIDGE = 3e-3
# All but no ridge: it only keeps noiseless data regular.
FAINT_RIDGE = 1e-9


def whitened(x: Array, y: Array, stretches: Stretches, ridge: float = RIDGE) -> tuple[Array, Array, Stretches]:
    """The innovations of both series, at unit variance, and the stretches that they cover."""
    (first, left), (second, _) = innovations_of(x, stretches, ridge), innovations_of(y, stretches, ridge)
    return first, second, left


def innovations_of(series: Array, stretches: Stretches, ridge: float = RIDGE) -> tuple[Array, Stretches]:
    """The same for one series."""
    # A steep trend would be all the variance, and the ridge would swamp the rest.
    series, order = detrended(series), min(MAX_ORDER, stretches.max_lag(8))
    gram = Lagged([series], order, ridge, stretches).gram(order)
    weights = scipy.linalg.lapack.dposv(gram[:-1, :-1], gram[:-1, -1])[1]
    rows, left = stretches.trimmed(order)
    return standardised(np.convolve(series, np.concatenate([[1.0], -weights]))[: len(series)][rows]), left
