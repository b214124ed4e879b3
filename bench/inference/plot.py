"""The figure of ``bench infer --plot``: the series, then a panel from each method that has one to show."""

import inspect
import textwrap
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure, SubFigure

from ..errors import BenchWarning, describe
from ..plugins.registry import Registry, missing_requirement
from ..reading.recording import Recording
from ..report.style import COLOURS, literal, styled
from .answers import Answer
from .wording import headline
from .words import lag_scale, shortened

_MAX_POINTS = 4000
# Heights, in inches.
_TITLE, _SERIES, _PANEL = 0.5, 1.35, 2.4


@styled()
@matplotlib.rc_context({"date.converter": "concise"})
def answer_figure(answer: Answer, registry: Registry) -> Figure:
    """The pair with any driver or mediator that the answer names, and the methods' panels."""
    methods = [method for method in registry.methods.values() if method.plot and not missing_requirement(method)]
    shown = [0, 1, *map(answer.recording.names.index, answer.named("driver") + answer.named("mediator"))]
    figure = Figure(layout="constrained")
    figure.suptitle(textwrap.fill(literal(headline(answer)), 80), fontsize=13, fontweight="bold")
    grid = figure.add_gridspec(1 + len(methods), 1)
    _draw_series(figure.add_subfigure(grid[0]), answer.recording, shown)
    heights = [_SERIES * len(shown) + 0.3]
    for method in methods:
        panel = figure.add_subfigure(grid[len(heights)])
        try:
            drawn = _draw_panel(method.plot, panel, answer) is not False
        except Exception as error:
            warnings.warn(f"The panel of {method.name} is left out. {describe(error)}", BenchWarning, stacklevel=1)
            drawn = False
        if drawn:
            heights.append(_PANEL)
        else:
            panel.clear()
            figure.subfigs.remove(panel)
    grid.set_height_ratios(heights + [1e-6] * (grid.nrows - len(heights)))
    figure.set_size_inches(9, _TITLE + sum(heights))
    return figure


def _draw_panel(plot: Any, panel: SubFigure, answer: Answer) -> object:
    """Call a method's `plot` with what it has parameters for. One without `breaks` gets the longest stretch."""
    recording, wanted = answer.recording, inspect.signature(plot).parameters
    edges = np.r_[0, recording.breaks, len(recording.series)]
    longest = int(np.diff(edges).argmax())
    rows = slice(None) if "breaks" in wanted else slice(edges[longest], edges[longest + 1])
    x, y = (recording.series[rows, place].copy() for place in (0, 1))
    controlled = list(map(recording.names.index, answer.named("controlled")))
    offered = {
        "verdict": answer.verdict,
        "given": recording.series[rows, controlled] if controlled else None,
        "breaks": recording.breaks,
        **dict(zip(("step", "unit"), lag_scale(recording), strict=True)),
    }
    names = tuple(literal(shortened(name)) for name in answer.names)
    return plot(panel, x, y, names, **{name: value for name, value in offered.items() if name in wanted})


def _draw_series(figure: SubFigure, recording: Recording, places: list[int]) -> None:
    n, times, label = len(recording.series), recording.times, recording.clock
    # Epochs that share one clock are laid end to end.
    if times is None or (times[recording.breaks] <= times[recording.breaks - 1]).any():
        step, label = lag_scale(recording)
        times, label = np.arange(n) * step, f"{label}{', with the stretches end to end' * bool(len(recording.breaks))}"
    starts = np.union1d(np.arange(0, n, max(1, 2 * n // _MAX_POINTS)), recording.breaks)
    # A long series looks the same as the lowest and highest value of each piece. A gap gets no line across it.
    gaps = 2 * np.searchsorted(starts, recording.breaks)
    positions = np.insert(times[starts].repeat(2), gaps, times[recording.breaks])
    for axes, place, colour in zip(figure.subplots(len(places), sharex=True), places, COLOURS, strict=False):
        extremes = [each.reduceat(recording.series[:, place], starts) for each in (np.minimum, np.maximum)]
        axes.plot(positions, np.insert(np.column_stack(extremes).ravel(), gaps, np.nan), color=colour, linewidth=0.7)
        axes.set_title(literal(recording.names[place]))
    axes.set_xlabel(literal(label))
