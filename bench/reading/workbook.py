"""A spreadsheet, whose cells are read as a text file's are."""

import re
import zipfile
from datetime import timedelta
from pathlib import Path

import pandas as pd

from ..errors import InputError, unknown
from .body import table_of
from .layout import find_layout
from .numbers import decimal_mark
from .table import Options, Table, check_size

# A sheet is held as a full rectangle. It may have this many cells however few are filled.
_MAX_EMPTY_CELLS = 2 * 10**6
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d+)')


def read_workbook(path: Path, source: str, options: Options) -> Table:
    """The table on the longest visible sheet, or on the one that the options name."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if zipfile.is_zipfile(path):
        _check_extent(path, source)
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if options.sheet:
        names = [sheet.name for sheet in sheets if sheet.name.casefold() == options.sheet.casefold()]
    if not names:
        raise unknown(f"sheet of {source}:", options.sheet or "", book.sheet_names)
    sheet = max(map(book.get_sheet_by_name, names), key=lambda each: each.height)
    top, left = sheet.start or (0, 0)
    # An empty margin is kept, so that positions count as on the screen.
    rows = [[""] * min(left, 26) + [_text(cell) for cell in row] for row in sheet.to_python()]
    layout = find_layout(rows[:1000], source)
    frame = pd.DataFrame(rows[layout.start :], range(top + layout.start + 1, top + len(rows) + 1), dtype="string")
    cells = (cell for row in rows[layout.start : 1000] for cell in row[:100])
    table = table_of(frame.where(frame != ""), layout, source, "row", options.decimal or decimal_mark(cells) or ".")
    if len(names) > 1:
        table.notes.append(f"Read the longest sheet, {sheet.name!r}. --sheet picks another.")
    return table


def _check_extent(path: Path, source: str) -> None:
    """Refuse an xlsx file that is small only because its sheet is nearly empty, or repeats one long text."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        shared = b"".join(archive.read(name) for name in names if name.lower().endswith("sharedstrings.xml"))
        lengths = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]]
        for name in filter(re.compile(r"(?i).*sheets/[^/]+\.xml").fullmatch, names):
            xml = archive.read(name)
            if max(lengths, default=0) > 1000:
                check_size(source, 4 * sum(lengths[int(cell[1])] for cell in _SHARED_TEXT.finditer(xml)))
            cells = _CELL.findall(xml) or [(b"A", b"1")]
            lowest = max(cells, key=lambda cell: int(cell[1]))
            last = max({letters for letters, _ in cells}, key=lambda letters: letters.rjust(3))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            if width * int(lowest[1]) > max(_MAX_EMPTY_CELLS, 10 * len(cells)):
                raise InputError(
                    f"{source} has a sheet that reaches to column {last.decode()} and row {int(lowest[1]):,}, with only"
                    f" {len(cells):,} cells filled. Delete the stray cells, such as {b''.join(lowest).decode()}."
                )


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
