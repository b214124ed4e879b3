"""Datasets on which a control is not at chance, and which can therefore be solved without any causal reasoning."""

import numpy as np
import pandas as pd
import xarray as xr

from ..cube.schema import METHOD
from ..cube.views import controls, restored, split
from .metrics import METRICS, Scorer
from .uncertainty import LEVEL, holm, sign_flip_p


def shortcuts(cube: xr.Dataset) -> pd.DataFrame:
    """Each dataset and control whose score differs from ½, after Holm's correction for all of them.

    Far below ½ counts too, since the opposite rule then wins.

    Returns
    -------
    pandas.DataFrame
        `dataset`, `control`, `accuracy` (on networks, the AUROC) and `p_value`.
    """
    labels, rows = controls(cube := restored(cube)), []
    for dataset, part in split(cube.sel({METHOD: labels}), "dataset") if labels else ():
        scorer = Scorer(part)
        scores = scorer.values(METRICS["auroc" if scorer.networks.any() else "accuracy"])
        for label, values, failed in zip(labels, scores, scorer.failed, strict=True):
            weights = scorer.weighting.weights(~np.isnan(values) & ~failed)
            margins = scorer.weighting.by_cluster(weights * np.nan_to_num(values - 0.5))
            rows.append((dataset, label, 0.5 + margins.sum(), sign_flip_p(margins)))
    table = pd.DataFrame(rows, columns=["dataset", "control", "accuracy", "p_value"])
    table["p_value"] = holm(table["p_value"].to_numpy(float))
    return table[table["p_value"] < LEVEL].reset_index(drop=True)
