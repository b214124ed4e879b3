"""Python objects with an index, coordinates, gaps or epochs. They become one table, and go the way of a file."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .arrays import EPOCH, index_columns, table_of_dataset, table_of_frame
from .recording import Recording
from .series import signals_of
from .signals import network_recording, pair_recording, signals_in
from .table import Column, Options, Table, cells_of, named_apart

_SOURCE = "The data"


def network_in(data: Any, columns: list[str], settings: dict[str, Any]) -> Recording:
    """The named signals, or all that fit, of a pandas or xarray object."""
    options, extra = _options(settings)
    table = table_of_dataset(data, _SOURCE, options.by) if hasattr(data, "dims") else table_of_frame(data, _SOURCE)
    table.columns.extend(_fitting(extra, len(table.columns[0].cells)))
    return signals_of(table, columns, options)


def recording_in(channels: dict[str, Any], settings: dict[str, Any], is_pair: bool) -> Recording:
    """Several objects as one recording. Those with equal indexes share their rows, and the rest are joined on time."""
    options, extra = _options(settings)
    frames = {name: _frame(each, name, is_single=place < 2) for place, (name, each) in enumerate(channels.items())}
    labelled = [frames[name].index for name, each in channels.items() if not isinstance(each, np.ndarray)]
    if not labelled and not options.missing:
        # An array's numbers are taken as they are.
        options = replace(options, missing=("none",))
    indexes = [*labelled, *(frame.index for frame in frames.values())][:1]
    columns, keys = _fitting(extra, len(indexes[0])), list[str]()
    for name, frame in frames.items():
        index = indexes[0] if isinstance(channels[name], np.ndarray) else frame.index
        if len(index) != len(frame):
            raise InputError(f"{name} and the labelled series have unequal lengths: {len(frame)} and {len(index)}.")
        if index is not frame.index and index.inferred_type != "integer" and index.is_monotonic_decreasing:
            raise InputError(f"The time index does not run from oldest to newest, and {name} has none. Sort it first.")
        indexes += [index] * (not any(map(index.equals, indexes)))
        group = "+" * next(place for place, each in enumerate(indexes) if each.equals(index))
        # A table of further series may hold the pair too.
        pair = [column.cells for column in columns if column.name in keys[:2]]
        own = [Column(str(label), cells_of(cells.array), group=group) for label, cells in frame.items()]
        columns += [each for each in own if each.name == name or not any(map(each.cells.equals, pair))]
        keys += [name] * (list(frame) == [name])
    is_joined = len(indexes) > 1 and any(map(index_columns, indexes))
    clocks = [
        replace(each, name=each.name + " index" * (each.name in frames), group="+" * place)
        for place, index in enumerate(indexes)
        for each in index_columns(index, is_joined)
    ]
    first = next(iter(channels.values()))
    by = str(indexes[0].names[0]) if np.squeeze(first).ndim == 2 and not isinstance(first, pd.DataFrame) else None
    named, others = signals_in(Table(_SOURCE, clocks + named_apart(columns), by=by), keys, 2, options)
    if len(indexes) > 1 and not all(signal.group.clock for signal in named + others):
        raise InputError("The Series have different indexes, which are not times. Align them, or pass their values.")
    places = {column.name: place for place, column in enumerate(columns)}
    signals = sorted(named + others, key=lambda each: places.get(each.name, len(places)))
    return pair_recording(signals, [], options) if is_pair else network_recording(signals, options)


def _options(settings: dict[str, Any]) -> tuple[Options, list[Column]]:
    """The options, and the columns for those that were given as an array with an entry for each row."""
    names = {"time": "time array", "by": "label"}
    names = {key: name for key, name in names.items() if np.ndim(value := settings.get(key, "")) and len(value) > 6}
    columns = [Column(name, cells_of(pd.Series(settings[key]).array)) for key, name in names.items()]
    return Options.of(settings | names), columns


def _fitting(extra: list[Column], length: int) -> list[Column]:
    if any(len(column.cells) != length for column in extra):
        raise InputError(f"As arrays, by and time need an entry for each of the {length:,} rows.")
    return extra


def _frame(data: Any, name: str, is_single: bool) -> pd.DataFrame:
    """An object's series as columns. Two dimensions are trials and samples in an array or in one of the pair."""
    if hasattr(data, "data_vars"):
        return pd.DataFrame(data.to_dataframe())
    if hasattr(data, "dims"):
        data = data.squeeze(drop=True)
        if data.ndim == 2 and "time" in data.dims:
            data = data.transpose(..., "time") if is_single else data.transpose("time", ...)
        data = data.to_pandas() if data.ndim == 2 and not is_single else data.to_series()
    if isinstance(data, np.ndarray):
        trials = pd.Index(np.repeat(np.arange(len(data)), data.shape[1]), name=EPOCH) if data.ndim == 2 else None
        return pd.DataFrame({name: data.ravel()}, trials)
    if data.ndim == 1 or is_single:
        if data.ndim > 1 and data.shape[1] > 1:
            raise InputError(f"{name} must be one series, but it has {data.shape[1]} columns.")
        return pd.DataFrame(data).set_axis([name], axis=1)
    return pd.DataFrame(data)
