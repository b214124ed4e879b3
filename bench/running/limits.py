"""The limits of a run's workers, as users type them."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import psutil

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


def available_memory(root: Path = Path("/")) -> float:
    """The machine's memory in bytes, or less where a container or a batch job sets a limit through Linux's cgroups."""
    limits = [float(psutil.virtual_memory().total)]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            folder, file = ("memory", "memory.limit_in_bytes") if "memory" in controllers else ("", "memory.max")
            # A limit may be set on any group above this one, and a container sees its own group as the root.
            for each in (own := Path(group.lstrip("/")), *own.parents):
                with suppress(OSError, ValueError):
                    limits.append(float((root / "sys/fs/cgroup" / folder / each / file).read_text()))
    return min(limits)


def _quantity(name: str, value: float | str, units: Mapping[str, float], examples: str) -> float:
    match = re.fullmatch(r"\s*(inf|\d*\.?\d+(?:e[+-]?\d+)?)\s*([a-z]*)\s*", str(value).lower())
    amount = float(match[1]) * units.get(match[2], math.nan) if match else math.nan
    if not amount > 0:
        raise InputError(f"{name} must be a positive amount such as {examples}, not {value!r}.")
    return amount
