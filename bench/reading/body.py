"""The rows below the header as a table, without blank rows, comments and footers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .layout import COMMENT, Layout, names_columns
from .shapes import with_time_down
from .table import Column, Table, named_apart

_MAX_FOOTER = 1000


def table_of(frame: pd.DataFrame, layout: Layout, source: str, unit: str, decimal: str | None) -> Table:
    """The table in `frame`, which holds the rows from the layout's start on, indexed by their numbers."""
    # A copy holds the columns of one type together, which makes a wide table's rows quick to reach.
    frame = frame.copy() if frame.shape[1] > len(frame) else frame
    table, filler = Table(source, [], unit), _filler_rows(frame, layout)
    footer, skipped = _second_table(frame, filler, layout), frame.index[filler]
    if filler.any():
        frame = frame[~filler]
    if footer := footer + _footer_length(frame.iloc[: len(frame) - footer], layout) or _ends_in_sums(frame):
        table.notes.append(f"Skipped as a footer: {table.rows(frame.index[-footer:])}.")
        frame = frame.iloc[:-footer]
    if len(inside := skipped[skipped < frame.index.max()]):
        table.notes.append(f"Skipped as blank, as comments or as a repeated header: {table.rows(inside)}.")
    named = max([layout.width, *map(len, layout.headers)])
    # A remark after a row does no harm. A further number means that the row's cells are not where they belong.
    extra = frame.iloc[:, named:].dropna(how="all").stack().dropna()
    if len(excess := extra.index.get_level_values(0)[extra.astype(str).str.contains(r"\d")]):
        raise InputError(f"{source} has more than its usual {named} cells in {table.rows(excess)}.")
    columns: list[Column] = []
    for place, (_, cells) in zip(range(named), frame.items(), strict=False):
        name, *aliases = [row[place] if place < len(row) else "" for row in layout.headers] or [""]
        # AM and PM belong to the time before them, even in a column of their own.
        if columns and cells.dtype.kind == "O" and cells.iloc[:200].isin(["AM", "PM", "am", "pm"]).all():
            columns[-1] = replace(columns[-1], cells=columns[-1].cells.astype("string") + " " + cells.astype("string"))
        columns.append(Column(name, cells, aliases, decimal))
    table.columns.extend(named_apart(columns))
    return with_time_down(table)


def _filler_rows(frame: pd.DataFrame, layout: Layout) -> np.ndarray:
    """`is_filler`, for all the rows at once, and the header where files were joined end to end."""
    if (filler := frame.iloc[:, -1].isna().to_numpy(copy=True)).any():
        filler[filler] = frame[filler].isna().all(axis=1)
    place = min(max(layout.expected, default=0), frame.shape[1] - 1)
    leading, last = frame.iloc[:, 0], frame.iloc[:, place]
    if leading.dtype.kind == "O":
        marked = leading[leading.astype("string").str.startswith(("#", "%", "//"), na=False)]
        filler |= frame.index.isin([number for number, cell in marked.items() if COMMENT.match(cell)])
    if last.dtype.kind == "O":
        names = [row[place] for row in layout.headers if len(row) >= layout.width]
        again = frame[last.isin(names)].iloc[:_MAX_FOOTER]
        filler |= frame.index.isin([n for n, *row in again.itertuples() if not layout.is_data(_texts(row))])
    return filler


def _second_table(frame: pd.DataFrame, filler: np.ndarray, layout: Layout) -> int:
    """The length of a second, shorter table, which begins with a blank row, perhaps a title, and its own header."""
    for place in np.flatnonzero(filler[:-1] & ~filler[1:])[-20:] + 1:
        for row in map(_texts, frame.iloc[place : place + 2].to_numpy().tolist()):
            if sum(map(bool, row)) > 1 and names_columns(row, layout) and 2 * place > len(frame):
                return int(np.count_nonzero(~filler[place:]))
    return 0


def _footer_length(frame: pd.DataFrame, layout: Layout) -> int:
    lengths = range(min(_MAX_FOOTER, len(frame)))
    return next((length for length in lengths if layout.is_data(_texts(frame.iloc[-1 - length].tolist()))), 0)


def _texts(row: list[Any]) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip() for cell in row]


def _ends_in_sums(frame: pd.DataFrame) -> int:
    """1 if the last row holds the columns' totals, with no label, and otherwise 0."""
    if not 10 < len(frame) < 10**5:
        return 0
    values = frame.iloc[:, :20].apply(pd.to_numeric, errors="coerce").astype(float)
    last, above = values.iloc[-1].dropna(), values.iloc[:-1]
    # A column with one large value among zeros, or with a sum of 0, shows nothing.
    is_telling = (last != 0) & (above.abs().sum() > 2 * above.abs().max())[last.index]
    return int(len(last) > 1 and is_telling.all() and np.allclose(last, above.sum()[last.index], rtol=1e-3))
