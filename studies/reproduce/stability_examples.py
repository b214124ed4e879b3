"""The stability paper's synthetic experiments. All are in the paper's own units."""

import math

import numpy as np

import bench

from .claims import Claim, Findings, band, columns, panels, spread, usually, value
from .rivals import granger_claims, sic_claims

POLE = 0.9
# The paper gives each noise as a variance, and its numbers behave as if that were a deviation.
READINGS = {"variance": 0.5, "deviation": 1.0}


def _draws(system: str, n: int, seeds: int, deviation: float = 0.0) -> list[bench.Pair]:
    rng = np.random.default_rng(0)
    pairs = bench.pairs(f"{system}:n={n}:start=rest", trials=seeds)
    return [bench.Pair(pair.cause, pair.effect + deviation * rng.standard_normal(n)) for pair in pairs]


def _gains(pairs: list[bench.Pair], window: int, eta: float = 0.0) -> tuple[bench.Array, bench.Array]:
    if eta:
        return columns(pairs, "stability-noisy", window=window, scale="none", eta=eta)
    return columns(pairs, "stability", window=window, scale="none")


def _alpha(pairs: list[bench.Pair], window: int, eta: float = 0.0) -> bench.Array:
    """The plain ratio of the gains. Definition 3 takes its logarithm, but section 4 does not."""
    forward, backward = _gains(pairs, window, eta)
    return np.maximum(backward, 1e-6) / np.maximum(forward, 1e-6)


def example_1(seeds: int) -> Findings:
    """A delay of one sample, N = 50."""
    forward, backward = _gains(_draws("delay:delay=1", 50, seeds), 50)
    claims = [
        value("No noise: forward γ", 1, forward, 1e-3),
        usually("No noise: backward γ is infinite (over 10¹²)", "∞", backward > 1e12),
    ]
    for reading, power in READINGS.items():
        pairs = _draws("delay:delay=1", 50, seeds, 0.25**power)
        forward, backward = _gains(pairs, 50, 0.5)
        median = float(np.median(forward))
        claims += [
            Claim(
                f"Noise of {reading} 0.25, η = 0.5: forward γ (median within a factor of 2)",
                "0.7322",
                spread(forward),
                0.366 < median < 1.46,
            ),
            usually(
                f"Noise of {reading} 0.25: backward γ is infinite (over 10⁵, in most draws)", "∞", backward > 1e5, 0.5
            ),
            usually(f"Noise of {reading} 0.25: the direction is right", "yes", backward > forward),
        ]
    return Findings([*claims, *granger_claims(pairs, (0, 0.0525)), *sic_claims(pairs, (0.9432, 0.9612))])


def example_2(seeds: int) -> Findings:
    """The all-pass system with a = 0.9, N = 30."""
    pairs = _draws(f"allpass:pole={POLE}", 30, seeds)
    claims = [value(f"No noise: α, whose closed form is {POLE**-60:.2f}", 556.57, _alpha(pairs, 30), 1e-3)]
    for reading, power in READINGS.items():
        noisy = _draws(f"allpass:pole={POLE}", 30, seeds, 0.03**power)
        claims.append(
            usually(f"Noise of {reading} 0.03, η = 0.1: the direction is right", "yes", _alpha(noisy, 30, 0.1) > 1)
        )
    return Findings([*claims, *granger_claims(pairs, (0.039, 0.55)), *sic_claims(pairs, (0.7646, 1.0233))])


def figure_1(seeds: int) -> Findings:
    """Example 2's confidence against the number of samples."""
    figure, (left, right) = panels(2)
    windows, claims = np.arange(10, 61, 10), []
    left.plot(windows, POLE ** (-2.0 * windows), ":", color="black", label="closed form")
    cases = [(left, "no noise", 0.0, 0.0)] + [
        (right, f"noise of {name} 0.03", 0.03**power, 0.1) for name, power in READINGS.items()
    ]
    for axes, label, deviation, eta in cases:
        pairs = _draws(f"allpass:pole={POLE}", 60, seeds, deviation)
        alphas = np.array([_alpha(pairs, window, eta) for window in windows.tolist()])
        band(axes, windows, alphas, label)
        medians = np.median(alphas, axis=1)
        grows = bool(np.all(np.diff(medians) > -1e-3 * medians[1:]) and medians[-1] > 10 * medians[0])
        claims.append(
            Claim(
                f"The median α grows with N, with {label}",
                "grows",
                f"{medians[0]:.3g} at N = 10, {medians[-1]:.3g} at 60",
                grows,
            )
        )
    for axes, title in ((left, "(a) No noise"), (right, "(b) η = 0.1. The solver stops at γ = 10⁶")):
        axes.set(title=title, xlabel="samples N", ylabel="α, median and quartiles", yscale="log")
        axes.legend()
    return Findings(claims, {"stability-figure-1": figure})


def growth_rate(seeds: int) -> Findings:
    """Theorem 2, on all-pass systems, whose norm is 1 and whose inverse has ρ = 1/a."""
    claims, bounded = [], []
    for pole in (0.8, 0.9, 0.95):
        pairs = _draws(f"allpass:pole={pole}", 40, seeds)
        (early_forward, early), (late_forward, late) = _gains(pairs, 20), _gains(pairs, 40)
        bounded.append(np.maximum(early_forward, late_forward) < 1 + 1e-4)
        claims.append(
            value(
                f"a = {pole}: log γ backward grows by 2 log ρ a sample",
                round(-2 * math.log(pole), 4),
                np.log(late / early) / 20,
            )
        )
    return Findings([*claims, usually("Forward γ stays under ‖G‖∞² = 1, for all three a", "always", bounded, 1.0)])


def eta(seeds: int) -> Findings:
    """The claim that the test is extremely robust to η, on Example 1 with noise of deviation 0.25."""
    figure, (axes,) = panels(1)
    pairs, bounds = _draws("delay:delay=1", 50, seeds, 0.25), [0.05, 0.1, 0.25, 0.5, 1.0, 2.0]
    right = {bound: _alpha(pairs, 50, bound) > 1 + 1e-6 for bound in bounds}
    axes.semilogx(bounds, [100 * each.mean() for each in right.values()], marker="o")
    axes.set(
        title="Example 1, noise of deviation 0.25",
        xlabel="η (the paper uses 0.5)",
        ylabel="right direction, %",
        ylim=(0, 103),
    )
    claims = [
        usually(f"The direction is still right with η = {bound:g}", "robust", right[bound])
        for bound in (0.1, 0.25, 1.0, 2.0)
    ]
    return Findings(claims, {"stability-eta": figure})
