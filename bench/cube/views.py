"""Reading a cube: its cells, its parts, and other shapes of it."""

import json
import numbers
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..contract import Array
from ..errors import InputError, unknown
from ..plugins.parameters import Parameter, as_text
from .schema import (
    CELL,
    CONDITION_COORDINATES,
    DETAIL_PREFIX,
    LINK,
    METHOD,
    VARIABLES,
    Relation,
    Status,
    is_reserved,
    variable,
)


def restored(cube: xr.Dataset) -> xr.Dataset:
    """The cube in the schema's own form, whatever xarray's selections have made of it.

    `sel` drops dimensions. `where` adds some, and turns codes into floats with NaN for what it masks.
    """
    if (
        not isinstance(cube, xr.Dataset)
        or not {"status", "confidence"} <= set(cube)
        or set(cube["status"].dims) - set(CELL)
    ):
        raise InputError(
            "This needs a cube from bench.run or bench.load, or a selection of one with all its variables."
        )
    coordinates = {
        name: each.variable if each.dims else each.variable.set_dims(name if name in CELL else "condition")
        for name, each in cube.coords.items()
    }
    sizes = dict.fromkeys(CELL, 1) | {str(name): size for name, size in cube.sizes.items()}
    if not all(sizes[dim] for dim in CELL):
        raise InputError("The selection holds no trial.")
    if METHOD in cube.indexes and cube.indexes[METHOD].has_duplicates:
        raise InputError("The selection holds a method twice.")
    if LINK in sizes and (cube["link_start"] + cube["link_count"]).max() > sizes[LINK]:
        raise InputError(f"The selection cuts the dimension {LINK}. Select by method, condition or trial.")
    # `drop=True` takes the labels away with the dimension.
    for name in {*CELL, *CONDITION_COORDINATES} - coordinates.keys():
        dim = name if name in CELL else "condition"
        coordinates[name] = xr.Variable(dim, np.arange(sizes[dim]).astype(int if name == "trial" else str))
    arrays = {"message": _collapsed(cube["message"].variable, ("text",), "") if "message" in cube else ("text", [""])}
    required = [name for name, layout in VARIABLES.items() if not layout.optional]
    for name in dict.fromkeys([*(str(name) for name in cube if name not in ("accuracy", "message")), *required]):
        layout = variable(name)
        found = cube[name].variable if name in cube else xr.Variable((), layout.fill)
        if name not in VARIABLES and not name.startswith(DETAIL_PREFIX):
            arrays[name] = found
            continue
        found = _collapsed(found, layout.dims, layout.fill).astype(layout.dtype, copy=False)
        arrays[name] = found.set_dims({dim: sizes[dim] for dim in layout.dims})
    return with_accuracy(xr.Dataset(arrays, coordinates, cube.attrs))


def _collapsed(found: xr.Variable, dims: tuple[str, ...], fill: object) -> Any:
    """An array without the dimensions that `where` spread it over, and with `fill` for what that masked."""
    for extra in set(found.dims) - set(dims):
        found = found.isel({extra: found.notnull().argmax(extra)})
    return found.fillna(fill) if found.dtype.kind in "fO" and not pd.isna(fill) else found  # type: ignore[no-untyped-call]


def labels(cube: xr.Dataset) -> list[str]:
    """The methods, as the user typed them."""
    return list(cube[METHOD].to_numpy().tolist())


def provenance(cube: xr.Dataset) -> dict[str, Any]:
    """How the cube was made."""
    record: dict[str, Any] = json.loads(cube.attrs["provenance"])
    return record


def controls(cube: xr.Dataset) -> list[str]:
    """The labels of the methods that are controls."""
    methods = provenance(cube)["methods"]
    return [label for label in labels(cube) if methods.get(label, {}).get("control")]


def cells(cube: xr.Dataset, name: str) -> np.ndarray:
    """A variable's values by method, condition and trial. One that lacks the method broadcasts over it."""
    return cube[name].transpose(*CELL, missing_dims="ignore").to_numpy()


def attempted(cube: xr.Dataset) -> np.ndarray:
    """Which cells were run, or given up on."""
    return np.asarray(cells(cube, "status") != Status.ABSENT)


def failed(cube: xr.Dataset) -> np.ndarray:
    """Which cells ended with no verdict."""
    return np.asarray(attempted(cube) & (cells(cube, "status") != Status.OK))


def correctness(cube: xr.Dataset) -> Array:
    """Each cell's forced-choice score: 1 for a right lean, ½ for none, 0 for a wrong one or a failure."""
    confidence = cells(cube, "confidence")
    return np.asarray((confidence > 0) + 0.5 * (confidence == 0))


def true_relations(cube: xr.Dataset) -> np.ndarray:
    """Each trial's true `Relation`. Where none is stored, it follows from `linked`."""
    return _stored_or(cube, "true_relation", np.where(cells(cube, "linked"), Relation.FORWARD, Relation.NONE))


def stated_relations(cube: xr.Dataset) -> np.ndarray:
    """Each verdict's `Relation`. Where the method stated none, it follows from the lean."""
    lean = np.where(cells(cube, "confidence") > 0, np.int8(Relation.FORWARD), np.int8(Relation.BACKWARD))
    return _stored_or(cube, "verdict_relation", np.where(cells(cube, "decided"), lean, np.int8(Relation.UNCLEAR)))


def _stored_or(cube: xr.Dataset, name: str, implied: np.ndarray) -> np.ndarray:
    return np.where(cells(cube, name), cells(cube, name), implied) if name in cube else implied


def with_accuracy(cube: xr.Dataset) -> xr.Dataset:
    """The cube with `accuracy` computed from its cells."""
    counted = attempted(cube) & cells(cube, "linked")
    with np.errstate(invalid="ignore"):
        accuracy = correctness(cube).sum(axis=2, where=counted) / counted.sum(axis=2)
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
    return [str(name) for name in cube.coords if not is_reserved(str(name)) and cube[name].dims == ("condition",)]


def varied(cube: xr.Dataset) -> list[str]:
    """The parameters, and `system`, that take more than one value."""
    return [name for name in ["system", *parameter_names(cube)] if len(pd.unique(cube[name].to_numpy())) > 1]


def only(cube: xr.Dataset, dataset: str) -> xr.Dataset:
    """The conditions of one dataset."""
    names = cube["dataset"].to_numpy()
    if dataset not in names:
        raise unknown("dataset of this cube", dataset, map(str, names))
    return cube.isel(condition=names == dataset)


def swept(cube: xr.Dataset) -> dict[str, dict[str, tuple[str, Any]]]:
    """For each varied parameter of methods: by label, the method's label without that parameter, and its value."""
    found: dict[str, dict[str, tuple[str, Any]]] = {}
    methods = provenance(cube)["methods"]
    for label in labels(cube):
        for name, text in methods.get(label, {}).get("swept", {}).items():
            # Where a dataset has a parameter of that name, the method's goes by "method.parameter".
            key = f"{methods[label]['name']}.{name}" if name in cube.coords else name
            base = "".join(label.rsplit(f":{name}={text}", 1))
            found.setdefault(key, {})[label] = base, Parameter(name, Any, None).convert(text)
    return found


def split(cube: xr.Dataset, by: str) -> Iterator[tuple[Any, xr.Dataset]]:
    """The cube's conditions for each value of a coordinate, or its methods for each value of their parameter."""
    known = [str(name) for name in cube.coords if cube[name].dims == ("condition",)]
    if by not in known:
        sweeps, name = swept(cube), by.rpartition(".")[2]
        if not (variants := sweeps.get(by) or sweeps.get(name)):
            raise unknown("coordinate", by, [*known, *sweeps])
        for value in dict.fromkeys(value for _, value in variants.values()):
            kept, record = {label: base for label, (base, own) in variants.items() if own == value}, provenance(cube)
            for label, base in kept.items():
                record["methods"][base] = record["methods"][label]
                del record["methods"][base]["swept"][name]
            # The methods without that parameter stand in every part.
            kept |= {label: label for label in labels(cube) if label not in [*variants, *kept.values()]}
            part = cube.sel({METHOD: list(kept)}).assign_coords({METHOD: list(kept.values())})
            yield value, part.assign_attrs(provenance=json.dumps(record))
        return
    # Details play no part in a score, and there can be many.
    cube = cube.drop_vars([name for name in cube if str(name).startswith(DETAIL_PREFIX)])
    codes, values = pd.factorize(cube[by].to_numpy(), use_na_sentinel=False)
    for code, value in enumerate(values.tolist()):
        places = np.flatnonzero(codes == code)
        # A slice copies nothing.
        yield value, cube.isel(condition=slice(places[0], places[-1] + 1) if np.ptp(places) < len(places) else places)


def grid(cube: xr.Dataset, dataset: str) -> xr.Dataset:
    """One dataset as a dense cube, with a dimension for each parameter that was varied.

    Parameters
    ----------
    cube : xarray.Dataset
    dataset : str
        The name of one of its datasets.

    Returns
    -------
    xarray.Dataset
        A combination that was not run is absent, with NaN for its numbers.
    """
    part = only(restored(cube), dataset)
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
    fills = {name: variable(str(name)).fill for name in part.variables}
    return part.set_index(condition=axes).unstack("condition", fill_value=fills).transpose(METHOD, *axes, ...)
