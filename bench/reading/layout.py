"""Where the header and the data are, in the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from ..errors import InputError
from .dates import looks_like_time
from .numbers import BLANK, MISSING, is_value, readings
from .shapes import times_across
from .table import check_width

Row = list[str]

COMMENT = re.compile(r"\s*(#(?!N/[AV]|[A-Z/0]+[!?]|#+$)#*|%|//)\s*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/°%²³^].*|-*|[numµkMGhcd]?(s|m|g|l|L|V|A|W|Wh|Hz|Pa|N|J|K|C|F|S|T|bar|mol|rad|Ohm|B)\d?|deg\w*|ppm|ppb"
    r"|(?i:units?|sec\w*|min\w*|h|hours?|d|days?|counts?|cfs|rpm|psi|volts?|met(er|re)s?|celsius|a\.u\.|usd|eur|utc|ts|rn|yyyy.*)"
    r"|(?i:yr|mo|dy|hr|mn|tot|avg|smp|mean|std|sum|max|\d+[sdn])"
)
_FRACTION = re.compile(r"^-?\d+[.,]\d+$")
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|somme|gesamt|mean|average|min(imum)?|max(imum)?):?")
# The kinds of the columns are learnt from about this many cells.
_CELLS = 5000


@dataclass(frozen=True)
class Layout:
    """`start` indexes the first row of data. `headers` are the rows that name its `width` columns, best first.

    `expected` gives the kind of cell, "number" or "time", in each column that has one.
    """

    start: int
    width: int
    headers: list[Row]
    expected: dict[int, str]

    def is_data(self, row: Row) -> bool:
        """Whether a row could be one of the table's, and is no legend, credit or total."""
        cells = {place: row[place] for place in self.expected if place < len(row) and not MISSING.fullmatch(row[place])}
        fits = [_kind_of_data(cell) == self.expected[place] for place, cell in cells.items()]
        label = next(filter(None, row), "")
        is_timed = bool(fits) and self.expected[min(cells)] == "time"
        return bool(fits) and fits[0] and (is_timed or 2 * sum(fits) >= len(fits)) and not _SUMMARY.fullmatch(label)


@lru_cache(maxsize=2**16)
def kind_of(cell: str) -> str:
    """Whether a cell is missing, a number, a time or text."""
    if BLANK.fullmatch(cell):
        return "missing"
    return "number" if readings(cell) else "time" if looks_like_time(cell) else "text"


def is_filler(row: Row) -> bool:
    """Whether a row is blank or a comment."""
    return not any(row) or bool(COMMENT.match(row[0]))


def find_layout(rows: Sequence[Row], source: str) -> Layout:
    """Learn the columns' kinds from the last of `rows`, and find the header above the rows of those kinds."""
    stride = 7 if len(rows) > 2000 and any(map(is_value, rows[-1])) and any(map(is_value, rows[-100])) else 1
    numeric = [n for n in range(len(rows))[::-stride][::-1] if not is_filler(rows[n]) and any(map(is_value, rows[n]))]
    if not numeric:
        raise InputError(f"{source} has no numbers in it.")
    later = numeric[min(len(numeric) // 2, 300 // stride) :]
    width = max(Counter(len(rows[index]) for index in later).items(), key=lambda item: item[::-1])[0]
    check_width(source, width - 1)
    later = [index for index in later if len(rows[index]) == width]
    later = later[:: max(1, len(later) // min(100, _CELLS // width + 2))]
    body = [rows[index] for index in later]
    # Cells after a trailing separator are no column.
    while not any(row[width - 1] for row in body):
        width -= 1
    expected = {}
    for place in range(width):
        usual = Counter(_kind_of_data(row[place]) for row in body if not MISSING.fullmatch(row[place])).most_common(1)
        if usual and usual[0][0] != "text":
            expected[place] = usual[0][0]
    layout = Layout(0, width, [], expected)
    anchor = next((index for index in later if layout.is_data(rows[index])), later[0])
    for index in range(min(anchor, 50)):
        if not any(map(_FRACTION.search, rows[index][-9:])):
            # A year may stand above its quarters or months.
            years = _spread(rows[index])
            both = [f"{year} {cell}".strip() for year, cell in zip(years, rows[index + 1], strict=False)]
            levels = [(both, 2)] * any(re.fullmatch(r"\d{4} [A-Za-z]\w+", cell) for cell in both[-9:])
            for names, depth in [*levels, (rows[index], 1)]:
                if min(times_across(names), default=0):
                    return Layout(index + depth, width, [names], expected)
    header = _last_header(rows[:anchor], layout)
    # Rows with missing or bad cells may come before the first complete one. They are data too.
    start = next(index for index in range(header + 1, anchor + 1) if index == anchor or _fits(rows[index], layout))
    if header < 0 and _numbers_columns(rows[start], rows[start + 1 : start + 21] or body):
        return Layout(start + 1, width, [rows[start]], expected)
    # Above a column of times, one word makes a header, even of depths such as 0.5.
    above = [row for row in rows[max(0, start - 1) : start] if len(row) == width and expected.get(0) == "time"]
    return Layout(start, width, _headers(rows[:start], layout) or [row for row in above if all(row)], expected)


def _kind_of_data(cell: str) -> str:
    """Among data, "12 b" is a number with a flag. In a header, "10 m" is a name."""
    return "number" if (kind := kind_of(cell)) == "text" and is_value(cell) else kind


def _fits(row: Row, layout: Layout) -> bool:
    """Whether a row above the sure data has the table's width, and a cell of the expected kind."""
    if is_filler(row) or len(row) <= min(max(layout.expected, default=0), layout.width - 1):
        return False
    matches = [place for place, kind in layout.expected.items() if _kind_of_data(row[place]) == kind]
    first = min(layout.expected, default=0)
    # A key with its values has text where the table's time is, or begins with text and is unlike its rows.
    words = sum(_kind_of_data(row[place]) == "text" for place in layout.expected)
    is_odd = layout.expected.get(first) == "time" or any(row[layout.width :]) or words > len(matches)
    is_key = kind_of(row[first]) == "text" and first not in matches and is_odd
    return bool(matches) and not is_key and not names_columns(row, layout)


def _last_header(above: Sequence[Row], layout: Layout) -> int:
    """The index of the last row that names the columns, or -1. One that repeats an earlier row is no new header."""
    last, seen = -1, set()
    for index, row in enumerate(above):
        if not is_filler(row) and names_columns(row, layout) and tuple(row) not in seen:
            seen.add(tuple(row))
            # "error,error" far below the header is a bad row.
            if last < 0 or len(set(row) - {""}) > 1 or not any(_fits(each, layout) for each in above[last:index]):
                last = index
    return last


def names_columns(row: Row, layout: Layout) -> bool:
    """Whether a row has words, and no data, above the columns of data."""
    row, words = _aligned(row, layout.width), 0
    for place in layout.expected:
        kind = kind_of(row[place])
        # Sensors are often named by number, and the first column is then the only one with a word.
        if kind == "time" or (kind == "number" and not (row[place].isdecimal() and place)):
            return False
        words += kind == "text" and not (is_value(row[place]) and not words and re.search(r"\d[.,]\d", row[place]))
    cells = [row[place] for place in layout.expected]
    is_full = sum(map(bool, cells)) >= max(len(cells) - 1, min(2, len(cells) - (not row[0])))
    is_coded = all(MISSING.fullmatch(cell) or cell.isdecimal() for cell in cells) and len(cells) > 1
    return bool(words) and is_full and not is_coded


def _numbers_columns(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row names the columns by whole numbers: it counts them, or is nothing like the values below."""
    cells = row[1:] if not row[0] else row
    if len(cells) < 2 or not all(map(str.isdecimal, cells)):
        return False
    counts = any(cells == [str(first + place) for place in range(len(cells))] for first in (0, 1))
    text = pd.DataFrame(body).iloc[:, len(row) - len(cells) : len(row)]
    below = pd.to_numeric(text.to_numpy(object).ravel(), errors="coerce").astype(float).reshape(text.shape)
    if below.shape[1] < len(cells) or not np.any(below % 1 > 0):
        return False
    distance = np.fmin.reduce(np.abs(below - np.array(cells, float)))
    return counts or bool(len(body) >= 10 and np.all(distance > 20 * (np.fmax.reduce(below) - np.fmin.reduce(below))))


def _headers(above: Sequence[Row], layout: Layout) -> list[Row]:
    """The names, and then the other header rows. The header is the block of such rows nearest above the data."""
    block: list[Row] = []
    is_plain = False
    for place, row in reversed(list(enumerate(above))):
        is_comment = any(row) and is_filler(row)
        row = [COMMENT.sub("", row[0], 1), *row[1:]] if is_comment else row
        is_sized = not is_comment or layout.width - 1 <= len(row) <= layout.width + 1
        if is_sized and names_columns(row, layout) and len(block) < 4 and not (is_comment and is_plain):
            # A remark below a plain header is not its names, however many commas it has.
            block = block if is_comment or is_plain else [each for each in block if _is_units(each)]
            block.insert(0, _aligned(row, layout.width))
            is_plain, top = is_plain or not is_comment, place
        elif block and (any(row) or not all(map(_is_units, block))):
            break
    if not block:
        return []
    full = [row for row in block if all(row[place] for place in layout.expected if place)]
    worded = [row for row in full or block if not _is_units(row)] or block[:1]
    # Of the rows that tell the columns apart, one that also names the first is less likely to hold their units.
    names = max(worded[::-1], key=lambda row: (_distinct(row), _distinct(row) and bool(row[0])))
    if not _distinct(names):
        # Two levels, such as a price and a share.
        upper = worded[-2] if len(worded) > 1 else above[top - 1] if top and sum(map(bool, above[top - 1])) > 1 else []
        spread = _spread(_aligned(upper, len(names))[: len(names)])
        names = [
            f"{high} {low}".strip() if names.count(low) > 1 else low for high, low in zip(spread, names, strict=True)
        ]
    # pandas writes the name of its index in a row of its own.
    if len(block) > 1 and above[-1][0] and len(above[-1]) > 1 and not any(above[-1][1:]) and not is_filler(above[-1]):
        names = [above[-1][0], *names[1:]]
    # A name may stand in an upper row alone, above a merged cell.
    others = [row for row in block if row is not names]
    return [[name or "".join(block[0][place : place + 1]) for place, name in enumerate(names)], *others]


def _spread(row: Row) -> Row:
    """A merged cell holds for the empty ones to its right."""
    held = ""
    return [held := cell or held for cell in row]


def _distinct(row: Row) -> bool:
    return len({cell for cell in row if cell}) == sum(map(bool, row))


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row[1:] or row if cell]
    count = sum(bool(_UNIT.fullmatch(cell)) and not re.match(r"\w.*[(\[].*[)\]]$", cell) for cell in cells)
    return 2 * count >= len(cells) and "month" not in map(str.lower, cells)


def _aligned(row: Row, width: int) -> Row:
    """R leaves out the header of its row names, and a date with a time of day takes two blank-separated cells."""
    return ["", *row] if len(row) == width - 1 and len(row) > 1 else row + [""] * (width - len(row))
