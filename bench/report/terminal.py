"""The leaderboard in the terminal."""

from collections.abc import Iterator
from dataclasses import replace

import xarray as xr

from .console import console, table, text
from .content import Report, TextTable

_MAX_FAILURES, _LONGEST_MESSAGE = 12, 300


def print_report(cube: xr.Dataset) -> None:
    """Print the leaderboard, overall and by dataset, and what failed."""
    report, out = Report(cube), console()
    out.print(text(f"{report.scope}\n"))
    for sheet in [report.overall(), *report.datasets()]:
        for part in _fitted(sheet, out.width):
            shown = table(part.title, *part.headers, left=part.left)
            for row in part.rows:
                shown.add_row(*(text(cell, "cyan" * (place == part.left - 1)) for place, cell in enumerate(row)))
            out.print(shown)
            out.print()
    for line in report.legend():
        out.print(text(line, "dim"))
    for line in report.notices():
        out.print(text(line, "yellow"))
    if (failures := report.failures()).rows:
        out.print(text(f"\n{failures.title}", "bold red"))
        for method, status, message, condition, count in failures.rows[:_MAX_FAILURES]:
            out.print(
                text(f"{method}, {count} × {status}, first in {condition}: {message[:_LONGEST_MESSAGE]}"),
                soft_wrap=True,
            )
        if len(failures.rows) > _MAX_FAILURES:
            out.print("`bench report CUBE --out report.html` lists more.")


def _fitted(sheet: TextTable, width: int) -> Iterator[TextTable]:
    """The sheet in as many parts as the screen needs, each with the columns of words."""
    widths = [2 + max(map(len, column)) for column in zip(sheet.headers, *sheet.rows, strict=True)]
    parts: list[list[int]] = []
    for place in range(sheet.left, len(widths)):
        if not parts or sum(widths[each] for each in [*parts[-1], place]) - 2 > width:
            parts.append(list(range(sheet.left)))
        parts[-1].append(place)
    for index, places in enumerate(parts):
        headers, *rows = ([row[place] for place in places] for row in [sheet.headers, *sheet.rows])
        yield replace(sheet, title="" if index else sheet.title, headers=headers, rows=rows)
