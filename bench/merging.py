"""Several cubes as one, where they were computed on the same data."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .cube import CELL, FILLS, FORMAT_VERSION, cells, parameter_column, parameter_names, provenance, with_accuracy
from .errors import InputError
from .parameters import Parameter
from .running.results import Status

# Where two cubes hold the same cell, a result beats a failure, and a failure beats nothing.
_MERIT = np.array([{Status.OK: 3, Status.SKIPPED: 1, Status.ABSENT: 0}.get(status, 2) for status in Status])


def merge(cubes: Sequence[xr.Dataset]) -> xr.Dataset:
    """The union of the cubes' methods, conditions and trials.

    Raises a ValueError unless their seeds agree, and whatever shares a name is the same thing.
    """
    if not cubes:
        raise InputError("There is no cube to merge.")
    if len(cubes) == 1:
        return cubes[0]
    record, conditions = _joint_provenance([provenance(cube) for cube in cubes]), _joint_conditions(cubes)
    axes = {name: pd.Index(np.concatenate([cube[name] for cube in cubes])).unique() for name in CELL}
    messages = np.unique(np.concatenate([cube["message"].to_numpy().astype(object) for cube in cubes]))
    merged = xr.Dataset(coords={name: np.array(axis.tolist()) for name, axis in axes.items()})
    for cube in cubes:
        for name, variable in cube.drop_vars(["accuracy", "message"]).items():
            if name not in merged:
                dims = [dim for dim in CELL if dim in variable.dims]
                empty = np.full([len(axes[dim]) for dim in dims], FILLS.get(str(name), np.nan), variable.dtype)
                merged[name] = dims, empty, variable.attrs
    for cube in cubes:
        places = [axes[name].get_indexer(cube[name].to_index()) for name in CELL]
        better = _MERIT[cells(cube, "status")] > _MERIT[cells(merged, "status")[np.ix_(*places)]]
        renumbered = np.searchsorted(messages, cube["message"].to_numpy().astype(object))
        for name in map(str, cube.drop_vars(["accuracy", "message"])):
            values, target = cells(cube, name), cells(merged, name)
            where = np.ix_(*places[-values.ndim :])
            taken = better if values.ndim == len(CELL) else better.any(axis=0) | (cells(merged, "draw")[where] < 0)
            target[where] = np.where(taken, renumbered[values] if name == "note" else values, target[where])
    merged = merged.assign(message=("text", messages))
    merged = merged.assign_coords({name: ("condition", column) for name, column in conditions.items()})
    return with_accuracy(merged.assign_attrs(format_version=FORMAT_VERSION, provenance=json.dumps(record)))


def _joint_provenance(records: list[dict[str, Any]]) -> dict[str, Any]:
    joint = dict(records[0])
    for record in records[1:]:
        for key, wording in (("seed", "seeds"), ("raw", "settings of --raw")):
            if record[key] != joint[key]:
                raise InputError(
                    f"The cubes cannot be merged: their {wording} differ ({joint[key]} and {record[key]})."
                )
        for label, method in record["methods"].items():
            if joint["methods"].get(label, method)["fingerprint"] != method["fingerprint"]:
                raise InputError(f"The cubes cannot be merged: the code or the libraries of {label} differ.")
        for key in ("methods", "datasets", "distortions", "versions"):
            joint[key] = joint[key] | record[key]
        joint["commands"] = list(dict.fromkeys(joint["commands"] + record["commands"]))
        joint["trials"] = max(joint["trials"], record["trials"])
    return joint


def _joint_conditions(cubes: Sequence[xr.Dataset]) -> dict[str, np.ndarray]:
    fixed, rows = ["dataset", "system", "kind", "fingerprint"], dict[str, dict[str, Any]]()
    for cube in cubes:
        columns = {name: cube[name].to_numpy().tolist() for name in [*fixed, *parameter_names(cube)]}
        for index, label in enumerate(cube["condition"].to_numpy().tolist()):
            row = {name: column[index] for name, column in columns.items()}
            if rows.setdefault(label, row)["fingerprint"] != row["fingerprint"]:
                raise InputError(f"The cubes cannot be merged: their data for {label} differ.")
    # A cube that never names a distortion has it at its default.
    defaults = {name: text for cube in cubes for name, text in provenance(cube)["distortions"].items()}
    joint = {name: np.array([row[name] for row in rows.values()]) for name in fixed}
    for name in dict.fromkeys(name for cube in cubes for name in parameter_names(cube)):
        default = Parameter(name, Any, None).convert(defaults.get(name))
        values = [row.get(name, default) for row in rows.values()]
        joint[name] = parameter_column([None if value == "" or pd.isna(value) else value for value in values])
    return joint
