"""What a dataset gives: series, and the truth about them."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .verdicts import RELATIONS

Array = NDArray[np.float64]
Breaks = Sequence[int] | NDArray[np.int_]
_UNLINKED = ("common", "none")


@dataclass(frozen=True, eq=False)
class Pair:
    """Two series of one length, and the truth about them.

    Attributes
    ----------
    cause, effect : array
        The series x and y.
    system : str
        For recorded data, the device or site. Its pairs form one condition.
    linked : bool
        False where neither series drives the other. The relation is then "none", unless it is "common".
    running : callable, optional
        Gives a record of the same length from the same system once it is in motion. Without it,
        ``start=running`` has to cut this record shorter.
    relation : {"x->y", "y->x", "both", "common", "none"}
    given : (n, m) array, optional
        Further measured channels, for the methods that have a parameter `given`.
    breaks : sequence of int
        The rows at which a new stretch begins, after a gap or in a new epoch.
    """

    cause: NDArray[Any]
    effect: NDArray[Any]
    system: str = ""
    linked: bool = True
    _: KW_ONLY
    running: "Callable[[], Pair] | None" = None
    relation: str = "x->y"
    given: NDArray[Any] | None = None
    breaks: Breaks = ()

    def __post_init__(self) -> None:
        if self.relation not in RELATIONS[:-1]:
            raise InputError(f"A pair's relation is one of {', '.join(RELATIONS[:-1])}, not {self.relation!r}.")
        if self.relation in _UNLINKED:
            object.__setattr__(self, "linked", False)
        elif not self.linked:
            object.__setattr__(self, "relation", "none")

    @property
    def channels(self) -> list[NDArray[Any]]:
        """The cause, the effect, and the columns of `given`."""
        return [self.cause, self.effect, *(() if self.given is None else np.atleast_2d(np.asarray(self.given).T))]

    def with_channels(self, channels: Sequence[NDArray[Any]]) -> "Pair":
        """The same truth about other data, in one stretch."""
        given = np.array(channels[2:]).T if len(channels) > 2 else None
        return Pair(channels[0], channels[1], self.system, relation=self.relation, given=given)


@dataclass(frozen=True, eq=False)
class Network:
    """Many series of one length, and which of them drives which directly.

    Attributes
    ----------
    series : (n, k) array
    edges : (k, k) array
        ``edges[i, j]`` is 1 if column i drives column j, 0 if it does not, and NaN where that is
        unknown. Unknown links and the diagonal are not scored.
    system, running, breaks
        As for `Pair`.
    """

    series: NDArray[Any]
    edges: NDArray[Any]
    system: str = ""
    _: KW_ONLY
    running: "Callable[[], Network] | None" = None
    breaks: Breaks = ()

    @property
    def channels(self) -> list[NDArray[Any]]:
        """The columns of `series`."""
        return list(np.asarray(self.series).T)

    def with_channels(self, channels: Sequence[NDArray[Any]]) -> "Network":
        """The same truth about other data, in one stretch."""
        return replace(self, series=np.array(channels).T, running=None, breaks=())


Record = Pair | Network
