"""The page that says how `auto` does on families of systems that were left out of its fitting."""

from itertools import pairwise

import numpy as np
from scipy import special

from bench import Array

from ..markdown import markdown_table
from .network import RELATIONS, Sample

Predictions = tuple[Array, Array]

_PAGE = """\
# `auto` on families that it was not fitted to

Written by `nox -s fit`, from {pairs:,} simulated pairs. The weights were fitted ten more times, each time without a
tenth of the families. "Left out" gives each family's results under weights that never saw it, in any relation.
Only `copies`, which teaches that the noisier series need not be the effect, is split among the ten.
Many of these pairs are too short, too noisy or too weakly linked for any method. The families were designed, and the
cues chosen, with these tables in view.

## By family, in percent

"Right" is the share of pairs whose most probable answer is the true relation, with the true direction if it has one.
"Lean" is the share whose direction is right when a choice is forced. A family's forks are two of its effects
of one cause. They weigh little in the fitting, since many are the very same process as a link.

{families}
## Calibration

The probability of the most probable answer, against how often that answer is right, on families left out. Pairs weigh
as they do in the fitting. Two factors, which temper the odds of the relations and of the direction, were fitted to
these same predictions.

{calibration}
## What each kind of cue adds

The log loss on families left out, in thousandths of a nat, after a shorter fitting without one kind of cue. A kind
earns its place if a loss rises without it.

{ablations}"""


def answers(sample: Sample, logits: Array, log_odds: Array) -> tuple[Array, np.ndarray]:
    """The probability of each pair's most probable answer, and whether that answer is right."""
    chances = special.softmax(logits, axis=1)
    chances[:, 0] *= special.expit(np.abs(log_odds))
    return chances.max(axis=1), (chances.argmax(axis=1) == sample.relations) & ((sample.relations > 0) | (log_odds > 0))


def page(sample: Sample, fitted: Predictions, unseen: Predictions, ablations: dict[str, tuple[float, float]]) -> str:
    """The page, from the predictions of the final weights, those for families left out, and the losses by kind."""
    (_, right_fitted), (stated, right) = answers(sample, *fitted), answers(sample, *unseen)
    families = []
    for family, index in dict.fromkeys(zip(sample.families.tolist(), sample.relations.tolist(), strict=True)):
        rows, relation = (sample.families == family) & (sample.relations == index), RELATIONS[index]
        shares = [f"{100 * each[rows].mean():.0f}" for each in (right_fitted, right, fitted[1] > 0, unseen[1] > 0)]
        families.append(
            [family, relation.replace("_", " "), *(shares if relation == "one_way" else [*shares[:2], "", ""])]
        )
    calibration = []
    for low, high in pairwise([0.5, 0.6, 0.7, 0.8, 0.9, 1.0]):
        if (weights := sample.weights * (low < stated) * (stated <= high)).any():
            means = (
                weights.sum() / sample.weights.sum(),
                *(np.average(each, weights=weights) for each in (stated, right)),
            )
            calibration.append([f"{100 * low:.0f} to {100 * high:.0f}", *(f"{100 * mean:.1f}" for mean in means)])
    return _PAGE.format(
        pairs=len(stated),
        families=markdown_table(
            ["family", "relation", "right, fitted", "right, left out", "lean, fitted", "lean, left out"], families
        ),
        calibration=markdown_table(["stated probability", "share of pairs", "mean stated", "observed"], calibration),
        ablations=markdown_table(
            ["without", "relation", "direction"],
            [[kind, *(f"{1000 * loss:.0f}" for loss in each)] for kind, each in ablations.items()],
        ),
    )
