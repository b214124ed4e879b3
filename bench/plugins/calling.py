"""Calling a method. Pairs and networks meet here: either kind of method answers either kind of question."""

import inspect
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..contract import Array, Breaks, Graph, GraphMethod, Method, Network, Pair, Record, Verdict
from ..contract.validation import as_graph, as_verdict, private_copy
from ..contract.verdicts import ARROWS
from ..errors import InputError


@dataclass(frozen=True)
class Context:
    """What the framework supplies to a method that has a parameter for it.

    `progress` hears of the calls that are done and of their total, before each call of a pair method on a network.
    """

    make_rng: Callable[[], object] = lambda: np.random.default_rng(0)
    breaks: Breaks = ()
    prepared: object = None
    progress: Callable[[int, int], None] = lambda done, total: None


_PLAIN = Context()
_MAX_TRAINING_LINKS = 200


@dataclass(frozen=True)
class Choice:
    """A method with a value for each parameter. `label` is what the user typed.

    `swept` has the values of the parameters that the run varies, as they stand at the end of the label.
    """

    label: str
    method: Method
    values: dict[str, Any]
    swept: dict[str, str] = field(default_factory=dict)

    def verdict(self, channels: Sequence[Array], context: Context = _PLAIN) -> Verdict:
        """The method's answer about the first two `channels`, given any others."""
        if isinstance(self.method, GraphMethod):
            return verdict_from(self.graph(channels, context))
        return as_verdict(self._call(channels if "given" in self.method.arguments else channels[:2], context))

    def graph(self, channels: Sequence[Array], context: Context = _PLAIN, wanted: np.ndarray | None = None) -> Graph:
        """The method's answer about all the `channels`. A pair method is asked only about the `wanted` links."""
        if isinstance(self.method, GraphMethod):
            return as_graph(self._call(channels, context), len(channels))
        pairs = itertools.combinations(range(len(channels)), 2)
        asked = [(i, j) for i, j in pairs if wanted is None or wanted[i, j] or wanted[j, i]]
        verdicts: dict[tuple[int, int], Verdict] = {}
        for i, j in asked:
            context.progress(len(verdicts), len(asked))
            verdicts[i, j] = self.verdict([channels[i], channels[j]], context)
        return graph_from(verdicts, len(channels))

    def prepare(self, series: list[Array]) -> object:
        """The state that the method's `prepare` makes of typical series."""
        return self._fitted(self.method.prepare, series) if self.method.prepare else None

    def trained_on(self, records: Callable[[], list[Record]]) -> "Choice":
        """The method after its `train`, if it has one, has seen the labelled `records`."""
        if not self.method.train:
            return self
        labelled = as_networks(records()) if isinstance(self.method, GraphMethod) else as_pairs(records())
        return replace(self, values=self.values | {"trained": self._fitted(self.method.train, labelled)})

    def _fitted(self, fit: Callable[..., object], data: object) -> object:
        """Call `fit` with those of the method's parameters that it takes."""
        slots = inspect.signature(fit).parameters
        takes_all = any(slot.kind is slot.VAR_KEYWORD for slot in slots.values())
        return fit(data, **{k: v for k, v in self.values.items() if k != "trained" and (takes_all or k in slots)})

    def _call(self, channels: Sequence[Array], context: Context) -> object:
        method, supplied = self.method, dict[str, object]()
        if "breaks" in method.arguments:
            supplied["breaks"] = np.array(context.breaks, int)
        else:
            channels = longest_stretch(channels, context.breaks)
        untrained = method.train and "trained" not in self.values
        if untrained and inspect.signature(method.function).parameters["trained"].default is inspect.Parameter.empty:
            raise InputError(f"{self.label} must be trained on labelled pairs, so it can only be used in a run.")
        if "rng" in method.arguments:
            supplied["rng"] = context.make_rng()
        if method.prepare or "prepared" in method.arguments:
            supplied["prepared"] = context.prepared
        rows = private_copy(channels)
        if isinstance(method, GraphMethod):
            supplied |= {"progress": context.progress} if "progress" in method.arguments else {}
            return method.function(rows.T, **self.values, **supplied)
        if "given" in method.arguments:
            supplied["given"] = rows[2:].T if len(rows) > 2 else None
        return method.function(rows[0], rows[1], **self.values, **supplied)


def longest_stretch(channels: Sequence[Array], breaks: Breaks) -> Sequence[Array]:
    """The longest part of a record that has no break in it."""
    return [max(np.split(channel, breaks), key=len) for channel in channels] if len(breaks) else channels


def as_pairs(records: Sequence[Record]) -> list[Pair]:
    """Labelled records as pairs. Networks give a sample of their linked pairs of channels, and one of the unlinked."""
    pairs = [record for record in records if isinstance(record, Pair)]
    networks, rng = [record for record in records if isinstance(record, Network)], np.random.default_rng(0)
    for truth in (1, 0):
        links = [
            (network, i, j)
            for network in networks
            for i, j in np.argwhere((network.edges == truth) & (truth >= network.edges.T)).tolist()
        ]
        for place in rng.permutation(len(links))[:_MAX_TRAINING_LINKS]:
            network, i, j = links[place]
            relation = "none" if not truth else "both" if network.edges[j, i] else "x->y"
            pairs.append(
                Pair(
                    network.series[:, i], network.series[:, j], network.system, relation=relation, breaks=network.breaks
                )
            )
    return pairs


def as_networks(records: Sequence[Record]) -> list[Network]:
    """Labelled records as networks. A pair's truth covers only the links between its first two channels."""

    def network(pair: Pair) -> Network:
        edges = np.full((len(pair.channels),) * 2, np.nan)
        edges[0, 1], edges[1, 0] = pair.linked, pair.relation == "both"
        return Network(np.array(pair.channels).T, edges, pair.system, breaks=pair.breaks)

    return [network(record) if isinstance(record, Pair) else record for record in records]


def graph_from(verdicts: dict[tuple[int, int], Verdict], size: int) -> Graph:
    """Verdicts on pairs as a graph. A link's score is the confidence in its direction, and called links come first."""
    score, edges = np.zeros((size, size)), np.zeros((size, size), bool)
    p_value, lag = np.full((2, size, size), np.nan)
    for (i, j), verdict in verdicts.items():
        score[i, j], score[j, i] = verdict.confidence, -verdict.confidence
        edges[i, j], edges[j, i] = verdict.relation in ("x->y", "both"), verdict.relation in ("y->x", "both")
        p_value[i, j] = p_value[j, i] = verdict.p_value
        lag[(i, j) if verdict.confidence > 0 else (j, i)] = verdict.lag
    # A large confidence between unlinked series is only a lean, and must not outrank a link that is vouched for.
    score += edges * (3 * score.max() or 1.0)
    note = "Each pair was judged alone, so a link may be indirect, or come from a common driver."
    return Graph(score, edges, p_value, lag, note)


def verdict_from(graph: Graph) -> Verdict:
    """A graph as a verdict on its first two series. A path through other series counts as a link."""
    forward, backward = _strongest_paths(graph.score)[[0, 1], [1, 0]].tolist()
    confidence = float(np.nan_to_num(forward - backward))
    link = (0, 1) if confidence > 0 else (1, 0)
    is_direct = graph.score[link] == max(forward, backward)
    lag = float(graph.lag[link]) if graph.lag is not None and is_direct else np.nan
    # A path is as doubtful as its most doubtful link, and there were two directions to choose from.
    p_value = np.nan if graph.p_value is None else float(np.minimum(1, -2 * _strongest_paths(-graph.p_value)[link]))
    if graph.edges is None:
        return Verdict(confidence, forward, backward, p_value=p_value, note=graph.note, lag=lag)
    leads = _strongest_paths(graph.edges)
    drives_both = leads[2:, 0] & leads[2:, 1]
    if leads[0, 1] == leads[1, 0]:
        relation = "both" if leads[0, 1] else "common" if drives_both.any() else "none"
    else:
        relation = "unclear" if not (confidence and leads[link]) else "x->y" if confidence > 0 else "y->x"
    details = {}
    if relation == "common":
        # The driver with the most direct links to the two is the nearest.
        details["driver"] = float(np.argmax(drives_both * (1 + graph.edges[2:, :2].sum(axis=1))))
    elif relation in ARROWS and not graph.edges[link]:
        details["mediator"] = float(np.argmax(graph.edges[link[0], 2:] & leads[2:, link[1]]))
    return Verdict(confidence, forward, backward, True, p_value, graph.note, details, relation=relation, lag=lag)


def _strongest_paths(links: np.ndarray) -> np.ndarray:
    """For each two series, the best path's weakest link, over paths that pass through neither of the first two."""
    for between in range(2, len(links)):
        links = np.fmax(links, np.minimum(links[:, between, None], links[between]))
    return links
