"""The rows below the header as a table, without blank rows, comments and footers."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .layout import COMMENT, Layout, kind_of
from .table import Column, Table


def table_of(frame: pd.DataFrame, layout: Layout, source: str, unit: str, decimal: str | None) -> Table:
    """The table in `frame`, which holds the rows from the layout's start on, indexed by their numbers."""
    table, filler = Table(source, [], unit), _filler_rows(frame)
    if filler.any():
        frame, skipped = frame[~filler], frame.index[filler]
        inside = skipped[skipped < frame.index.max()]
        if len(inside):
            table.notes.append(f"Skipped as blank or as comments: {table.rows(inside)}.")
    footer = 0
    while footer < min(20, len(frame) - 1) and _is_footer(frame.iloc[-1 - footer]):
        footer += 1
    footer = footer or _ends_in_sums(frame)
    if footer:
        table.notes.append(f"Skipped as a footer: {table.rows(frame.index[-footer:])}.")
        frame = frame.iloc[:-footer]
    named = max([layout.width, *map(len, layout.headers)])
    if (excess := frame.iloc[:, named:].notna().any(axis=1)).any():
        raise InputError(f"{source} has more than its usual {named} cells in {table.rows(frame.index[excess])}.")
    for place in range(min(named, frame.shape[1])):
        name, *aliases = [row[place] if place < len(row) else "" for row in layout.headers] or [""]
        column = Column(" ".join(name.split()), frame.iloc[:, place], aliases, decimal)
        table.columns.append(column if column.name else replace(column, name=f"column {place + 1}"))
    return table


def _filler_rows(frame: pd.DataFrame) -> np.ndarray:
    """`is_filler`, for all the rows at once."""
    filler = np.ones(len(frame), bool)
    for _, cells in list(frame.items())[::-1]:
        if filler.any():
            filler &= cells.isna().to_numpy()
    leading = frame.iloc[:, 0]
    # In a long file whose last column is all numbers, there is no comment to look for.
    if leading.dtype.kind == "O" and (
        frame.dtypes.iloc[-1].kind == "O" or frame.iloc[:, -1].hasnans or len(frame) < 10**5
    ):
        leading = leading.astype("string")
        marked = leading[leading.str.startswith(("#", "%", "//"), na=False)]
        filler |= frame.index.isin([number for number, cell in marked.items() if COMMENT.match(cell)])
        filler |= (leading.str.strip() == "").to_numpy(bool, na_value=False) & frame.iloc[:, 1:].isna().all(
            axis=1
        ).to_numpy()
    return filler


def _ends_in_sums(frame: pd.DataFrame) -> int:
    """1 if the last row holds the columns' totals, with no label, and otherwise 0."""
    if not 10 < len(frame) < 10**5:
        return 0
    values = frame.apply(pd.to_numeric, errors="coerce").astype(float)
    last, above = values.iloc[-1].dropna(), values.iloc[:-1]
    sums = (
        np.isclose(last, above.sum()[last.index], rtol=1e-3)
        & (last != 0)
        & (above.abs().sum()[last.index] > 2 * above.abs().max()[last.index])
    )
    return int(len(last) > 1 and sums.all())


def _is_footer(row: "pd.Series[Any]") -> bool:
    cells = [str(cell).strip() for cell in row.dropna()]
    summary = bool(cells) and re.fullmatch(r"(?i)(grand )?(totals?|sum|summe|somme|gesamt|mean|average):?", cells[0])
    return bool(summary) or (len(cells) < len(row) and {kind_of(cell) for cell in cells} == {"text"})
