"""Delimited text: its encoding, separator and decimal mark are read off its first lines."""

import csv
import os
import re
import warnings
from typing import BinaryIO

import charset_normalizer
import pandas as pd

from ..errors import InputError
from .body import table_of
from .layout import COMMENT, Row, find_layout, is_filler, kind_of
from .numbers import decimal_mark, holds_numbers, readings
from .table import Options, Table

_HEAD_BYTES, _HEAD_LINES = 2**18, 1000
# In order of preference: almost any bytes are valid Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# In order of preference, where two fit equally well. A blank stands for any run of white space.
_SEPARATORS = "\t;|, "
# Up to here, stray bytes of another encoding are forgiven. That costs pandas its fastest route.
_SMALL_BYTES = 2 * 10**7


def read_text(file: BinaryIO, source: str, size: int, options: Options) -> Table:
    """The table in a text file."""
    head = file.read(_HEAD_BYTES) + file.readline(_HEAD_BYTES)
    head += file.read(len(head) % 2)
    valid = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    decoded = min(valid, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if decoded is None or re.search(r"[\x00-\x08]", text := str(decoded)):
        raise InputError(f"{source} is a binary file, not a table of text. If it is compressed, unpack it.")
    lines = re.split(r"\r\n|\r|\n", text.lstrip("\ufeff"), maxsplit=_HEAD_LINES)
    lines = lines[:-1] if len(lines) > _HEAD_LINES or (len(head) < size and len(lines) > 1) else lines
    try:
        separator = max(_SEPARATORS, key=lambda each: _fitness(lines, each))
        rows = _split(lines, separator)
    except csv.Error as error:
        raise InputError(f"{source} is not a table: {error}.") from error
    layout = find_layout(rows, source)
    if separator == " ":
        rows[: layout.start] = [
            _names_in(line, row, layout.width) for line, row in zip(lines, rows[: layout.start], strict=False)
        ]
        layout = find_layout(rows, source)
    cells = [cell for row in rows[layout.start :] if not is_filler(row) for cell in row][:2000]
    decimal = options.decimal or decimal_mark(cells)
    # Among commas or blanks, a point that could be read either way is a decimal point.
    if decimal is None and separator in ", " and not any("," in cell and readings(cell) for cell in cells):
        decimal = "."
    first_line = 1 + sum(1 + sum(cell.count("\n") for cell in row) for row in rows[: layout.start])
    file.seek(0)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                # Given a path, pandas parses a large file on all cores.
                os.path.abspath(path)
                if isinstance(path := getattr(file, "name", 0), str) and os.path.isfile(path)
                else file,
                compression=None,
                encoding=decoded.encoding,
                encoding_errors="replace" if size <= _SMALL_BYTES else "strict",
                sep=r"\s+" if separator == " " else separator,
                decimal="," if decimal == "," != separator else ".",
                dtype=None if decimal == "." or (decimal and separator != ",") else str,
                header=None,
                names=range(max(map(len, rows[layout.start :]), default=1)),
                skiprows=layout.start,
                skip_blank_lines=False,
                skipinitialspace=True,
                # "NaN" stays text for now, which tells a row of missing values from a blank row.
                keep_default_na=False,
                na_values=[""],
            )
    except UnicodeError as error:
        raise InputError(
            f"{source} begins as {decoded.encoding} and goes on in another encoding. Save it as UTF-8."
        ) from error
    except ValueError as error:
        raise InputError(f"{source} is not a table: {str(error).rpartition('C error: ')[2].strip()}.") from error
    frame.index = pd.RangeIndex(first_line, first_line + len(frame))
    if decimal == "," != separator:
        _restore_commas(frame)
    table = table_of(frame, layout, source, "line", decimal)
    last = table.columns[layout.width - 1]
    if separator == " " and holds_numbers(last) and last.cells.hasnans:
        raise InputError(
            f"{source} lacks a cell in {table.rows(last.cells.index[last.cells.isna()])}, and blanks do not show which."
            " Write NaN for a missing value."
        )
    return table


def _names_in(line: str, row: Row, width: int) -> Row:
    """A blank-separated row above the data, whose names may have blanks in them. One that cannot fit is left empty."""
    bare = COMMENT.sub("", line, 1).strip() if is_filler(row) else line.strip()
    if len(bare.split()) <= width or '"' in line:
        # In "# x y" the mark is no cell.
        return [row[0] + row[1], *row[2:]] if len(row) > 1 and COMMENT.fullmatch(row[0]) else row
    for gaps in (r"\s{2,}|\t", r"\s+(?![(\[\s])"):
        if len(cells := re.split(gaps, bare)) == width:
            return cells
    return [""]


def _restore_commas(frame: pd.DataFrame) -> None:
    """pandas parses a long file in pieces, so a column with text in one piece has floats from the others."""
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].map(lambda cell: repr(cell).replace(".", ",") if isinstance(cell, float) else cell)


def _split(lines: list[str], separator: str) -> list[Row]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] or [""] for row in reader]


def _fitness(lines: list[str], separator: str) -> tuple[float, bool]:
    """The share of cells that make sense under a separator, and whether it separates anything."""
    body = [line for line in lines if line.strip() and not COMMENT.match(line)]
    rows = _split(body[len(body) // 2 :][-20:], separator)
    cells = [cell for row in rows for cell in row[:200] if cell]
    merit = sum(-1 if re.search("[;\t]", cell) else kind_of(cell) != "text" for cell in cells) / max(len(cells), 1)
    if not any(map(readings, cells)):
        return -1.0, False
    # "1,5" is one number under a header with no comma, and otherwise two.
    if separator == "," and body and not any("," in line for line in body if kind_of(line[:1]) == "text"):
        return merit, all(kind_of(line.strip()[:1]) != "text" for line in body[:1])
    return merit, any(len(row) > 1 for row in rows)
