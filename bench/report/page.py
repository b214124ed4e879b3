"""The report as one HTML file that needs nothing else."""

import base64
import io
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from ..errors import InputError
from . import curves, rankings, tables
from .content import Report
from .style import Figure, styled

_MAX_CONDITIONS, _MAX_SLICES = 2000, 60


def page(report: Report) -> str:
    """The page."""
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    sections = [_section(report, board) for board in report.boards]
    return environment.get_template("report.html").render(
        report=report, sections=sections, failures=tables.failures(report.cube)
    )


def _section(report: Report, board: tables.Board) -> dict[str, Any]:
    cube, scorer, metric = board.cube, board.scorer, board.metric
    name = None if metric == scorer.metric() else metric.name
    conditions = rankings.by_condition(scorer, metric)[board.order]
    overview = {f"{metric.heading} against time, a point for each method": curves.accuracy_time(cube, name)}
    if scorer.has(scorer.one_way):
        overview["Accuracy against coverage, a line for each method"] = curves.accuracy_coverage(cube)
    if scorer.has(scorer.one_way) and scorer.has(scorer.unlinked):
        overview["Power against false alarms, a line for each method"] = curves.power_false_alarms(cube)
    ranks = None
    with suppress(InputError):
        ranks = _embedded(rankings.critical_difference(cube, name))
    slices = curves.slices(cube)
    # Each dataset gets the metric that suits it, unless another was asked for among networks.
    own = name if metric.for_networks else None
    slices = [names for names in slices if own is None or names[0] in board.by_dataset.index]
    return {
        "board": board,
        "dataset_map": _map_rows(board.by_dataset, board),
        "condition_map": _map_rows(conditions[:_MAX_CONDITIONS], board),
        "hidden_conditions": len(conditions[_MAX_CONDITIONS:]),
        "tables": board.side_tables(report.by) if report.by == ["dataset"] else report.details(board),
        "overview": {words: _embedded(figure) for words, figure in overview.items()},
        "ranks": ranks,
        "slices": [(*names, _embedded(curves.along(cube, *names, own))) for names in slices[:_MAX_SLICES]],
        "hidden_slices": len(slices[_MAX_SLICES:]),
    }


def _map_rows(table: pd.DataFrame, board: tables.Board) -> list[tuple[str, list[tuple[str, str, str, bool] | None]]]:
    """For each cell its text, its two colours, and whether it is its row's best."""
    return [
        (
            str(name),
            [
                None if np.isnan(each) else (tables.percent(each), *rankings.shade(each, board.metric), best)
                for each, best in zip(row, rankings.best_of(row, board.metric), strict=True)
            ],
        )
        for name, row in zip(table.index, table.to_numpy(), strict=True)
    ]


def _embedded(figure: Figure) -> str:
    """A figure as the address of an image, in which nothing can run."""
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
