"""The metrics. Each maps a cube to one number for each trial, so the same weights and tests serve them all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from ..contract import Array
from ..cube.schema import Relation
from ..cube.views import attempted, cells, correctness, failed, labels, stated_relations, true_relations
from ..errors import InputError, unknown
from .graphs import graph_scores
from .uncertainty import binomial_interval, bootstrap_interval
from .weights import Weighting


class Scorer:
    """A cube in the schema's form, with what every metric needs of it."""

    def __init__(self, cube: xr.Dataset) -> None:
        self.cube, self.labels, self.weighting = cube, labels(cube), Weighting(cube)
        self.attempted, self.failed, self.truth = attempted(cube), failed(cube), true_relations(cube)
        self.one_way, self.networks = self.truth == Relation.FORWARD, self.truth == Relation.NETWORK
        self.unlinked = (self.truth == Relation.COMMON) | (self.truth == Relation.NONE)
        self._graph_scores: dict[str, Array] = {}

    @cached_property
    def stated(self) -> np.ndarray:
        """Each verdict's relation, and 0 for a failure."""
        return np.asarray(stated_relations(self.cube) * ~self.failed)

    def has(self, marked: np.ndarray) -> bool:
        """Whether any method was tried on the trials that `marked` marks."""
        return bool((self.attempted & marked).any())

    def on_networks(self, name: str) -> Array:
        """One of the `graph_scores`."""
        self._graph_scores = self._graph_scores or graph_scores(self.cube, self.failed & self.networks)
        return self._graph_scores[name]

    def metric(self, name: str | None = None) -> "Metric":
        """The metric of that name, or the one that suits the cube."""
        if name is None:
            if self.has(self.truth == Relation.BOTH):
                return METRICS["relation"]
            if self.has(self.networks) and not self.has(~self.networks) and np.isnan(self.on_networks("auroc")).all():
                return METRICS["false_calls"]
            suits = {"accuracy": self.one_way, "false_calls": self.unlinked, "auroc": self.networks}
            return METRICS[next((name for name, marked in suits.items() if self.has(marked)), "accuracy")]
        if (key := name.lower().replace("-", "_")) not in METRICS:
            raise unknown("metric", name, METRICS)
        if np.isnan(self.values(METRICS[key])).all():
            raise InputError(f"No trial of this cube has a value for {key}. Try {self.metric().name}.")
        return METRICS[key]

    def values(self, metric: "Metric") -> Array:
        """A metric by method, condition and trial, with NaN where the trial does not count."""
        values, counted = metric.of(self)
        return np.where(self.attempted & counted, values, np.nan)

    def weights(self, metric: "Metric", counted: np.ndarray) -> Array:
        """The weights of one method's `counted` trials. Under a balanced metric each true relation weighs the same."""
        if not metric.balanced or not counted.any():
            return self.weighting.weights(counted)
        classes = [self.weighting.weights(counted & (self.truth == code)) for code in np.unique(self.truth[counted])]
        return np.asarray(np.mean(classes, axis=0))

    def mean(self, metric: "Metric", values: Array) -> float:
        """The weighted mean of one method's `values`."""
        weights = self.weights(metric, ~np.isnan(values))
        return float((weights * np.nan_to_num(values)).sum() / weights.sum()) if weights.any() else np.nan

    def interval(self, metric: "Metric", values: Array, lowest: float = 0.0) -> tuple[float, float]:
        """The 95% interval of `mean`, for values from `lowest` to 1."""
        weights, mean = self.weights(metric, ~np.isnan(values)), self.mean(metric, values)
        if not weights.any():
            return np.nan, np.nan
        sizes = self.weighting.by_cluster(weights)
        if lowest == 0 and not (metric.for_networks or (metric.name == "false_calls" and weights[self.networks].any())):
            return binomial_interval(mean, sizes)
        deviations = self.weighting.by_cluster(weights * self.weighting.deviations(values, weights))
        return bootstrap_interval(mean, deviations[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0], lowest)


@dataclass(frozen=True)
class Metric:
    """`of` gives the values and marks the trials that they count for. `sign` is -1 where less is better."""

    name: str
    heading: str
    meaning: str
    of: Callable[[Scorer], tuple[np.ndarray, np.ndarray]]
    sign: int = 1
    for_networks: bool = False
    balanced: bool = False


def _false_calls(scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    called = (scorer.stated >= Relation.FORWARD) & (scorer.stated <= Relation.BOTH)
    if not scorer.networks.any():
        return called, scorer.unlinked
    return np.where(scorer.networks, scorer.on_networks("false_calls"), called), scorer.unlinked | scorer.networks


def _for_networks(name: str, heading: str, meaning: str) -> Metric:
    return Metric(name, heading, meaning, lambda scorer: (scorer.on_networks(name), scorer.networks), for_networks=True)


METRICS = {
    metric.name: metric
    for metric in [
        Metric(
            "accuracy",
            "accuracy",
            "how often the lean is right where one series drives the other. No lean earns ½, and a failure 0",
            lambda scorer: (correctness(scorer.cube), scorer.one_way),
        ),
        Metric(
            "relation",
            "relation",
            "how often the stated relation is the true one, with each true relation weighing the same. A method"
            " that gives only arrows can reach 25 of 100 where all four occur",
            lambda scorer: (scorer.stated == scorer.truth, ~scorer.networks),
            balanced=True,
        ),
        Metric(
            "coverage",
            "coverage",
            "how often it gives an arrow where one series drives the other",
            lambda scorer: (cells(scorer.cube, "decided"), scorer.one_way),
        ),
        Metric(
            "decided_wrong",
            "wrong",
            "how often it gives the wrong arrow there",
            lambda scorer: (scorer.stated == Relation.BACKWARD, scorer.one_way),
            sign=-1,
        ),
        _for_networks(
            "auroc", "AUROC", "how often a true link scores above an absent one. Chance is 50, and a failure 0"
        ),
        _for_networks("auprc", "AUPRC", "the average precision of the links, in the order of their scores"),
        _for_networks("f1", "F1", "the harmonic mean of the precision and the recall of the method's own calls"),
        Metric("false_calls", "false calls", "how often it calls a link that is not there", _false_calls, sign=-1),
        Metric(
            "failed", "failed", "how often it gave no answer", lambda scorer: (scorer.failed, scorer.attempted), sign=-1
        ),
    ]
}
