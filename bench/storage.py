"""Cubes as netCDF files."""

from __future__ import annotations

import sys
import warnings
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import InputError
from .folders import StrPath, atomic, check_writable

if TYPE_CHECKING:
    import xarray as xr


def save(cube: xr.Dataset, path: StrPath) -> None:
    """Write a cube. It replaces an older cube whole or not at all, and never any other file."""
    _check_replaceable(path)
    # A loaded cube remembers its strings' widths, and would cut longer ones to fit.
    plain = cube.drop_encoding()
    sparse = [name for name in plain.data_vars if str(name).startswith("detail_") or name in ("note", "status")]
    # In memory first: HDF5 does not recover from a disk that fills up under it.
    # Beside a Dask client, xarray would ask the cluster for a lock on that memory, and fail.
    dask = sys.modules.get("dask")
    with dask.config.set(scheduler="synchronous") if dask else nullcontext(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Running on a single-machine scheduler")
        content = plain.to_netcdf(engine="h5netcdf", encoding={name: {"zlib": True, "complevel": 1} for name in sparse})
    with atomic(path) as draft:
        draft.write_bytes(content)


def load(path: StrPath) -> xr.Dataset:
    """Read a cube into memory."""
    import xarray as xr

    from .cube import FORMAT_VERSION

    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with xr.open_dataset(path, engine="h5netcdf", decode_timedelta=False, phony_dims="sort") as cube:
            version = int(cube.attrs.get("format_version", 0))
            if 0 < version <= FORMAT_VERSION and {"status", "confidence"} <= set(cube) and "provenance" in cube.attrs:
                return cube.load().drop_encoding()
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"{path} is not a cube, or is damaged: {error}") from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}."
            " Upgrade causal-direction-bench to open this newer cube."
        )
    raise InputError(f"{path} is not a cube from `bench run`.")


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
            if {"format_version", "provenance"} <= set(file.attrs) and {"status", "confidence"} <= set(file):
                return
        raise InputError(f"{path} exists and is not a cube, so it is left as it is. Choose another name.")


def save_partial(cube: xr.Dataset, path: StrPath) -> Path:
    """Save an interrupted run at `path`, or beside it where that would replace more results than it holds."""
    from .cube import attempted

    target = Path(path)
    try:
        if attempted(load(target)).sum() > attempted(cube).sum():
            target = target.with_suffix(f".partial{target.suffix}")
    except InputError:
        pass
    save(cube, target)
    return target
