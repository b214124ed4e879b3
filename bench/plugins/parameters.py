"""A plugin's parameters, read from its function's signature, and the checking of values for them."""

import inspect
import math
import numbers
import re
import sys
import types
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal

from ..contract import Between, Entry, GraphMethod, Method
from ..errors import InputError, unknown

# The framework fills these in. They are not the user's to set.
SUPPLIED_TO_GRAPHS = ("rng", "prepared", "trained", "breaks", "progress")
_SUPPLIED = [(GraphMethod, SUPPLIED_TO_GRAPHS), (Method, ("rng", "prepared", "trained", "breaks", "given"))]
REQUIRED = inspect.Parameter.empty

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text", type(None): "none"}


@dataclass(frozen=True)
class Parameter:
    """One keyword of a plugin's function."""

    name: str
    kind: Any
    default: Any

    def convert(self, value: object) -> Any:
        """`value`, typed or given as text, as this parameter's type."""
        try:
            return _convert(self.kind, value)
        except (ValueError, TypeError, KeyError, OverflowError):
            raise InputError(f"{self.name} must be {self.expected}, not {value!r}.") from None

    @property
    def expected(self) -> str:
        """The allowed values, in words."""
        return _in_words(self.kind)


@lru_cache(maxsize=4096)
def parameters_of(entry: Entry) -> dict[str, Parameter]:
    """What a user may set: the arguments of the entry's function, apart from its data."""
    found, supplied = {}, next((names for kind, names in _SUPPLIED if isinstance(entry, kind)), ("rng",))
    for place, (name, slot) in enumerate(inspect.signature(entry.function).parameters.items()):
        is_data = name in supplied or (place < entry.inputs and slot.kind is not slot.KEYWORD_ONLY)
        if not is_data and slot.kind not in (slot.VAR_POSITIONAL, slot.VAR_KEYWORD):
            found[name] = Parameter(name, _kind(entry.function, slot), slot.default)
    return found


def convert_all(owner: str, parameters: Mapping[str, Parameter], values: Mapping[str, object]) -> dict[str, Any]:
    """Check the names and the values that a user gave for `owner`."""
    for name in values:
        if name not in parameters:
            raise unknown(f"parameter of {owner}", name, parameters)
    try:
        return {name: parameters[name].convert(value) for name, value in values.items()}
    except InputError as error:
        raise InputError(f"{owner}: {error}") from None


def with_defaults(owner: str, parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """A value for every parameter."""
    full = {name: values.get(name, parameter.default) for name, parameter in parameters.items()}
    for name, value in full.items():
        if value is REQUIRED:
            raise InputError(f"{owner} needs a value for {name}, as in {owner}:{name}=...")
    return full


def as_text(value: object) -> str:
    """A value as a user would type it. Equal numbers give equal text, whatever their type."""
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value) + 0.0).removesuffix(".0")
    if isinstance(value, tuple):
        return "..".join(map(as_text, value))
    return getattr(value, "__name__", None) or str(value)


def _kind(function: Callable[..., Any], slot: inspect.Parameter) -> Any:
    kind, function = slot.annotation, inspect.unwrap(getattr(function, "func", function))
    if isinstance(kind, str):
        # One at a time, since the other annotations may name types imported for a type checker alone.
        with suppress(Exception):
            kind = eval(kind, getattr(function, "__globals__", None) or vars(sys.modules[function.__module__]))
    if kind is not slot.empty and not isinstance(kind, str):
        return kind | None if slot.default is None else kind
    # `gain=1` does not say that 0.5 is wrong.
    return {bool: bool, int: int | float, float: float, str: str}.get(type(slot.default), Any)


def _convert(kind: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        value = _convert(arguments[0], value)
        if any(not limit.low <= value <= limit.high for limit in arguments[1:] if isinstance(limit, Between)):
            raise ValueError
        return value
    if origin in (typing.Union, types.UnionType):
        return _first_that_fits(sorted(arguments, key=lambda option: option is str), value)
    if origin is Literal:
        return {as_text(choice).lower(): choice for choice in arguments}[as_text(value).lower()]
    if origin is tuple:
        parts = value.split("..") if isinstance(value, str) else value
        kinds = arguments[:1] * len(parts) if ... in arguments else arguments
        return tuple(_convert(*each) for each in zip(kinds, parts, strict=True))
    if kind in _WORDS:
        return _convert_plain(kind, value)
    if not isinstance(value, str):
        return value
    if kind is Any:
        return _first_that_fits([int, float, bool, type(None), str], value)
    if origin is None and isinstance(kind, type):
        return kind(value)
    raise TypeError


def _convert_plain(kind: type, value: Any) -> Any:
    if kind is type(None):
        return {"none": None}[as_text(value).lower()]
    if kind is bool:
        return _TRUTH[as_text(value).lower()]
    if kind is str:
        return as_text(value)
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real) or math.isnan(float(value)):
        raise TypeError
    if kind is float:
        return float(value)
    if isinstance(value, numbers.Integral) or re.fullmatch(r"[+-]?\d+", str(value)):
        return int(str(value))
    if not float(value).is_integer():
        raise ValueError
    return int(float(value))


def _first_that_fits(kinds: list[Any], value: Any) -> Any:
    for kind in kinds:
        with suppress(ValueError, TypeError, KeyError, OverflowError):
            return _convert(kind, value)
    raise ValueError


def _in_words(kind: Any) -> str:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind == int | float:
        return _WORDS[float]
    if origin is Annotated:
        limits = [
            f"from {as_text(limit.low)} " + ("up" if limit.high == math.inf else f"to {as_text(limit.high)}")
            for limit in arguments[1:]
            if isinstance(limit, Between)
        ]
        return " ".join([_in_words(arguments[0]), *limits])
    if origin in (typing.Union, types.UnionType):
        return " or ".join(map(_in_words, arguments))
    if origin is Literal:
        return " or ".join(map(as_text, arguments))
    if origin is tuple:
        return "values written a..b"
    return _WORDS.get(kind, "any value" if kind is Any else "a Python object")
