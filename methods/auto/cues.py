"""The numbers about a pair that `auto` weighs."""

import math
from dataclasses import dataclass, field


@dataclass
class Cues:
    """Numbers about one pair. None depends on the units, the offset or the sign of either series.

    signed: each changes sign when x and y are swapped. A name begins with its kind, as in ``order_granger``.
    context: each stays the same under a swap. It says which cues can be trusted, and what relation they point to.
    """

    signed: dict[str, float] = field(default_factory=dict)
    context: dict[str, float] = field(default_factory=dict)

    def compare(self, name: str, forward: float, backward: float) -> None:
        """Enter a measure that was taken in both directions: the difference is signed, and the sum is context."""
        self.signed[name] = float(forward - backward)
        self.context[name] = float(forward + backward)

    def compare_all(self, forward: dict[str, float], backward: dict[str, float]) -> None:
        """Enter several such measures."""
        for name, value in forward.items():
            self.compare(name, value, backward[name])


def soft(value: float) -> float:
    """A logarithm that keeps the sign and is linear near 0."""
    return math.asinh(value)
