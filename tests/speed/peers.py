"""Our methods through `bench.infer`, beside what people would otherwise run."""

import math
from functools import partial

import cvxpy as cp
import numpy as np
from scipy import linalg, signal
from statsmodels.tsa.api import VAR
from statsmodels.tsa.stattools import grangercausalitytests
from timing import noisy_pair, ratio_table, seconds, side_by_side

import bench

# A peer's solve is cut off here, and counted as if it had finished.
TIME_LIMIT = 30.0


def welch_ratio(x, y, segment):
    sxx, syy = (signal.welch(each - each.mean(), nperseg=segment, detrend=False)[1] for each in (x, y))
    coherence = abs(signal.csd(x, y, nperseg=segment)[1]) ** 2 / (sxx * syy)
    return coherence, syy.sum() / sxx.sum() / np.mean(syy / sxx), sxx.sum() / syy.sum() / np.mean(sxx / syy)


def granger_both_ways(x, y, lag=None):
    lag = lag or VAR(np.column_stack([x, y])).select_order(30).aic
    return [grangercausalitytests(np.column_stack(columns), [lag]) for columns in ((y, x), (x, y))]


def lower_toeplitz(v):
    n = v.shape[0]
    return cp.hstack([np.zeros(n - 1), v])[n - 1 + np.subtract.outer(np.arange(n), np.arange(n))]


def program_11(u, y, eta):
    n, convolution = len(u), linalg.toeplitz(u, np.zeros(len(u)))
    noise, gamma = cp.Variable(n), cp.Variable()
    delta, effect = lower_toeplitz(noise), linalg.toeplitz(y, np.zeros(n))
    corner = gamma * (convolution.T @ convolution) - effect.T @ effect - effect.T @ delta - delta.T @ effect
    block = cp.bmat([[np.eye(n), delta], [delta.T, corner]])
    return cp.Problem(cp.Minimize(gamma), [block >> 0, cp.abs(noise) <= eta])


def hankel_form(u, y, eta):
    n, convolution = len(u), linalg.toeplitz(u, np.zeros(len(u)))
    taps, gain = cp.Variable(n), cp.Variable()
    hankel = lower_toeplitz(taps)[::-1]
    return cp.Problem(
        cp.Minimize(gain),
        [hankel << gain * np.eye(n), hankel >> -gain * np.eye(n), cp.abs(y - convolution @ taps) <= eta],
    )


def solve_both_ways(form, solver, x, y, eta, limit=TIME_LIMIT):
    option = {"time_limit": limit} if solver == "CLARABEL" else {"time_limit_secs": limit}
    for u, v in ((x, y), (y, x)):
        try:
            form(u / np.sqrt(np.mean(u**2)), v / np.sqrt(np.mean(v**2)), eta).solve(solver=solver, **option)
        except cp.SolverError:
            continue


def stability_times(form, n, pairs):
    """Geometric means over pairs of our time, and of the faster solver's on each pair."""
    times = []
    for seed in range(pairs):
        x, y = noisy_pair(n, seed)
        ours = partial(bench.infer, x, y, "stability-noisy", window=n)
        eta = ours().details["eta"]
        clarabel = seconds(partial(solve_both_ways, form, "CLARABEL", x, y, eta))
        scs = seconds(partial(solve_both_ways, form, "SCS", x, y, eta, min(clarabel, TIME_LIMIT)))
        times.append([*side_by_side(ours, budget=0.2), min(clarabel, scs)])
    return np.exp(np.log(times).mean(axis=0)).tolist()


def measure():
    rows = []

    def compare(what, method, n, peer, function, target):
        x, y = noisy_pair(n)
        ours, theirs = side_by_side(partial(bench.infer, x, y, method), partial(function, x, y), budget=4)
        rows.append((f"`{method}`{what}, N = {n:,}", ours, peer, theirs, target))

    for n in (10**4, 10**5):
        # At scipy's default segment and at ours. The peer always gets the same one.
        for method in ("sic:segment=256", "sic"):
            segment = int(bench.infer(*noisy_pair(n), method).details["segment"])
            peer = f"two `scipy.signal.welch` calls and one `csd`, segments of {segment:,}"
            compare("", method, n, peer, partial(welch_ratio, segment=segment), 8)
    compare(
        "", "granger-fast:lag=10", 10**4, "`grangercausalitytests`, both ways", partial(granger_both_ways, lag=10), 30
    )
    compare(
        ", choosing among 30 lags", "granger-fast", 10**4, "`VAR.select_order`, then that test", granger_both_ways, 100
    )
    for method, target in (("innovations", 10), ("auto", 2)):
        compare("", method, 10**4, "`granger:lag=10`", partial(bench.infer, method="granger:lag=10"), target)
    ours, theirs = stability_times(program_11, 50, 2)
    rows.append(("`stability-noisy`, N = 50", ours, "program 11 in cvxpy, faster solver", theirs, 300))
    small, large = stability_times(hankel_form, 50, 6), stability_times(hankel_form, 100, 4)
    ours, theirs = (math.sqrt(first * second) for first, second in zip(small, large, strict=True))
    rows.append(
        (
            "`stability-noisy`, N = 50 and 100, geometric mean",
            ours,
            "the Hankel form in cvxpy, faster solver",
            theirs,
            50,
        )
    )
    return "### Methods beside their peers\n\n" + ratio_table(rows)
