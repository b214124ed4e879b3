"""One trial's truth and a method's answer, as values of the cube's variables in the dataset's own order."""

import math
from typing import Any

import numpy as np

from ..contract import Array, Graph, Network, Record, Verdict
from ..contract.verdicts import Implied
from ..cube.schema import DETAIL_PREFIX, RELATION_WORDS, Relation, Status
from ..planning.sampling import checksum_of
from ..plugins.calling import Choice, Context

Row = dict[str, Any]


def relation_of(record: Record) -> int:
    """The code of a record's true relation, once any cause is put first."""
    if isinstance(record, Network):
        return Relation.NETWORK.value
    return RELATION_WORDS.index("x->y" if record.relation == "y->x" else record.relation)


def truth_row(record: Record) -> Row:
    """What is true of a trial, whichever method is asked."""
    row: Row = {"true_relation": relation_of(record), "data_checksum": checksum_of(record)}
    if isinstance(record, Network):
        causes, effects = scored = np.nonzero(~np.isnan(record.edges))
        row |= {"link_cause": causes, "link_effect": effects, "link_true": record.edges[scored] == 1}
    return row


def answer_row(choice: Choice, record: Record, channels: list[Array], order: list[int], context: Context) -> Row:
    """A method's answer about the blinded `channels`, whose places in the record are `order`."""
    if isinstance(record, Network):
        scored = ~np.isnan(record.edges)
        graph = choice.graph(channels, context, scored[np.ix_(order, order)])
        return _graph_row(graph, np.argsort(order), scored)
    return _verdict_row(choice.verdict(channels, context), swapped=order[0] == 1)


def _verdict_row(verdict: Verdict, swapped: bool) -> Row:
    row = {
        "status": Status.OK.value,
        "confidence": 0.0 - verdict.confidence if swapped else verdict.confidence,
        "forward": verdict.backward if swapped else verdict.forward,
        "backward": verdict.forward if swapped else verdict.backward,
        "decided": bool(verdict.decided and verdict.confidence),
        "p_value": verdict.p_value,
        "note": verdict.note,
    }
    if not verdict.decided and not isinstance(verdict.relation, Implied):
        row["verdict_relation"] = RELATION_WORDS.index(verdict.relation)
    for name in ("probability", "lag", "sign"):
        if not math.isnan(value := getattr(verdict, name)):
            row[f"verdict_{name}"] = value
    for name, value in verdict.details.items():
        row[DETAIL_PREFIX + name] = value
    return row


def _graph_row(graph: Graph, places: np.ndarray, scored: np.ndarray) -> Row:
    row = {"status": Status.OK.value, "note": graph.note, "link_score": graph.score[np.ix_(places, places)][scored]}
    return row if graph.edges is None else row | {"link_called": graph.edges[np.ix_(places, places)][scored]}
