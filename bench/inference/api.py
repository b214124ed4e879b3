"""One method on the user's own series, from Python."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..contract import Graph, Verdict
from ..defaults import DEFAULT_GRAPH_METHOD, DEFAULT_METHOD
from ..folders import StrPath
from ..planning.selection import MethodSpec, choose_method
from ..plugins.calling import Choice, Context
from ..plugins.registry import load_registry
from ..reading.objects import SETTINGS, network_of, pair_of
from .answers import takes_others
from .labels import counted_in, laid_out_as
from .network import find_network
from .words import notes_on


def infer(
    x: Any,
    y: Any = None,
    method: MethodSpec = DEFAULT_METHOD,
    *,
    given: Any = None,
    plugins: Sequence[StrPath] = (),
    **parameters: object,
) -> Verdict:
    """How two series are related, and which of them drives the other.

    Parameters
    ----------
    x, y : array, list, Series or DataArray
        Evenly sampled series, oldest value first. Those with a time index are aligned on it, as two files would be.
    method : str, Method or function
        A name as ``bench list`` shows it.
    given : array, list of series or DataFrame, optional
        Further series, one to a column, which may drive both or lie between them. The verdict's `details` count them
        from 0.
    plugins : list of paths
        Files with further methods.
    **parameters
        The method's parameters, and the options for reading, such as `every`, `missing` and `gaps`. Where the method
        has a parameter of the same name as an option, the method gets it.

    Returns
    -------
    Verdict
        Its `note` also says what was done to the data. Its `lag` is in samples, after any resampling.

    Raises
    ------
    ValueError
        For series that cannot be used, an unknown method or a wrong parameter.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).standard_normal((2, 500))
    >>> verdict = bench.infer(x, np.roll(x, 2) + noise)
    >>> verdict.relation, verdict.lag
    ('x->y', 2.0)
    """
    choice, settings = _chosen(method, plugins, parameters)
    if given is None and not settings and _is_ready(x) and _is_ready(y) and len(x) == len(y):
        return choice.verdict([x, y])
    recording = pair_of(x, y, given, **settings)
    verdict = choice.verdict(list(recording.series.T), Context(breaks=recording.breaks))
    notes = notes_on(recording, [choice])
    if takes_others(choice):
        verdict = counted_in(given, recording.names[2:], verdict)
    elif len(recording.names) > 2:
        notes.append(f"{choice.label} judges two series alone, so it did not use the others.")
    return replace(verdict, note=" ".join([verdict.note, *notes]).strip()) if notes else verdict


def discover(
    table: Any,
    method: MethodSpec = DEFAULT_GRAPH_METHOD,
    *,
    columns: Sequence[Any] | None = None,
    plugins: Sequence[StrPath] = (),
    progress: bool | None = None,
    **parameters: object,
) -> Graph:
    """Which of many series drive which directly.

    Parameters
    ----------
    table : array, DataFrame, DataArray or Dataset
        A column for each series, oldest row first. A 3-D array is trials × channels × samples.
    method : str, Method or function
        A graph method, or a method for pairs, which then judges each pair alone.
    columns : list, optional
        The series to use. By default, all that vary.
    plugins : list of paths
        Files with further methods.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal.
    **parameters
        The method's parameters, and the options for reading, as for `infer`.

    Returns
    -------
    Graph
        Its arrays are in the order of its `names`, and its `note` also says what was done to the data.

    Examples
    --------
    >>> x, y, z = np.random.default_rng(0).standard_normal((3, 500))
    >>> graph = bench.discover(pd.DataFrame({"x": x, "y": y + np.roll(x, 2), "z": z}))
    >>> graph.to_frame()[["cause", "effect", "lag"]]
      cause effect  lag
    0     x      y  2.0
    """
    choice, settings = _chosen(method, plugins, parameters)
    columns = columns if columns is None or isinstance(columns, str) else list(columns)
    found = find_network(network_of(table, columns, **settings), choice, progress)
    return replace(laid_out_as(table, columns, found.graph), note=" ".join([found.graph.note, *found.notes]).strip())


def _is_ready(series: Any) -> bool:
    """Whether reading would do nothing to a series but copy it, which a long one should be spared."""
    is_vector = type(series) is np.ndarray and series.dtype == np.float64 and series.ndim == 1 and series.size > 0
    return is_vector and bool(-np.inf < series.min() < series.max() < np.inf)


def _chosen(
    method: MethodSpec, plugins: Sequence[StrPath], keywords: dict[str, object]
) -> tuple[Choice, dict[str, Any]]:
    """The method with its parameters, and the keywords that are options for reading."""
    registry = load_registry(plugins)
    choice = choose_method(method, registry, {name: value for name, value in keywords.items() if name not in SETTINGS})
    settings = {name: value for name, value in keywords.items() if name in SETTINGS and name not in choice.values}
    if any(name in SETTINGS and name in choice.values for name in keywords):
        choice = choose_method(method, registry, {name: keywords[name] for name in keywords if name not in settings})
    return choice, settings
