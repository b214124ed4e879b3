"""Several cubes as one, where they were computed on the same data."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import InputError
from ..plugins.parameters import Parameter
from .building import cube_of
from .links import nested_links
from .schema import CELL, CONDITION_COORDINATES, LINK, METHOD, TRIAL, Status, empty
from .views import cells, parameter_column, parameter_names, provenance, restored, stated_relations

# Where two cubes hold the same cell, the later status of these is kept.
_PRECEDENCE = np.argsort([Status.ABSENT, Status.SKIPPED, Status.TIMEOUT, Status.CRASHED, Status.ERROR, Status.OK])
# Two machines' arithmetic may differ by this much.
_TOLERANCE = 1e-6
_VERDICT = ("confidence", "forward", "backward", "p_value", "verdict_probability", "verdict_lag", "verdict_sign")
_DERIVED = ("accuracy", "message", "link_start", "link_count")


def merge(cubes: Sequence[xr.Dataset]) -> xr.Dataset:
    """The union of several cubes' methods, conditions and trials.

    Where one cube has a verdict and another a failure, the verdict is kept.

    Raises
    ------
    InputError
        Unless the seeds, the data of each shared condition and the verdicts of each shared cell agree.
    """
    if not cubes:
        raise InputError("There is no cube to merge.")
    if len(cubes := [restored(cube) for cube in cubes]) == 1:
        return cubes[0]
    record = _joint_provenance([provenance(cube) for cube in cubes])
    for first, second in itertools.combinations(cubes, 2):
        _check_agreement(first, second)
    axes = {name: pd.Index(np.concatenate([cube[name] for cube in cubes])).unique() for name in CELL}
    messages = np.unique(np.concatenate([cube["message"].to_numpy().astype(object) for cube in cubes]))
    reached = np.full([len(axes[name]) for name in TRIAL], -1)
    contents = [
        {str(name): cells(cube, str(name)) for name in cube if name not in _DERIVED} | nested_links(cube)
        for cube in cubes
    ]
    arrays = {name: empty(name, [len(axis) for axis in axes.values()]) for content in contents for name in content}
    for cube, content in zip(cubes, contents, strict=True):
        places = [axes[name].get_indexer(cube[name].to_index()) for name in CELL]
        kept, offered = _PRECEDENCE[arrays["status"][np.ix_(*places)]], _PRECEDENCE[content["status"]]
        # A trial's truth is taken from the cube that got furthest with it.
        better_known = (offered.max(axis=0) > reached[np.ix_(*places[1:])]) & (content["draw"] >= 0)
        reached[np.ix_(*places[1:])] = np.maximum(offered.max(axis=0), reached[np.ix_(*places[1:])])
        content["note"] = np.searchsorted(messages, cube["message"].to_numpy().astype(object))[content["note"]]
        for name, values in content.items():
            where, taken = np.ix_(*places[-values.ndim :]), offered > kept if values.ndim == len(CELL) else better_known
            arrays[name][where] = np.where(taken, values, arrays[name][where])
    merged = cube_of(arrays, messages, {name: np.array(axis.tolist()) for name, axis in axes.items()}, record)
    return merged.assign_coords({name: ("condition", column) for name, column in _joint_conditions(cubes).items()})


def _check_agreement(first: xr.Dataset, second: xr.Dataset) -> None:
    first, second = xr.align(first, second, join="inner", exclude=[METHOD, "text", LINK])
    ours, theirs = xr.align(first, second, join="inner", exclude=["text", LINK])
    both = (cells(ours, "status") == Status.OK) & (cells(theirs, "status") == Status.OK)
    # The data is the same if its checksums say so. Without them, the code or some verdicts must be the same.
    shown = (first["fingerprint"].to_numpy() == second["fingerprint"].to_numpy()) | both.any(axis=(0, 2))
    known = np.logical_and(*((cells(each, "status") == Status.OK).any(axis=0) for each in (first, second)))
    differs = known & _differs(first, second, "linked")
    if "data_checksum" in first and "data_checksum" in second:
        known = ~np.isnan(cells(first, "data_checksum") + cells(second, "data_checksum"))
        shown, differs = shown | known.any(axis=1), known & _differs(first, second, "data_checksum")
    for label in first["condition"].to_numpy()[differs.any(axis=1)]:
        raise InputError(f"The cubes cannot be merged: their data for {label} differ.")
    for label in first["condition"].to_numpy()[~shown]:
        raise InputError(
            f"The cubes cannot be merged: nothing shows that their data for {label} are the same, since other code"
            " made them. Add to the newer run a method that the older cube has, whose results can then be compared."
        )
    conflicts = stated_relations(ours) != stated_relations(theirs)
    for name in set(_VERDICT) & set(ours) & set(theirs):
        conflicts |= _differs(ours, theirs, name)
    if both.any() and (our_links := nested_links(ours)) and (their_links := nested_links(theirs)):
        for place in map(tuple, np.argwhere(both & (cells(ours, "link_count") > 0))):
            conflicts[place] = not all(
                np.shape(our_links[name][place]) == np.shape(their_links[name][place])
                and np.allclose(our_links[name][place], their_links[name][place], _TOLERANCE, 0)
                for name in ("link_score", "link_called")
            )
    if (both & conflicts).any():
        method, condition, trial = np.argwhere(both & conflicts)[0]
        raise InputError(
            f"The cubes cannot be merged: the results of {ours[METHOD][method].item()} differ, first in trial"
            f" {ours['trial'][trial].item()} of {ours['condition'][condition].item()}."
        )


def _differs(first: xr.Dataset, second: xr.Dataset, name: str) -> np.ndarray:
    return np.asarray(~np.isclose(cells(first, name), cells(second, name), _TOLERANCE, 0, equal_nan=True))


def _joint_provenance(records: list[dict[str, Any]]) -> dict[str, Any]:
    joint = dict(records[0])
    for record in records[1:]:
        for key, wording in (("seed", "seeds"), ("raw", "settings of --raw")):
            if record[key] != joint[key]:
                raise InputError(
                    f"The cubes cannot be merged: their {wording} differ ({joint[key]} and {record[key]})."
                )
        for label in joint["methods"].keys() & record["methods"].keys():
            record["methods"][label]["swept"] = record["methods"][label].get("swept") or joint["methods"][label].get(
                "swept", {}
            )
        for key in ("methods", "datasets", "distortions", "versions"):
            joint[key] = joint[key] | record[key]
        joint["commands"] = list(dict.fromkeys(joint["commands"] + record["commands"]))
        joint["trials"] = max(joint["trials"], record["trials"])
    return joint


def _joint_conditions(cubes: Sequence[xr.Dataset]) -> dict[str, np.ndarray]:
    rows: dict[str, dict[str, Any]] = {}
    for cube in cubes:
        columns = {name: cube[name].to_numpy().tolist() for name in [*CONDITION_COORDINATES, *parameter_names(cube)]}
        for index, label in enumerate(cube["condition"].to_numpy().tolist()):
            rows.setdefault(label, {name: column[index] for name, column in columns.items()})
    # A cube that never names a distortion has it at its default.
    defaults = {name: text for cube in cubes for name, text in provenance(cube)["distortions"].items()}
    joint = {name: np.array([row[name] for row in rows.values()]) for name in CONDITION_COORDINATES}
    for name in dict.fromkeys(name for cube in cubes for name in parameter_names(cube)):
        default = Parameter(name, Any, None).convert(defaults.get(name))
        values = [row.get(name, default) for row in rows.values()]
        joint[name] = parameter_column([None if value == "" or pd.isna(value) else value for value in values])
    return joint
