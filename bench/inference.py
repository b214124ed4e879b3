"""One method on one pair of the user's own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .contract import Array, Verdict
from .errors import InputError
from .folders import StrPath
from .registry import load_registry
from .selection import Choice, MethodSpec, choose_method
from .validation import as_pair, as_verdict, read_only

DEFAULT_METHOD = "auto"


def infer(
    x: ArrayLike,
    y: ArrayLike,
    method: MethodSpec = DEFAULT_METHOD,
    *,
    plugins: Sequence[StrPath] = (),
    **parameters: object,
) -> Verdict:
    """Which of two evenly sampled series, oldest value first, drives the other.

    `method` is a name as ``bench list`` shows it, or a `Method`. Further keywords are its parameters.
    Raises a ValueError for NaN, unequal lengths, a constant series or a wrong shape.
    """
    choice = choose_method(method, load_registry(plugins), parameters)
    return judge(choice, *checked(x, y))


def checked(x: ArrayLike, y: ArrayLike, names: tuple[str, str] = ("x", "y")) -> tuple[Array, Array]:
    """The user's two series, as a method may be given them."""
    first, second = as_pair(x, y, names)
    for name, series in zip(names, (first, second), strict=True):
        if series[0] == series[-1] and series.min() == series.max():
            raise InputError(f"{name} is constant, so it says nothing about direction.")
    _check_indexes([values.index for values in (x, y) if hasattr(values, "iloc") and hasattr(values, "index")])
    return read_only(first), read_only(second)


def judge(choice: Choice, x: Array, y: Array) -> Verdict:
    """The verdict of `choice` on two checked series. A method's randomness has a fixed seed here."""
    return as_verdict(choice.call(x, y, lambda: np.random.default_rng(0)))


def _check_indexes(indexes: list[Any]) -> None:
    """Refuse pandas Series whose own index says that their order would mislead."""
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        raise InputError("The two Series have different indexes. Align them, or pass their values.")
    for index in indexes[:1]:
        timed = index.inferred_type in ("datetime64", "datetime", "date", "period", "timedelta64")
        if index.inferred_type == "string":
            from .reading.dates import looks_like_time, parse_dates

            if timed := looks_like_time(index[0]):
                index = type(index)(parse_dates(index.to_series(), None, "The index"))
        if timed and not index.is_monotonic_increasing:
            raise InputError("The time index does not run from oldest to newest. Sort it by time first.")
