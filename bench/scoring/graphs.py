"""Each network's scores from its links, for all the networks of one size at once."""

import numpy as np
import xarray as xr

from ..contract import Array
from ..cube.links import flat
from ..cube.views import cells

# The links that are sorted at once.
_BLOCK = 2**20


def graph_scores(cube: xr.Dataset, failed: np.ndarray) -> dict[str, Array]:
    """`auroc`, `auprc`, `f1` and `false_calls` by method, condition and trial, with NaN where one is undefined.

    A cell that `failed` marks scores 0.
    """
    scores = {name: np.where(failed, 0.0, np.nan) for name in ("auroc", "auprc", "f1", "false_calls")}
    if "link_true" not in cube.coords:
        return scores
    starts, counts = cells(cube, "link_start"), cells(cube, "link_count")
    true, score, called = (flat(cube, name) for name in ("link_true", "link_score", "link_called"))
    for count in np.unique(counts[counts > 0]):
        trials = np.argwhere(counts == count)
        for block in np.array_split(trials, -(-len(trials) * count // _BLOCK)):
            conditions, numbers = block.T
            links = starts[conditions, numbers, None] + np.arange(count)
            for method, broke in enumerate(failed[:, conditions, numbers]):
                found = _scores(true[links], score[method, links], called[method, links])
                for name, values in found.items():
                    scores[name][method, conditions, numbers] = np.where(broke, 0 * values, values)
    # A method that makes no calls has no F1, not even where it fails.
    for name in ("f1", "false_calls"):
        scores[name][(called < 0).all(axis=1) & ~np.isnan(score).all(axis=1)] = np.nan
    return scores


def _scores(true: np.ndarray, score: Array, called: np.ndarray) -> dict[str, Array]:
    """Each row is a network. Links of equal score share their place, as they share any threshold."""
    size, present = true.shape[1], true.sum(axis=1)
    order = np.argsort(-score, axis=1)
    ranked, hits = np.take_along_axis(score, order, 1), np.take_along_axis(true, order, 1)
    # For each link, the first and the last place of the run of equal scores that it lies in.
    changes, places = ranked[:, 1:] != ranked[:, :-1], np.arange(size)
    first = np.maximum.accumulate(np.where(np.insert(changes, 0, True, 1), places, 0), axis=1)
    last = np.minimum.accumulate(np.where(np.insert(changes, size - 1, True, 1), places, size)[:, ::-1], axis=1)[
        :, ::-1
    ]
    below = (hits * (size - 1 - (first + last) / 2)).sum(axis=1) - present * (present - 1) / 2
    precision = np.take_along_axis(hits.cumsum(axis=1), last, 1) / (last + 1)
    calls, right = (called == 1).sum(axis=1), ((called == 1) & true).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "auroc": below / (present * (size - present)),
            "auprc": (hits * precision).sum(axis=1) / present,
            "f1": np.where(present > 0, 2 * right / (present + calls), np.nan),
            "false_calls": (calls - right) / (size - present),
        }
