"""What a method gives back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    """A method's answer for one pair.

    confidence: finite and signed. Positive leans x→y, negative leans y→x.
    forward, backward: the method's statistic for x→y and for y→x.
    decided: False means "this is my lean, but I don't vouch for it".
    details: named numbers that have no orientation, such as a chosen lag.
    """

    confidence: float
    forward: float = math.nan
    backward: float = math.nan
    decided: bool = True
    p_value: float = math.nan
    note: str = ""
    details: Mapping[str, float] = field(default_factory=dict)

    @property
    def direction(self) -> Literal["x->y", "y->x", "undecided"]:
        """The answer in words."""
        if not self.decided or self.confidence == 0:
            return "undecided"
        return "x->y" if self.confidence > 0 else "y->x"
