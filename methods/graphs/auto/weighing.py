"""From the cues to the probabilities of the four relations that a pair can have, with the fitted weights.

A small neural network f reads the cues of both directions, and gives two numbers: (a, b) = f(cues[i, j], cues[j, i]).
Against "no link", the log-odds are a[i, j] for i → j alone, and b[i, j] + b[j, i] for a link in both directions.
So the order of the channels cannot matter.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy

from bench import Array

from .cues import Cues

# Cues are clipped at this many of their usual deviations, so that odd data cannot run away with the answer.
_CLIP = 4.0


@dataclass(frozen=True)
class Relations:
    """What the cues say of each pair. `one_way` and `both` are probabilities, and symmetric.

    lean: the log-odds that a one-way link runs from i to j, and not from j to i.
    """

    one_way: Array
    both: Array
    lean: Array

    def links(self) -> Array:
        """The probability that i drives j directly."""
        return np.asarray(self.both + self.one_way * scipy.special.expit(self.lean))

    def with_pair_evidence(self, log_odds: Array) -> "Relations":
        """The same skeleton, oriented by the cues and by `auto`'s log-odds together, wherever those are not NaN."""
        own, pair = _weights()[1]["orientation"][0]
        lean = np.where(np.isnan(log_odds), self.lean, own * self.lean + pair * log_odds)
        return Relations(self.one_way, self.both, lean)


def weigh(cues: Cues) -> Relations:
    """Apply the fitted network to every pair."""
    names, rows = _weights()
    (means, deviations), k = rows["cue"].T, len(cues[names[0]])
    *hidden, last = (rows[kind] for kind in rows if kind.startswith("layer"))
    outputs = np.empty((k, k, 2))
    for i in range(k):
        both_ways = np.array([(cues[name][i], cues[name][:, i]) for name in names]).T
        values = np.clip((both_ways - means) / deviations, -_CLIP, _CLIP).reshape(k, -1)
        for layer in hidden:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        outputs[i] = values @ last[:-1] + last[-1]
    a, b = outputs[:, :, 0], outputs[:, :, 1]
    _, one_way, both = scipy.special.softmax([0 * a, np.logaddexp(a, a.T), b + b.T], axis=0) * (1 - np.eye(k))
    return Relations(one_way, both, a - a.T)


@cache
def _weights() -> tuple[list[str], dict[str, Array]]:
    """The cues' names, and the rows of the weights' file by their first word."""
    names, rows = [], dict[str, list[list[str]]]()
    for line in Path(__file__).with_name("weights.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, *numbers = line.split()
            if kind == "cue":
                names.append(numbers.pop(0))
            rows.setdefault(kind, []).append(numbers)
    return names, {kind: np.array(each, float) for kind, each in rows.items()}
