"""How much each trial of a cube weighs, and which trials are independent of which."""

from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from ..contract import Array
from ..cube.views import cells


class Weighting:
    """The weights and the clusters of a cube's trials.

    unit: for each condition, its synthetic dataset or its recorded system. Units weigh equally.
    recorded: for each condition, whether it is recorded.
    """

    def __init__(self, cube: xr.Dataset) -> None:
        self._cube, numbers = cube, dict[tuple[str, str], int]()
        names = zip(cube["dataset"].to_numpy().tolist(), cube["system"].to_numpy().tolist(), strict=True)
        self.unit = np.array([numbers.setdefault(name, len(numbers)) for name in names], int)
        self.recorded = cube["kind"].to_numpy() == "recorded"

    @cached_property
    def cluster(self) -> np.ndarray:
        """For each condition and trial, flattened, its draw or its recorded system. Clusters are independent."""
        # Draws are never negative, apart from padding's -1.
        identity = np.where(self.recorded[:, None], -2 - self.unit[:, None], cells(self._cube, "draw"))
        return pd.factorize(identity.ravel())[0]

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

    def deviations(self, values: Array, weights: Array) -> Array:
        """How far chance has moved each of `values`, or 0 where it is NaN.

        Synthetic conditions are chosen and not drawn, so their trials deviate from their own condition's
        mean. Recorded systems stand for others of their kind, and deviate from the mean of them all.
        """
        counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
        own = np.nansum(values, axis=1, keepdims=True) / np.maximum(counts, 1)
        within = (values - own) * np.sqrt(counts / np.maximum(counts - 1, 1))
        pooled = weights * ((counts == 1) | self.recorded[:, None])
        mean = np.nansum(pooled * values) / (pooled.sum() or 1)
        return np.asarray(np.nan_to_num(np.where(pooled > 0, values - mean, within)))

    def by_cluster(self, values: Array) -> Array:
        """The sum of `values` in each cluster."""
        return np.asarray(np.bincount(self.cluster, values.ravel()), float)
