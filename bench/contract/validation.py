"""Checks on what crosses the border to a plugin: series going in, verdicts coming out."""

import math
import numbers
import reprlib

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .records import Array
from .verdicts import Verdict

MAX_DETAILS = 200


def as_series(values: ArrayLike, name: str) -> Array:
    """`values` as a finite float64 vector."""
    try:
        if np.ma.is_masked(values):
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
    if not np.isfinite(series).all():
        bad = np.flatnonzero(~np.isfinite(series))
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


def private_copies(x: Array, y: Array) -> tuple[Array, Array]:
    """Read-only copies for one call of one method.

    Some library calls write into a read-only array. And x always lies before y in memory, which
    would otherwise tell which of the two was made first.
    """
    both = read_only(np.concatenate((x, y)))
    return both[: len(x)], both[len(x) :]


def as_verdict(answer: object) -> Verdict:
    """A method's return value as a `Verdict`, or an error that says what is wrong with it."""
    verdict = answer if isinstance(answer, Verdict) else Verdict(_number(answer, "the method's answer"))
    if not math.isfinite(_number(verdict.confidence, "confidence")):
        raise ValueError(f"the confidence must be finite, not {verdict.confidence}")
    if verdict is answer:
        for name in ("forward", "backward", "p_value"):
            _number(getattr(verdict, name), name)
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
