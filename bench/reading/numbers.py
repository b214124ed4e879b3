"""Cells as numbers, however a person or a spreadsheet wrote them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError
from .table import Column, Table

# These mean "no value" wherever they stand: signs alone, a spreadsheet's errors, and a few words.
BLANK = re.compile(r"[-–—.…:?*/_# ]*|#[a-z/0]+[!?]|#n/?[av]|-?nan|<na>|n[/.]?a\.?|nat|null|none|-?1\.#[a-z]+0*", re.I)
# These mean it among numbers only, since they may also name a column or a unit.
MISSING = re.compile(
    BLANK.pattern + r"|m+|x+|miss(?:ing)?|n[/.]?d\.?|no ?data|unavailable|unknown|[-+]?inf|: ?[a-z]+", re.I
)
_TRUTHS = dict.fromkeys(["true", "wahr", "vrai"], "1") | dict.fromkeys(["false", "falsch", "faux"], "0")
_SWITCHES = _TRUTHS | {"yes": "1", "no": "0", "on": "1", "off": "0"}
# Loggers write a run of one digit, or the end of the range that they can store, perhaps scaled, for a missing value.
_CODE = re.compile(
    r"-?(99+|[67]999+|8888+|7777+)(\.9+|\.25)?|-9|-?9\.99+|-?(888|777)(\.[78]+)?|-(99+[0-8]|12[78])"
    r"|-?(32\.?7\.?6\.?[678]|65\.?5\.?3\.?5|214748364[78]|4294967295)|.*e\+([2-9]\d|\d{3})|-?1e\+1\d"
)
_BEFORE, _AFTER = "'$€£¥ \u00a0", "%$€£¥ \u00a0"
_SPACING = "[ '’\u00a0\u202f]"
_FLAG = r"\s*(?:[A-Za-z°µ*†#]{1,3}|[(\[][A-Za-z]{1,3}[)\]])$"
_MULTIPLE = re.compile(r"[kKMGB]|bn|[kMGmµcn]?(?P<unit>m|g|s|Wh?|V|B|Hz|Pa|L)")


def _pattern(decimal: str) -> str:
    group = f"(?:{re.escape(',' if decimal == '.' else '.')}|{_SPACING})"
    point = re.escape(decimal)
    return rf"[-+−]?(?:(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{point}\d*)?|{point}\d+)(?:[eEdD][-+−]?\d+)?"


_NUMBER = {decimal: re.compile(_pattern(decimal), re.ASCII) for decimal in ".,"}


def readings(cell: str) -> set[str]:
    """The decimal marks under which `cell` is a number."""
    bare = _TRUTHS.get(cell.lower()) or cell[:100].lstrip(_BEFORE).rstrip(_AFTER)
    return {decimal for decimal, number in _NUMBER.items() if number.fullmatch(bare)}


def is_value(cell: str) -> bool:
    """Whether a cell is a number, with or without a flag after it."""
    return bool(readings(cell) or readings(re.sub(_FLAG, "", cell[:100])))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells insist on, or None if none of them does."""
    votes = [marks.pop() for cell in cells if len(marks := readings(cell)) == 1]
    return max(".,", key=votes.count) if votes else None


def holds_numbers(column: Column) -> bool:
    """Whether the column is a series, give or take a few bad cells."""
    cells = column.cells
    if cells.dtype.kind in "biuf":
        return bool(len(cells) and (pd.notna(cells.array[0]) or cells.notna().any()))
    if cells.dtype.kind in "cmM":
        return False
    sample = sample_of(cells)
    return sum(map(is_value, sample)) * 4 > len(sample)


def sample_of(cells: "pd.Series[Any]") -> list[str]:
    """Up to about 200 of the cells that are not missing, as text, from all over the column."""
    step = max(40, len(cells) // 5)
    some = [cell for start in range(0, len(cells), step) for cell in cells.array[start : start + 40].tolist()]
    sample = [text for cell in some if not MISSING.fullmatch(text := str(cell).strip())]
    return sample or [
        text for cell in cells.dropna().unique()[:200] if not MISSING.fullmatch(text := str(cell).strip())
    ]


def numbers_of(column: Column, table: Table, missing: Sequence[str] = ()) -> Array:
    """The column as floats, with NaN where a value is missing. Anything else in it is an error."""
    cells = column.cells
    if cells.dtype.kind in "cmM":
        raise InputError(f"{table.source}: column {column.name!r} holds {cells.dtype} values, not real numbers.")
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(float, na_value=np.nan)
    is_text, values = cells.notna().to_numpy(), np.full(len(cells), np.nan)
    if cells.dtype == object:
        # A long text file is parsed in pieces, so a column with text in one piece has floats from the others.
        is_float = np.fromiter(map(float.__instancecheck__, cells.to_numpy()), bool, len(cells))
        values[is_float], is_text = cells.to_numpy()[is_float], is_text & ~is_float
    values[is_text] = _parsed(cells[is_text].astype("string[pyarrow]").str.strip(), column, table, missing)
    return values


def signal_of(column: Column, table: Table, missing: Sequence[str]) -> Array:
    """`numbers_of`, with infinities and the codes for "no value" counted as missing too."""
    codes = [part.strip() for code in missing for part in ([code] if column.decimal == "," else code.split(","))]
    values = numbers_of(column, table, codes)
    for code in codes:
        with suppress(ValueError):
            # A code may have been stored in single precision.
            values = np.where(np.isclose(values, float(code.replace(",", ".")), 1e-7, 0), np.nan, values)
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    for value in [] if "none" in codes else _codes_in(values):
        table.notes.append(f"{value:g} in {column.name!r} lies far from the rest, and counts as a missing value.")
        values = np.where(values == value, np.nan, values)
    return values


def _codes_in(values: Array) -> list[float]:
    """The values at either end of the range that look like a code and lie far from the rest, or alone below zero."""
    rest, suspects = values, list[float]()
    for end in (np.fmin, np.fmax):
        while len(suspects) < 8 and _looks_like_code(value := float(end.reduce(rest, initial=np.nan))):
            rest = rest[rest != value]
            suspects.append(value)
    if not suspects or not (low := np.fmin.reduce(rest, initial=np.nan)) < (high := np.fmax.reduce(rest, initial=low)):
        return []
    far = [value for value in suspects if max(low - value, value - high) > max(high - low, abs(value)) / 2]
    return [value for value in suspects if value in far or (value <= -99 and low >= 0)]


def _looks_like_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.10g}") or _CODE.fullmatch(f"{value:.7g}"))


def _parsed(text: "pd.Series[str]", column: Column, table: Table, missing: Sequence[str]) -> Array:
    """Each distinct cell is read once."""
    if column.decimal == ".":
        with suppress(ValueError):
            return np.asarray(text.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan), float)
    places, distinct = pd.factorize(text)
    cells = pd.Series(distinct)
    lower = cells.str.lower()
    present = ~(lower.str.fullmatch(f"(?:{MISSING.pattern})") | lower.isin([code.lower() for code in missing]))
    bare = cells.mask(lower.isin(_SWITCHES), lower[lower.isin(_SWITCHES)].map(_SWITCHES))
    bare = bare.str.lstrip(_BEFORE).str.rstrip(_AFTER)
    flagged = present & bare.str.contains(r"\d\.?" + _FLAG)
    flags = sorted(set(bare[flagged].str.extract(f"({_FLAG})")[0].str.strip()))
    bare = bare.mask(flagged, bare[flagged].str.replace(_FLAG, "", regex=True))

    def first(which: "pd.Series[bool]") -> str:
        return f"{table.rows(text.index[which.to_numpy(bool)[places]])}: {cells[which].iloc[0][:40]!r}"

    where = f"{table.source}: column {column.name!r}"
    marked = present & bare.str.contains("[.,]")
    decimal = column.decimal or decimal_mark(bare[marked][:10_000])
    if decimal is None:
        # With the mark in every cell, the two readings differ by a factor, which no verdict depends on.
        if marked.any() and (present & ~marked).any() and readings(bare[marked].iloc[0]):
            raise InputError(
                f"{where}, {first(marked)}. Is that a decimal mark, or does it group thousands?"
                " Name the decimal mark with --decimal . or --decimal ,"
            )
        decimal = "," if bare[marked].str.contains(",").any() else "."
    if (wrong := present & ~bare.str.fullmatch(_pattern(decimal))).any():
        advice = f"If that means no value, say --missing {','.join(cell[:40] for cell in cells[wrong][:8])!r}."
        raise InputError(f"{where} has text where a number belongs, in {first(wrong)}. {advice}")
    units = [match["unit"] for flag in flags if (match := _MULTIPLE.fullmatch(flag))]
    if len(set(units)) < len(units) or ({"k", "K"} & set(flags) and (present & ~flagged).any()):
        raise InputError(f"{where} mixes units or multiples ({', '.join(flags)}), as in {first(flagged)}. Use one.")
    if flags:
        table.notes.append(f"Read the numbers in {column.name!r} without the flags after them: {' '.join(flags[:10])}.")
    digits = bare.where(present).str.replace(f"{_SPACING}|[{'.' if decimal == ',' else ','}]", "", regex=True)
    for old, new in ((",", "."), ("−", "-"), ("d", "e"), ("D", "e")):
        digits = digits.str.replace(old, new)
    return np.asarray(digits.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)[places])
