"""Opening a user's file, whatever its format. A file is known by its content, since "data.xls" is often text."""

import bz2
import gzip
import lzma
import re
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow

from ..errors import InputError, unknown
from . import formats
from .table import Options, Table, check_size
from .text import read_text
from .workbook import read_workbook

Reader = Callable[[Path, str, Options], Table]

_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda path: pyarrow.input_stream(str(path), "zstd"),
}
_READERS: dict[bytes, Reader] = {
    rb"\xd0\xcf\x11\xe0": read_workbook,
    rb"PAR1": formats.read_parquet,
    rb"\x93NUMPY": formats.read_numpy,
    rb"MATLAB 5|[\0\x0a\x14\x1e\x28\x32]\0{3}.{8}\0{4}[\x02-\x40]\0{3}[A-Za-z]": formats.read_matlab,
    rb"MATLAB 7|\x89HDF|.{512}\x89HDF": formats.read_hdf5,
    rb"CDF[\x01\x02]": formats.read_netcdf,
    rb"(RIFF|RF64)....WAVE": formats.read_wav,
    rb"(0 {7}|\xffBIOSEMI).{160}\d\d.\d\d.\d{4}.\d\d.\d\d": formats.read_edf,
    rb"TDSm": formats.read_tdms,
}
_NOT_READ = {
    rb"RDX\d\n|X\n\0\0\0": "an R data file",
    rb"%PDF": "a PDF document",
    rb"SQLite format": "an SQLite database",
    rb"<stata_dta>": "a Stata file",
    rb"\$FL[23]": "an SPSS file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"GRIB...[\x01\x02]": "a GRIB file",
    rb"SIMPLE  = ": "a FITS file",
    rb"\x0e\x03\x13\x01": "an HDF4 file",
    rb"CDF\x05": "a netCDF file of the 64-bit kind",
    rb"ARROW1|FEA1": "a Feather or Arrow file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"ABF[ 2].[\0-\x08\x80-\xff]": "an Axon file",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar": "an archive of several files",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "an image",
    rb"fLaC|OggS|ID3[\x02-\x04]": "compressed audio",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*"|\[\s*[-\d"].*\]\s*,)': "JSON",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|(?i:!doctype|html|table))": "XML or HTML",
}


def read_table(path: str, options: Options) -> Table:
    """The table in the file at `path`, or on standard input if that is ``-``."""
    source = "standard input" if path == "-" else path
    try:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            warnings.catch_warnings(action="ignore"),
        ):
            file = Path(path).expanduser()
            if path == "-" or not file.is_file():
                file = _copied(sys.stdin.buffer if path == "-" else file.open("rb"), Path(scratch, "piped"), source)
            return _read(file, source, options, Path(scratch, "unpacked"))
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error


def _read(file: Path, source: str, options: Options, scratch: Path | None) -> Table:
    """`scratch` is where the file may be unpacked to. It is None for a file that has been unpacked."""
    check_size(source, file.stat().st_size)
    with file.open("rb") as stream:
        start = stream.read(1024)
    if not start:
        raise InputError(f"{source} is empty.")

    def among(table: dict[bytes, Any]) -> Any:
        return next((value for signature, value in table.items() if re.match(signature, start, re.DOTALL)), None)

    if kind := among(_NOT_READ):
        raise InputError(f"{source} is {kind}, which is not read. Export the table as CSV.")
    is_zip, unpack, reader = start.startswith(b"PK\x03\x04"), among(_UNPACKERS), among(_READERS)
    if not (is_zip or unpack or reader):
        return read_text(file, source, options)
    try:
        if is_zip or reader:
            return _read_zip(file, source, options, scratch) if is_zip else reader(file, source, options)
        if scratch is None:
            raise InputError(f"{source} is compressed twice. Unpack it.")
        _copied(unpack(file), scratch, source)
    except InputError:
        raise
    except Exception as error:
        # Each of these libraries has its own errors for a damaged file.
        raise InputError(f"{source} is damaged, or in a format that cannot be read: {error}") from error
    return _read(scratch, source, options, None)


def _read_zip(file: Path, source: str, options: Options, scratch: Path | None) -> Table:
    with zipfile.ZipFile(file) as archive:
        sizes = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
        sizes = {name: size for name, size in sizes.items() if not name.startswith("__MACOSX/")}
        check_size(source, sum(sizes.values()))
        if all(name.endswith(".npy") for name in sizes):
            return formats.read_numpy(file, source, options)
        if {"word/document.xml", "ppt/presentation.xml"} & sizes.keys():
            raise InputError(f"{source} is a Word or PowerPoint document, which is not read. Export the table as CSV.")
        if {"[Content_Types].xml", "mimetype"} & sizes.keys() or scratch is None:
            return read_workbook(file, source, options)
        name = options.sheet if options.sheet and len(sizes) > 1 else max(sizes, key=sizes.__getitem__)
        if name not in sizes:
            raise unknown(f"file in {source}:", name, sizes)
        table = _read(_copied(archive.open(name), scratch, source), source, options, None)
    if len(sizes) > 1 and not options.sheet:
        table.notes.append(f"Read the largest file in the archive, {name!r}. --sheet picks another.")
    return table


def _copied(stream: Any, target: Path, source: str) -> Path:
    """A stream as a file, which every library can read, and pandas on all cores."""
    with stream, target.open("wb") as file:
        while block := stream.read(2**22):
            check_size(source, file.tell() + len(block))
            file.write(block)
    return target
