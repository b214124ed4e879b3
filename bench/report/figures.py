"""Drawing a cube's scores."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from ..cube.schema import METHOD
from ..cube.views import attempted, cells, controls, correctness, only, restored, split, varied
from ..errors import unknown
from ..plugins.parameters import as_text
from ..scoring.abstention import accuracy_by_coverage
from ..scoring.leaderboard import scores
from ..scoring.weights import Weighting
from .style import COLOURS, DASHES, MARKERS, literal, styled

# A map with more rows than this is drawn by dataset, and with more cells than that has no numbers.
_MAX_ROWS, _MAX_NUMBERS = 300, 3000


def shade(accuracy: float) -> tuple[str, str]:
    """The map's colour for an accuracy, from orange through white at chance to purple, and one for text on it."""
    colour = matplotlib.colors.to_hex(matplotlib.colormaps["PuOr"](0.12 + 0.76 * accuracy))
    return colour, "#ffffff" if accuracy > 0.88 or accuracy < 0.02 else "#000000"


@styled()
def accuracy_map(cube: xr.Dataset, by: str = "condition") -> Figure:
    """Who wins where: accuracy by method and condition, or by any other coordinate. A row's best is bold."""
    cube = restored(cube)
    if by == "condition" and cube.sizes[by] <= _MAX_ROWS:
        table = pd.DataFrame(cube["accuracy"].transpose("condition", METHOD).to_pandas())
    else:
        parts = split(cube, "dataset" if by == "condition" else by)
        table = pd.DataFrame({as_text(value): scores(part)["accuracy"] for value, part in parts}).T
    table = table[_best_first(cube, with_controls=True)].dropna(how="all")
    rows, columns = table.shape
    heading = 0.05 * max(map(len, table.columns))
    margin = 0.07 * max(map(len, table.index), default=0)
    figure = Figure(
        figsize=(max(4.5, 1.2 + margin + heading + 0.4 * columns), 1.05 + heading + 0.23 * rows), layout="constrained"
    )
    axes = figure.subplots()
    figure.suptitle(
        "Accuracy in percent. Purple: right. White: chance. Orange: wrong.\nThe best in each row is bold.", fontsize=9
    )
    picture = np.ones((max(rows, 1), columns, 3))
    for row, values in enumerate(table.to_numpy()):
        for column in np.flatnonzero(np.isfinite(values)).tolist():
            background, ink = shade(values[column])
            picture[row, column] = matplotlib.colors.to_rgb(background)
            if table.size <= _MAX_NUMBERS:
                weight = "bold" if values[column] >= np.nanmax(values) - 1e-9 else "normal"
                label = f"{100 * values[column]:.0f}"
                axes.text(
                    column, row, label, ha="center", va="center", color=ink, fontsize=8, weight=weight, in_layout=False
                )
    axes.imshow(picture, aspect="auto", interpolation="none")
    axes.set_xticks(range(columns), map(literal, table.columns), rotation=45, ha="left", rotation_mode="anchor")
    axes.set_yticks(range(rows), map(literal, table.index))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def slices(cube: xr.Dataset) -> list[tuple[str, str]]:
    """Each dataset and parameter that `along` can draw."""
    return [
        (str(dataset), name)
        for dataset, part in split(restored(cube), "dataset")
        for name in varied(part)
        if name != "system" and cells(part, "linked").any() and name in varied(_comparable(part, name))
    ]


@styled()
def along(cube: xr.Dataset, dataset: str, parameter: str) -> Figure:
    """Accuracy with its 95% interval, and the median confidence with its quartiles, along one parameter."""
    part = only(cube := restored(cube), dataset)
    if parameter not in varied(part):
        raise unknown(f"parameter varied in {dataset}:", parameter, varied(part))
    labels = _best_first(cube)
    points = sorted(
        split(_comparable(part, parameter).sel({METHOD: labels}), parameter),
        key=lambda point: (pd.isna(point[0]), point[0]),
    )
    boards = [scores(each) for _, each in points]
    figure = Figure(figsize=(4.6, 4.6 + 0.1 * len(labels)), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    for index, label in enumerate(labels):
        accuracy = np.array([board.loc[label, ["low", "accuracy", "high"]] for board in boards], float)
        confidences = [pd.Series(each["confidence"].to_numpy()[index][cells(each, "linked")]) for _, each in points]
        quartiles = np.array([each.quantile([0.25, 0.5, 0.75]) for each in confidences])
        for axes, (low, middle, high) in ((top, 100 * accuracy.T), (bottom, quartiles.T)):
            axes.fill_between(range(len(points)), low, high, color=_look(index)["color"], alpha=0.1, linewidth=0)
            axes.plot(middle, **_look(index), label=literal(label) if axes is top else None)
    top.axhline(50, color="0.6", linewidth=0.6)
    top.set(title=literal(f"{dataset}, along {parameter}"), ylabel="accuracy, %", ylim=(-3, 103))
    bottom.axhline(0, color="0.6", linewidth=0.6)
    bottom.set_yscale("symlog", linthresh=1, linscale=1.2)
    bottom.yaxis.set(major_formatter="{x:g}", minor_locator=matplotlib.ticker.NullLocator())
    bottom.set(ylabel="confidence", xlabel=literal(parameter))
    ticks = range(0, len(points), 1 + len(points) // 9)
    bottom.set_xticks(
        ticks, [literal(as_text(None if pd.isna(points[tick][0]) else points[tick][0])) for tick in ticks]
    )
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


@styled()
def accuracy_coverage(cube: xr.Dataset) -> Figure:
    """Accuracy among the pairs that a method is surest of, against their share."""
    labels, weighting = _best_first(cube := restored(cube)), Weighting(cube)
    cube = cube.sel({METHOD: labels})
    figure = Figure(figsize=(4.6, 3.6 + 0.1 * len(labels)), layout="constrained")
    axes, shares = figure.subplots(), np.linspace(0.02, 1, 50)
    columns = cells(cube, "confidence"), correctness(cube), attempted(cube) & cells(cube, "linked")
    for index, (confidence, earned, counted) in enumerate(zip(*columns, strict=True)):
        coverage, accuracy = accuracy_by_coverage(confidence, earned, weighting.weights(counted))
        shown = accuracy[np.searchsorted(coverage, shares - 1e-9)] if len(coverage) else shares * np.nan
        axes.plot(100 * shares, 100 * shown, **_look(index), markevery=(index % 10, 10), label=literal(labels[index]))
    axes.set(title="Answering only where surest", xlabel="coverage, %", ylabel="accuracy, %")
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


@styled()
def accuracy_time(cube: xr.Dataset) -> Figure:
    """Accuracy with its 95% interval, against the median time for a pair."""
    board = scores(cube := restored(cube)).loc[_best_first(cube)]
    figure = Figure(figsize=(4.6, 3.6 + 0.1 * len(board)), layout="constrained")
    axes = figure.subplots()
    for index, (label, row) in enumerate(board.iterrows()):
        look: dict[str, Any] = _look(index) | {"linestyle": "none", "markersize": 6}
        axes.vlines(1e3 * row["seconds"], 100 * row["low"], 100 * row["high"], color=look["color"])
        axes.plot(1e3 * row["seconds"], 100 * row["accuracy"], **look, label=literal(label))
    if board[["seconds", "accuracy"]].notna().all(axis=1).any():
        axes.set_xscale("log")
    axes.set(title="Accuracy for the time", xlabel="milliseconds for a pair", ylabel="accuracy, %")
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    return figure


def _best_first(cube: xr.Dataset, with_controls: bool = False) -> list[str]:
    """One order for all figures, so that a method looks the same in each."""
    rules = controls(cube)
    accuracy = cells(cube, "accuracy")
    overall = np.nan_to_num(accuracy) @ Weighting(cube).weights(np.isfinite(accuracy).any(axis=0)[:, None])[:, 0]
    labels = sorted(cube[METHOD].to_numpy()[np.argsort(-overall, kind="stable")].tolist(), key=rules.__contains__)
    return [label for label in labels if with_controls or label not in rules] or labels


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
