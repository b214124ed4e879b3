"""A paper's claim beside our result, and the rules for whether it holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

import bench


@dataclass(frozen=True)
class Claim:
    """`holds` is None where the claim could not be put to the test. `remark` then says why."""

    claim: str
    printed: str
    ours: str
    holds: bool | None
    remark: str = ""

    @property
    def verdict(self) -> str:
        """The last column."""
        word = {True: "yes", False: "no", None: "not tested"}[self.holds]
        return f"{word}: {self.remark}" if self.remark else word


@dataclass(frozen=True)
class Findings:
    """An experiment's claims, and its figures by name."""

    claims: list[Claim]
    figures: dict[str, Figure] = field(default_factory=dict)

    def on_stand_in(self, name: str) -> "Findings":
        """The same, marked as not the paper's data. Such a row never counts as reproduced."""
        remark = f"the paper's data is missing, and the stand-in is {name}"
        for figure in self.figures.values():
            figure.suptitle(f"Stand-in: {name}", fontsize=9)
        return replace(self, claims=[replace(claim, holds=None, remark=remark) for claim in self.claims])


def spread(values: ArrayLike) -> str:
    """The median, and the central 95% where there is more than one value."""
    low, middle, high = (f"{each:.4g}" for each in _quantiles(values, 0.025, 0.5, 0.975))
    return middle if low == high else f"{middle} ({low} to {high})"


def value(claim: str, printed: float, values: ArrayLike, tolerance: float = 0.02) -> Claim:
    """A printed number holds if it lies in the central 95% of ours, give or take a relative `tolerance`."""

    def within(tail: float) -> bool:
        low, high = _quantiles(values, tail, 1 - tail)
        return bool(low * (1 - tolerance) <= printed <= high * (1 + tolerance))

    remark = "it lies near the edge, so other draws may judge it otherwise" if within(0) and not within(0.07) else ""
    return Claim(claim, f"{printed:g}", spread(values), within(0.025), remark)


def _quantiles(values: ArrayLike, *shares: float) -> bench.Array:
    return np.quantile(np.asarray(values, float), shares, method="nearest")


def usually(claim: str, printed: str, outcomes: ArrayLike, needed: float = 0.95) -> Claim:
    """A general statement holds if it is true of the `needed` share of draws."""
    happened = np.asarray(outcomes, bool)
    return Claim(claim, printed, f"in {happened.sum()} of {happened.size}", bool(happened.mean() >= needed))


def columns(pairs: Iterable[bench.Pair], method: str, **parameters: Any) -> tuple[bench.Array, bench.Array]:
    """A method's statistic in the true direction and in the other, for each pair."""
    verdicts = [bench.infer(pair.cause, pair.effect, method, **parameters) for pair in pairs]
    return np.array([each.forward for each in verdicts]), np.array([each.backward for each in verdicts])


def panels(count: int) -> tuple[Figure, Any]:
    """A figure with so many panels, two to a row, and its axes."""
    rows, across = -(-count // 2), min(count, 2)
    figure = Figure(figsize=(4.4 * across, 3.1 * rows), layout="constrained")
    return figure, figure.subplots(rows, across, squeeze=False).ravel()


def band(axes: Any, positions: ArrayLike, values: ArrayLike, label: str) -> None:
    """Each row's median, with its quartiles as a band."""
    low, middle, high = np.quantile(np.asarray(values), [0.25, 0.5, 0.75], axis=1)
    (line,) = axes.plot(positions, middle, marker="os^D"[len(axes.collections) % 4], markersize=3, label=label)
    axes.fill_between(positions, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
