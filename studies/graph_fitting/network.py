"""Training the small network that weighs the cues of `auto-graph`. ``methods/graphs/auto/weighing.py`` has its form."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from bench import Array

HIDDEN, BATCH, STEPS_PER_NETWORK = (64, 32), 256, 2
LEARNING_RATE, DECAY, CLIP = 0.003, 0.1, 4.0

_HEADER = """\
# The weights of `auto-graph`. `python -m bench_studies.graph_fitting.fit` writes this file; do not edit it.
# cue: name, mean, deviation.
# layer: a row for each input, and then the biases. The first takes the cues of i → j, then those of j → i.
# orientation: the weights of the network's own log-odds of a direction, and of those of `auto`.
"""


@dataclass(frozen=True)
class Pairs:
    """Some pairs of one simulated network.

    cues: by pair, direction and cue.
    relations: 0 for no link, 1 for the first direction alone, 2 for the second, and 3 for both.
    weight: how much the network counts.
    """

    cues: np.ndarray
    relations: np.ndarray
    weight: float


class Network:
    """A network fitted to the relations of `samples`, by AdamW on the cross-entropy."""

    def __init__(self, samples: Sequence[Pairs]) -> None:
        rng = np.random.default_rng(0)
        cues, relations = (np.concatenate([getattr(each, part) for each in samples]) for part in ("cues", "relations"))
        weights = np.concatenate([np.full(len(each.cues), each.weight / len(each.cues)) for each in samples])
        steps = STEPS_PER_NETWORK * len(samples)
        batches = rng.choice(len(cues), (steps, BATCH), p=weights / weights.sum())
        typical = cues[batches[:100].ravel()].astype(np.float32)
        self.mean, self.deviation = typical.mean(axis=(0, 1)), typical.std(axis=(0, 1)) + 1e-3
        self.layers = [
            (rng.standard_normal((inputs + 1, outputs)) / np.sqrt(inputs)).astype(np.float32)
            for inputs, outputs in pairwise([cues[0].size, *HIDDEN, 2])
        ]
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers]
        for step, rows in enumerate(batches, 1):
            rate = LEARNING_RATE * min(step / 200, 1 - step / steps)
            slopes = self._slopes(cues[rows], relations[rows])
            for layer, slope, (first, second) in zip(self.layers, slopes, moments, strict=True):
                first += 0.1 * (slope - first)
                second += max(0.002, 1 / step) * (slope * slope - second)
                layer -= rate * (first / (np.sqrt(second) + 1e-8) + DECAY * layer)

    def probabilities(self, cues: np.ndarray) -> Array:
        """By pair, the probabilities of the four relations."""
        return self._forward(cues)[0]

    def as_text(self, names: Sequence[str], orientation: Sequence[float]) -> str:
        """The weights' file."""
        lines = [(f"cue {name}", row) for name, *row in zip(names, self.mean, self.deviation, strict=True)]
        lines += [(f"layer{number}", row) for number, layer in enumerate(self.layers, 1) for row in layer.tolist()]
        lines.append(("orientation", list(orientation)))
        return _HEADER + "".join(f"{head} {' '.join(f'{each:.4f}' for each in row)}\n" for head, row in lines)

    def _forward(self, cues: np.ndarray) -> tuple[Array, list[np.ndarray]]:
        """The probabilities, and each layer's inputs. Those hold every pair twice, once for each direction."""
        scaled = np.clip((cues - self.mean) / self.deviation, -CLIP, CLIP)
        inputs = [np.concatenate([scaled, scaled[:, ::-1]]).reshape(2 * len(cues), -1)]
        for layer in self.layers[:-1]:
            inputs.append(np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0))
        first, second = np.split(inputs[-1] @ self.layers[-1][:-1] + self.layers[-1][-1], 2)
        log_odds = np.column_stack([0 * first[:, 0], first[:, 0], second[:, 0], first[:, 1] + second[:, 1]])
        return special.softmax(log_odds, axis=1), inputs

    def _slopes(self, cues: np.ndarray, relations: np.ndarray) -> list[np.ndarray]:
        errors, inputs = self._forward(cues)
        errors[np.arange(len(cues)), relations] -= 1
        by_output, slopes = np.concatenate([errors[:, [1, 3]], errors[:, [2, 3]]]) / len(cues), []
        for layer, values in zip(self.layers[::-1], inputs[::-1], strict=True):
            slopes.append(np.vstack([values.T @ by_output, by_output.sum(axis=0)]))
            if layer is not self.layers[0]:
                by_output = by_output @ layer[:-1].T * (values > 0)
        return slopes[::-1]
