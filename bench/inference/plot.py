"""The figure of ``bench infer --plot``: the series, then a panel from each method that offers one."""

import textwrap
import warnings

import numpy as np
from matplotlib.figure import Figure

from ..contract import Array
from ..errors import BenchWarning, describe
from ..plugins.registry import Registry, missing_requirement
from ..reading.series import UserPair
from ..report.style import COLOURS, literal, styled

_MAX_POINTS = 4000


@styled()
def answer_figure(pair: UserPair, headline: str, registry: Registry) -> Figure:
    """The figure."""
    plots = {
        name: method.plot
        for name, method in registry.methods.items()
        if method.plot and not missing_requirement(method)
    }
    names = literal(pair.names[0]), literal(pair.names[1])
    figure = Figure(figsize=(9, 3.2 + 2.3 * len(plots)), layout="constrained")
    figure.suptitle(textwrap.fill(literal(headline), 90), fontsize=13, fontweight="bold")
    top, *panels = figure.subfigures(1 + len(plots), squeeze=False, height_ratios=[1.3] + [1] * len(plots))[:, 0]
    for axes, series, name, colour in zip(top.subplots(2, sharex=True), (pair.x, pair.y), names, COLOURS, strict=False):
        axes.plot(*_outline(series), color=colour, linewidth=0.7)
        axes.set_title(name)
    axes.set_xlabel("sample")
    for panel, (name, plot) in zip(panels, plots.items(), strict=True):
        try:
            plot(panel, pair.x, pair.y, names)
        except Exception as error:
            warnings.warn(f"The panel of {name} is left blank. {describe(error)}", BenchWarning, stacklevel=1)
    return figure


def _outline(series: Array) -> tuple[np.ndarray, Array]:
    """A long series as the lowest and highest value of each stretch, which looks the same."""
    if len(series) <= _MAX_POINTS:
        return np.arange(len(series)), series
    starts = np.arange(0, len(series), 2 * len(series) // _MAX_POINTS)
    return starts.repeat(2), np.column_stack(
        [each.reduceat(series, starts) for each in (np.minimum, np.maximum)]
    ).ravel()
