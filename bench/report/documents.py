"""A cube's report as a file, in the format that the file's extension names."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from ..errors import InputError, unknown
from ..folders import StrPath, atomic
from ..scoring.leaderboard import ranked_by
from . import tables
from .content import Report
from .latex import latex
from .tables import TextTable


def write_report(
    cube: xr.Dataset,
    path: StrPath,
    *,
    metric: str | None = None,
    by: str | Sequence[str] | None = None,
    differences: bool = False,
    figure: str = "map",
) -> None:
    """Write a cube's report, in the format that the file's extension names.

    Parameters
    ----------
    cube : xarray.Dataset
    path : path
        Tables go to .html, .md, .csv or .tex, a figure to .png, .svg or .pdf, and the provenance to .json.
    metric : str, optional
        What to rank by, as for `leaderboard`.
    by : str or list of str, optional
        What to break the scores down by, in place of the dataset.
    differences : bool
        Add each two methods' difference, with its interval and corrected p-value. A .csv file then holds only those.
    figure : {"map", "critical-difference", "power", "coverage", "time"}
        Which figure to draw.
    """
    suffix = Path(path).suffix.lower()
    if suffix in _WRITERS:
        content = _WRITERS[suffix](Report(cube, metric, by, differences))
        with atomic(path) as draft:
            draft.write_text(content, "utf-8")
        return
    from . import curves, rankings
    from .style import FORMATS, save_figure

    if suffix not in FORMATS:
        raise InputError(f"A report's name must end in {', '.join([*_WRITERS, *FORMATS])}, unlike {path}.")
    drawers: dict[str, Callable[[], Any]] = {
        "map": lambda: rankings.accuracy_map(cube, by or "dataset", metric),
        "critical-difference": lambda: rankings.critical_difference(cube, metric),
        "power": lambda: curves.power_false_alarms(cube),
        "coverage": lambda: curves.accuracy_coverage(cube),
        "time": lambda: curves.accuracy_time(cube, metric),
    }
    if figure not in drawers:
        raise unknown("figure", figure, drawers)
    save_figure(drawers[figure](), path)


def _html(report: Report) -> str:
    from .page import page

    return page(report)


def _markdown(report: Report) -> str:
    def plain(cell: str) -> str:
        escaped = re.sub(r"([\\`*_\[\]|#~$!])", r"\\\1", " ".join(cell.split()))
        return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def grid(table: TextTable) -> str:
        rule = ["---" if place < table.left else "---:" for place in range(len(table.headers))]
        lines = [map(plain, table.headers), rule, *(map(plain, row) for row in table.rows)]
        return f"## {table.title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def bullets(lines: list[str]) -> str:
        return "\n".join(f"- {plain(line)}" for line in lines)

    parts = ["# Leaderboard", report.scope]
    for board in report.boards:
        parts += [
            grid(board.overall()),
            bullets(report.legend(board) + report.notices(board)),
            *map(grid, report.details(board)),
        ]
    if (failures := tables.failures(report.cube)).rows:
        parts.append(grid(failures))
    if credits := report.credits():
        parts += ["## Data", bullets(credits)]
    # Indented, since a name could close a fence.
    parts += ["## To reproduce", "\n".join("    " + " ".join(line.splitlines()) for line in report.record["commands"])]
    return "\n\n".join(parts) + "\n"


def _csv(report: Report) -> str:
    """The leaderboard as numbers: overall, with an empty dataset, and then by dataset. Or else the differences."""
    parts = []
    for board in report.boards:
        if report.with_differences:
            parts.append(board.tests.assign(metric=board.metric.name))
        else:
            overall = board.scores.reset_index().assign(**dict.fromkeys(report.by, ""))
            blocks = ranked_by(board.scorer, report.by, board.metric).reset_index()
            blocks[report.by] = blocks[report.by].map(tables.value_text)
            parts += [overall[[*report.by, "method", *board.scores]], blocks]
    # A spreadsheet would take some names for formulas.
    table = pd.concat(parts).replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def _json(report: Report) -> str:
    return json.dumps(report.record, indent=1, ensure_ascii=False) + "\n"


_WRITERS: dict[str, Callable[[Report], str]] = {
    ".html": _html,
    ".md": _markdown,
    ".csv": _csv,
    ".tex": latex,
    ".json": _json,
}
