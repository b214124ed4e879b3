"""Figures of a score along something else: a parameter, the coverage, false alarms, or time."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import xarray as xr

from ..cube.schema import Relation
from ..cube.views import cells, only, restored, split, swept, varied
from ..errors import InputError, unknown
from ..scoring.abstention import power_by_false_alarms
from ..scoring.leaderboard import coverage_curves, estimates, scores
from ..scoring.metrics import Scorer
from .rankings import best_first
from .style import COLOURS, DASHES, MARKERS, Figure, literal, styled
from .tables import capitalised, value_text


def slices(cube: xr.Dataset) -> list[tuple[str, str]]:
    """Each dataset and parameter that `along` can draw."""
    cube = restored(cube)
    return [
        (str(dataset), name)
        for dataset, part in split(cube, "dataset")
        for name in [*(name for name in varied(part) if name in varied(_comparable(part, name))), *swept(cube)]
        if name != "system"
    ]


@styled()
def along(cube: xr.Dataset, dataset: str, parameter: str, metric: str | None = None) -> Figure:
    """A score with its 95% interval, along a varied parameter of a dataset, a distortion or a method.

    Below the accuracy stands the median confidence with its quartiles. The default `metric` suits the dataset.
    """
    part = only(cube := restored(cube), dataset)
    if parameter not in (known := [*varied(part), *swept(cube)]):
        raise unknown(f"parameter varied in {dataset}:", parameter, known)
    chosen, whole = Scorer(part).metric(metric), Scorer(cube)
    part = part.sel(method_name=best_first(whole, whole.metric()))
    found = split(_comparable(part, parameter) if parameter in varied(part) else part, parameter)
    points = [(value, Scorer(each)) for value, each in sorted(found, key=lambda point: (pd.isna(point[0]), point[0]))]
    labels = list(dict.fromkeys(label for _, scorer in points for label in scorer.labels))
    boards = [estimates(scorer, chosen).reindex(labels) for _, scorer in points]
    leaning = chosen.name == "accuracy"
    figure = Figure(figsize=(4.6, 3.2 + 1.4 * leaning + 0.1 * len(labels)), layout="constrained")
    panels = figure.subplots(1 + leaning, sharex=True, squeeze=False, height_ratios=[3, 2][: 1 + leaning])[:, 0]
    for index, label in enumerate(labels):
        bands = [100 * np.array([board.loc[label, ["low", chosen.name, "high"]] for board in boards], float)]
        if leaning:
            bands.append(np.array([_quartiles(scorer, label) for _, scorer in points]))
        for axes, band in zip(panels, bands, strict=True):
            axes.fill_between(
                range(len(points)), band[:, 0], band[:, 2], color=_look(index)["color"], alpha=0.1, linewidth=0
            )
            axes.plot(band[:, 1], **_look(index), label=literal(label) if axes is panels[0] else None)
    panels[0].set(title=literal(f"{dataset}, along {parameter}"), ylabel=f"{chosen.heading}, %", ylim=(-3, 103))
    if chosen.name in ("accuracy", "auroc"):
        panels[0].axhline(50, color="0.6", linewidth=0.6)
    if leaning:
        _scale_confidence(panels[1])
    ticks = range(0, len(points), 1 + len(points) // 16)
    names = [literal(value_text(points[tick][0])) for tick in ticks]
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    panels[-1].set_xticks(ticks, names, **slanted if len(names) * max(map(len, names)) > 50 else {})
    panels[-1].set_xlabel(literal(parameter))
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


@styled()
def accuracy_coverage(cube: xr.Dataset) -> Figure:
    """Accuracy among the pairs that a method is surest of, against their share."""
    scorer = Scorer(restored(cube))
    if not scorer.has(scorer.one_way):
        raise InputError("Accuracy against coverage needs pairs in which one series drives the other.")
    curves, shares = dict(zip(scorer.labels, coverage_curves(scorer), strict=True)), np.linspace(0.02, 1, 50)
    labels = best_first(scorer, scorer.metric())
    figure, axes = _figure(labels, "Answering only where surest", "coverage, %", "accuracy, %")
    for index, label in enumerate(labels):
        coverage, accuracy = curves[label]
        shown = accuracy[np.searchsorted(coverage, shares - 1e-9)] if len(coverage) else shares * np.nan
        axes.plot(100 * shares, 100 * shown, **_look(index), markevery=(index % 10, 10), label=literal(label))
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


@styled()
def power_false_alarms(cube: xr.Dataset) -> Figure:
    """Right arrows on linked pairs against arrows on unlinked ones, as a threshold falls.

    The threshold is on a method's p-value or, if it gives none, on the size of its confidence. A marker shows where
    the method's own decisions lie.
    """
    scorer = Scorer(restored(cube))
    if not (scorer.has(scorer.one_way) and scorer.has(scorer.unlinked)):
        raise InputError("Power against false alarms needs a cube with both linked and unlinked pairs.")
    labels, rates = best_first(scorer, scorer.metric()), np.linspace(0, 1, 401)
    figure, axes = _figure(
        labels, "Power against false alarms", "arrows on unlinked pairs, %", "right arrows on linked pairs, %"
    )
    for index, label in enumerate(labels):
        method = scorer.labels.index(label)
        confidence, p_value = (cells(scorer.cube, name)[method] for name in ("confidence", "p_value"))
        linked, unlinked = (
            scorer.weighting.weights(scorer.attempted[method] & each) for each in (scorer.one_way, scorer.unlinked)
        )
        evidence = -p_value if np.isfinite(p_value).any() else np.abs(confidence)
        power = power_by_false_alarms(evidence, linked * (confidence > 0), unlinked, rates)
        look, stated = _look(index), scorer.stated[method]
        axes.plot(100 * rates, 100 * power, **look | {"marker": None})
        own = unlinked[(stated == Relation.FORWARD) | (stated == Relation.BACKWARD)], linked[stated == Relation.FORWARD]
        axes.plot(*(100 * each.sum() for each in own), **look | {"markersize": 6}, label=literal(label), clip_on=False)
    axes.set(xlim=(-1, 101), ylim=(-1, 101))
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


@styled()
def accuracy_time(cube: xr.Dataset, metric: str | None = None) -> Figure:
    """A score with its 95% interval, against the median time for a trial. The default `metric` suits the cube."""
    scorer = Scorer(restored(cube))
    chosen, labels = scorer.metric(metric), best_first(scorer, scorer.metric())
    board = scores(scorer, chosen).loc[labels]
    figure, axes = _figure(
        labels, f"{capitalised(chosen.heading)} against time", "milliseconds for a trial", f"{chosen.heading}, %"
    )
    for index, (label, row) in enumerate(board.iterrows()):
        look = _look(index) | {"linestyle": "none", "markersize": 6}
        axes.vlines(1e3 * row["seconds"], 100 * row["low"], 100 * row["high"], color=look["color"])
        axes.plot(1e3 * row["seconds"], 100 * row[chosen.name], **look, label=literal(label))
    if board[["seconds", chosen.name]].notna().all(axis=1).any():
        axes.set_xscale("log")
        if np.ptp(np.log10(axes.get_xlim())) < 2.5:
            axes.xaxis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter=matplotlib.ticker.NullFormatter())
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


def _figure(labels: list[str], title: str, across: str, up: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(4.6, 3.6 + 0.1 * len(labels)), layout="constrained")
    return figure, figure.add_subplot(title=title, xlabel=across, ylabel=up)


def _quartiles(scorer: Scorer, label: str) -> np.ndarray:
    if label not in scorer.labels:
        return np.full(3, np.nan)
    confidences = cells(scorer.cube, "confidence")[scorer.labels.index(label)][scorer.one_way]
    return np.asarray(pd.Series(confidences).quantile([0.25, 0.5, 0.75]))


def _scale_confidence(axes: Any) -> None:
    """Linear where the methods' confidences are of one size, and otherwise logarithmic away from zero."""
    axes.axhline(0, color="0.6", linewidth=0.6)
    axes.set_ylabel("confidence")
    sizes = [size for line in axes.lines if (size := pd.Series(line.get_ydata()).abs().max()) > 0]
    if sizes and max(sizes) > 20 * min(sizes):
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(max(min(sizes), max(sizes) / 100))))
        axes.yaxis.set(major_formatter="{x:g}", minor_locator=matplotlib.ticker.NullLocator())


def _look(index: int) -> dict[str, Any]:
    dash = DASHES[index // len(COLOURS) % len(DASHES)]
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": dash,
        "markersize": 4,
    }


def _comparable(part: xr.Dataset, parameter: str) -> xr.Dataset:
    """The conditions that differ in `parameter` alone, so that a dataset made of several grids gives no false slope."""
    table = pd.DataFrame({name: part[name].to_numpy() for name in varied(part)}).assign(dataset=0)
    others = [name for name in table if name != parameter]
    counts = table.groupby(others, dropna=False)[parameter].transform("size").to_numpy()
    return part.isel(condition=counts == counts.max())
