"""From evidence to log-odds, with the fitted weights.

    hidden = max(0, W·context + V·cues + b) + max(0, W·context − V·cues + b)
    log-odds = Σₖ cueₖ (G·hidden + g)ₖ

`hidden` is the same when the cues change sign, so it can say how far to trust each cue, given the
circumstances and the other cues, but never which way to lean. The log-odds is therefore antisymmetric.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from bench import Array

from .evidence import Evidence

# Inputs are clipped at this many of their usual deviations, so that odd data cannot run away with the answer.
CLIP = 4.0


@dataclass(frozen=True)
class Weights:
    """The rows of the weights' file, by their first word and then by name."""

    cues: list[str]
    context: list[str]
    rows: dict[str, Array]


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
    return Weights(names["cue"], names["context"], {kind: np.array(each, float) for kind, each in rows.items()})


def contributions(evidence: Evidence) -> dict[str, float]:
    """Each cue's share of the log-odds that x drives y."""
    weights = fitted()

    def inputs(kind: str, values: list[float]) -> tuple[Array, Array]:
        rows = weights.rows[kind]
        scaled = np.clip((values - rows[:, 0]) / rows[:, 1], -CLIP, CLIP)
        return scaled, scaled @ rows[:, 2:]

    cues, signed = inputs("cue", [evidence.cues[name] for name in weights.cues])
    common = inputs("context", [evidence.context[name] for name in weights.context])[1] + weights.rows["bias"][0]
    hidden = np.maximum(common + signed, 0) + np.maximum(common - signed, 0)
    trust = weights.rows["trust"] @ np.concatenate([[1.0], hidden])
    return dict(zip(weights.cues, (cues * trust).tolist(), strict=True))
