"""Datasets on which a control is not at chance, and which can therefore be solved without any causal reasoning."""

import pandas as pd
import xarray as xr

from ..cube import attempted, cells, controls, credit, failed
from .design import Design
from .scores import split
from .uncertainty import LEVEL, holm, sign_flip_p


def shortcuts(cube: xr.Dataset) -> pd.DataFrame:
    """Each dataset and control whose accuracy differs from ½, after Holm's correction for all of them.

    Far below ½ counts too, since the opposite rule then wins.
    """
    labels, rows = controls(cube), []
    for dataset, part in split(cube.sel({"method": labels}), "dataset") if labels else ():
        design, counted = Design(part), attempted(part) & ~failed(part) & cells(part, "linked")
        for label, tried, earned in zip(labels, counted, credit(part), strict=True):
            edges = design.by_cluster(design.weights(tried) * (earned - 0.5))
            rows.append((dataset, label, 0.5 + edges.sum(), sign_flip_p(edges)))
    table = pd.DataFrame(rows, columns=["dataset", "control", "accuracy", "p_value"])
    table["p_value"] = holm(table["p_value"].to_numpy(float))
    return table[table["p_value"] < LEVEL].reset_index(drop=True)
