"""Arrays, data frames and xarray's datasets as tables."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .roles import TIME_NAMES
from .shapes import with_time_down
from .table import MAX_COLUMNS, Column, Table, cells_of, check_size, check_width, named_apart, plain

EPOCH = "trial"


def table_of_arrays(arrays: Mapping[str, Any], source: str) -> Table:
    """Vectors; matrices, whose series run along the longer side; and arrays of trials × channels × samples.

    A name such as "run1.u" is shortened to "u" where that leaves no doubt.
    """
    vectors: dict[str, np.ndarray] = {}
    notes, trials = [], {}
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray) or array.size < 2:
            continue
        array = array if array.ndim == 3 and min(array.shape[::2]) > 1 else array.squeeze()
        if array.dtype.names:
            vectors |= {f"{name}.{field}": array[field] for field in array.dtype.names if array[field].ndim == 1}
        elif array.ndim == 1:
            vectors[name] = array
        elif array.ndim == 2 and min(array.shape) <= MAX_COLUMNS:
            series = array.T if array.shape[0] >= array.shape[1] else array
            vectors |= {f"{name} {place}": each for place, each in enumerate(series, 1)}
        elif array.ndim == 3 and array.shape[1] <= MAX_COLUMNS:
            count, channels, samples = array.shape
            stem = f"{name} " * (channels > 1)
            vectors |= {f"{stem}{place + 1}" if stem else name: array[:, place].ravel() for place in range(channels)}
            trials[count * samples] = np.repeat(np.arange(1, count + 1), samples)
            notes.append(f"Read an array as {count:,} trials × {channels:,} channels × {samples:,} samples.")
    if not vectors:
        raise InputError(f"{source} holds no vector, matrix or array of trials × channels × samples.")
    check_width(source, len(vectors))
    paths = {name: name.rpartition(".")[::2] for name in vectors}
    counts = Counter(leaf for _, leaf in paths.values())
    # Vectors of one length share their rows, unless a structure has a time of its own.
    timed = {parent for parent, leaf in paths.values() if plain(leaf) in {*TIME_NAMES, "t"} and counts[leaf] > 1}
    columns = []
    for name, (parent, leaf) in paths.items():
        vector = np.ma.filled(vectors[name].astype(float), np.nan) if np.ma.isMA(vectors[name]) else vectors[name]
        if vector.dtype.kind in "SO":
            vector = np.array(
                [each.decode(errors="replace") if isinstance(each, bytes) else each for each in vector], object
            )
        cells = cells_of(vector.astype(vector.dtype.newbyteorder("="), copy=False)).infer_objects()
        is_short = counts[leaf] == 1 and not leaf[:1].isdigit()
        columns.append(
            Column(leaf if is_short else name, cells, [name], group=f"{parent * (parent in timed)} {len(cells)}")
        )
    for length, numbers in trials.items():
        columns.append(Column(EPOCH, cells_of(numbers), group=f" {length}"))
        break
    return Table(source, named_apart(columns), notes=notes, by=columns[-1].name if trials else None)


def table_of_frame(frame: pd.DataFrame, source: str, decimal: str | None = ".") -> Table:
    """A data frame's columns, after its index if that says more than the rows' order."""
    if frame.empty:
        raise InputError(f"{source} has no numbers in it.")
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [
        Column(name, cells_of(cells.array), decimal=decimal)
        for name, (_, cells) in zip(names, frame.items(), strict=True)
    ]
    return with_time_down(Table(source, named_apart([*index_columns(frame.index), *columns])))


def index_columns(index: "pd.Index[Any]") -> list[Column]:
    """The levels of an index as columns. Row numbers count only if they show where rows were dropped."""
    if index.nlevels == 1 and index.dtype.kind in "iu" and index.name is None:
        steps = np.diff(index)
        if not len(steps) or steps.min() <= 0 or not 0.5 < np.mean(steps == steps.min()) < 1:
            return []
    levels = [index.get_level_values(place) for place in range(index.nlevels)]
    names = [
        str(each.name) if each.name is not None else "index" if len(levels) == 1 else f"level {place}"
        for place, each in enumerate(levels)
    ]
    return [Column(name, cells_of(level.array)) for name, level in zip(names, levels, strict=True)]


def table_of_dataset(dataset: Any, source: str, by: str | None) -> Table:
    """The variables along the time, with a column for each label of their other dimensions.

    The dimension `by`, or one that is called trial or epoch, holds epochs.
    """
    if not hasattr(dataset, "data_vars"):
        # As in an array, the first of three dimensions is the trial.
        by = by or (next(str(dim) for dim in dataset.dims if dim != "time") if dataset.ndim == 3 else None)
        dataset = dataset.to_dataset(name="")
    sizes = {str(name): size for name, size in dataset.sizes.items()}
    dated = [str(each.dims[0]) for each in dataset.variables.values() if each.ndim == 1 and each.dtype.kind in "mM"]
    named = [name for name in sizes if plain(name) in {*TIME_NAMES, "t", "times", "sample", "samples"}]
    if not (time := max(dated or named or sizes, key=sizes.__getitem__, default=None)):
        raise InputError(f"{source} holds no series.")
    epoch = [name for name in sizes if name == by or (not by and plain(name).rstrip("s") in (EPOCH, "epoch"))][:1]
    rows = [*epoch, time]
    bounds = {each.attrs.get("bounds") or each.encoding.get("bounds") for each in dataset.variables.values()}
    arrays = {name: dataset[name] for name in dataset.variables if time in dataset[name].dims and name not in bounds}
    length = math.prod(sizes[name] for name in rows)
    widths = {
        name: math.prod(size for dim, size in each.sizes.items() if dim not in rows) for name, each in arrays.items()
    }
    if max(widths.values(), default=0) > MAX_COLUMNS:
        raise InputError(f"{source} holds a grid of {max(widths.values()):,} series. Pick some points, or average it.")
    check_size(source, 8 * length * sum(widths.values()))
    columns = [Column(name, cells_of(np.repeat(dataset[name].to_numpy(), sizes[time]))) for name in epoch]
    for name, array in arrays.items():
        array = array.expand_dims({each: sizes[each] for each in epoch if each not in array.dims}).transpose(*rows, ...)
        others = [dim for dim in array.dims if dim not in rows and sizes[dim] > 1]
        labels = pd.MultiIndex.from_product([[name], *(dataset[dim].to_numpy().astype(str) for dim in others)])
        for label, values in zip(labels, array.to_numpy().reshape(length, -1).T, strict=True):
            aliases = [str(array.attrs.get("units", "")).partition(" since")[0], " ".join(label[1:])]
            columns.append(Column(" ".join(map(str, label)), cells_of(values), aliases))
    return Table(source, named_apart(columns), by=epoch[0] if epoch else None)
