"""Opening a user's file, whatever its format."""

import io
import math
import sys
import warnings
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import scipy

from ..errors import InputError, unknown
from .body import table_of
from .layout import find_layout
from .numbers import decimal_mark
from .table import MOST_BYTES, MOST_COLUMNS, Column, Options, Table, check_size
from .text import read_text


def read_table(path: str, options: Options) -> Table:
    """The table in the file at `path`, or on standard input if that is ``-``."""
    source = "standard input" if path == "-" else path
    try:
        with sys.stdin.buffer if path == "-" else open(Path(path).expanduser(), "rb") as stream:
            file: BinaryIO = stream if stream.seekable() else io.BytesIO(stream.read(MOST_BYTES + 1))
            size = file.seek(0, io.SEEK_END)
            check_size(source, size)
            if not size:
                raise InputError(f"{source} is empty.")
            file.seek(0)
            start = file.read(8)
            file.seek(0)
            # By content, since a file's name says little: "data.xls" is often text.
            for signature, reader in _READERS.items():
                if start.startswith(signature):
                    return _read_binary(reader, file, source, options)
            return read_text(file, source, size, options)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error


def _read_binary(reader: Callable[..., Table], file: BinaryIO, source: str, options: Options) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):
            return reader(file, source, options)
    except InputError:
        raise
    except Exception as error:
        # Each of these libraries has its own errors for a damaged file.
        raise InputError(f"{source} is damaged, or in a format that cannot be read: {error}") from error


def _zip(file: BinaryIO, source: str, options: Options) -> Table:
    members = zipfile.ZipFile(file).infolist()
    check_size(source, sum(member.file_size for member in members))
    file.seek(0)
    if all(member.filename.endswith(".npy") for member in members):
        return _arrays(dict(np.load(file, allow_pickle=False)), source)
    return _workbook(file, source, options)


def _workbook(file: BinaryIO, source: str, options: Options) -> Table:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(file)
    names = [name for name in book.sheet_names if (options.sheet or name).casefold() == name.casefold()]
    if not names:
        raise unknown(f"sheet of {source}:", options.sheet or "", book.sheet_names)
    sheets = {name: book.get_sheet_by_name(name) for name in names}
    name, sheet = max(sheets.items(), key=lambda item: item[1].height)
    rows = [[_cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    layout = find_layout(rows[:1000], source)
    frame = pd.DataFrame(rows[layout.start :], index=range(layout.start + 1, len(rows) + 1), dtype="string")
    frame = frame.where(frame != "")
    decimal = options.decimal or decimal_mark(cell for row in rows[layout.start : 1000] for cell in row) or "."
    table = table_of(frame, layout, source, "row", decimal)
    if sum(other.height > 0 for other in sheets.values()) > 1:
        table.notes.append(f"Read the longest sheet, {name!r}. --sheet picks another.")
    return table


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _parquet(file: BinaryIO, source: str, options: Options) -> Table:
    import pyarrow.parquet

    parquet = pyarrow.parquet.ParquetFile(file)
    check_size(source, 8 * parquet.metadata.num_rows * parquet.metadata.num_columns)
    frame = parquet.read().to_pandas()
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.step < 0:
        frame = frame.reset_index()
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Table(source, [Column(str(name), cells, decimal=options.decimal) for name, cells in frame.items()])


def _npy(file: BinaryIO, source: str, options: Options) -> Table:
    return _arrays({"column": np.load(file, allow_pickle=False)}, source)


def _matlab(file: Any, source: str, options: Options) -> Table:
    if scipy.io.matlab.matfile_version(file)[0] == 2:
        raise InputError(f"{source} is in MATLAB's format 7.3. Save it with -v7.")
    check_size(source, 8 * sum(math.prod(shape) for _, shape, _ in scipy.io.whosmat(file)))
    file.seek(0)
    variables: dict[str, Any] = {}
    for name, value in scipy.io.loadmat(file, simplify_cells=True).items():
        variables |= value if isinstance(value, dict) else {name: value}
    return _arrays(variables, source)


def _wav(file: BinaryIO, source: str, options: Options) -> Table:
    rate, samples = scipy.io.wavfile.read(file)
    table = _arrays({"channel": samples}, source)
    clock = pd.Series(np.arange(len(samples)) / rate, table.columns[0].cells.index)
    return replace(table, columns=[*table.columns, Column("time", clock)])


def _arrays(arrays: Mapping[str, Any], source: str) -> Table:
    """Vectors, and the series in matrices, which run along the longer side."""
    vectors: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray) or array.size < 2 or (array := array.squeeze()).ndim > 2:
            continue
        if array.dtype.names:
            vectors |= {field: array[field] for field in array.dtype.names}
        elif array.ndim == 1:
            vectors[name] = array
        elif min(array.shape) <= MOST_COLUMNS:
            series = array.T if array.shape[0] >= array.shape[1] else array
            vectors |= {f"{name} {place}": each for place, each in enumerate(series, 1)}
    if not vectors:
        raise InputError(f"{source} holds no vector or matrix.")
    columns = []
    for name, vector in vectors.items():
        native = vector.astype(vector.dtype.newbyteorder("="), copy=False)
        columns.append(Column(name, pd.Series(native, pd.RangeIndex(1, len(vector) + 1), copy=False)))
    return Table(source, columns)


_READERS: dict[bytes, Callable[[BinaryIO, str, Options], Table]] = {
    b"PK\x03\x04": _zip,
    b"\xd0\xcf\x11\xe0": _workbook,
    b"PAR1": _parquet,
    b"\x93NUMPY": _npy,
    b"MATLAB 5": _matlab,
    b"MATLAB 7": _matlab,
    b"RIFF": _wav,
    b"RF64": _wav,
}
