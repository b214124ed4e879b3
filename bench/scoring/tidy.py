"""A cube as one table, with each trial's scores."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..cube.schema import CELL, METHOD, RELATION_WORDS, TRIAL, Status
from ..cube.views import restored, swept
from .metrics import METRICS, Scorer


def trials(cube: xr.Dataset) -> pd.DataFrame:
    """The cube as a tidy table, with a row for each method's trial.

    Returns
    -------
    pandas.DataFrame
        The method, the condition with its parameters, the trial's number, the cube's variables with
        codes spelled out, and `correct`: 1 for a right lean, ½ for none, 0 for a wrong one or a failure.
        A method's varied parameter has a column too. With networks, so have `auroc`, `auprc`, `f1` and `false_calls`.
    """
    scorer = Scorer(cube := restored(cube))
    metrics = {"correct": "accuracy"}
    metrics |= {name: name for name in ("auroc", "auprc", "f1", "false_calls") if scorer.networks.any()}
    cube = cube.assign({column: (CELL, scorer.values(METRICS[name])) for column, name in metrics.items()})
    cube["true_relation"], cube["verdict_relation"] = (TRIAL, scorer.truth), (CELL, scorer.stated * ~scorer.networks)
    words: dict[str, Any] = {"note": cube["message"], "status": [status.name.lower() for status in Status]}
    words |= dict.fromkeys(["true_relation", "verdict_relation"], RELATION_WORDS)
    places, columns = dict(zip(CELL, np.nonzero(scorer.attempted), strict=True)), {}
    for name in map(str, [*CELL, *cube.coords, *cube]):
        if name not in ("accuracy", "link_start") and set(cube[name].dims) <= set(CELL):
            values = cube[name].to_numpy()[tuple(places[str(dim)] for dim in cube[name].dims)]
            columns["method" if name == METHOD else name] = (
                np.array(words[name], object)[values] if name in words else values
            )
    table = pd.DataFrame(columns)
    for name, variants in swept(cube).items():
        table[name] = table["method"].map({label: value for label, (_, value) in variants.items()})
    return table
