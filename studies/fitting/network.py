"""Training the small network that weighs `auto`'s cues. Its form is that of ``methods/auto/weighing.py``."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import special

from bench import Array

HIDDEN, EPOCHS, BATCH = 24, 16, 256
LEARNING_RATE, DECAY, DROPOUT = 0.004, 0.5, 0.05
CLIP = 4.0

_HEADER = """\
# The weights of `auto`. `nox -s fit` writes this file; do not edit it.
# cue, context: name, mean, deviation, then the weights into each hidden unit.
# bias: each hidden unit's.
# trust: a cue's constant weight in the log-odds, then what each hidden unit adds to that.
"""


@dataclass(frozen=True)
class Sample:
    """Pairs as rows: cues signed for the true direction, their context, and how much each pair weighs."""

    cues: Array
    context: Array
    weights: Array

    @classmethod
    def joined(cls, samples: "list[Sample]") -> "Sample":
        """One sample of them all."""
        return cls(*(np.concatenate([getattr(sample, part.name) for sample in samples]) for part in fields(cls)))


class Network:
    """A network fitted to `sample` by AdamW on the logistic loss."""

    def __init__(self, sample: Sample, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        # A cue's mean is 0 by symmetry, although here all are signed for the truth.
        self.cue_spread = np.sqrt(np.mean(sample.cues**2, axis=0)) + 1e-6
        self.mean, self.spread = sample.context.mean(axis=0), sample.context.std(axis=0) + 1e-6
        cues, context = (each.astype(np.float32) for each in self._scaled(sample))
        shapes = (cues.shape[1], HIDDEN), (context.shape[1], HIDDEN), (HIDDEN + 1, cues.shape[1])
        self.layers = [
            (size * rng.standard_normal(shape)).astype(np.float32)
            for size, shape in zip((0.08, 0.08, 0.005), shapes, strict=True)
        ]
        weights = (sample.weights / sample.weights.mean() / BATCH).astype(np.float32)
        moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in self.layers]
        batches = [
            rows for _ in range(EPOCHS) for rows in np.array_split(rng.permutation(len(cues)), len(cues) // BATCH + 1)
        ]
        for step, rows in enumerate(batches, 1):
            # Cues go missing at random, so that no answer comes to hang on a single one.
            kept = cues[rows] * (
                rng.random((len(rows), cues.shape[1]), np.float32) > DROPOUT * (step < 0.9 * len(batches))
            )
            rate = LEARNING_RATE * min(step / 200, 1 - step / len(batches))
            for layer, slope, (first, second) in zip(
                self.layers, self._slopes(kept, context[rows], weights[rows]), moments, strict=True
            ):
                first += 0.1 * (slope - first)
                second += max(0.002, 1 / step) * (slope * slope - second)
                layer -= rate * (first / (np.sqrt(second) + 1e-8) + DECAY * layer)

    def log_odds(self, sample: Sample) -> Array:
        """The log-odds of the true direction."""
        return self._forward(*self._scaled(sample))[0]

    def as_text(self, cues: list[str], context: list[str]) -> str:
        """The weights' file."""
        signed, common, trust = self.layers
        lines = [
            ("cue", name, [0, spread, *row]) for name, spread, row in zip(cues, self.cue_spread, signed, strict=True)
        ]
        lines += [
            ("context", name, [*scale, *row])
            for name, *scale, row in zip(context, self.mean, self.spread, common[1:], strict=True)
        ]
        lines += [
            ("bias", "hidden", list(common[0])),
            *(("trust", name, list(row)) for name, row in zip(cues, trust.T, strict=True)),
        ]
        return _HEADER + "".join(
            f"{kind} {name} {' '.join(f'{round(float(each), 4):g}' for each in row)}\n" for kind, name, row in lines
        )

    def _scaled(self, sample: Sample) -> tuple[Array, Array]:
        context = np.clip((sample.context - self.mean) / self.spread, -CLIP, CLIP)
        return np.clip(sample.cues / self.cue_spread, -CLIP, CLIP), _with_ones(context)

    def _forward(self, cues: Array, context: Array) -> tuple[Array, Array, Array, Array]:
        signed, common = cues @ self.layers[0], context @ self.layers[1]
        plus, minus = np.maximum(common + signed, 0), np.maximum(common - signed, 0)
        hidden = _with_ones(plus + minus)
        return np.einsum("ij,ij->i", hidden @ self.layers[2], cues), hidden, plus, minus

    def _slopes(self, cues: np.ndarray, context: np.ndarray, weights: np.ndarray) -> list[Array]:
        log_odds, hidden, plus, minus = self._forward(cues, context)
        by_trust = (-weights * special.expit(-log_odds))[:, None] * cues
        by_hidden = by_trust @ self.layers[2][1:].T
        by_plus, by_minus = by_hidden * (plus > 0), by_hidden * (minus > 0)
        return [cues.T @ (by_plus - by_minus), context.T @ (by_plus + by_minus), hidden.T @ by_trust]


def _with_ones(rows: Array) -> Array:
    return np.concatenate([np.ones_like(rows[:, :1]), rows], axis=1)
