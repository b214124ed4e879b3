"""Datasets on which a control is not at chance, and which can therefore be solved without any causal reasoning."""

import pandas as pd
import xarray as xr

from ..cube.schema import METHOD
from ..cube.views import attempted, cells, controls, correctness, failed, restored, split
from .uncertainty import LEVEL, holm, sign_flip_p
from .weights import Weighting


def shortcuts(cube: xr.Dataset) -> pd.DataFrame:
    """Each dataset and control whose accuracy differs from ½, after Holm's correction for all of them.

    Far below ½ counts too, since the opposite rule then wins.
    """
    labels, rows = controls(cube := restored(cube)), []
    for dataset, part in split(cube.sel({METHOD: labels}), "dataset") if labels else ():
        weighting, counted = Weighting(part), attempted(part) & ~failed(part) & cells(part, "linked")
        for label, tried, earned in zip(labels, counted, correctness(part), strict=True):
            edges = weighting.by_cluster(weighting.weights(tried) * (earned - 0.5))
            rows.append((dataset, label, 0.5 + edges.sum(), sign_flip_p(edges)))
    table = pd.DataFrame(rows, columns=["dataset", "control", "accuracy", "p_value"])
    table["p_value"] = holm(table["p_value"].to_numpy(float))
    return table[table["p_value"] < LEVEL].reset_index(drop=True)
