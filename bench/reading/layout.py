"""Where the header and the data are, in the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from .dates import looks_like_time
from .numbers import MISSING, readings
from .table import MOST_COLUMNS

Row = list[str]

COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)\s*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/°%²³^].*|-*|[numµkMGhcd]?(s|m|g|l|L|V|A|W|Wh|Hz|Pa|N|J|K|C|F|S|T|bar|mol|rad|Ohm|B)\d?|deg\w*|ppm|ppb"
    r"|(?i:units?|sec\w*|min\w*|h|hours?|d|days?|counts?|cfs|rpm|psi|volts?|met(er|re)s?|celsius|a\.u\.|usd|eur|utc|ts|rn|yyyy.*)"
    r"|(?i:yr|mo|dy|hr|mn|tot|avg|smp|mean|std|sum|max|\d+[sdn])"
)


@dataclass(frozen=True)
class Layout:
    """`start` indexes the first row of data. `headers` are the rows that name its `width` columns, best first."""

    start: int
    width: int
    headers: list[Row]


def kind_of(cell: str) -> str:
    """Whether a cell is missing, a number, a time or text."""
    if cell.lower() in MISSING:
        return "missing"
    return "number" if readings(cell) else "time" if looks_like_time(cell) else "text"


def is_filler(row: Row) -> bool:
    """Whether a row is blank or a comment."""
    return not any(row) or bool(COMMENT.match(row[0]))


def find_layout(rows: Sequence[Row], source: str) -> Layout:
    """Learn the columns' kinds from the last of `rows`, and find where rows of those kinds begin."""
    body = [row for row in rows if not is_filler(row) and "number" in map(kind_of, row)]
    if not body:
        raise InputError(f"{source} has no numbers in it.")
    body = body[len(body) // 2 :][-50:]
    width = max(Counter(map(len, body)).items(), key=lambda item: item[::-1])[0]
    # Cells after a trailing separator are no column.
    while not any(row[width - 1 : width] not in ([], [""]) for row in body):
        width -= 1
    if width > MOST_COLUMNS:
        raise InputError(
            f"{source} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Each series must be a column."
        )

    def kinds(row: Row) -> list[str]:
        return [kind_of(cell) for cell in (row + [""] * width)[:width]]

    expected = {}
    for place, column in enumerate(zip(*map(kinds, body), strict=True)):
        usual = Counter(kind for kind in column if kind != "missing").most_common(1)
        if usual and usual[0][0] != "text":
            expected[place] = usual[0][0]

    def fit(row: Row) -> int:
        found = kinds(row)
        return 0 if is_filler(row) else sum(found[place] == kind for place, kind in expected.items())

    best = max(map(fit, body))
    first = next(index for index, row in enumerate(rows) if fit(row) >= best)
    # Rows with missing or bad cells may come before the first complete one. They are data too.
    start = first
    for index in range(first - 1, -1, -1):
        row = rows[index]
        if not is_filler(row) and (_names_columns(row, expected, width) or set(kinds(row)) == {"text", "missing"}):
            start = _below_units(rows, index + 1, first)
            break
        if len(row) >= width and fit(row):
            start = index
    if _numbers_columns(rows[start], rows[start + 1 : start + 21] or body) and not any(
        _names_columns(row, expected, width) for row in rows[:start]
    ):
        return Layout(start + 1, width, [rows[start]])
    return Layout(start, width, _headers(rows[:start], expected, width))


def _names_columns(row: Row, expected: dict[int, str], width: int) -> bool:
    """Whether a row has words, and no data, above the columns of data."""
    cells = [_aligned(row, width)[place] for place in expected]
    words = [cell for cell in cells if kind_of(cell) == "text"]
    # Sensors are often named by number, and the first column is then the only one with a word.
    data = [cell for cell in cells if kind_of(cell) in ("number", "time") and not cell.isdecimal()]
    return bool(words) and not data and sum(map(bool, cells)) >= max(len(cells) - 1, min(2, len(cells) - (not row[0])))


def _below_units(rows: Sequence[Row], start: int, first: int) -> int:
    while start < first and (is_filler(rows[start]) or all(re.fullmatch(r"[-=:]*", cell) for cell in rows[start])):
        start += 1
    return start


def _numbers_columns(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row names the columns by whole numbers: it counts them, or is nothing like the values below."""
    cells = row[1:] if not row[0] else row
    if len(cells) < 2 or not all(map(str.isdecimal, cells)):
        return False
    counts = any(cells == [str(first + place) for place in range(len(cells))] for first in (0, 1))
    below = pd.DataFrame([dict(enumerate(each)) for each in body]).apply(pd.to_numeric, errors="coerce")
    below = below.iloc[:, len(row) - len(cells) : len(row)]
    if below.shape[1] < len(cells) or not (below % 1 > 0).any(axis=None):
        return False
    return counts or bool(
        len(body) >= 10 and ((below - list(map(float, cells))).abs().min() > 20 * (below.max() - below.min())).all()
    )


def _headers(above: Sequence[Row], expected: dict[int, str], width: int) -> list[Row]:
    plain = [row for row in above if not is_filler(row)]
    comments = [[COMMENT.sub("", row[0], 1), *row[1:]] for row in above if any(row) and is_filler(row)]
    for rows in (plain, [row for row in comments if len(row) >= width][-2:]):
        if found := [_aligned(row, width) for row in rows if _names_columns(row, expected, width)][-3:]:
            # The lowest row that is not a row of units.
            name = next((row for row in found[:0:-1] if not _is_units(row) and _distinct(row)), found[0])
            return [name, *(row for row in found if row is not name)]
    return []


def _distinct(row: Row) -> bool:
    return len({cell for cell in row if cell}) == sum(map(bool, row))


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row[1:] or row if cell]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells)


def _aligned(row: Row, width: int) -> Row:
    """R leaves out the header of its row names, and a date with a time of day takes two blank-separated cells."""
    return ["", *row] if len(row) == width - 1 and len(row) > 1 else row + [""] * (width - len(row))
