"""Tigramite's PCMCI as a method for causal-direction-bench."""

import warnings

import numpy as np

import bench


def pcmci(x, y, max_lag: int = 10, pc_alpha: float = 0.05) -> bench.Verdict:
    """PCMCI with partial correlations, by tigramite: the direction with the strongest lagged link.

    max_lag: the longest lag, or a tenth of the length if that is less.
    pc_alpha: the level at which parents are selected.
    """
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    lags = min(max_lag, len(x) // 10)
    if not lags or x.std() == 0 or y.std() == 0:
        return bench.Verdict(0.0, decided=False, note="The series are too short, or constant.")
    data = np.column_stack([(series - series.mean()) / series.std() for series in (x, y)])
    with warnings.catch_warnings(action="ignore"):
        found = PCMCI(DataFrame(data), ParCorr()).run_pcmci(tau_min=1, tau_max=lags, pc_alpha=pc_alpha)
    # Entry [i, j, lag] is the link from i, that many samples earlier, to j.
    strengths = np.nan_to_num(np.abs(found["val_matrix"][:, :, 1:]))
    forward, backward = strengths[0, 1].max(), strengths[1, 0].max()
    winner = (0, 1) if forward > backward else (1, 0)
    p_value = min(1.0, 2 * lags * np.nan_to_num(found["p_matrix"][winner][1:], nan=1).min())
    return bench.Verdict(forward - backward, forward, backward, decided=p_value < 0.05, p_value=p_value)


@bench.hookimpl
def bench_methods():
    return [bench.Method("pcmci", pcmci, requires=["tigramite.pcmci", "tigramite.independence_tests.parcorr"])]
