"""Schreiber's transfer entropy (2000), by the nearest-neighbour estimator of Frenzel and Pompe (2007)."""

import math
from typing import Annotated

import numpy as np
import scipy

from bench import Array, Between, Verdict

from .common import impartially, refusal
from .link import if_linked

# The estimate is a mean over points. Beyond this many, evenly spaced ones stand for all.
MAX_QUERIES = 2000
# The difference of the two directions must exceed this many standard errors.
DECIDED_Z = 2.5


def transfer_entropy(
    x: Array,
    y: Array,
    history: Annotated[int, Between(1, 10)] = 2,
    max_lag: Annotated[int, Between(1, 1000)] = 20,
    neighbours: Annotated[int, Between(1, 100)] = 4,
    *,
    rng: np.random.Generator,
) -> Verdict:
    """Transfer entropy, with no model: what one series' past adds about the other's next value.

    forward = I(yₜ; xₜ₋₁, xₜ₋d | yₜ₋₁ … yₜ₋history), in nats. The confidence is forward − backward.
    The verdict is decided where that is clear and the series are linked. The p-value is the link's.

    history: past values of the target that are conditioned on.
    max_lag: the delay d is the one up to here with the largest partial correlation, in each direction.
    neighbours: the estimator's k.
    """

    def method(x: Array, y: Array) -> Verdict:
        reach = max(history, min(max_lag, len(x) // 8))
        # The estimator assumes no ties, and rounded or held series are full of them.
        x, y = (series + 1e-6 * rng.standard_normal(len(series)) for series in (x, y))
        forward, backward = (_local_values(a, b, history, reach, neighbours) for a, b in ((x, y), (y, x)))
        difference = forward - backward
        decided = abs(difference.mean()) * math.sqrt(len(difference)) > DECIDED_Z * difference.std()
        note = "" if decided else "The two directions do not differ clearly."
        return Verdict(
            float(difference.mean()), float(forward.mean()), float(backward.mean()), bool(decided), note=note
        )

    return refusal(x, y, 3 * (history + neighbours)) or if_linked(impartially(method, x, y), x, y)


def _local_values(source: Array, target: Array, history: int, reach: int, neighbours: int) -> Array:
    """ψ(k) + ψ(n_past + 1) − ψ(n_past,next + 1) − ψ(n_past,source + 1), at each query point."""

    def back(series: Array, lag: int) -> Array:
        return series[reach - lag : len(series) - lag]

    past = np.column_stack([back(target, lag) for lag in range(1, history + 1)])
    basis = np.linalg.qr(past)[0]
    present = back(target, 0) - basis @ (basis.T @ back(target, 0))

    def partial_correlation(lag: int) -> float:
        column = back(source, lag)
        return float(abs(present @ column) / math.sqrt(max(column @ column - np.sum((column @ basis) ** 2), 1e-12)))

    delays = [1, max(range(2, reach + 1), key=partial_correlation)] if min(reach, len(source) // 8) > 1 else [1]
    points = np.column_stack([back(target, 0), past, *(back(source, lag) for lag in delays)])
    queries = points[:: -(-len(points) // MAX_QUERIES)]

    def tree(columns: slice) -> "scipy.spatial.KDTree":
        return scipy.spatial.KDTree(points[:, columns], leafsize=32, balanced_tree=False, compact_nodes=False)

    radii = np.nextafter(np.ravel(tree(slice(None)).query(queries, [neighbours + 1], p=np.inf)[0]), 0)
    # Each count includes the point itself, which is the formula's + 1.
    own, with_next, with_source = (
        scipy.special.digamma(tree(columns).query_ball_point(queries[:, columns], radii, p=np.inf, return_length=True))
        for columns in (slice(1, history + 1), slice(history + 1), slice(1, None))
    )
    return np.asarray(scipy.special.digamma(neighbours) + own - with_next - with_source)
