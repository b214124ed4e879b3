"""PCMCI with partial correlations (Runge, Nowack, Kretschmer, Flaxman and Sejdinovic, 2019)."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from bench import Array, Graph

from ..common import SIGNIFICANCE
from ..stretches import Indices
from .correlations import NONE, Correlations, Mask, lagged_correlations, pieces, strongest_first
from .record import Lag, Level, Needs, Record, analysed

# A link's conditions reach back by up to twice the longest lag, and every test uses the same rows.
NEEDS = Needs(default_lag=5, depth=2, rows=lambda channels, lag: 2 * lag + 4)


def pcmci_fast(
    series: Array,
    lag: Lag | None = None,
    pc_alpha: Level = 0.05,
    alpha: Level = SIGNIFICANCE,
    breaks: Indices | None = None,
) -> Graph:
    """PCMCI (Runge and others, 2019): each lagged link is tested given the likely parents of both its ends.

    The tests are those of tigramite's run_pcmci with ParCorr and tau_min=1. An edge's score is the size of
    its largest partial correlation over the lags, and its strength is the square of that. Its p-value
    is the least over the lags, times their number.

    lag: the longest lag. By default it is 5, or less on a short record.
    pc_alpha: the level at which the parents are selected.
    alpha: an edge is called where its p-value is under this.
    """

    def method(record: Record) -> Graph:
        correlations = lagged_correlations(record.series, record.stretches, 2 * record.lag)
        tests = momentary_tests(correlations, record.lag, pc_alpha)
        return tests.summary(tests.p_values * record.lag < alpha, record.lag, correlations.note)

    return analysed(method, NEEDS, series, breaks, lag)


@dataclass(frozen=True)
class LinkTests:
    """Partial correlations (their sizes) and p-values. Entry [j, c] is the link from column c to channel j."""

    strengths: Array
    p_values: Array

    @classmethod
    def untested(cls, channels: int, lag: int) -> "LinkTests":
        """The state before any test, in which every lagged link stands, and none at lag 0."""
        lagged = np.ones((channels, channels * (lag + 1)))
        lagged[:, :channels] = 0
        return cls(lagged, 1 - lagged)

    def keep_weakest(self, targets: Indices, columns: Indices, strengths: Array, p_values: Array) -> None:
        """Enter one more test of each of these links. A link is as strong as its weakest test."""
        self.strengths[targets, columns] = np.minimum(self.strengths[targets, columns], strengths)
        self.p_values[targets, columns] = np.maximum(self.p_values[targets, columns], p_values)

    def summary(self, links: Mask, lags_tested: int, note: str) -> Graph:
        """One edge for each ordered pair of channels: called if it has any of the `links`, and at its strongest lag."""
        k = len(links)
        called, strengths, p_values = (each.reshape(k, -1, k).T for each in (links, self.strengths, self.p_values))
        score = strengths.max(axis=1)
        return Graph(
            score,
            edges=called.max(axis=1),
            p_value=np.minimum(1, lags_tested * p_values.min(axis=1)),
            lag=(strengths + called).argmax(axis=1) * 1.0,
            strength=score**2,
            note=note,
        )


def select_parents(correlations: Correlations, lag: int, alpha: float) -> tuple[Indices, LinkTests]:
    """The first phase, PC₁: each channel's likely lagged parents as a row of columns, and the tests that chose them.

    Round q tests every remaining candidate given the q strongest others, and drops those with p > alpha.
    """
    tests = LinkTests.untested(correlations.channels, lag)
    for size in count():
        parents = strongest_first(tests.p_values <= alpha, tests.strengths)
        if parents.shape[1] <= size:
            break
        targets, ranks = np.nonzero((parents != NONE) & (parents[:, size, None] != NONE))
        # A candidate among the strongest is passed over as its own condition, and the next one moves up.
        given = parents[targets, : size + 1]
        given[ranks > size, size] = NONE
        columns = parents[targets, ranks]
        tests.keep_weakest(targets, columns, *correlations.test(columns, targets, given))
    return parents, tests


def momentary_conditions(parents: Indices, targets: Indices, columns: Indices) -> Indices:
    """For each link, the parents of its target, and those of its source moved back by the link's lag."""
    sources = columns % len(parents)
    moved = np.where(parents[sources] == NONE, NONE, parents[sources] + (columns - sources)[:, None])
    return np.hstack([parents[targets], moved])


def momentary_tests(correlations: Correlations, lag: int, alpha: float) -> LinkTests:
    """Both phases: every lagged link between two channels, tested given the parents of both its ends."""
    k = correlations.channels
    parents, _ = select_parents(correlations, lag, alpha)
    tests = LinkTests.untested(k, lag)
    targets, columns = np.nonzero(np.tile(~np.eye(k, dtype=bool), lag))
    for piece in pieces(np.arange(len(targets)), parents.shape[1] // 4):
        y, x = targets[piece], columns[piece] + k
        tests.keep_weakest(y, x, *correlations.test(x, y, momentary_conditions(parents, y, x)))
    return tests
