"""The cube's layout. Every other module takes its names, types and fill values from here."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

FORMAT_VERSION = 2
# Not "method", which is a keyword of xarray's `sel`.
METHOD = "method_name"
CELL = (METHOD, "condition", "trial")
TRIAL = CELL[1:]
DETAIL_PREFIX = "detail_"
# What describes a condition, besides its parameters.
CONDITION_COORDINATES = ("dataset", "system", "kind", "fingerprint")


class Status(IntEnum):
    """How a trial ended."""

    OK = 0
    ERROR = 1
    TIMEOUT = 2
    CRASHED = 3
    ABSENT = 4
    SKIPPED = 5


@dataclass(frozen=True)
class Variable:
    """One array of the cube. `fill` is what it holds where nothing was run. An `optional` one may be left out."""

    dims: tuple[str, ...] = CELL
    dtype: type = np.float64
    fill: float = np.nan
    optional: bool = False
    flags: type[IntEnum] | None = None

    @property
    def attrs(self) -> dict[str, object]:
        """The meanings of its codes, as the CF conventions give them."""
        if not self.flags:
            return {}
        meanings = " ".join(flag.name.lower() for flag in self.flags)
        return {"flag_values": np.array(list(self.flags), self.dtype), "flag_meanings": meanings}


VARIABLES = {
    **dict.fromkeys(["confidence", "forward", "backward", "p_value", "seconds"], Variable()),
    "decided": Variable(CELL, np.bool_, False),
    "status": Variable(CELL, np.int8, Status.ABSENT.value, flags=Status),
    "note": Variable(CELL, np.int32, 0),
    "linked": Variable(TRIAL, np.bool_, False),
    "draw": Variable(TRIAL, np.int64, -1),
    "data_checksum": Variable(TRIAL, optional=True),
}
BYTES_PER_CELL = sum(
    np.dtype(each.dtype).itemsize for each in VARIABLES.values() if not each.optional and each.dims == CELL
)


def variable(name: str) -> Variable:
    """The layout of one of the `VARIABLES`, or of a verdict's detail."""
    return VARIABLES.get(name, Variable(optional=True))


def is_reserved(name: str) -> bool:
    """Whether the cube needs `name` for itself, so that no parameter can have it as a coordinate."""
    others = ("method", "text", "message", "accuracy")
    return name in (*CELL, *CONDITION_COORDINATES, *VARIABLES, *others) or name.startswith(DETAIL_PREFIX)
