"""Intervals and paired tests over independent clusters."""

import math

import numpy as np
from scipy import special

from ..contract import Array

LEVEL = 0.05
# With this many differing clusters or fewer, a paired test counts every pattern of signs.
_EXACT_UP_TO = 32
# With more clusters than this, the bootstrap's distribution is as good as normal.
_RESAMPLED_UP_TO, _RESAMPLES = 400, 2000


def binomial_interval(accuracy: float, cluster_weights: Array) -> tuple[float, float]:
    """A 95% interval for a weighted mean of scores between 0 and 1.

    It is Clopper and Pearson's, with Kish's effective number of clusters as the sample size. Each
    cluster thus counts as a single toss, which no dependence inside it can make too bold.
    """
    size = cluster_weights.sum() ** 2 / (cluster_weights @ cluster_weights)
    right, wrong = accuracy * size, (1 - accuracy) * size
    low = special.betaincinv(right, wrong + 1, LEVEL / 2) if right > 1e-9 else 0.0
    high = special.betaincinv(right + 1, wrong, 1 - LEVEL / 2) if wrong > 1e-9 else 1.0
    return float(low), float(high)


def bootstrap_interval(mean: float, deviations: Array, weights: Array, lowest: float = 0.0) -> tuple[float, float]:
    """A 95% interval for a weighted mean of scores from `lowest` to 1, from each cluster's deviation and weight.

    It is Rubin's Bayesian bootstrap (1981) over the clusters. A plain bootstrap is too bold with few
    clusters or skewed scores, so each end is drawn with one more cluster, a standard deviation beyond
    the most extreme one. With under fifteen clusters, or no spread, that cluster lies at the score's limit.
    """
    weights, spread = weights / weights.sum(), float(deviations.std())
    extremes = np.array([deviations.min() - spread, deviations.max() + spread])
    if weights @ weights > 1 / 14.5 or spread < 1e-12:
        extremes = np.array([-np.inf, np.inf])
    extremes, extra = np.clip(extremes, lowest - mean, 1 - mean), float(weights @ weights)
    if len(weights) > _RESAMPLED_UP_TO:
        error = np.sqrt(weights**2 @ deviations**2 + (extra * extremes) ** 2)
        ends = extra * extremes + special.ndtri([LEVEL / 2, 1 - LEVEL / 2]) * error
    else:
        draws = np.random.default_rng(0).standard_exponential((_RESAMPLES, len(weights) + 1)) * np.append(
            weights, extra
        )
        means = (draws[:, :-1] @ deviations + np.outer(extremes, draws[:, -1])) / draws.sum(axis=1)
        ends = np.quantile(means, [LEVEL / 2, 1 - LEVEL / 2], axis=1).diagonal()
    return float(np.clip(mean + ends[0], lowest, mean)), float(np.clip(mean + ends[1], mean, 1))


def sign_flip_p(differences: Array) -> float:
    """The two-sided p-value that clusters' differences are as likely to have either sign."""
    differences = differences[np.abs(differences) > 1e-14]
    total = abs(differences.sum())
    if total < 1e-12:
        return 1.0
    if len(differences) > _EXACT_UP_TO:
        # The continuity correction makes this McNemar's test where the differences are of one size.
        spread = math.sqrt(2 * (differences @ differences))
        return math.erfc(max(total - np.abs(differences).min(), 0) / spread)
    left, right = (_signed_sums(half) for half in np.array_split(differences, 2))
    beyond = len(right) - np.searchsorted(right, total - 1e-12 - left)
    return min(1.0, 2 * float(beyond.sum()) / 2 ** len(differences))


def holm(p_values: Array) -> Array:
    """P-values corrected for their number, by Holm's method."""
    order = np.argsort(p_values)
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1)


def _signed_sums(values: Array) -> Array:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return np.sort(sums)
