"""From cues to odds, with the fitted weights.

    tower(cues) = max(0, W₂·max(0, W₁·context + V·cues + b₁) + b₂)
    hidden = tower(cues) + tower(−cues)
    relations = softmax(U·hidden + u)
    log-odds = Σₖ cueₖ (G·hidden + g)ₖ

`hidden` is the same when the signed cues change sign. So it can say what kind of relation this is, and how far to
trust each cue, but never which way to lean. The log-odds is therefore exactly antisymmetric.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from bench import Array

from .cues import Cues

# Inputs are clipped at this many of their usual deviations, so that odd data cannot run away with the answer.
CLIP = 4.0


@dataclass(frozen=True)
class Weights:
    """The rows of the weights' file and their names, both by the rows' first word."""

    names: dict[str, list[str]]
    rows: dict[str, Array]


@dataclass(frozen=True)
class Odds:
    """What the network makes of a pair.

    shares: each signed cue's share of the log-odds that x drives y and not the reverse, if the link is one-way.
    relations: the probabilities of "one_way", "both", "common" and "none".
    """

    shares: dict[str, float]
    relations: dict[str, float]

    @property
    def log_odds(self) -> float:
        """The sum of the shares."""
        return sum(self.shares.values())

    def arrow(self, direction: int) -> float:
        """The probability that x drives y and nothing leads back, or for a `direction` of −1 the reverse."""
        return self.relations["one_way"] * (1 + math.tanh(direction * self.log_odds / 2)) / 2


@cache
def fitted() -> Weights:
    """The weights that ``nox -s fit`` wrote."""
    names: dict[str, list[str]] = {}
    rows: dict[str, list[list[str]]] = {}
    for line in Path(__file__).with_name("weights.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, name, *numbers = line.split()
            names.setdefault(kind, []).append(name)
            rows.setdefault(kind, []).append(numbers)
    return Weights(names, {kind: np.array(each, float) for kind, each in rows.items()})


def weigh(cues: Cues) -> Odds:
    """The odds of each direction and of each relation."""
    names, rows = fitted().names, fitted().rows

    def inputs(kind: str, values: dict[str, float]) -> tuple[Array, Array]:
        mean, deviation, weights = rows[kind][:, 0], rows[kind][:, 1], rows[kind][:, 2:]
        scaled = np.clip(([values[name] for name in names[kind]] - mean) / deviation, -CLIP, CLIP)
        return scaled, scaled @ weights

    def layer(kind: str, values: Array) -> Array:
        return np.asarray(rows[kind][:, 1:] @ values + rows[kind][:, 0])

    signed, turning = inputs("cue", cues.signed)
    steady = inputs("context", cues.context)[1] + rows["bias"][0]
    ahead, behind = (np.maximum(layer("unit", np.maximum(steady + each, 0)), 0) for each in (turning, -turning))
    logits = layer("relation", ahead + behind)
    relations = np.exp(logits - logits.max())
    return Odds(
        dict(zip(names["trust"], (signed * layer("trust", ahead + behind)).tolist(), strict=True)),
        dict(zip(names["relation"], (relations / relations.sum()).tolist(), strict=True)),
    )
