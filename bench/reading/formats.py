"""Binary formats, each read by its own library."""

import importlib
import math
import statistics
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import scipy

from ..errors import InputError, install_command
from .arrays import table_of_arrays, table_of_dataset, table_of_frame
from .dates import durations
from .table import MAX_TEXT_LENGTH, Column, Options, Table, cells_of, check_size, check_width, named_apart


def read_parquet(path: Path, source: str, options: Options) -> Table:
    """Text is cut short as it is read, because one long text that is repeated takes no room in the file."""
    from pyarrow import compute, parquet, types

    metadata = parquet.read_metadata(path)
    check_width(source, metadata.num_columns)
    groups = [metadata.row_group(place) for place in range(metadata.num_row_groups)]
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    size = 8 * metadata.num_rows * metadata.num_columns
    check_size(source, max(size, sum(chunk.total_uncompressed_size for chunk in chunks)))
    schema = metadata.schema.to_arrow_schema()
    texts = [field.name for field in schema if "string" in str(field.type) and not types.is_nested(field.type)]
    names = [f.name for f in schema if f.name in texts or types.is_primitive(f.type) or types.is_decimal(f.type)]
    # Text that is stored as its difference from the row before cannot be read as a dictionary.
    delta = {chunk.path_in_schema for chunk in chunks if any("BYTE_ARRAY" in each for each in chunk.encodings)}
    file = parquet.ParquetFile(path, read_dictionary=[name for name in texts if name not in delta])
    batches = []
    for batch in file.iter_batches(128 if delta else 2**20, columns=names):
        for name in texts:
            size += batch[name].nbytes
            cells = compute.dictionary_encode(batch[name])
            short = compute.utf8_slice_codeunits(cells.dictionary.cast(pyarrow.large_string()), 0, MAX_TEXT_LENGTH)
            size += len(cells) * (compute.max(compute.binary_length(short)).as_py() or 0)
            check_size(source, size)
            batch = batch.set_column(batch.schema.get_field_index(name), name, short.take(cells.indices))
        batches.append(batch)
    if not batches:
        raise InputError(f"{source} has no numbers in it.")
    frame = pyarrow.Table.from_batches(batches).replace_schema_metadata(schema.metadata).to_pandas()
    return table_of_frame(frame, source, options.decimal)


def read_numpy(path: Path, source: str, options: Options) -> Table:
    """An npy or npz file."""
    loaded = np.load(path, allow_pickle=False)
    return table_of_arrays({"column": loaded} if isinstance(loaded, np.ndarray) else dict(loaded), source)


def read_matlab(path: Path, source: str, options: Options) -> Table:
    """MATLAB's formats 4 to 7."""
    check_size(source, 8 * sum(math.prod(shape) for _, shape, _ in scipy.io.whosmat(path, appendmat=False)))
    variables = scipy.io.loadmat(path, appendmat=False, simplify_cells=True)
    return table_of_arrays(dict(_flattened({n: each for n, each in variables.items() if n[:2] != "__"})), source)


def read_hdf5(path: Path, source: str, options: Options) -> Table:
    """HDF5, and the formats that are built on it: netCDF-4 and MATLAB 7.3."""
    import h5py

    with h5py.File(path) as file:
        found: dict[str, Any] = {}
        file.visititems(lambda name, item: found.update({name: item}))
        # A dataset may point to other files, which are not the user's to read here.
        found = {name: item for name, item in found.items() if isinstance(item, h5py.Dataset) and name[0] != "#"}
        if any(item.external or item.is_virtual for item in found.values()):
            raise InputError(f"{source} keeps its data in other files, which are not read.")
        if groups := [item.parent.name for item in found.values() if "DIMENSION_LIST" in item.attrs]:
            return read_netcdf(path, source, options, statistics.mode(groups))
        check_size(source, sum(max(8, item.dtype.itemsize) * (item.size or 0) for item in found.values()))
        arrays = {}
        for name, item in found.items():
            if item.attrs.get("MATLAB_class") not in (b"char", b"cell") and (item.size or 0) > 1:
                # MATLAB stores its axes the other way round.
                array = item[()].T if "MATLAB_class" in item.attrs else item[()]
                fill = item.attrs.get("_FillValue")
                arrays[name.replace("/", ".")] = array if fill is None else np.where(array == fill, np.nan, array)
    return table_of_arrays(arrays, source)


def read_netcdf(path: Path, source: str, options: Options, group: str | None = None) -> Table:
    """The variables along the time, in a netCDF-3 file or in a `group` of a netCDF-4 file."""
    import xarray

    where: Any = {"engine": "h5netcdf", "group": group} if group else {"engine": "scipy"}
    with xarray.open_dataset(path, decode_times=False, decode_timedelta=False, **where) as dataset:
        # Dates in a model's own calendar stay numbers, which are just as even.
        with suppress(ValueError, ImportError):
            dataset = xarray.decode_cf(dataset, decode_times=xarray.coders.CFDatetimeCoder(False, "us"))
        return table_of_dataset(dataset, source, options.by)


def read_wav(path: Path, source: str, options: Options) -> Table:
    """Each channel is a column."""
    rate, samples = scipy.io.wavfile.read(path)
    table = table_of_arrays({"channel": samples}, source)
    table.columns.append(Column("time", cells_of(np.arange(len(samples)) / rate), ["s"], group=table.columns[0].group))
    return table


def read_edf(path: Path, source: str, options: Options) -> Table:
    """EDF and BDF, in which each channel has a rate of its own."""
    edfio = _extra("edfio", "EDF", source)
    check_size(source, 4 * path.stat().st_size)
    with path.open("rb") as stream:
        file = edfio.read_edf(path, lazy_load_data=False) if stream.read(1) == b"0" else edfio.read_bdf(path)
    if not file.is_continuous:
        raise InputError(f"{source} is a discontinuous EDF recording, which is not read.")
    day = np.datetime64("1985-01-01")
    with suppress(ValueError):
        day = np.datetime64(file.startdate)
    start = day + pd.Timedelta(str(file.starttime)).to_timedelta64()
    return _channels([(each.label, each.data, start, 1 / each.sampling_frequency) for each in file.signals], source)


def read_tdms(path: Path, source: str, options: Options) -> Table:
    """LabVIEW's TDMS, in which a channel may carry its start and its step."""
    with path.open("rb") as stream:
        groups = _extra("nptdms", "TDMS", source).TdmsFile.read(stream).groups()
    channels = []
    for group in groups:
        for channel in group.channels():
            name, timing = f"{group.name}." * (len(groups) > 1) + channel.name, channel.properties
            start = timing.get("wf_start_time", np.datetime64(0, "us")) + durations(timing.get("wf_start_offset", 0))
            channels.append((name, channel[:], start, timing.get("wf_increment")))
    if all(step for *_, step in channels):
        return _channels(channels, source)
    return table_of_arrays({name: values for name, values, *_ in channels}, source)


def _channels(channels: list[tuple[str, np.ndarray, Any, float]], source: str) -> Table:
    """A table of named channels, each with its start and its step in seconds."""
    columns, clocks = [], {}
    for name, values, start, step in channels:
        group = f"{start} {step} {len(values)}"
        columns.append(Column(name, cells_of(values), [name.rpartition(".")[2]], group=group))
        if group not in clocks:
            elapsed = np.round(1e9 * step * np.arange(len(values))).astype("timedelta64[ns]")
            clocks[group] = Column("time", cells_of(start + elapsed), group=group)
    return Table(source, [*named_apart(columns), *clocks.values()])


def _extra(module: str, kind: str, source: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(f"{source} is in the {kind} format, which needs: {install_command(kind.lower())}") from None


def _flattened(values: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The arrays in nested structures, with names such as "run1.u"."""
    for name, value in values.items():
        if isinstance(value, list):
            value = dict(enumerate(value, 1))
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(f"{prefix}{name}", value)]
