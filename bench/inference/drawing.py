"""The figure of ``bench discover --plot``: boxes and arrows, or a matrix where arrows would tangle."""

import itertools
import textwrap
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.bezier import BezierSegment
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from ..report.style import COLOURS, literal, styled
from .layout import Layout, Link, layered
from .network import Discovery
from .words import delay, lag_scale, shortened

# Past any of these limits, the matrix is the easier to read.
_MAX_ARROWS, _MAX_CROSSINGS, _MAX_INCHES = 150, 40, 24
# The matrix has a cell for every two series that have a link. Past this many, the weakest links are left out.
_MAX_ROWS = 150
# In inches: from one box's middle to the next below it, a box's height, and the room between layers beside a label.
_ROW, _BOX, _GAP = 0.55, 0.36, 0.5


@dataclass(frozen=True)
class Arrow:
    """How a link is shown: its size, which is positive, its delay in words, and its delay as a bare number."""

    size: float
    delay: str
    number: str


@styled()
def network_figure(discovery: Discovery) -> Figure:
    """The links that were found. An arrow's size is its strength, or its score if the method gives no strength."""
    graph, recording, (step, unit) = discovery.graph, discovery.recording, lag_scale(discovery.recording)
    meaning, sizes = ("score", graph.score) if graph.strength is None else ("strength", graph.strength)
    lags = np.full_like(sizes, np.nan) if graph.lag is None else graph.lag
    arrows = {
        link: Arrow(abs(np.nan_to_num(sizes[link])), words, f"{lags[link] * step:g}" * bool(words))
        for link in discovery.links
        for words in [delay(lags[link], recording)]
    }
    names = [literal(shortened(name)) for name in recording.names]
    timed = any(arrow.delay for arrow in arrows.values())
    if not arrows:
        figure, remarks = Figure(figsize=(6, 0.2)), []
    elif len(arrows) <= _MAX_ARROWS and (drawn := _boxes_and_arrows(names, arrows)):
        figure = drawn
        remarks = [f"A thicker arrow has a greater {meaning}.", "An arrow's label is its delay." * timed]
    else:
        figure, left_out = _matrix(names, arrows, meaning)
        remarks = [f"The numbers are the delays in {unit}." * timed]
        remarks += [f"The weakest {left_out:,} links are not drawn." * bool(left_out)]
    linked = set(itertools.chain(*arrows))
    if graph.edges is not None and (alone := [name for place, name in enumerate(names) if place not in linked]):
        remarks.append(f"No link was found for {', '.join(alone[:100])}{', …' if len(alone) > 100 else '.'}")
    _add_captions(figure, discovery.title, " ".join(filter(None, remarks)))
    return figure


def _boxes_and_arrows(names: Sequence[str], arrows: Mapping[Link, Arrow]) -> Figure | None:
    layout = layered(list(arrows))
    labels = {node: _on_two_lines(names[node]) for node in itertools.chain(*arrows)}
    widths = np.zeros(max(layout.layers.values()) + 1)
    for node, label in labels.items():
        widths[layout.layers[node]] = max(widths[layout.layers[node]], _inches(label) + 0.25, 0.5)
    gap = _GAP + max(0.5, _inches(max((arrow.delay for arrow in arrows.values()), key=len)))
    lefts = np.cumsum(widths + gap) - widths - gap
    top, bottom = _ROW * min(layout.heights.values()) - 0.4, _ROW * max(layout.heights.values()) + 0.4
    width = lefts[-1] + widths[-1]
    if layout.crossings > _MAX_CROSSINGS or max(width, (bottom - top) / 1.5) > _MAX_INCHES:
        return None
    margin = max(0.3, (6 - width) / 2)
    figure = Figure(figsize=(width + 2 * margin, bottom - top))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-margin, width + margin), ylim=(bottom, top))
    axes.set_axis_off()
    for node, label in labels.items():
        layer, height = layout.layers[node], _ROW * layout.heights[node]
        corner = lefts[layer], height - _BOX / 2
        style = "round,pad=0,rounding_size=0.08"
        axes.add_patch(FancyBboxPatch(corner, widths[layer], _BOX, style, facecolor="0.95", edgecolor="0.35"))
        axes.text(lefts[layer] + widths[layer] / 2, height, label, ha="center", va="center")
    ports, taken, largest = _ports(layout), list[np.ndarray](), _largest(arrows)
    for link, route in layout.routes.items():
        # Each step leaves the right edge of one layer, and reaches the left edge of the next.
        layers = [layout.layers[node] for node in route]
        heights = [_ROW * layout.heights[node] + ports.get((link, node), 0) for node in route]
        edges = [(lefts[layer], lefts[layer] + widths[layer]) for layer in layers]
        points = np.array([(x, height) for pair, height in zip(edges, heights, strict=True) for x in pair][1:-1])
        _draw_arrow(axes, points if route[0] == link[0] else points[::-1], arrows[link], largest, taken)
    return figure


def _ports(layout: Layout) -> dict[tuple[Link, Hashable], float]:
    """How far from a box's middle each link meets it, so that links neither merge nor cross there."""
    sides: dict[tuple[Hashable, int], list[tuple[float, Link]]] = {}
    for link, route in layout.routes.items():
        for end, neighbour in ((0, 1), (-1, -2)):
            sides.setdefault((route[end], end), []).append((layout.heights[route[neighbour]], link))
    return {
        (link, node): (place - (len(links) - 1) / 2) * min(0.2, _BOX / len(links))
        for (node, _), links in sides.items()
        for place, (_, link) in enumerate(sorted(links))
    }


def _draw_arrow(axes: Axes, points: np.ndarray, arrow: Arrow, largest: float, taken: list[np.ndarray]) -> None:
    """A curve that is level at each of `points`. Its label keeps clear of the places `taken`, and joins them."""
    vertices = [points[0]]
    for start, end in itertools.pairwise(points):
        middle = (start[0] + end[0]) / 2
        vertices += [(middle, start[1]), (middle, end[1]), end]
    path = Path(vertices, [Path.MOVETO] + [Path.CURVE4] * (len(vertices) - 1))
    width = 0.6 + 2.6 * arrow.size / largest
    patch = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=11, color=COLOURS[0], linewidth=width)
    patch.set(capstyle="butt", joinstyle="miter")
    axes.add_patch(patch)
    if arrow.delay:
        curves = [BezierSegment(vertices[start : start + 4]) for start in range(0, len(vertices) - 1, 6)]
        places = np.concatenate([curve(np.array([0.5, 0.38, 0.62, 0.25, 0.72])) for curve in curves])
        room = [_inches(arrow.delay) * 0.8 + 0.05, 0.15]
        clearance = (np.abs(places[:, None] - np.reshape(taken, (-1, 2))) / room).max(axis=2).min(axis=1, initial=1)
        taken.append(places[clearance.argmax()])
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(taken[-1][0], taken[-1][1], arrow.delay, ha="center", va="center", fontsize=7, bbox=backing)


def _matrix(names: Sequence[str], arrows: Mapping[Link, Arrow], meaning: str) -> tuple[Figure, int]:
    """The figure, with a row for each cause and a column for each effect, and the number of links that it omits."""
    shown = set(list(dict.fromkeys(itertools.chain(*arrows)))[:_MAX_ROWS])
    links = [link for link in arrows if shown.issuperset(link)]
    causes, effects = (sorted(set(side)) for side in zip(*links, strict=True))
    cell = float(np.clip(9 / max(len(causes), len(effects)), 0.16, 0.4))
    label = max(_inches(names[node]) for node in shown) + 0.6
    size = max(6, cell * len(effects) + label + 1), cell * len(causes) + label
    figure = Figure(figsize=size, layout="constrained")
    axes, sizes = figure.subplots(), np.full((len(causes), len(effects)), np.nan)
    largest = _largest(arrows)
    for link in links:
        row, column, arrow = causes.index(link[0]), effects.index(link[1]), arrows[link]
        sizes[row, column] = arrow.size
        if len(links) <= 2000:
            colour = "white" if arrow.size < 0.6 * largest else "black"
            axes.text(column, row, arrow.number, ha="center", va="center", fontsize=6 + 2 * (cell > 0.25), color=colour)
    image = axes.imshow(sizes, cmap="viridis", vmin=0, vmax=largest, aspect="auto", interpolation="none", zorder=2)
    axes.set_xticks(range(len(effects)), [names[node] for node in effects], rotation=90, fontsize=8)
    axes.set_yticks(range(len(causes)), [names[node] for node in causes], fontsize=8)
    axes.set(xlabel="effect", ylabel="cause", axisbelow=True)
    axes.grid(color="0.9", linewidth=0.5)
    figure.colorbar(image, label=meaning, shrink=min(1, 3 / size[1]), fraction=0.6 / size[0], pad=0.01)
    return figure, len(arrows) - len(links)


def _add_captions(figure: Figure, title: str, remarks: str) -> None:
    """Make the figure taller by a title above and remarks below."""
    width, height = figure.get_size_inches()
    title, remarks = textwrap.fill(literal(title), int(width * 9)), textwrap.fill(remarks, int(width * 14))
    above, below = 0.45 + 0.22 * title.count("\n"), 0.35 + 0.16 * remarks.count("\n")
    total = height + above + below
    figure.set_size_inches(width, total)
    area = 0.0, below / total, 1.0, height / total
    if figure.get_layout_engine():
        figure.set_layout_engine("constrained", rect=area)
    elif figure.axes:
        figure.axes[0].set_position(area)
    figure.text(0.2 / width, 1 - 0.15 / total, title, va="top", fontsize=12, fontweight="bold")
    figure.text(0.2 / width, 0.12 / total, remarks, color="0.3")


def _on_two_lines(name: str) -> str:
    wrapped = (textwrap.wrap(name, width) for width in itertools.count(22))
    return "\n".join(next(lines for lines in wrapped if len(lines) <= 2))


def _largest(arrows: Mapping[Link, Arrow]) -> float:
    return max(arrow.size for arrow in arrows.values()) or 1.0


def _inches(label: str) -> float:
    """The width of a label at the usual size."""
    return (
        max(float(np.max(TextPath((0, 0), f"|{line}|", size=9).vertices, axis=0)[0]) for line in label.split("\n")) / 72
    )
