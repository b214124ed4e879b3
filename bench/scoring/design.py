"""How much each trial of a cube weighs, and which trials are independent of which."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ..contract import Array
from ..cube import cells


@dataclass(frozen=True)
class Design:
    """A cube's structure.

    unit: for each condition, its synthetic dataset or its recorded system. Units weigh equally.
    recorded: for each condition, whether it is recorded.
    cluster: for each condition and trial, its draw or its recorded system. Clusters are independent.
    """

    unit: np.ndarray
    recorded: np.ndarray
    cluster: np.ndarray

    @classmethod
    def of(cls, cube: xr.Dataset) -> "Design":
        """Read the structure off a cube."""
        unit = pd.MultiIndex.from_arrays([cube["dataset"].to_numpy(), cube["system"].to_numpy()]).factorize()[
            0
        ]
        recorded = cube["kind"].to_numpy() == "recorded"
        # Draws are never negative, apart from padding's -1.
        identity = np.where(recorded[:, None], -2 - unit[:, None], cells(cube, "draw"))
        return cls(unit, recorded, pd.factorize(identity.ravel())[0].reshape(identity.shape))

    def weights(self, counted: np.ndarray) -> Array:
        """Weights that sum to 1 over the trials marked in `counted`, or are all 0 if there are none.

        Trials weigh equally within a condition, conditions within a unit, and units within their kind.
        Where there is both synthetic and recorded data, each kind weighs half.
        """
        trials = counted.sum(axis=1)
        present = trials > 0
        share = present / np.maximum(np.bincount(self.unit, present)[self.unit], 1)
        for kind in (self.recorded, ~self.recorded):
            share[kind] /= share[kind].sum() or 1
        return np.asarray(counted * (share / (share.sum() or 1) / np.maximum(trials, 1))[:, None])

    def by_cluster(self, values: Array) -> Array:
        """The sum of `values` in each cluster."""
        return np.bincount(self.cluster.ravel(), values.ravel())
