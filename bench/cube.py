"""The cube's layout, and what follows from it directly."""

import json
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .contract import CUBE_NAMES, Array
from .errors import InputError, unknown
from .parameters import as_text
from .running.results import Status

FORMAT_VERSION = 1
CELL = ("method", "condition", "trial")
# What an absent cell holds, where that is not NaN.
FILLS = {"status": Status.ABSENT.value, "decided": False, "linked": False, "draw": -1, "note": 0}


def provenance(cube: xr.Dataset) -> dict[str, Any]:
    """How the cube was made."""
    record: dict[str, Any] = json.loads(cube.attrs["provenance"])
    return record


def controls(cube: xr.Dataset) -> list[str]:
    """The labels of the methods that are controls."""
    methods = provenance(cube)["methods"]
    return [label for label in cube["method"].to_numpy().tolist() if methods.get(label, {}).get("control")]


def cells(cube: xr.Dataset, name: str) -> np.ndarray:
    """A variable's values by method, condition and trial. One that lacks `method` broadcasts over it."""
    return cube[name].transpose(*CELL, missing_dims="ignore").to_numpy()


def attempted(cube: xr.Dataset) -> np.ndarray:
    """Which cells were run, or given up on."""
    return np.asarray(cells(cube, "status") != Status.ABSENT)


def failed(cube: xr.Dataset) -> np.ndarray:
    """Which cells ended with no verdict."""
    return np.asarray(attempted(cube) & (cells(cube, "status") != Status.OK))


def credit(cube: xr.Dataset) -> Array:
    """Each cell's forced-choice score: 1 for a right lean, ½ for none, 0 for a wrong one or a failure."""
    confidence = cells(cube, "confidence")
    return np.asarray((confidence > 0) + 0.5 * (confidence == 0))


def with_accuracy(cube: xr.Dataset) -> xr.Dataset:
    """The cube with `accuracy` computed from its cells."""
    counted = attempted(cube) & cells(cube, "linked")
    with np.errstate(invalid="ignore"):
        accuracy = credit(cube).sum(axis=2, where=counted) / counted.sum(axis=2)
    return cube.assign(accuracy=(CELL[:2], accuracy))


def parameter_column(values: Sequence[object]) -> np.ndarray:
    """A parameter's coordinate. None, where a dataset lacks it, becomes NaN among numbers and "" among text."""
    given = [value for value in values if value is not None]
    if all(isinstance(value, numbers.Real) and not isinstance(value, bool) for value in given):
        column = np.array([np.nan if value is None else value for value in values])
        if not column.dtype.hasobject:
            return column
    return np.array(["" if value is None else as_text(value) for value in values])


def parameter_names(cube: xr.Dataset) -> list[str]:
    """The coordinates that are parameters of datasets or distortions."""
    return [str(name) for name in cube.coords if name not in CUBE_NAMES and cube[name].dims == ("condition",)]


def varied(cube: xr.Dataset) -> list[str]:
    """The parameters, and `system`, that take more than one value."""
    return [name for name in ["system", *parameter_names(cube)] if len(pd.unique(cube[name].to_numpy())) > 1]


def only(cube: xr.Dataset, dataset: str) -> xr.Dataset:
    """The conditions of one dataset."""
    names = cube["dataset"].to_numpy()
    if dataset not in names:
        raise unknown("dataset of this cube", dataset, map(str, names))
    return cube.isel(condition=names == dataset)


def grid(cube: xr.Dataset, dataset: str) -> xr.Dataset:
    """One dataset as a dense cube, with a dimension for each parameter that was varied.

    A combination that was not run is absent, with NaN for its numbers.
    """
    part = only(cube, dataset)
    axes = varied(part)
    fixed = {name: part[name].to_numpy()[0] for name in ["dataset", "kind", "system", *parameter_names(part)]}
    part = part.drop_vars([name for name in [*fixed, "condition", "fingerprint"] if name not in axes])
    part = part.assign_coords({k: v for k, v in fixed.items() if k not in axes and not pd.isna(v) and v != ""})
    for name in axes:
        # Inside one dataset NaN stands for the value None, which an axis would drop.
        if pd.isna(values := part[name].to_numpy()).any():
            part = part.assign_coords(
                {name: ("condition", [as_text(None if pd.isna(each) else each) for each in values.tolist()])}
            )
    if not axes:
        if part.sizes["condition"] > 1:
            raise InputError(f"No parameter tells the conditions of {dataset} apart.")
        return part.squeeze("condition")
    if len(axes) == 1:
        return part.swap_dims(condition=axes[0])
    fills = {name: FILLS.get(str(name), np.nan) for name in part.variables}
    return part.set_index(condition=axes).unstack("condition", fill_value=fills).transpose("method", *axes, ...)
