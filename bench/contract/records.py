"""What a dataset gives: series, and the truth about them."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Pair:
    """Two series of one length, and the truth about them.

    system: for recorded data, the device or site. Its pairs form one condition.
    linked: False where neither series drives the other.
    running: gives a record of the same length from the same system once it is in motion.
        Without it, ``start=running`` has to cut this record shorter.
    """

    cause: NDArray[Any]
    effect: NDArray[Any]
    system: str = ""
    linked: bool = True
    _: KW_ONLY
    running: "Callable[[], Pair] | None" = None
