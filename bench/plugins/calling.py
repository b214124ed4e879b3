"""Calling a method."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..contract import Array, Method


@dataclass(frozen=True)
class Choice:
    """A method with a value for each parameter. `label` is what the user typed."""

    label: str
    method: Method
    values: dict[str, Any]

    def call(self, x: Array, y: Array, make_rng: Callable[[], object], prepared: object = None) -> object:
        """Call the method, with whichever of ``rng`` and ``prepared`` it takes."""
        method, supplied = self.method, {}
        if "rng" in method.arguments:
            supplied["rng"] = make_rng()
        if method.prepare or "prepared" in method.arguments:
            supplied["prepared"] = prepared
        return method.function(x, y, **self.values, **supplied)

    def prepare(self, series: list[Array]) -> object:
        """The state that the method's `prepare` makes of typical series, given the parameters that it takes."""
        if self.method.prepare is None:
            return None
        slots = inspect.signature(self.method.prepare).parameters
        takes_all = any(slot.kind is slot.VAR_KEYWORD for slot in slots.values())
        return self.method.prepare(series, **{k: v for k, v in self.values.items() if takes_all or k in slots})
