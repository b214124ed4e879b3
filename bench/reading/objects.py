"""Series that a user holds in Python."""

from typing import Any

from numpy.typing import ArrayLike

from ..contract import Array
from ..contract.validation import as_pair, read_only
from ..errors import InputError


def checked(x: ArrayLike, y: ArrayLike, names: tuple[str, str] = ("x", "y")) -> tuple[Array, Array]:
    """The user's two series, as a method may be given them."""
    first, second = as_pair(x, y, names)
    for name, series in zip(names, (first, second), strict=True):
        if series[0] == series[-1] and series.min() == series.max():
            raise InputError(f"{name} is constant, so it says nothing about direction.")
    _check_indexes([values.index for values in (x, y) if hasattr(values, "iloc") and hasattr(values, "index")])
    return read_only(first), read_only(second)


def _check_indexes(indexes: list[Any]) -> None:
    """Refuse pandas Series whose own index says that their order would mislead."""
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        raise InputError("The two Series have different indexes. Align them, or pass their values.")
    for index in indexes[:1]:
        timed = index.inferred_type in ("datetime64", "datetime", "date", "period", "timedelta64")
        if index.inferred_type == "string":
            from .dates import looks_like_time, parse_dates

            if timed := looks_like_time(index[0]):
                index = type(index)(parse_dates(index.to_series(), None, "The index"))
        if timed and not index.is_monotonic_increasing:
            raise InputError("The time index does not run from oldest to newest. Sort it by time first.")
