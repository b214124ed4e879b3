"""The cube's layout. Every other module takes its names, types and fill values from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..contract.verdicts import RELATIONS

FORMAT_VERSION = 2
# Not "method", which is a keyword of xarray's `sel`.
METHOD = "method_name"
CELL = (METHOD, "condition", "trial")
TRIAL = CELL[1:]
LINK = "link_index"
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


class Relation(IntEnum):
    """A true or a stated relation, in the dataset's own orientation. A trial on a network has no single one."""

    UNSTATED = 0
    FORWARD = 1
    BACKWARD = 2
    BOTH = 3
    COMMON = 4
    NONE = 5
    UNCLEAR = 6
    NETWORK = 7


# Each relation as the contract spells it.
RELATION_WORDS = ["", *RELATIONS, "network"]


@dataclass(frozen=True)
class Variable:
    """One array of the cube. `fill` is what it holds where nothing was run. An `optional` one may be left out.

    A `ragged` one has a value for each scored link of a trial. The trials' links lie end to end along the
    dimension `LINK`, where ``link_start`` and ``link_count`` find them.
    """

    dims: tuple[str, ...] = CELL
    dtype: type = np.float64
    fill: float = np.nan
    optional: bool = False
    flags: type[IntEnum] | None = None
    ragged: bool = False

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
    # The prefixes leave such names as "lag" and "relation" free for the datasets' parameters.
    "true_relation": Variable(TRIAL, np.int8, 0, optional=True, flags=Relation),
    "verdict_relation": Variable(CELL, np.int8, 0, optional=True, flags=Relation),
    **dict.fromkeys(["verdict_probability", "verdict_lag", "verdict_sign"], Variable(optional=True)),
    **dict.fromkeys(["link_start", "link_count"], Variable(TRIAL, np.int64, 0, optional=True)),
    **dict.fromkeys(["link_cause", "link_effect"], Variable(TRIAL, np.int32, 0, optional=True, ragged=True)),
    "link_true": Variable(TRIAL, np.bool_, False, optional=True, ragged=True),
    "link_score": Variable(optional=True, ragged=True),
    # -1 where the method makes no calls of its own.
    "link_called": Variable(CELL, np.int8, -1, optional=True, ragged=True),
}
BYTES_PER_CELL = sum(
    np.dtype(each.dtype).itemsize for each in VARIABLES.values() if not each.optional and each.dims == CELL
)


def variable(name: str) -> Variable:
    """The layout of one of the `VARIABLES`, or of a verdict's detail."""
    return VARIABLES.get(name, Variable(optional=True))


def is_reserved(name: str) -> bool:
    """Whether the cube needs `name` for itself, so that no parameter can have it as a coordinate."""
    others = ("method", "text", LINK, "message", "accuracy")
    return name in (*CELL, *CONDITION_COORDINATES, *VARIABLES, *others) or name.startswith(DETAIL_PREFIX)


def empty(name: str, shape: Sequence[int]) -> np.ndarray:
    """A variable with nothing run yet, in a cube of this shape. A ragged one has None for each trial's links."""
    layout = variable(name)
    shape = shape[-len(layout.dims) :]
    return np.full(shape, None) if layout.ragged else np.full(shape, layout.fill, layout.dtype)
