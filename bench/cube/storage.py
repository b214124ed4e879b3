"""Cubes as netCDF files."""

from __future__ import annotations

import io
import json
import sys
import warnings
import zlib
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..folders import StrPath, atomic, check_writable
from .schema import FORMAT_VERSION, variable

if TYPE_CHECKING:
    import xarray as xr

_TRAILER = b"causal-direction-bench crc32 "


def save(cube: xr.Dataset, path: StrPath) -> None:
    """Write a cube as a netCDF file, with a checksum for each array.

    The file replaces an older cube whole or not at all. Any other file is left, and InputError is raised.
    """
    import h5py

    _check_replaceable(path)
    # A loaded cube remembers its strings' widths, and would cut longer ones to fit.
    plain = cube.drop_encoding()
    sparse = [name for name in plain.data_vars if variable(str(name)).optional or name in ("note", "status")]
    # In memory first: HDF5 does not recover from a disk that fills up under it.
    # Beside a Dask client, xarray would ask the cluster for a lock on that memory, and fail.
    dask = sys.modules.get("dask")
    with dask.config.set(scheduler="synchronous") if dask else nullcontext(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Running on a single-machine scheduler")
        content = io.BytesIO(
            plain.to_netcdf(engine="h5netcdf", encoding={name: {"zlib": True, "complevel": 1} for name in sparse})
        )
    # In a group of their own, they do not follow a changed cube into the file that plain xarray writes.
    with h5py.File(content, "r+") as file:
        file.create_group("checksums").attrs.update(_checksums(file))
    content.seek(0, io.SEEK_END)
    content.write(_trailer(content.getvalue()))
    with atomic(path) as draft:
        draft.write_bytes(content.getbuffer())


def load(path: StrPath) -> xr.Dataset:
    """Read a cube of any released format into memory.

    Raises InputError for a file that is damaged, is no cube, or is of a newer format.
    """
    import h5py
    import xarray as xr

    from .migration import migrated

    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    try:
        # HDF5 can loop for ever on a damaged file, so the bytes are checked before it sees them.
        _check_trailer(path)
        with h5py.File(path, "r") as file:
            version = int(np.ravel(file.attrs["format_version"])[0]) if _is_cube(file) else 0
            stored = dict(file["checksums"].attrs) if "checksums" in file else None
            if version == FORMAT_VERSION and stored is not None and stored != (found := _checksums(file)):
                wrong = [name for name in stored | found if stored.get(name) != found.get(name)]
                raise ValueError(f"the checksum of {wrong[0]} is wrong")
        if 0 < version <= FORMAT_VERSION:
            with xr.open_dataset(path, engine="h5netcdf", decode_timedelta=False, phony_dims="sort") as cube:
                json.loads(cube.attrs["provenance"])
                return migrated(cube.load().drop_encoding())
    except (OSError, ValueError, KeyError, RuntimeError, TypeError, IndexError) as error:
        raise InputError(f"{path} is not a cube, or is damaged: {error}") from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}."
            " Upgrade causal-direction-bench to open this newer cube."
        )
    raise InputError(f"{path} is not a cube from `bench run`.")


def _trailer(content: bytes) -> bytes:
    """What follows a cube's last byte, where HDF5 does not look."""
    return _TRAILER + b"%08x" % zlib.crc32(content)


def _check_trailer(path: StrPath) -> None:
    size = len(_trailer(b""))
    with open(path, "rb") as file:
        length = file.seek(max(0, Path(path).stat().st_size - size))
        end = file.read()
        file.seek(0)
        if end.startswith(_TRAILER) and end != _trailer(file.read(length)):
            raise ValueError("the checksum of the file is wrong")


def _is_cube(file: Any) -> bool:
    return {"format_version", "provenance"} <= set(file.attrs) and {"status", "confidence"} <= set(file)


def _checksums(file: Any) -> dict[str, int]:
    arrays = {name: np.asarray(each[()]) for name, each in file.items() if hasattr(each, "shape")}
    arrays["provenance"] = np.array(file.attrs.get("provenance"), object)
    return {
        name: zlib.crc32(repr(each.tolist()).encode() if each.dtype.hasobject else each.data)
        for name, each in arrays.items()
    }


def check_destination(path: StrPath) -> None:
    """Refuse, before any work, a place where a cube cannot or should not go."""
    if Path(path).suffix.lower() in (".html", ".md", ".tex", ".png", ".svg", ".pdf", ".json", ".csv"):
        raise InputError(
            f"{path} is not a cube's name, as study.nc is. `bench report study.nc --out {path}` writes that."
        )
    check_writable(path)
    _check_replaceable(path)


def _check_replaceable(path: StrPath) -> None:
    if Path(path).is_file() and Path(path).stat().st_size:
        import h5py

        with suppress(OSError, KeyError, RuntimeError), h5py.File(path, "r", locking=False) as file:
            if _is_cube(file):
                return
        raise InputError(f"{path} exists and is not a cube, so it is left as it is. Choose another name.")


def save_partial(cube: xr.Dataset, path: StrPath) -> Path:
    """Save an interrupted run at `path`, or beside it where that would replace more results than it holds."""
    from .views import attempted

    target = Path(path)
    try:
        if attempted(load(target)).sum() > attempted(cube).sum():
            target = target.with_suffix(f".partial{target.suffix}")
    except InputError:
        pass
    save(cube, target)
    return target
