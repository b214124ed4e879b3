"""The leaderboard, and the paired comparisons behind its ranks."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..contract import DETAIL_PREFIX, Array
from ..cube import attempted, cells, controls, credit, failed
from ..errors import unknown
from .abstention import accuracy_by_coverage, area_under
from .design import Design
from .uncertainty import LEVEL, holm, interval, sign_flip_p


def leaderboard(cube: xr.Dataset, by: str | None = None) -> pd.DataFrame:
    """A row for each method, best first, or a block of such rows for each value of the coordinate `by`.

    rank: 1 more than the number of methods that are significantly better, so ties share a rank.
        No method ranks above one that scored higher, and controls have no rank.
    accuracy, low, high: forced choice over linked pairs, with its 95% interval.
    area: the mean accuracy over all thresholds on the confidence, by coverage.
    coverage, decided_wrong: the shares of linked pairs decided, and decided wrongly.
    false_calls: the share of unlinked pairs decided.
    failed: the share of trials with no verdict.
    seconds: the median time for a pair.
    """
    if by is not None:
        blocks = {value: leaderboard(part) for value, part in split(cube, by)}
        return pd.DataFrame(pd.concat(blocks, names=[by]))
    table = scores(cube)
    rivals = table.index.difference(controls(cube), sort=False)
    tests = comparisons(cube.sel({"method": list(rivals)}))
    beaten = tests.loc[tests["p_value"] < LEVEL, "worse"].value_counts().reindex(rivals, fill_value=0)
    table = table.sort_values("accuracy", ascending=False, kind="stable")
    ranks = (beaten + 1).reindex(table.index).where(table["accuracy"].notna()).cummax()
    table.insert(0, "rank", ranks.astype("Int64"))
    return table


def split(cube: xr.Dataset, by: str) -> Iterator[tuple[Any, xr.Dataset]]:
    """The cube's conditions for each value of a coordinate."""
    known = [str(name) for name in cube.coords if cube[name].dims == ("condition",)]
    if by not in known:
        raise unknown("coordinate", by, known)
    # Details play no part in a score, and there can be many.
    cube = cube.drop_vars([name for name in cube if str(name).startswith(DETAIL_PREFIX)])
    codes, values = pd.factorize(cube[by].to_numpy(), use_na_sentinel=False)
    for code, value in enumerate(values.tolist()):
        places = np.flatnonzero(codes == code)
        # A slice copies nothing.
        yield value, cube.isel(condition=slice(places[0], places[-1] + 1) if np.ptp(places) < len(places) else places)


def scores(cube: xr.Dataset) -> pd.DataFrame:
    """The leaderboard's columns without its ranks, in the cube's order of methods."""
    design, linked = Design(cube), cells(cube, "linked")
    columns = (
        attempted(cube),
        credit(cube),
        failed(cube),
        *(cells(cube, name) for name in ("confidence", "decided", "seconds")),
    )
    rows = []
    for tried, earned, broke, confidence, decided, seconds in zip(*columns, strict=True):
        weights = design.weights(tried & linked)
        accuracy = _mean(earned, weights)
        low, high = interval(accuracy, design.by_cluster(weights)) if weights.any() else (np.nan, np.nan)
        timed = seconds[tried & ~broke]
        rows.append(
            {
                "accuracy": accuracy,
                "low": low,
                "high": high,
                "area": area_under(*accuracy_by_coverage(confidence, earned, weights)),
                "coverage": _mean(decided, weights),
                "decided_wrong": _mean(decided & (earned == 0), weights),
                "false_calls": _mean(decided, design.weights(tried & ~linked)),
                "failed": _mean(broke, design.weights(tried)),
                "seconds": np.median(timed) if timed.size else np.nan,
            }
        )
    return pd.DataFrame(rows, index=pd.Index(cube["method"].to_numpy().tolist(), name="method"))


def comparisons(cube: xr.Dataset) -> pd.DataFrame:
    """Each two methods' difference in accuracy on the pairs that both saw, with Holm-corrected p-values."""
    design, labels = Design(cube), cube["method"].to_numpy().tolist()
    counted, earned = attempted(cube) & cells(cube, "linked"), credit(cube)
    rows = []
    for first, second in itertools.combinations(range(len(labels)), 2):
        weights = design.weights(counted[first] & counted[second])
        differences = design.by_cluster(weights * (earned[first] - earned[second]))
        better, worse = (first, second) if differences.sum() >= 0 else (second, first)
        rows.append((labels[better], labels[worse], abs(differences.sum()), sign_flip_p(differences)))
    table = pd.DataFrame(rows, columns=["better", "worse", "difference", "p_value"])
    return table.assign(p_value=holm(table["p_value"].to_numpy(float)))


def _mean(values: np.ndarray, weights: Array) -> float:
    total = weights.sum()
    return float((weights * values).sum() / total) if total else np.nan
