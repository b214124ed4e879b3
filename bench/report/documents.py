"""A cube's report as a file, in the format that the file's extension names."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import xarray as xr

from ..cube.views import provenance
from ..errors import InputError
from ..folders import StrPath, atomic
from ..scoring.leaderboard import leaderboard
from .content import Report, TextTable

_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "µ": r"$\mu$",
    "½": "1/2",
    "→": r"$\to$",
}


def write_report(cube: xr.Dataset, path: StrPath) -> None:
    """Write the leaderboard as .html, .md, .csv or .tex, the provenance as .json, or the map as .png, .svg or .pdf."""
    suffix = Path(path).suffix.lower()
    if suffix in _WRITERS:
        content = _WRITERS[suffix](cube)
        with atomic(path) as draft:
            draft.write_text(content, "utf-8")
        return
    from .figures import accuracy_map
    from .style import FORMATS, save_figure

    if suffix not in FORMATS:
        raise InputError(f"A report's name must end in {', '.join([*_WRITERS, *FORMATS])}, unlike {path}.")
    save_figure(accuracy_map(cube, "dataset"), path)


def _html(cube: xr.Dataset) -> str:
    from .page import page

    return page(Report(cube))


def _markdown(cube: xr.Dataset) -> str:
    def plain(cell: str) -> str:
        escaped = re.sub(r"([\\`*_\[\]|#~$!])", r"\\\1", " ".join(cell.split()))
        return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def grid(sheet: TextTable) -> str:
        rule = ["---" if place < sheet.left else "---:" for place in range(len(sheet.headers))]
        lines = [map(plain, sheet.headers), rule, *(map(plain, row) for row in sheet.rows)]
        return f"## {sheet.title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def bullets(lines: list[str]) -> str:
        return "\n".join(f"- {plain(line)}" for line in lines)

    report = Report(cube)
    parts = ["# Leaderboard", report.scope, grid(report.overall()), bullets(report.legend() + report.notices())]
    parts += map(grid, report.datasets())
    if (failures := report.failures()).rows:
        parts.append(grid(failures))
    if credits := report.credits():
        parts += ["## Data", bullets(credits)]
    # Indented, since a name could close a fence.
    parts += ["## To reproduce", "\n".join("    " + " ".join(line.splitlines()) for line in report.record["commands"])]
    return "\n\n".join(parts) + "\n"


def _latex(cube: xr.Dataset) -> str:
    def plain(cell: str) -> str:
        return "".join(_LATEX.get(letter, letter) for letter in " ".join(cell.split()))

    def float_of(sheet: TextTable, caption: str) -> str:
        head, *rows = (" & ".join(map(plain, row)) + r" \\" for row in [sheet.headers, *sheet.rows])
        columns = "l" * sheet.left + "r" * (len(sheet.headers) - sheet.left)
        body = [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            head,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(
            [r"\begin{table}", r"\centering\small", rf"\caption{{{plain(caption)}}}", *body, r"\end{table}"]
        )

    report = Report(cube)
    overall = report.overall()
    tables = [float_of(overall, " ".join([f"{overall.title}.", report.scope, *report.legend(), *report.notices()]))]
    tables += [float_of(sheet, f"{sheet.title}.") for sheet in report.datasets()]
    return "\n\n".join(["% Needs \\usepackage{booktabs}.", *tables]) + "\n"


def _csv(cube: xr.Dataset) -> str:
    """The leaderboard as numbers: overall, with an empty dataset, and then by dataset."""
    table = pd.concat(
        [pd.concat({"": leaderboard(cube)}, names=["dataset"]), leaderboard(cube, "dataset")]
    ).reset_index()
    for name in ("dataset", "method"):
        # A spreadsheet would take these for formulas.
        table[name] = table[name].str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def _json(cube: xr.Dataset) -> str:
    return json.dumps(provenance(cube), indent=1, ensure_ascii=False) + "\n"


_WRITERS: dict[str, Callable[[xr.Dataset], str]] = {
    ".html": _html,
    ".md": _markdown,
    ".csv": _csv,
    ".tex": _latex,
    ".json": _json,
}
