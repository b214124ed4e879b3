"""The leaderboard, and the paired comparisons behind its ranks."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from ..contract import Array
from ..cube.schema import METHOD
from ..cube.views import attempted, cells, controls, correctness, failed, restored, split
from .abstention import accuracy_by_coverage, area_under
from .uncertainty import LEVEL, holm, interval, sign_flip_p
from .weights import Weighting


def leaderboard(cube: xr.Dataset, by: str | Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each method, best first, or a block of such rows for each value of the coordinates `by`.

    rank: 1 more than the number of methods that are significantly better, so ties share a rank.
        No method ranks above one that scored higher, and controls have no rank.
    accuracy, low, high: forced choice over linked pairs, with its 95% interval.
    area: the mean accuracy over all thresholds on the confidence, by coverage.
    coverage, decided_wrong: the shares of linked pairs decided, and decided wrongly.
    false_calls: the share of unlinked pairs decided.
    failed: the share of trials with no verdict.
    seconds: the median time for a pair.
    """
    cube = restored(cube)
    if by:
        first, *others = [by] if isinstance(by, str) else by
        blocks = {value: leaderboard(part, others) for value, part in split(cube, first)}
        return pd.DataFrame(pd.concat(blocks, names=[first]))
    table = scores(cube)
    rivals = table.index.difference(controls(cube), sort=False)
    tests = comparisons(cube.sel({METHOD: list(rivals)}))
    beaten = tests.loc[tests["p_value"] < LEVEL, "worse"].value_counts().reindex(rivals, fill_value=0)
    table = table.sort_values("accuracy", ascending=False, kind="stable")
    ranks = (beaten + 1).reindex(table.index).where(table["accuracy"].notna()).cummax()
    table.insert(0, "rank", ranks.astype("Int64"))
    return table


def scores(cube: xr.Dataset) -> pd.DataFrame:
    """The leaderboard's columns without its ranks, in the cube's order of methods."""
    weighting, linked = Weighting(cube), cells(cube, "linked")
    columns = (
        attempted(cube),
        correctness(cube),
        failed(cube),
        *(cells(cube, name) for name in ("confidence", "decided", "seconds")),
    )
    rows = []
    for tried, earned, broke, confidence, decided, seconds in zip(*columns, strict=True):
        weights = weighting.weights(tried & linked)
        accuracy = _mean(earned, weights)
        low, high = interval(accuracy, weighting.by_cluster(weights)) if weights.any() else (np.nan, np.nan)
        timed = seconds[tried & ~broke]
        rows.append(
            {
                "accuracy": accuracy,
                "low": low,
                "high": high,
                "area": area_under(*accuracy_by_coverage(confidence, earned, weights)),
                "coverage": _mean(decided, weights),
                "decided_wrong": _mean(decided & (earned == 0), weights),
                "false_calls": _mean(decided, weighting.weights(tried & ~linked)),
                "failed": _mean(broke, weighting.weights(tried)),
                "seconds": np.median(timed) if timed.size else np.nan,
            }
        )
    return pd.DataFrame(rows, index=pd.Index(cube[METHOD].to_numpy().tolist(), name="method"))


def comparisons(cube: xr.Dataset) -> pd.DataFrame:
    """Each two methods' difference in accuracy on the pairs that both saw, with Holm-corrected p-values."""
    cube = restored(cube)
    weighting, labels = Weighting(cube), cube[METHOD].to_numpy().tolist()
    counted, earned = attempted(cube) & cells(cube, "linked"), correctness(cube)
    rows = []
    for first, second in itertools.combinations(range(len(labels)), 2):
        weights = weighting.weights(counted[first] & counted[second])
        differences = weighting.by_cluster(weights * (earned[first] - earned[second]))
        better, worse = (first, second) if differences.sum() >= 0 else (second, first)
        rows.append((labels[better], labels[worse], abs(differences.sum()), sign_flip_p(differences)))
    table = pd.DataFrame(rows, columns=["better", "worse", "difference", "p_value"])
    return table.assign(p_value=holm(table["p_value"].to_numpy(float)))


def _mean(values: np.ndarray, weights: Array) -> float:
    total = weights.sum()
    return float((weights * values).sum() / total) if total else np.nan
