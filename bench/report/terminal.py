"""The leaderboard in the terminal."""

from . import tables
from .console import console, table, text
from .content import Report

_MAX_FAILURES, _LONGEST_MESSAGE = 12, 300


def print_report(report: Report) -> None:
    """Print the leaderboard, its breakdowns, and what failed."""
    out = console()
    out.print(text(f"{report.scope}\n"))
    for board in report.boards:
        for part in (part for whole in [board.overall(), *report.details(board)] for part in whole.fitted(out.width)):
            shown = table(part.title, *part.headers, left=part.left)
            for row in part.rows:
                shown.add_row(*(text(cell, "cyan" * (place == part.left - 1)) for place, cell in enumerate(row)))
            out.print(shown)
            out.print()
    for line in dict.fromkeys(line for board in report.boards for line in report.legend(board)):
        out.print(text(line, "dim"))
    for line in (line for board in report.boards for line in report.notices(board)):
        out.print(text(line, "yellow"))
    if (failures := tables.failures(report.cube)).rows:
        out.print(text(f"\n{failures.title}", "bold red"))
        for method, status, message, condition, count in failures.rows[:_MAX_FAILURES]:
            out.print(
                text(f"{method}, {count} × {status}, first in {condition}: {message[:_LONGEST_MESSAGE]}"),
                soft_wrap=True,
            )
        if len(failures.rows) > _MAX_FAILURES:
            out.print("`bench report CUBE --out report.html` lists more.")
