"""``python -m bench_studies.graph_fitting.fit WEIGHTS``: fit `auto-graph` to simulated networks."""

import sys
from pathlib import Path

import numpy as np
from scipy import optimize
from tqdm import tqdm

import bench
from bench import Array

from .families import FAMILIES, network
from .network import Network, Pairs

# So many networks fit the cues' weights, and a sixteenth as many others fit the weight of the pair evidence.
NETWORKS = 16_000
# A large network gives a sample of its pairs.
_MAX_PAIRS = 120


def drawn(number: int) -> tuple[Array, np.ndarray, Pairs, list[str]]:
    """The simulated network of this number: its series, a sample of its pairs, their cues, and the cues' names."""
    rng, family = np.random.default_rng([7003, number]), list(FAMILIES)[number % len(FAMILIES)]
    series, edges = network(rng, family)
    # Users may set a shorter lag than the default.
    lag = int(rng.integers(2, 12)) if rng.random() < 0.15 and len(series) > 200 else None
    details = bench.discover(series, method="auto-graph", lag=lag, pair_evidence=False, explain=True).details
    cues = np.stack(list(details.values()), axis=-1) if details else np.full((*edges.shape, 1), np.nan)
    places = rng.permutation(np.argwhere(np.triu(np.isfinite(cues).all(axis=-1), 1)))[:_MAX_PAIRS]
    i, j = places.T
    # A network weighs as much as it has channels, and so about as much as it has links.
    pairs = Pairs(np.stack([cues[i, j], cues[j, i]], 1).astype(np.float16), edges[i, j] + 2 * edges[j, i], len(edges))
    return series, places, pairs, list(details)


def orientation_weights(fitted: Network, numbers: range) -> list[float]:
    """The logistic regression of a one-way link's direction on the network's log-odds and on those of `auto`."""
    rows = []
    for number in tqdm(numbers, "Asking auto", disable=None):
        series, places, pairs, _ = drawn(number)
        one_way = np.flatnonzero(np.isin(pairs.relations, (1, 2)))[:4]
        if len(one_way):
            odds = fitted.probabilities(pairs.cues[one_way]) + 1e-12
            for (i, j), relation, (_, ahead, back, _) in zip(
                places[one_way], pairs.relations[one_way], odds, strict=True
            ):
                if ahead + back > 0.2:
                    both = np.array([np.log(ahead / back), bench.infer(series[:, i], series[:, j]).confidence])
                    rows.append(both if relation == 1 else -both)
    signed = np.array(rows)

    def loss(weights: Array) -> float:
        return float(np.logaddexp(0, -signed @ weights).mean())

    return list(optimize.minimize(loss, [1.0, 0.0]).x)


def fit(path: Path, networks: int = NETWORKS) -> None:
    """Write the weights. The cues do not depend on the weights that the method has now."""
    samples, names = [], list[str]()
    for number in tqdm(range(networks), "Gathering cues", disable=None):
        _, places, pairs, found = drawn(number)
        if len(places):
            samples.append(pairs)
            names = found
    fitted = Network(samples)
    orientation = orientation_weights(fitted, range(networks, networks + networks // 16))
    path.write_text(fitted.as_text(names, orientation), "utf-8")


if __name__ == "__main__":
    fit(Path(sys.argv[1]))
