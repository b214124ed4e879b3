"""The ragged arrays that hold networks' links: to and from arrays of arrays, and as a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .schema import CELL, LINK, METHOD, TRIAL, VARIABLES, variable
from .views import attempted, cells, restored

RAGGED = [name for name, layout in VARIABLES.items() if layout.ragged]


def with_links(cube: xr.Dataset, nested: Mapping[str, np.ndarray]) -> xr.Dataset:
    """The cube with links, from object arrays that hold an array or None for each trial or cell.

    They are coordinates, so that xarray's `where` does not spread them over the other dimensions.
    """
    if "link_true" not in nested:
        return cube
    counts = np.vectorize(lambda links: 0 if links is None else len(links), [np.int64])(nested["link_true"])
    starts = counts.cumsum().reshape(counts.shape) - counts
    flat = {}
    for name in RAGGED:
        layout = variable(name)
        values: np.ndarray = np.full(
            [*(cube.sizes[dim] for dim in layout.dims[:-2]), counts.sum()], layout.fill, layout.dtype
        )
        for place, links in np.ndenumerate(nested[name]) if name in nested else ():
            if links is not None:
                values[place[:-2]][starts[place[-2:]] :][: len(links)] = links
        flat[name] = (*layout.dims[:-2], LINK), values
    return cube.assign(link_start=(TRIAL, starts), link_count=(TRIAL, counts)).assign_coords(flat)


def nested_links(cube: xr.Dataset) -> dict[str, np.ndarray]:
    """The inverse of `with_links`."""
    if "link_true" not in cube.coords:
        return {}
    nested, starts, counts = {}, cells(cube, "link_start"), cells(cube, "link_count")
    for name in RAGGED:
        values = flat(cube, name)
        nested[name] = np.full([*values.shape[:-1], *counts.shape], None)
        for place in map(tuple, np.argwhere(np.broadcast_to(counts, nested[name].shape))):
            nested[name][place] = values[place[:-2]][starts[place[-2:]] :][: counts[place[-2:]]]
    return nested


def flat(cube: xr.Dataset, name: str) -> np.ndarray:
    """A ragged variable's values along `LINK`, by method if it depends on that."""
    dims = (*variable(name).dims[:-2], LINK)
    return np.asarray(cube[name].variable.set_dims({dim: cube.sizes[dim] for dim in dims}))  # type: ignore[no-untyped-call]


def links(cube: xr.Dataset) -> pd.DataFrame:
    """A tidy table with a row for each method's answer on each scored link of each network.

    Returns
    -------
    pandas.DataFrame
        `method`, `condition`, `trial`, the channels `cause` and `effect` as the dataset numbers them from 0,
        `true`, the method's `score` (NaN if it failed), and `called` (NA if it makes no calls).
    """
    cube = restored(cube)
    if "link_true" not in cube.coords:
        return pd.DataFrame(columns=["method", *TRIAL, *(name.removeprefix("link_") for name in RAGGED)])
    counts = cells(cube, "link_count") * attempted(cube)
    places = np.unravel_index(np.arange(counts.size).repeat(counts.ravel()), counts.shape)
    within = np.arange(counts.sum()) - (counts.cumsum() - counts.ravel()).repeat(counts.ravel())
    along = cells(cube, "link_start")[places[1:]] + within
    columns: dict[str, Any] = {dim: cube[dim].to_numpy()[place] for dim, place in zip(CELL, places, strict=True)}
    for name in RAGGED:
        values = flat(cube, name)
        columns[name.removeprefix("link_")] = values[places[0], along] if values.ndim == 2 else values[along]
    columns["called"] = pd.arrays.BooleanArray(columns["called"] == 1, columns["called"] < 0)
    return pd.DataFrame(columns).rename(columns={METHOD: "method"})
