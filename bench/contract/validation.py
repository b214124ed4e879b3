"""Checks on what crosses the border to a plugin: series going in, verdicts coming out."""

import math
import numbers
import reprlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .records import Array, Breaks, Network, Pair, Record
from .verdicts import ARROWS, RELATIONS, Graph, Verdict

MAX_DETAILS = 200


def as_series(values: ArrayLike, name: str) -> Array:
    """`values` as a finite float64 vector."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.asarray(values, dtype=float).filled(np.nan)
        given = np.asarray(values)
        if given.dtype.kind in "cmM":
            raise TypeError(f"it holds {given.dtype} values")
        series = np.asarray(given, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a series of real numbers: {error}.") from None
    if series.ndim != 1:
        raise InputError(f"{name} must be one-dimensional, but its shape is {series.shape}.")
    if not series.size:
        raise InputError(f"{name} is empty.")
    # A finite sum of squares is the quickest proof.
    if not math.isfinite(np.vdot(series, series)) and (bad := np.flatnonzero(~np.isfinite(series))).size:
        raise InputError(f"{name} has {bad.size} NaN or infinite values, the first at index {bad[0]}.")
    return series


def as_pair(x: ArrayLike, y: ArrayLike, names: tuple[str, str]) -> tuple[Array, Array]:
    """Two finite float64 vectors of one length."""
    first, second = as_series(x, names[0]), as_series(y, names[1])
    if first.size != second.size:
        raise InputError(f"{names[0]} and {names[1]} have unequal lengths: {first.size} and {second.size}.")
    return first, second


def read_only(series: Array) -> Array:
    """A view that no method can make writable again."""
    return np.frombuffer(series.data.toreadonly())


def private_copy(channels: Sequence[Array]) -> Array:
    """The channels as the rows of a read-only copy, for one call of one method.

    Some library calls write into a read-only array. And the rows always lie in order in memory,
    which would otherwise tell which series was made first.
    """
    return read_only(np.concatenate(channels)).reshape(len(channels), -1)


def as_record(record: object) -> Record:
    """What a dataset or a distortion gave, with finite float64 series of one length and any cause first."""
    if isinstance(record, Network):
        series, edges = np.asarray(record.series), np.asarray(record.edges, float)
        if series.ndim != 2 or series.shape[1] < 2 or edges.shape != (series.shape[1],) * 2:
            raise ValueError(f"a network needs (n, k) series and (k, k) edges, not {series.shape} and {edges.shape}")
        if not (np.isnan(edges) | (edges == 0) | (edges == 1)).all():
            raise ValueError("a network's edges are 1, 0, or NaN where the truth is unknown")
        channels = np.array([as_series(channel, f"channel {index}") for index, channel in enumerate(series.T)])
        edges = np.where(np.eye(len(edges), dtype=bool), np.nan, edges)
        return replace(record, series=channels.T, edges=edges, breaks=_as_breaks(record.breaks, len(series)))
    if not isinstance(record, Pair):
        raise TypeError(f"a bench.Pair or a bench.Network was expected, not {type(record).__name__}")
    (cause, effect), given = as_pair(record.cause, record.effect, ("the cause", "the effect")), None
    if record.given is not None and (others := record.channels[2:]):
        given = np.array([as_pair(cause, each, ("the cause", "a column of given"))[1] for each in others]).T
    relation, breaks = record.relation, _as_breaks(record.breaks, len(cause))
    if relation == "y->x":
        cause, effect, relation = effect, cause, "x->y"
    return Pair(cause, effect, record.system, running=record.running, relation=relation, given=given, breaks=breaks)


def _as_breaks(breaks: Breaks, length: int) -> Breaks:
    if not len(breaks):
        return ()
    if (rows := np.asarray(breaks)).dtype.kind not in "iu" or np.diff([0, *rows, length]).min() < 1:
        raise ValueError(f"breaks must be rising whole numbers from 1 to {length - 1}")
    return rows


def as_graph(answer: object, size: int) -> Graph:
    """A graph method's return value as a `Graph` of `size` series, or an error that says what is wrong with it."""
    if isinstance(answer, tuple) and len(answer) == 3 and np.ndim(answer[0]) == 2:
        # A method written for CauseMe returns scores, p-values and lags.
        answer = Graph(answer[0], p_value=answer[1], lag=answer[2])
    graph, links = answer if isinstance(answer, Graph) else Graph(np.asarray(answer)), ~np.eye(size, dtype=bool)
    arrays: dict[str, Any] = {}
    for name in ("score", "edges", "p_value", "lag", "strength"):
        if (given := getattr(graph, name)) is not None or name == "score":
            if (array := np.asarray(given)).shape != (size, size) or array.dtype.kind not in "biuf":
                raise ValueError(
                    f"the graph's {name} must be numbers of shape {(size, size)}, not {reprlib.repr(given)}"
                )
            arrays[name] = array.astype(float)
            if name in ("score", "edges") and np.isnan(arrays[name][links]).any():
                raise ValueError(f"the graph's {name} has NaN off the diagonal")
    if "edges" in arrays:
        arrays["edges"] = (arrays["edges"] != 0) & links
    if not isinstance(graph.note, str):
        raise TypeError("note must be text")
    arrays["score"] = np.nan_to_num(arrays["score"])
    return replace(graph, **arrays)


def as_verdict(answer: object) -> Verdict:
    """A method's return value as a `Verdict`, or an error that says what is wrong with it."""
    verdict = answer if isinstance(answer, Verdict) else Verdict(_number(answer, "the method's answer"))
    if not math.isfinite(_number(verdict.confidence, "confidence")):
        raise ValueError(f"the confidence must be finite, not {verdict.confidence}")
    if verdict is answer:
        for name in ("forward", "backward", "p_value", "probability", "lag", "sign"):
            _number(getattr(verdict, name), name)
        if verdict.relation not in RELATIONS:
            raise ValueError(f"the relation must be one of {', '.join(RELATIONS)}, not {verdict.relation!r}")
        if verdict.relation in ARROWS and verdict.confidence * (1 if verdict.relation == "x->y" else -1) <= 0:
            raise ValueError(f"the relation {verdict.relation} does not go with a confidence of {verdict.confidence}")
        if verdict.probability < 0 or verdict.probability > 1:
            raise ValueError(f"the probability must be from 0 to 1, not {verdict.probability}")
        if not isinstance(verdict.decided, numbers.Integral | np.bool_) or not isinstance(verdict.note, str):
            raise TypeError("decided must be true or false, and note must be text")
        if len(verdict.details) > MAX_DETAILS:
            raise ValueError(f"a verdict may have {MAX_DETAILS} details, not {len(verdict.details)}")
        for name, value in verdict.details.items():
            if not (isinstance(name, str) and name.isprintable() and "/" not in name):
                raise ValueError(f"a detail's name must be plain text with no slash, not {name!r}")
            if not isinstance(value, bool | np.bool_):
                _number(value, f"the detail {name}")
    return verdict


def _number(value: object, name: str) -> float:
    if isinstance(value, float):
        return value
    # True and False are refused: False would read as "no lean", where y→x was meant.
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return float(value)
    raise TypeError(f"{name} must be a number, not {reprlib.repr(value)}")
