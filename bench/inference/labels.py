"""Results in the order and under the labels of what the user passed in Python.

Reading leaves out constant and gappy series, and names the rest with text. An index into a result must still be an
index into the user's own table.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..contract import Graph, Verdict

# What a graph says of a series that was left out.
_UNTESTED = {"edges": False, "p_value": np.nan, "lag": np.nan, "strength": np.nan}


def counted_in(given: Any, names: Sequence[str], verdict: Verdict) -> Verdict:
    """The verdict with details that count the columns of `given`, of which the method had only those in `names`."""
    labels = list(map(str, getattr(given, "columns", given) if _is_labelled(given) else ()))
    places = [
        labels.index(name) if name in labels else int(count[1]) - 1 if (count := re.match(r"given (\d+)", name)) else j
        for j, name in enumerate(names)
    ]
    if places == list(range(len(names))):
        return verdict
    details = {}
    for name, value in verdict.details.items():
        if role := re.fullmatch(r"(controlled|collider)_(\d+)", name):
            name = f"{role[1]}_{places[int(role[2])]}"
        details[name] = places[int(value)] if name in ("driver", "mediator") else value
    return replace(verdict, details=details)


def laid_out_as(table: Any, columns: Sequence[Any] | None, graph: Graph) -> Graph:
    """The graph under the table's own labels. Columns that were left out, but are series, come back without links."""
    if columns is not None and not isinstance(columns, str):
        labels = list(columns)
    elif _is_labelled(table):
        labels = [label for label in table if str(label) in graph.names or _is_constant(table[label])]
    else:
        labels = [] if hasattr(table, "dims") else list(range(np.shape(table)[1]))
    texts = list(map(str, labels))
    if not set(graph.names) <= set(texts) or len(set(texts)) < len(texts):
        return graph
    places = [texts.index(name) for name in graph.names]

    def widened(array: np.ndarray, fill: Any) -> np.ndarray:
        whole = np.full((len(labels), len(labels)), fill, np.result_type(array, fill))
        whole[np.ix_(places, places)] = array
        return whole

    fills = _UNTESTED | {"score": min(0.0, graph.score.min())}
    arrays: dict[str, Any] = {
        name: widened(array, fill) for name, fill in fills.items() if (array := getattr(graph, name)) is not None
    }
    details = {
        name: widened(each, np.nan) if np.shape(each) == graph.score.shape else each
        for name, each in graph.details.items()
    }
    return replace(graph, **arrays, details=details, names=labels)


def _is_labelled(table: Any) -> bool:
    return isinstance(table, Mapping) or hasattr(table, "columns")


def _is_constant(column: Any) -> bool:
    values = np.ravel(column)
    return values.dtype.kind in "biuf" and not np.fmin.reduce(values) < np.fmax.reduce(values)
