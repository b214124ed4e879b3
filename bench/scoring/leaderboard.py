"""The leaderboard, the paired comparisons behind its ranks, and the confusion table."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from ..cube.schema import RELATION_WORDS, Relation
from ..cube.views import cells, controls, restored, split
from .abstention import accuracy_by_coverage, area_under
from .metrics import METRICS, Metric, Scorer
from .uncertainty import LEVEL, holm, sign_flip_p

_MAX_FAILED = 0.05


def leaderboard(cube: xr.Dataset, by: str | Sequence[str] | None = None, metric: str | None = None) -> pd.DataFrame:
    """The methods' scores, best first.

    Parameters
    ----------
    cube : xarray.Dataset
        A cube, or any selection of one.
    by : str or list of str, optional
        Gives a block of rows for each value of these: "dataset", "system", "condition" or a varied parameter.
    metric : {"accuracy", "relation", "false_calls", "auroc", "auprc", "f1"}, optional
        What to rank by. The default is "relation" if some pairs drive each other, or else the first
        of "accuracy", "false_calls" and "auroc" that the cube has trials for.

    Returns
    -------
    pandas.DataFrame
        A row for each method: `rank`, the metric with its 95% interval `low` to `high`, the other
        metrics that apply, the share of trials `failed`, and the median `seconds` for a trial. Neighbours
        share a rank unless one is significantly better. Controls have no rank.

    Examples
    --------
    >>> bench.leaderboard(cube, by="dataset", metric="false_calls")
    """
    scorer = Scorer(restored(cube))
    return ranked_by(scorer, [by] if isinstance(by, str) else by or [], scorer.metric(metric))


def ranked_by(scorer: Scorer, by: Sequence[str], metric: Metric) -> pd.DataFrame:
    """`ranked`, for each combination of values of `by`."""
    if not by:
        return ranked(scorer, metric)
    parts = {value: Scorer(part) for value, part in split(scorer.cube, by[0])}
    blocks = {value: ranked_by(part, by[1:], _suited(part, metric)) for value, part in parts.items()}
    return pd.DataFrame(pd.concat(blocks, names=[by[0]]))


def _suited(scorer: Scorer, metric: Metric) -> Metric:
    """The metric, unless it is for pairs and the trials are all on networks."""
    for_pairs = not metric.for_networks and metric.name not in ("false_calls", "failed")
    return scorer.metric() if for_pairs and not scorer.has(~scorer.networks) else metric


def ranked(scorer: Scorer, metric: Metric) -> pd.DataFrame:
    """The leaderboard. Going down it, a new rank begins with a method that one of the last rank beats significantly."""
    table = scores(scorer, metric).sort_values(metric.name, ascending=metric.sign < 0, kind="stable")
    # Where less is better, failing would be the way to win.
    unreliable = (table["failed"] > _MAX_FAILED) & (metric.sign < 0) & (metric.name != "failed")
    table = table.loc[unreliable.sort_values(kind="stable").index]
    rivals = (
        table[metric.name]
        .dropna()
        .index.difference([*controls(scorer.cube), *unreliable.index[unreliable]], sort=False)
    )
    tests = paired_tests(scorer, metric, list(rivals)).query(f"p_value < {LEVEL}")
    beats, ranks, tied = set(zip(tests["better"], tests["worse"], strict=True)), {}, list[str]()
    for place, label in enumerate(rivals, 1):
        tied = [] if any((other, label) in beats for other in tied) else tied
        ranks[label] = place - len(tied)
        tied.append(label)
    table.insert(0, "rank", pd.Series(ranks, dtype="Int64"))
    return table


def scores(scorer: Scorer, metric: Metric) -> pd.DataFrame:
    """The leaderboard's columns without its ranks, in the cube's order of methods."""
    table, has_networks = estimates(scorer, metric), scorer.has(scorer.networks)
    names = ["accuracy", "area", "coverage", "decided_wrong"] * (scorer.has(~scorer.networks) or not has_networks)
    names = ["relation"] * (scorer.metric().name == "relation") + names + ["auroc", "auprc", "f1"] * has_networks
    for name in [*names, "false_calls", "failed"]:
        if name == "area":
            table[name] = [area_under(*curve) for curve in coverage_curves(scorer)]
        elif name != metric.name:
            table[name] = [scorer.mean(METRICS[name], values) for values in scorer.values(METRICS[name])]
    timed = zip(cells(scorer.cube, "seconds"), scorer.attempted & ~scorer.failed, strict=True)
    return table.assign(seconds=[np.median(seconds[done]) if done.any() else np.nan for seconds, done in timed])


def estimates(scorer: Scorer, metric: Metric) -> pd.DataFrame:
    """Each method's mean of a metric, with its 95% interval."""
    rows = [(scorer.mean(metric, values), *scorer.interval(metric, values)) for values in scorer.values(metric)]
    return pd.DataFrame(rows, pd.Index(scorer.labels, name="method"), [metric.name, "low", "high"], float)


def means_by(cube: xr.Dataset, by: Sequence[str], metric: Metric) -> pd.DataFrame:
    """A metric with a column for each method, and a row for each combination of values of `by` that has any."""
    if by:
        blocks = {value: means_by(part, by[1:], metric) for value, part in split(cube, by[0])}
        table = pd.DataFrame(pd.concat(blocks, names=[by[0]])).dropna(how="all")
        return table.droplevel(-1) if len(by) == 1 else table
    scorer = Scorer(cube)
    return pd.DataFrame([[scorer.mean(metric, values) for values in scorer.values(metric)]], columns=scorer.labels)


def coverage_curves(scorer: Scorer) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each method, its coverage and its accuracy as a threshold on the confidence falls."""
    columns = zip(cells(scorer.cube, "confidence"), scorer.values(METRICS["accuracy"]), strict=True)
    return [accuracy_by_coverage(lean, right, scorer.weighting.weights(~np.isnan(right))) for lean, right in columns]


def comparisons(cube: xr.Dataset, metric: str | None = None) -> pd.DataFrame:
    """Each two methods, compared on the trials that both ran.

    Parameters
    ----------
    cube, metric
        As for `leaderboard`.

    Returns
    -------
    pandas.DataFrame
        The `better` and the `worse` method, the `difference` in the better one's favour, the paired test's
        `p_value` after Holm's correction for all rows, and the difference's own 95% interval, `low` to `high`.
        Controls have rows too. A report leaves those out, and so corrects for fewer.
    """
    scorer = Scorer(restored(cube))
    return paired_tests(scorer, scorer.metric(metric), scorer.labels, with_intervals=True)


def paired_tests(scorer: Scorer, metric: Metric, labels: list[str], with_intervals: bool = False) -> pd.DataFrame:
    """`comparisons`, among some of the methods."""
    values, rows = dict(zip(scorer.labels, scorer.values(metric), strict=True)), []
    for first, second in itertools.combinations([label for label in scorer.labels if label in labels], 2):
        gains = metric.sign * (values[first] - values[second])
        if np.isnan(gains).all():
            continue
        differences = scorer.weighting.by_cluster(scorer.weights(metric, ~np.isnan(gains)) * np.nan_to_num(gains))
        if differences.sum() < 0:
            first, second, gains = second, first, -gains
        interval = scorer.interval(metric, gains, lowest=-1) if with_intervals else (np.nan, np.nan)
        rows.append((first, second, abs(differences.sum()), sign_flip_p(differences), *interval))
    table = pd.DataFrame(rows, columns=["better", "worse", "difference", "p_value", "low", "high"])
    return table.assign(p_value=holm(table["p_value"].to_numpy(float)))


def confusion(cube: xr.Dataset) -> pd.DataFrame:
    """How each method answers each true relation between two series.

    Returns
    -------
    pandas.DataFrame
        A row for each method and true relation, and a column for each answer, with shares that sum to 1.
        The cause is always x, so "y->x" is the wrong arrow.
    """
    scorer, rows = Scorer(restored(cube)), {}
    for label, tried, stated in zip(scorer.labels, scorer.attempted & ~scorer.networks, scorer.stated, strict=True):
        for truth in np.unique(scorer.truth[tried]):
            weights = scorer.weighting.weights(tried & (scorer.truth == truth))
            rows[label, RELATION_WORDS[truth]] = np.roll(
                np.bincount(stated.ravel(), weights.ravel(), Relation.NETWORK), -1
            )
    index = pd.MultiIndex.from_tuples(list(rows), names=["method", "truth"])
    return pd.DataFrame(list(rows.values()), index, [*RELATION_WORDS[1 : Relation.NETWORK], "failed"])
