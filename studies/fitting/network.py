"""Training the small network that weighs `auto`'s cues. Its form is that of ``methods/auto/weighing.py``."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, optimize, special

from bench import Array

RELATIONS = ["one_way", "both", "common", "none"]
FIRST, SECOND, EPOCHS, BATCH = 96, 48, 30, 256
LEARNING_RATE, DECAY, DROPOUT, JITTER = 0.004, 0.5, 0.1, 0.1
CLIP = 4.0

_HEADER = """\
# The weights of `auto`. `nox -s fit` writes this file; do not edit it.
# cue, context: name, mean, deviation, then the weights into each unit of the first layer.
# bias: those units' constants.
# unit: a unit of the second layer: its constant, then its weights on the first.
# relation, trust: a relation's logit, or a cue's weight in the log-odds: a constant, then weights on the second layer.
"""


@dataclass(frozen=True)
class Sample:
    """Pairs as rows, with the cause first where there is one.

    cues, context: a column for each of `cue_names` and `context_names`.
    relations: each pair's place in `RELATIONS`.
    families: each pair's family.
    weights: how much each pair weighs.
    """

    cues: Array
    context: Array
    relations: np.ndarray
    families: np.ndarray
    weights: Array
    cue_names: list[str]
    context_names: list[str]

    def rows(self, kept: np.ndarray) -> "Sample":
        """Some of the pairs. Each relation keeps its total weight."""
        before, after = (np.bincount(self.relations, self.weights * each, len(RELATIONS)) for each in (1, kept))
        weights = self.weights[kept] * (before / np.maximum(after, 1e-12))[self.relations[kept]]
        parts = {name: getattr(self, name)[kept] for name in ("cues", "context", "relations", "families")}
        return replace(self, weights=weights, **parts)

    def without(self, prefix: str) -> "Sample":
        """The same pairs without the cues whose names begin so."""
        cues, context = (
            [not name.startswith(prefix) for name in each] for each in (self.cue_names, self.context_names)
        )
        return replace(
            self,
            cues=self.cues[:, cues],
            context=self.context[:, context],
            cue_names=np.compress(cues, self.cue_names).tolist(),
            context_names=np.compress(context, self.context_names).tolist(),
        )

    def losses(self, logits: Array, log_odds: Array) -> tuple[float, float]:
        """The mean log loss of the relation, and that of the direction of the one-way links."""
        of_truth = special.log_softmax(logits, axis=1)[np.arange(len(logits)), self.relations]
        direction = np.average(np.logaddexp(0, -log_odds), weights=self.weights * (self.relations == 0))
        return -float(np.average(of_truth, weights=self.weights)), float(direction)


@dataclass(frozen=True)
class Tempering:
    """What makes a network's probabilities hold: a factor for the logits, and one for the log-odds."""

    relations: float
    direction: float

    @classmethod
    def fit(cls, sample: Sample, logits: Array, log_odds: Array) -> "Tempering":
        """The one with the least loss on these predictions."""

        def loss(factors: Array) -> float:
            return sum(sample.losses(*cls(*factors).apply(logits, log_odds)))

        return cls(*optimize.minimize(loss, np.ones(2)).x)

    def apply(self, logits: Array, log_odds: Array) -> tuple[Array, Array]:
        """The tempered predictions."""
        return self.relations * logits, self.direction * log_odds


class Network:
    """A network fitted to `sample` by AdamW, on the log loss of the relation and, for one-way links, the direction."""

    def __init__(self, sample: Sample, epochs: int = EPOCHS, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.names = sample.cue_names, sample.context_names
        # A cue's mean is 0 by symmetry, although here all are signed for the truth.
        self.cue_spread = np.sqrt(np.mean(sample.cues**2, axis=0)) + 1e-6
        self.mean, self.spread = sample.context.mean(axis=0), sample.context.std(axis=0) + 1e-6
        cues, context = (each.astype(np.float32) for each in self._scaled(sample))
        shapes = [(len(self.names[0]), FIRST), (1 + len(self.names[1]), FIRST), (1 + FIRST, SECOND)]
        shapes += [(1 + SECOND, len(RELATIONS)), (1 + SECOND, len(self.names[0]))]
        self.layers = [
            (size * rng.standard_normal(shape)).astype(np.float32)
            for size, shape in zip((0.08, 0.08, 0.12, 0.02, 0.005), shapes, strict=True)
        ]
        weights = (sample.weights / sample.weights.mean() / BATCH).astype(np.float32)
        moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in self.layers]
        count = len(cues) // BATCH + 1
        batches = [rows for _ in range(epochs) for rows in np.array_split(rng.permutation(len(cues)), count)]
        for step, rows in enumerate(batches, 1):
            inputs = [_blurred(rng, each[rows]) for each in (cues, context)]
            rate = LEARNING_RATE * min(step / 200, 1 - step / len(batches))
            slopes = self._slopes(inputs[0], inputs[1], sample.relations[rows], weights[rows])
            for layer, slope, (first, second) in zip(self.layers, slopes, moments, strict=True):
                first += 0.1 * (slope - first)
                second += max(0.002, 1 / step) * (slope * slope - second)
                layer -= rate * (first / (np.sqrt(second) + 1e-8) + DECAY * layer)

    def predict(self, sample: Sample) -> tuple[Array, Array]:
        """For each pair, the logits of the relations and the log-odds that the first series is the cause."""
        return self._forward(*self._scaled(sample))[:2]

    def temper(self, tempering: Tempering) -> None:
        """Build the tempering into the last layers."""
        self.layers[3] *= tempering.relations
        self.layers[4] *= tempering.direction

    def joined_with(self, others: Sequence["Network"]) -> "Network":
        """One wider network, whose outputs are the means of this one's and of `others` fitted to the same pairs."""
        signed, steady, second, *outputs = zip(*(each.layers for each in (self, *others)), strict=True)
        joint = copy(self)
        joint.layers = [np.hstack(signed), np.hstack(steady)]
        joint.layers.append(np.vstack([np.hstack(second)[0], linalg.block_diag(*(each[1:] for each in second))]))
        for layers in outputs:
            joint.layers.append(np.vstack([np.sum(layers, axis=0)[0], *(each[1:] for each in layers)]) / len(layers))
        return joint

    def as_text(self) -> str:
        """The weights' file."""
        signed, steady, second, relation, trust = self.layers
        tables: list[tuple[str, Iterable[object], Array]] = [
            ("cue", self.names[0], np.column_stack([0 * self.cue_spread, self.cue_spread, signed])),
            ("context", self.names[1], np.column_stack([self.mean, self.spread, steady[1:]])),
            ("bias", ["first"], steady[:1]),
            ("unit", range(len(second.T)), second.T),
            ("relation", RELATIONS, relation.T),
            ("trust", self.names[0], trust.T),
        ]
        return _HEADER + "".join(
            f"{kind} {name} {' '.join(f'{round(each, 4) + 0:g}' for each in row)}\n"
            for kind, names, table in tables
            for name, row in zip(names, table.tolist(), strict=True)
        )

    def _scaled(self, sample: Sample) -> tuple[Array, Array]:
        context = (sample.context - self.mean) / self.spread
        return np.clip(sample.cues / self.cue_spread, -CLIP, CLIP), np.clip(context, -CLIP, CLIP)

    def _forward(self, cues: Array, context: Array) -> tuple[Array, Array, Array, Array, Array]:
        """The outputs, both layers with the pairs as they are above the pairs swapped, and the pooled second layer."""
        turning, steady = cues @ self.layers[0], _with_ones(context) @ self.layers[1]
        first = _with_ones(np.maximum(np.concatenate([steady + turning, steady - turning]), 0))
        second = np.maximum(first @ self.layers[2], 0)
        hidden = _with_ones(second[: len(cues)] + second[len(cues) :])
        return hidden @ self.layers[3], np.einsum("ij,ij->i", hidden @ self.layers[4], cues), first, second, hidden

    def _slopes(self, cues: Array, context: Array, relations: np.ndarray, weights: np.ndarray) -> list[Array]:
        logits, log_odds, first, second, hidden = self._forward(cues, context)
        by_logits = weights[:, None] * (special.softmax(logits, axis=1) - (relations[:, None] == range(len(RELATIONS))))
        by_trust = (-weights * (relations == 0) * special.expit(-log_odds))[:, None] * cues
        by_hidden = by_logits @ self.layers[3][1:].T + by_trust @ self.layers[4][1:].T
        by_second = np.concatenate([by_hidden, by_hidden]) * (second > 0)
        by_ahead, by_behind = np.split(by_second @ self.layers[2][1:].T * (first[:, 1:] > 0), 2)
        return [
            cues.T @ (by_ahead - by_behind),
            _with_ones(context).T @ (by_ahead + by_behind),
            first.T @ by_second,
            hidden.T @ by_logits,
            hidden.T @ by_trust,
        ]


def _blurred(rng: np.random.Generator, rows: np.ndarray) -> Array:
    """Inputs go missing and are jittered at random, so that no answer hangs on a single one or on its fine detail."""
    chances = rng.random(rows.shape, np.float32)
    return np.asarray((rows + JITTER * 3.5 * (chances - 0.5)) * (chances > DROPOUT))


def _with_ones(rows: Array) -> Array:
    return np.concatenate([np.ones_like(rows[:, :1]), rows], axis=1)
