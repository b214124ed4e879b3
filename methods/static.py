"""The static asymmetries: what the scatter of one series against the other says, with time left out.

If y = f(x) + g(x)·ε with noise ε that is independent of x, then a model of that form seldom fits the other way round.
That covers additive noise (Hoyer and others, 2009), location-scale noise (Immer and others, 2023) and linear links
with non-Gaussian noise (Shimizu and others, 2006). A linear link between Gaussian series shows nothing.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from bench import Array, Verdict

from .common import impartially, refusal, standardised
from .link import if_linked

SHORTEST = 40
# Beyond this many samples, evenly spaced ones stand for all.
MAX_POINTS = 3000
# The difference of the two directions must exceed this many standard errors, judged from so many runs of samples.
DECIDED_T, _RUNS = 3.0, 10
# No scale or spacing counts as smaller than this share of a deviation, so that rounded values have a density.
_RESOLUTION = 0.02


@dataclass(frozen=True)
class LocationScale:
    """The fit of effect = f(cause) + g(cause)·noise.

    basis: the functions of the cause from which f and g are made, as orthonormal columns.
    residuals: effect − f(cause).
    scale: g(cause).
    """

    basis: Array
    residuals: Array
    scale: Array

    @classmethod
    def fit(cls, cause: Array, effect: Array) -> "LocationScale":
        """By least squares on two standardised series: first the effect, and then the size of its residuals."""
        basis = smooth_basis(cause)
        residuals = effect - basis @ (effect @ basis)
        sizes = np.abs(residuals)
        return cls(basis, residuals, np.maximum(basis @ (sizes @ basis), 0.2 * sizes.mean()) + _RESOLUTION / 10)

    def log_likelihoods(self, cause: Array) -> Array:
        """log p(cause) + log p(effect | cause) for each sample, with both densities estimated from the data."""
        return np.asarray(log_density(cause) + log_density(self.residuals / self.scale) - np.log(self.scale))


def static(x: Array, y: Array) -> Verdict:
    """The static asymmetries: only in the true direction is the noise independent of the input.

    forward is the mean log-likelihood of y = f(x) + g(x)·ε, with smooth f and g and with free distributions of x and
    ε. The confidence is forward − backward. The verdict is decided where that is over three standard errors and the
    series are linked. Time order plays no part, so this is for responses that are over within a sample.
    """

    def method(x: Array, y: Array) -> Verdict:
        x, y = thinned(x), thinned(y)
        forward, backward = (LocationScale.fit(*pair).log_likelihoods(pair[0]) for pair in ((x, y), (y, x)))
        runs = np.array([run.mean() for run in np.array_split(forward - backward, _RUNS)])
        confidence = float(forward.mean() - backward.mean())
        decided = abs(confidence) * math.sqrt(_RUNS - 1) > DECIDED_T * float(runs.std()) + 1e-9
        note = "" if decided else "The two directions fit about equally well."
        return Verdict(confidence, float(forward.mean()), float(backward.mean()), decided, note=note)

    return refusal(x, y, SHORTEST) or if_linked(impartially(method, x, y), x, y)


def thinned(series: Array) -> Array:
    """At most `MAX_POINTS` samples from all over a series, standardised."""
    if len(series) > MAX_POINTS:
        # Steps of the golden ratio are in tune with no cycle.
        series = series[np.sort((np.arange(MAX_POINTS) * (math.sqrt(5) - 1) / 2 % 1 * len(series)).astype(int))]
    return standardised(series)


def smooth_basis(series: Array) -> Array:
    """Orthonormal columns that span a constant and a few smooth functions of a standardised series."""
    squashed, count = np.tanh(series / 2), 2 if len(series) < 40 else 4 if len(series) < 300 else 6
    columns = np.vstack([series, np.polynomial.chebyshev.chebvander(squashed, count).T])
    # A series with few distinct values has fewer independent functions.
    sizes, directions = scipy.linalg.lapack.dsyev(columns @ columns.T)[:2]
    kept = sizes > 1e-8 * sizes[-1]
    return np.asarray(columns.T @ (directions[:, kept] / np.sqrt(sizes[kept])))


def log_density(values: Array) -> Array:
    """The log density at each value, from the spacing of its neighbours in rank (Vasicek, 1976)."""
    n, order = len(values), np.argsort(values)
    ranks, reach, ordered = np.arange(n), max(1, round(math.sqrt(n) / 2)), values[order]
    low, high = np.maximum(ranks - reach, 0), np.minimum(ranks + reach, n - 1)
    width = np.maximum(ordered[high] - ordered[low], _RESOLUTION * float(values.std()) + 1e-12)
    densities = np.empty(n)
    densities[order] = np.log((high - low) / (n * width))
    return densities
