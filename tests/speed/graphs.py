"""The graph methods through `bench.discover`, beside tigramite and statsmodels."""

from functools import partial
from itertools import permutations

import numpy as np
from statsmodels.tsa.api import VAR
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI
from timing import duration, peak_bytes, ratio_table, seconds, side_by_side

import bench
from bench_studies.markdown import markdown_table

LAG = 5
# The least ratio wanted at each size, as channels and samples.
TARGETS = {
    (10, 2000): {"pcmci-fast": 150, "pcmci-plus": 30, "granger-conditional": 100},
    (30, 5000): {"pcmci-fast": 400, "pcmci-plus": 100, "granger-conditional": 1000, "auto-graph": 10},
}


def network(k, n):
    """Each channel follows its own last value, and one or two earlier channels at lags from 0 to `LAG`."""
    rng = np.random.default_rng([k, n])
    series = rng.standard_normal((k, n))
    for j in range(k):
        for i in rng.choice(j, min(j, rng.integers(1, 3)), replace=False):
            series[j] += rng.uniform(0.2, 0.5) * np.roll(series[i], rng.integers(LAG + 1)) / series[i].std()
        series[j] = np.convolve(series[j], rng.uniform(0.2, 0.7) ** np.arange(50))[:n]
    return series.T.copy()


def pcmci(series):
    return PCMCI(DataFrame(series), ParCorr()).run_pcmci(tau_min=1, tau_max=LAG, pc_alpha=0.05)


def pcmci_plus(series):
    return PCMCI(DataFrame(series), ParCorr()).run_pcmciplus(tau_max=LAG)


def granger_for_all_pairs(series):
    fit = VAR(series).fit(LAG)
    return [fit.test_causality(j, i).pvalue for i, j in permutations(range(series.shape[1]), 2)]


PEERS = {
    "pcmci-fast": ("tigramite's `run_pcmci`", pcmci),
    "pcmci-plus": ("tigramite's `run_pcmciplus`", pcmci_plus),
    "granger-conditional": ("statsmodels' `VAR.test_causality`, all pairs", granger_for_all_pairs),
    "auto-graph": ("tigramite's `run_pcmci`", pcmci),
}


def ours(series, method):
    """The method at `LAG`, or auto-graph at its own longer default."""
    return partial(bench.discover, series, method=method, **({} if method == "auto-graph" else {"lag": LAG}))


def measure():
    rows = []
    for (k, n), targets in TARGETS.items():
        series, peers = network(k, n), {}
        for method, target in targets.items():
            name, peer = PEERS[method]
            # The peers take from seconds to minutes, so each runs once.
            peers[peer] = peers.get(peer) or seconds(partial(peer, series))
            (call := ours(series, method))()
            rows.append((f"`{method}`, {k} × {n:,}", *side_by_side(call), name, peers[peer], target))
    calls = {method: ours(network(100, 10_000), method) for method in PEERS}
    large = [[f"`{name}`", duration(seconds(call)), f"{peak_bytes(call) / 1e6:.0f} MB"] for name, call in calls.items()]
    return (
        f"### Graph methods beside their peers\n\nSizes are channels × samples, and the longest lag is {LAG}. "
        f"`auto-graph` runs with its default, which is longer.\n\n{ratio_table(rows)}\n"
        + markdown_table(["100 × 10,000", "time", "peak of allocated memory"], large)
    )
