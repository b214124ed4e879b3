"""Figures of who wins: the map, and the critical-difference diagram."""

from collections.abc import Sequence

import matplotlib
import numpy as np
import pandas as pd
import xarray as xr

from ..cube.views import controls, restored
from ..errors import InputError
from ..scoring.leaderboard import means_by
from ..scoring.metrics import Metric, Scorer
from ..scoring.uncertainty import LEVEL
from .style import COLOURS, Figure, literal, styled
from .tables import capitalised, value_text

# A map with more rows than this is drawn by dataset, and with more cells than that has no numbers.
_MAX_ROWS, _MAX_NUMBERS = 300, 3000


def shade(value: float, metric: Metric) -> tuple[str, str]:
    """The map's colour for a score, from orange for the worst to purple for the best, and one for text on it."""
    merit = value if metric.sign > 0 else 1 - value
    colour = matplotlib.colors.to_hex(matplotlib.colormaps["PuOr"](0.12 + 0.76 * merit))
    return colour, "#ffffff" if merit > 0.88 or merit < 0.02 else "#000000"


def best_of(values: np.ndarray, metric: Metric) -> np.ndarray:
    """Which of a row's scores are its best."""
    return np.asarray(metric.sign * values >= np.nanmax(metric.sign * values) - 1e-9)


def best_first(scorer: Scorer, metric: Metric, with_controls: bool = False) -> list[str]:
    """One order for all figures, so that a method looks the same in each."""
    rules, means = controls(scorer.cube), [scorer.mean(metric, values) for values in scorer.values(metric)]
    order = [scorer.labels[index] for index in np.argsort(-metric.sign * np.array(means), kind="stable")]
    return [label for label in sorted(order, key=rules.__contains__) if with_controls or label not in rules] or order


def by_condition(scorer: Scorer, metric: Metric) -> pd.DataFrame:
    """A metric with a column for each method, and a row for each condition that has it."""
    values = scorer.values(metric)
    with np.errstate(invalid="ignore"):
        means = np.nansum(values, axis=2) / np.isfinite(values).sum(axis=2)
    return pd.DataFrame(means.T, scorer.cube["condition"].to_numpy(), scorer.labels).dropna(how="all")


@styled()
def accuracy_map(cube: xr.Dataset, by: str | Sequence[str] = "condition", metric: str | None = None) -> Figure:
    """Who wins where: the score of each method in each condition, or for each value of `by`. A row's best is bold.

    `by` and `metric` are as for `bench.leaderboard`.
    """
    scorer = Scorer(restored(cube))
    chosen, names = scorer.metric(metric), [by] if isinstance(by, str) else list(by)
    if names == ["condition"] and scorer.cube.sizes["condition"] <= _MAX_ROWS:
        table = by_condition(scorer, chosen)
    else:
        table = means_by(scorer.cube, ["dataset"] if names == ["condition"] else names, chosen)
    order = best_first(scorer, chosen, with_controls=True)
    table = table[sorted(table, key=lambda label: order.index(label) if label in order else -1)]
    keys = [", ".join(map(value_text, key if len(names) > 1 else [key])) for key in table.index]
    rows, columns = table.shape
    heading, margin = 0.05 * max(map(len, table.columns)), 0.07 * max(map(len, keys), default=0)
    size = max(4.5, 1.2 + margin + heading + 0.4 * columns), 1.05 + heading + 0.23 * rows
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    title = (
        f"{capitalised(chosen.heading)} in percent, from orange (bad) to purple (good).\nThe best in each row is bold."
    )
    figure.suptitle(title, fontsize=9)
    picture = np.ones((max(rows, 1), columns, 3))
    for row, values in enumerate(table.to_numpy()):
        for column in np.flatnonzero(np.isfinite(values)).tolist():
            background, ink = shade(values[column], chosen)
            picture[row, column] = matplotlib.colors.to_rgb(background)
            if table.size <= _MAX_NUMBERS:
                weight, label = "bold" if best_of(values, chosen)[column] else "normal", f"{100 * values[column]:.0f}"
                axes.text(
                    column, row, label, ha="center", va="center", color=ink, fontsize=8, weight=weight, in_layout=False
                )
    axes.imshow(picture, aspect="auto", interpolation="none")
    axes.set_xticks(range(columns), map(literal, table.columns), rotation=45, ha="left", rotation_mode="anchor")
    axes.set_yticks(range(rows), map(literal, keys))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def mean_ranks(cube: xr.Dataset, metric: str | None = None) -> "tuple[pd.Series[float], int, float]":
    """The competing methods' mean ranks, the number of datasets and systems, and Nemenyi's critical difference."""
    from scipy.stats import studentized_range

    scorer = Scorer(restored(cube))
    chosen = scorer.metric(metric)
    table = by_condition(scorer, chosen)[best_first(scorer, chosen)].dropna(axis=1, how="all")
    units = pd.Series(scorer.weighting.unit, scorer.cube["condition"].to_numpy())
    table = table.dropna().groupby(units).mean().round(12)
    blocks, count = table.shape
    if blocks < 2 or count < 2:
        raise InputError("A critical-difference diagram needs two or more methods on two or more datasets or systems.")
    critical = studentized_range.ppf(1 - LEVEL, count, np.inf) * np.sqrt(count * (count + 1) / (12 * blocks))
    return table.rank(axis=1, ascending=chosen.sign < 0).mean().sort_values(), blocks, float(critical)


@styled()
def critical_difference(cube: xr.Dataset, metric: str | None = None) -> Figure:
    """Each method's mean rank over the simulated datasets and the recorded systems.

    A bar joins methods whose mean ranks differ by less than Nemenyi's critical difference at 5%.

    References
    ----------
    Demšar (2006), Statistical comparisons of classifiers over multiple data sets, JMLR 7.
    """
    ranks, blocks, critical = mean_ranks(cube, metric)
    places, count, half = ranks.to_numpy(), len(ranks), (len(ranks) + 1) // 2
    reach = np.searchsorted(places, places + critical) - 1
    bars = [(start, end) for start, end in enumerate(reach) if end > start and (not start or end > reach[start - 1])]
    depth = 0.5 * len(bars) + half + 0.6
    figure = Figure(figsize=(3.6 + 0.13 * max(map(len, ranks.index)), 1 + 0.2 * depth), layout="constrained")
    axes = figure.subplots()
    for index, (label, place) in enumerate(ranks.items()):
        left = index < half
        edge, level = 0.9 if left else count + 0.1, 0.5 * len(bars) + 1 + (index if left else count - 1 - index)
        axes.plot([place, place, edge], [0, level, level], color="0.3", linewidth=0.8, clip_on=False)
        words = f"{literal(label)} ({place:.1f}) " if left else f" ({place:.1f}) {literal(label)}"
        axes.text(edge, level, words, ha="right" if left else "left", va="center")
    for level, (start, end) in enumerate(bars, 1):
        axes.plot(
            places[[start, end]],
            [0.5 * level] * 2,
            color=COLOURS[0],
            linewidth=3,
            solid_capstyle="round",
            clip_on=False,
        )
    axes.set(xlim=(1, count), ylim=(depth, 0), xticks=range(1, count + 1), yticks=[])
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False)
    for side, spine in axes.spines.items():
        spine.set_visible(side == "top")
    figure.suptitle(
        f"Mean rank over {blocks} datasets or systems.\nA bar joins ranks less than {critical:.1f} apart.",
        fontsize=9,
    )
    return figure
