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
    notes, trials = [], []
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
            trials.append(np.repeat(np.arange(1, count + 1), samples))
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
        cells = cells_of(vectors[name].astype(vectors[name].dtype.newbyteorder("="), copy=False)).infer_objects()
        if vectors[name].dtype.kind in "SO":
            cells = cells.map(lambda each: each.decode(errors="replace") if isinstance(each, bytes) else each)
        short = leaf if counts[leaf] == 1 and not leaf[:1].isdigit() else name
        columns.append(Column(short, cells, [name], group=f"{parent * (parent in timed)} {len(cells)}"))
    columns += [Column(EPOCH, cells_of(numbers), group=f" {len(numbers)}") for numbers in trials[:1]]
    return Table(source, named_apart(columns), notes=notes, by=columns[-1].name if trials else None)


def table_of_frame(frame: pd.DataFrame, source: str, decimal: str | None = ".") -> Table:
    """A data frame's columns, after its index if that says more than the rows' order."""
    if frame.empty:
        raise InputError(f"{source} has no numbers in it.")
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    pairs = zip(names, frame.items(), strict=True)
    columns = [Column(name, cells_of(cells.array), decimal=decimal) for name, (_, cells) in pairs]
    return with_time_down(Table(source, named_apart([*index_columns(frame.index), *columns])))


def index_columns(index: "pd.Index[Any]", is_joined: bool = False) -> list[Column]:
    """The levels of an index as columns. Row numbers count only if they show where rows were dropped.

    They also count where the index `is_joined` to one that does. Whole numbers that can only be years always count.
    """
    if index.nlevels == 1 and index.dtype.kind in "iu" and index.name is None:
        steps = np.diff(index)
        if len(steps) and 1700 < index.min() <= index.max() <= 2100:
            index = index.rename("year")
        elif not len(steps) or steps.min() <= 0 or not (is_joined or 0.5 < np.mean(steps == steps.min()) < 1):
            return []
    unnamed = ["index"] if index.nlevels == 1 else [f"level {place}" for place in range(index.nlevels)]
    names = [unnamed[place] if name is None else str(name) for place, name in enumerate(index.names)]
    return [Column(name, cells_of(index.get_level_values(place).array)) for place, name in enumerate(names)]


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
    widths = [math.prod(size for dim, size in each.sizes.items() if dim not in rows) for each in arrays.values()]
    if max(widths, default=0) > MAX_COLUMNS:
        raise InputError(f"{source} holds a grid of {max(widths):,} series. Pick some points, or average it.")
    check_size(source, 8 * length * sum(widths))
    columns = [Column(name, cells_of(np.repeat(dataset[name].to_numpy(), sizes[time]))) for name in epoch]
    for name, array in arrays.items():
        array = array.expand_dims({each: sizes[each] for each in epoch if each not in array.dims}).transpose(*rows, ...)
        low, high = array.attrs.get("valid_range", map(array.attrs.get, ("valid_min", "valid_max"), (-np.inf, np.inf)))
        # A packed variable's limits may be in either of its units.
        if array.dtype.kind in "iuf" and "scale_factor" not in array.encoding and (low, high) != (-np.inf, np.inf):
            array = array.where((array >= float(low)) & (array <= float(high)))
        others = [dim for dim in array.dims if dim not in rows and sizes[dim] > 1]
        labels = pd.MultiIndex.from_product([[name], *(dataset[dim].to_numpy().astype(str) for dim in others)])
        for label, values in zip(labels, array.to_numpy().reshape(length, -1).T, strict=True):
            aliases = [str(array.attrs.get("units", "")), " ".join(label[1:])]
            columns.append(Column(" ".join(map(str, label)), cells_of(values), aliases))
    return Table(source, named_apart(columns), by=epoch[0] if epoch else None)
