"""The limits of a run's workers, as users type them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from ..contract import Between
from ..errors import InputError
from ..plugins.parameters import Parameter

MAX_JOBS = 1024

_SECONDS = {"": 1, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600}
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}


@dataclass(frozen=True)
class Limits:
    """How many workers there are, the seconds for a trial, and the bytes for a worker. None leaves the default."""

    jobs: int | None
    timeout: float
    memory: float | None


def parse_limits(jobs: object, timeout: float | str, memory: float | str | None) -> Limits:
    """Check the limits, which may have units."""
    return Limits(
        Parameter("jobs", Annotated[int, Between(1, MAX_JOBS)] | None, None).convert(jobs),
        _quantity("timeout", timeout, _SECONDS, "30s, 5m or 2h"),
        None if memory is None else _quantity("memory", memory, _BYTES, "500MB or 2GB"),
    )


def _quantity(name: str, value: float | str, units: Mapping[str, float], examples: str) -> float:
    match = re.fullmatch(r"\s*(inf|\d*\.?\d+(?:e[+-]?\d+)?)\s*([a-z]*)\s*", str(value).lower())
    amount = float(match[1]) * units.get(match[2], math.nan) if match else math.nan
    if not amount > 0:
        raise InputError(f"{name} must be a positive amount such as {examples}, not {value!r}.")
    return amount
