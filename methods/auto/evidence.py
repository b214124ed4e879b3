"""The sheet on which the cues are collected."""

import math
from dataclasses import dataclass, field


@dataclass
class Evidence:
    """Numbers about one pair.

    cues: each changes sign when x and y are swapped. A name begins with its kind, as in ``order_granger``.
    context: each stays the same under a swap. It says which cues can be trusted.
    links: log p-values of the tests for a link of any kind.
    """

    cues: dict[str, float] = field(default_factory=dict)
    context: dict[str, float] = field(default_factory=dict)
    links: dict[str, float] = field(default_factory=dict)

    def compare(self, name: str, forward: float, backward: float) -> None:
        """Enter a measure that was taken in both directions: the difference is a cue, and the sum is context."""
        self.cues[name] = forward - backward
        self.context[name] = forward + backward

    def test(self, name: str, p_value: float) -> None:
        """Enter a test for a link."""
        self.links[name] = math.log(min(1.0, p_value + 1e-300))


def soft(value: float) -> float:
    """A logarithm that keeps the sign and is linear near 0."""
    return math.asinh(value)
