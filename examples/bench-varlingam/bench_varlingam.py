"""VAR-LiNGAM, from the lingam library, as a graph method for causal-direction-bench."""

import warnings
from typing import Annotated

import numpy as np

import bench


def varlingam(series, lag: Annotated[int, bench.Between(1, 100)] = 5) -> bench.Graph:
    """VAR-LiNGAM (Hyvärinen and others, 2010): an autoregression whose non-Gaussian shocks orient the links at lag 0.

    An edge's score is the size of its largest standardised coefficient over the lags. It is called
    where the library's adaptive lasso leaves any coefficient.

    lag: the longest lag, or less on a short record. The library chooses the order up to it by BIC.
    """
    from lingam import VARLiNGAM

    n, k = series.shape
    varying = np.flatnonzero(np.ptp(series, axis=0))
    longest = min(lag, n // (2 * k + 2) - 1)
    # Entry [lag, i, j] is the link from i, that many samples earlier, to j.
    sizes, note = np.zeros((lag + 1, k, k)), ""
    if longest < 1 or len(varying) < 2:
        note = "The series are too short, or constant."
    else:
        data = series[:, varying] - series[:, varying].mean(axis=0)
        try:
            with warnings.catch_warnings(action="ignore"):
                matrices = VARLiNGAM(lags=longest).fit(data / data.std(axis=0)).adjacency_matrices_
            # The library puts the effect in the row, and the cause in the column.
            sizes[: len(matrices), varying[:, None], varying] = np.abs(matrices).transpose(0, 2, 1)
        except np.linalg.LinAlgError:
            note = "Some channels follow from the others without noise, which VAR-LiNGAM cannot fit."
    score = sizes.max(axis=0)
    return bench.Graph(score, edges=score > 0, lag=np.where(score > 0, sizes.argmax(axis=0), np.nan), note=note)


@bench.hookimpl
def bench_methods():
    return [bench.GraphMethod("varlingam", varlingam, requires=["lingam"])]
