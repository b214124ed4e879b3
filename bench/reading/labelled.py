"""Python objects with an index, coordinates, gaps or epochs. They become tables, and go the way of a file."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .arrays import EPOCH, index_columns, table_of_dataset, table_of_frame
from .recording import Recording
from .roles import Group, groups_of
from .series import signals_of
from .signals import Signal, network_recording, pair_recording
from .table import Column, Options, Table, cells_of, named_apart

_SOURCE = "The data"


def network_in(data: Any, columns: list[str], settings: dict[str, Any]) -> Recording:
    """The named signals, or all that fit, of a pandas or xarray object."""
    options, extra = _options(settings)
    return signals_of(_with(_table(data, "series", options), extra), columns, options)


def recording_in(channels: dict[str, Any], settings: dict[str, Any], is_pair: bool) -> Recording:
    """Several objects as one recording. Those that have a time are joined on it, and the rest go row by row."""
    options, extra = _options(settings)
    if all(isinstance(each, np.ndarray) for each in channels.values()) and not options.missing:
        # An array's numbers are taken as they are.
        options = replace(options, missing=("none",))
    lender = next((each for each in channels.values() if not isinstance(each, np.ndarray)), None)
    groups: list[tuple[Any, Group]] = []
    signals: list[Signal] = []
    for name, each in channels.items():
        is_bare = isinstance(each, np.ndarray) and lender is not None
        # An array takes the rows of the first labelled object.
        labelled = lender if is_bare else each
        table = _with(_table(labelled, name, options), extra)
        is_single = (
            getattr(labelled, "ndim", 0) == 1 or isinstance(labelled, np.ndarray) or (is_pair and len(signals) < 2)
        )
        own = [column for column in table.columns if column.name == name]
        if is_single and not own and not is_bare:
            raise InputError(f"{name} must be one series, or one for each trial.")
        (group, *_) = groups_of(table, options, own if is_single else [])
        columns = own if is_single else group.signals
        if is_bare:
            columns = [_beside(each, name, group)]
        group = _shared(group, getattr(labelled, "index", None), groups)
        for column in columns:
            taken = {signal.name: signal.column.cells for signal in signals}
            # A table of further series may hold the pair too.
            if is_single or not any(map(column.cells.equals, list(taken.values())[:2])):
                signals.append(Signal(column.name + f" ({len(signals) + 1})" * (column.name in taken), column, group))
    return pair_recording(signals, [], options) if is_pair else network_recording(signals, options)


def _options(settings: dict[str, Any]) -> tuple[Options, list[Column]]:
    """The options, and the columns for those that were given as an array with an entry for each row."""
    arrays = {
        key: value
        for key in ("time", "by")
        if np.ndim(value := settings.get(key, "")) and not (len(value) < 7 and all(isinstance(v, str) for v in value))
    }
    names = {key: "time array" if key == "time" else "label" for key in arrays}
    extra = [Column(names[key], cells_of(pd.Series(value).array)) for key, value in arrays.items()]
    return Options.of(settings | names), extra


def _with(table: Table, extra: list[Column]) -> Table:
    for column in extra:
        if len(column.cells) != len(table.columns[-1].cells):
            raise InputError(f"by or time has {len(column.cells):,} entries for {len(table.columns[-1].cells):,} rows.")
    first = table.columns[-1].cells.index
    return replace(
        table, columns=[*table.columns, *(replace(each, cells=each.cells.set_axis(first)) for each in extra)]
    )


def _table(data: Any, name: str, options: Options) -> Table:
    if hasattr(data, "dims"):
        if not hasattr(data, "data_vars"):
            # As in an array, the first of three dimensions, or of a pair's two, is the trial.
            if (data.ndim == 3 or (data.ndim == 2 and name != "series" and name[:5] != "given")) and not options.by:
                options = replace(options, by=str(next(dim for dim in data.dims if dim != "time")))
            data = data.to_dataset(name=name)
        table = table_of_dataset(data, _SOURCE, options.by)
        if name == "series":
            return replace(table, columns=[replace(c, name=c.name.removeprefix("series ")) for c in table.columns])
        return table
    if isinstance(data, pd.DataFrame):
        return table_of_frame(data, _SOURCE, options.decimal)
    if isinstance(data, pd.Series):
        columns = [
            replace(each, name=f"{each.name} index") if each.name == name else each
            for each in index_columns(data.index)
        ]
        return Table(_SOURCE, [*named_apart(columns), Column(name, cells_of(data.array), decimal=options.decimal)])
    columns = [Column(name, pd.Series(data.ravel()))]
    if data.ndim == 2:
        columns.insert(0, Column(f"{EPOCH} number", pd.Series(np.repeat(np.arange(len(data)), data.shape[1]))))
    return Table(_SOURCE, columns, "position", by=columns[0].name if data.ndim == 2 else None)


def _beside(values: np.ndarray, name: str, group: Group) -> Column:
    rows = group.table.columns[-1].cells.index
    if values.size != len(rows):
        raise InputError(f"{name} and the labelled series have unequal lengths: {values.size} and {len(rows)}.")
    if group.clock and group.epochs is None and np.any(group.clock.stamps[1:] < group.clock.stamps[:-1]):
        raise InputError(
            f"The time index does not run from oldest to newest, and {name} has none. Sort it by time first."
        )
    return Column(name, pd.Series(values.ravel(), rows))


def _shared(group: Group, index: Any, earlier: list[tuple[Any, Group]]) -> Group:
    """An earlier object's group, if this one has the same rows, so that the two need no joining."""
    for other_index, other in earlier:
        if len(group.table.columns[-1].cells) != len(other.table.columns[-1].cells):
            is_same = False
        elif group.clock and other.clock:
            is_same = np.array_equal(group.clock.stamps, other.clock.stamps) and group.clock.zone == other.clock.zone
        else:
            is_same = index is None or other_index is None or index.equals(other_index)
        if is_same and np.array_equal(np.asarray(group.epochs), np.asarray(other.epochs)):
            return other
        if index is not None and other_index is not None and not (group.clock and other.clock):
            raise InputError(
                "The Series have different indexes, which are not times. Align them, or pass their values."
            )
    earlier.append((index, group))
    return group
