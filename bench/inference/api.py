"""One method on the user's own series, from Python."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..contract import Array, Graph, Verdict
from ..contract.validation import as_pair
from ..defaults import DEFAULT_GRAPH_METHOD, DEFAULT_METHOD
from ..errors import InputError
from ..folders import StrPath
from ..planning.selection import MethodSpec, choose_method
from ..plugins.registry import load_registry
from ..reading.objects import checked


def infer(
    x: ArrayLike,
    y: ArrayLike,
    method: MethodSpec = DEFAULT_METHOD,
    *,
    given: Any = None,
    plugins: Sequence[StrPath] = (),
    **parameters: object,
) -> Verdict:
    """Which of two evenly sampled series, oldest value first, drives the other.

    `method` is a name as ``bench list`` shows it, or a `Method`. Further keywords are its parameters.
    `given` holds further series. Raises a ValueError for NaN, unequal lengths, a constant series or a wrong shape.
    """
    choice = choose_method(method, load_registry(plugins), parameters)
    channels = list(checked(x, y))
    if given is not None:
        listed = isinstance(given, list | tuple) and all(np.ndim(each) for each in given)
        others = given if listed else np.atleast_2d(np.asarray(given).T)
        channels += [as_pair(x, each, ("x", "A series of given"))[1] for each in others]
    return choice.verdict(channels)


def discover(
    table: Any, method: MethodSpec = DEFAULT_GRAPH_METHOD, *, plugins: Sequence[StrPath] = (), **parameters: object
) -> Graph:
    """Which columns of an (n, k) array or a DataFrame drive which directly."""
    choice = choose_method(method, load_registry(plugins), parameters)
    values = np.asarray(table)
    if values.ndim != 2 or values.shape[1] < 2:
        raise InputError(f"The table needs a column for each of two or more series, but its shape is {values.shape}.")
    names = list(getattr(table, "columns", range(values.shape[1])))
    channels: list[Array] = [
        as_pair(each, each, (f"The column {name!r}",) * 2)[0] for name, each in zip(names, values.T, strict=True)
    ]
    return replace(choice.graph(channels), names=names)
