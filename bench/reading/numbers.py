"""Cells as numbers, however a person or a spreadsheet wrote them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError
from .table import Column, Table

MISSING = frozenset(
    ["", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none"]
)
# Loggers write these for a missing value.
_SENTINELS = {-99, -99.9, -99.99, -32768} | {
    sign * code for sign in (1, -1) for code in (999, 999.9, 999.99, 9999, 9999.9, 99999, 999999)
}
_DECORATION = "^['$€£¥]\\s*|\\s*[%$€£¥]$"
_SPACING = "[ '’\u00a0\u202f]"


def _pattern(decimal: str) -> str:
    group = f"(?:{re.escape(',' if decimal == '.' else '.')}|{_SPACING})"
    point = re.escape(decimal)
    return rf"[-+−]?(?:(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{point}\d*)?|{point}\d+)(?:[eEdD][-+−]?\d+)?"


_NUMBER = {decimal: re.compile(_pattern(decimal)) for decimal in ".,"}


def readings(cell: str) -> set[str]:
    """The decimal marks under which `cell` is a number."""
    bare = re.sub(_DECORATION, "", cell)
    return {decimal for decimal, number in _NUMBER.items() if number.fullmatch(bare)}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells insist on, or None if none of them does."""
    votes = [marks.pop() for cell in cells if len(marks := readings(cell)) == 1]
    return max(".,", key=votes.count) if votes else None


def holds_numbers(column: Column) -> bool:
    """Whether the column is a series, give or take a few bad cells."""
    cells = column.cells
    if cells.dtype.kind in "biuf":
        return cells.first_valid_index() is not None
    if cells.dtype.kind in "cmM":
        return False
    sample = sample_of(cells)
    return sum(bool(readings(cell)) for cell in sample) * 4 > len(sample)


def sample_of(cells: "pd.Series[str]") -> list[str]:
    """Up to about 200 of the cells that are not missing, as text, from all over the column."""
    step = max(40, len(cells) // 5)
    some = [cell for start in range(0, len(cells), step) for cell in cells.iloc[start : start + 40].dropna()]
    return [text for cell in some or cells.dropna()[:200] if (text := str(cell).strip()).lower() not in MISSING]


def numbers_of(column: Column, table: Table) -> Array:
    """The column as floats, with NaN where a value is missing. Anything else in it is an error."""
    cells = column.cells
    if cells.dtype.kind in "cmM":
        raise InputError(f"{table.source}: column {column.name!r} holds {cells.dtype} values, not real numbers.")
    return cells.to_numpy(float, na_value=np.nan) if cells.dtype.kind in "biuf" else _parsed(column, table)


def signal_of(column: Column, table: Table) -> Array:
    """`numbers_of`, with infinities and a logger's code for "no value" counted as missing too."""
    values = numbers_of(column, table)
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isinf([lowest, highest]).any():
        values = np.where(np.isinf(values), np.nan, values)
    for extreme in {lowest, highest} & _SENTINELS:
        others = values[np.isfinite(values) & (values != extreme)]
        if (
            len(others)
            and np.ptp(others) > 0
            and np.abs(others - extreme).min() > max(np.ptp(others), abs(extreme)) / 2
        ):
            table.notes.append(f"{extreme:g} in {column.name!r} lies far from the rest, and counts as a missing value.")
            values = np.where(values == extreme, np.nan, values)
    return values


def _parsed(column: Column, table: Table) -> Array:
    text = column.cells.astype("string").str.strip().fillna("")
    present = ~text.str.lower().isin(MISSING | {"inf", "-inf"})
    bare = text.str.replace(_DECORATION, "", regex=True)
    decimal = column.decimal or decimal_mark(bare[bare.str.contains("[.,]")][:10_000])
    if decimal is None:
        marked = bare.str.contains("[.,]") & present
        # With the mark in every cell, the two readings differ by a factor, which no verdict depends on.
        if marked.any() and (present & ~marked).any() and readings(bare[marked].iloc[0]):
            raise InputError(
                f"{table.source}, {table.rows(bare.index[marked][:1])}: is the mark in {bare[marked].iloc[0]!r}"
                " a decimal mark, or does it group thousands? Name the decimal mark with --decimal . or --decimal ,"
            )
        decimal = "," if bare.str.contains(",").any() else "."
    if (wrong := present & ~bare.str.fullmatch(_pattern(decimal))).any():
        raise InputError(
            f"{table.source}: column {column.name!r} has text where a number belongs,"
            f" in {table.rows(text.index[wrong])}: {text[wrong].iloc[0][:40]!r}."
        )
    digits = bare.where(present).str.replace(f"{_SPACING}|[{',' if decimal == '.' else '.'}]", "", regex=True)
    for old, new in ((",", "."), ("−", "-"), ("d", "e"), ("D", "e")):
        digits = digits.str.replace(old, new)
    return np.asarray(digits.to_numpy(object, na_value=np.nan), float)
