"""Delimited text: its encoding, separator and decimal mark are read off its first lines."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from ..errors import InputError
from .body import table_of
from .layout import COMMENT, Row, find_layout, is_filler, kind_of
from .numbers import decimal_mark, holds_numbers, is_value, readings
from .table import Options, Table, check_size

_HEAD_BYTES, _MAX_HEAD_BYTES, _HEAD_LINES = 2**18, 2**23, 3000
# In order of preference, where two fit equally well.
_SEPARATORS = "\t;|,"
_TELLING = re.compile(rb"[^\t-\x7f]")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?")
_ABSENT = ["", "NaN", "nan", "NA", "NAN", "N/A", "#N/A", "null", "NULL", "MM", "..", ":", "-", "?"]


def read_text(path: Path, source: str, options: Options) -> Table:
    """The table in a text file."""
    head, tail = _ends_of(path)
    # Rows of plain numbers say nothing about the encoding, and would drown the few lines that do.
    telling = b"".join(line for line in head.splitlines(True) if _TELLING.search(line))
    guess = chardet.detect(
        telling.replace(b"\x1b", b""), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    if not (encoding := guess["encoding"]):
        raise InputError(f"{source} is a binary file, in a format that is not read. Export it as CSV.")
    lines = re.split(r"\r\n|\r|\n", head.decode(encoding, "replace").lstrip("\ufeff"), maxsplit=_HEAD_LINES)
    lines = lines[:-1] if len(lines) > _HEAD_LINES or (len(head) < path.stat().st_size and len(lines) > 1) else lines
    try:
        separator = _separator(lines)
        rows = _split(lines, separator)
    except csv.Error as error:
        raise InputError(f"{source} is not a table: {error}.") from error
    layout = find_layout(rows, source)
    above = [_names_in(lines[place], row, separator, layout.width) for place, row in enumerate(rows[: layout.start])]
    if above != rows[: layout.start] and len(rows) == len(lines):
        rows[: layout.start] = above
        layout = find_layout(rows, source)
    cells = [cell for row in rows[layout.start :][:1000] if not is_filler(row) for cell in row[:100]][:1000]
    decimal = options.decimal or decimal_mark(cells)
    # Among commas or blanks, a point that could be read either way is a decimal point.
    if decimal is None and separator in ", " and not any("," in cell and readings(cell) for cell in cells):
        decimal = "."
    # A legend below the table may have more cells than the table has.
    ragged = [len(line.split(separator.strip().encode() or None)) for line in tail.splitlines()]
    width = max([*map(len, rows[layout.start :]), *(count for count in ragged if count < layout.width + 200)])
    if width > min(layout.width + 1, 50):
        # A short line is padded to the full width, so a small file could make a huge table.
        with path.open("rb") as file:
            count = width * sum(max(map(block.count, b"\r\n")) for block in iter(lambda: file.read(2**22), b""))
        check_size(source, 8 * count * (count > path.stat().st_size))
    # In the first column "NaN" stays text for now, which tells a row of missing values from a blank row.
    # Among blanks it stays so in the last column too, where an empty cell means that the row is short.
    numeric = {place for place, kind in layout.expected.items() if kind == "number"}
    numeric -= {0, layout.width - 1} if separator == " " else {0}
    # pandas prepares each column's list anew, which would take most of a wide table's time.
    absent: Any = {place: _ABSENT[: 2 if width > 500 else None] if place in numeric else [""] for place in range(width)}
    # pandas reads ISO dates faster than it reads text. It leaves a column as text if any cell is something else.
    iso = [place for place, cell in enumerate(rows[layout.start]) if _ISO.fullmatch(cell) and not options.date_format]
    try:
        frame = pd.read_csv(
            # Given a path, pandas parses a large file on all cores.
            path.absolute(),
            compression=None,
            encoding=encoding,
            encoding_errors="replace",
            sep=r"\s+" if separator == " " else separator,
            decimal="," if decimal == "," != separator else ".",
            dtype=None if decimal == "." or (decimal and separator != ",") else str,
            parse_dates=iso,
            date_format="ISO8601",
            header=None,
            names=range(width),
            skiprows=layout.start,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=absent,
        )
    except ValueError as error:
        raise InputError(f"{source} is not a table: {str(error).rpartition('C error: ')[2].strip()}.") from error
    first_line = 1 + sum(1 + sum(cell.count("\n") for cell in row) for row in rows[: layout.start])
    frame.index = pd.RangeIndex(first_line, first_line + len(frame))
    table = table_of(frame, layout, source, "line", decimal)
    # Among blanks an empty cell leaves no trace, and the values after it would slide into the wrong columns.
    for last in table.columns[layout.width - 1 : layout.width] if separator == " " else []:
        if holds_numbers(last) and last.cells.hasnans:
            where = table.rows(last.cells.index[last.cells.isna()])
            raise InputError(
                f"{source} lacks a cell in {where}, and blanks do not show which. Write NaN for a missing value."
            )
    return table


def _ends_of(path: Path) -> tuple[bytes, bytes]:
    """The file's beginning, with at least a few dozen lines however long they are, and its end."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        while max(map(head.count, b"\r\n")) < 30 and len(head) < _MAX_HEAD_BYTES and (more := file.read(len(head))):
            head += more
        file.seek(max(len(head), path.stat().st_size - 2**16))
        return head, file.read()


def _names_in(line: str, row: Row, separator: str, width: int) -> Row:
    """A row above the data, divided into `width` names if it can be. A header may have a separator of its own."""
    bare = COMMENT.sub("", line, 1).strip() if is_filler(row) else line.strip()
    if separator == " " and (len(bare.split()) <= width or '"' in line):
        # In "# x y" the mark is no cell.
        row = [row[0] + row[1], *row[2:]] if len(row) > 1 and COMMENT.fullmatch(row[0]) else row
    if len(row) == width or (separator != " " and len(row) > 1):
        return row
    for gaps in (r"\s{2,}|\t", r"\s*[,;]\s*", r"\s+(?![(\[\s])"):
        if len(cells := re.split(gaps, bare)) == width and (separator == " " or is_filler(row)):
            return ["#" * is_filler(row) + cells[0], *cells[1:]]
    return [""] if len(row) > width else row


def _split(lines: list[str], separator: str) -> list[Row]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] or [""] for row in reader]


def _separator(lines: list[str]) -> str:
    """The mark that divides the rows into most values. Blanks count only where no mark does that, since they hide an
    empty cell."""
    filled = [line for line in lines if line.strip() and not COMMENT.match(line)]
    body = [line for line in filled if re.search(r"\d", line)]
    body = body[len(body) // 4 :]
    body = body[:: len(body) // 20 + 1]
    words = [line for line in lines[:200] if kind_of(COMMENT.sub("", line, 1).strip("\"' \t")[:1]) == "text"]
    merits = {}
    for mark in (mark for mark in _SEPARATORS if any(mark in line for line in body)):
        rows = _split(body, mark)
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        cells = [cell for row in rows if len(row) == width for cell in row[:200]]
        crowded = sum(map(_is_several, cells))
        is_named = any(line.count(mark) == width - 1 and line not in body for line in words)
        # Tabs that only line columns up vary in number, and "1,5" under a header with no comma is one number.
        is_aligning = mark == "\t" and count < 0.8 * len(rows) and not is_named
        is_decimal = mark == "," and width == 2 and filled[0] in words and not any("," in line for line in words)
        is_false = is_aligning or is_decimal or (crowded > count / 2 and not is_named)
        if width > 1 and any(map(is_value, cells)) and not is_false:
            merits[mark] = (sum(kind_of(cell) != "text" or is_value(cell) for cell in cells) - crowded) / len(cells)
    return max(merits, key=merits.__getitem__, default=" ")


def _is_several(cell: str) -> bool:
    """Whether a cell is several values that another separator would divide."""
    parts = re.split(r"[\s;|]+|,(?=\s|$)", cell[:200])
    parts = parts if len(parts) > 1 else cell[:200].split(",")
    return kind_of(cell) == "text" and sum(kind_of(part) in ("number", "time") for part in parts) > 1
