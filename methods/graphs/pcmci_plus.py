"""PCMCI+ with partial correlations (Runge, 2020): links within one sample as well as lagged ones."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bench import Array, Graph

from ..stretches import Indices
from .correlations import (
    NONE,
    Correlations,
    groups,
    lagged_correlations,
    last_correlation,
    pieces,
    strongest_first,
)
from .orientation import Triples, orient, unshielded_triples
from .pcmci import NEEDS, LinkTests, momentary_conditions, select_parents
from .record import Lag, Level, Record, analysed

# The search is exponential in a channel's neighbours at lag 0. It is bounded by the size of a set of
# them, and by the number of tests with sets of one size.
MAX_NEIGHBOURS = 10
MAX_TESTS = 200_000


def pcmci_plus(series: Array, lag: Lag | None = None, pc_alpha: Level = 0.01, breaks: Indices | None = None) -> Graph:
    """PCMCI+ (Runge, 2020): lagged links and links within one sample, which colliders orient where they can.

    The graph is that of tigramite's run_pcmciplus with ParCorr. A link is as strong as its weakest test.
    An edge's score is the largest such partial correlation over the lags, and its strength is the square
    of that. Its p-value is the least over the lags, times their number. A link at lag 0 that cannot be
    oriented is called in both directions. On dense networks the search is bounded, and the note says so.

    lag: the longest lag. By default it is 5, or less on a short record.
    pc_alpha: the level of every test. A link that survives them all is called.
    """

    def method(record: Record) -> Graph:
        correlations = lagged_correlations(record.series, record.stretches, 2 * record.lag)
        tests, bounded = time_series_graph(correlations, record.lag, pc_alpha)
        links, k = tests.p_values <= pc_alpha, correlations.channels
        notes = [correlations.note]
        if (links[:, :k] & links[:, :k].T).any():
            notes.append("Some links at lag 0 could not be oriented, and are given in both directions.")
        if bounded:
            notes.append("The network is dense, so links were tested given only their strongest neighbours at lag 0.")
        return tests.summary(links, record.lag + 1, " ".join(notes).strip())

    return analysed(method, NEEDS, series, breaks, lag)


def time_series_graph(correlations: Correlations, lag: int, alpha: float) -> tuple[LinkTests, bool]:
    """All four phases: lagged parents, the skeleton, colliders by the majority rule, and the orientation rules.

    The links are those with p ≤ alpha. The second result says whether the search was bounded.
    """
    search = _Search(correlations, lag, alpha)
    search.thin_skeleton()
    links = search.tests.p_values <= alpha
    triples, adjacent = unshielded_triples(links), links[:, : correlations.channels]
    causes, effects = np.nonzero(adjacent & ~orient(adjacent, triples, search.separating_shares(triples)))
    search.tests.strengths[effects, causes], search.tests.p_values[effects, causes] = 0, 1
    return search.tests, search.bounded


class _Search:
    """Tests of links given the lagged parents of both ends, and sets of the target's neighbours at lag 0."""

    def __init__(self, correlations: Correlations, lag: int, alpha: float) -> None:
        self.correlations, self.alpha, self.bounded = correlations, alpha, False
        self.parents, self.tests = select_parents(correlations, lag, alpha)
        # The lagged parents and all pairs at lag 0 start afresh. The other links keep the test that removed them.
        fresh = self.tests.p_values <= alpha
        fresh[:, : correlations.channels] = ~np.eye(correlations.channels, dtype=bool)
        self.tests.strengths[fresh], self.tests.p_values[fresh] = 1, 0

    def thin_skeleton(self) -> None:
        """Remove each link that some set of neighbours explains away, trying small sets first."""
        k, tests = self.correlations.channels, self.tests
        for size in range(MAX_NEIGHBOURS + 1):
            targets, columns = np.nonzero(tests.p_values <= self.alpha)
            for links, _, strengths, conditions in self._tests_given_sets(targets, columns, size):
                weakest = strengths.min(axis=1)
                p_values = self.correlations.p_values(weakest, conditions)
                tests.keep_weakest(targets[links], columns[links], weakest, p_values)
            one, other = np.indices((k, k))
            tests.keep_weakest(one, other, tests.strengths[other, one], tests.p_values[other, one])

    def separating_shares(self, triples: Triples) -> Array:
        """For each triple, the share of its ends' separating sets that hold its middle, or NaN if there are none."""
        k = self.correlations.channels
        ends, which = np.unique(triples.last * self.tests.p_values.shape[1] + triples.first, return_inverse=True)
        targets, columns = np.divmod(ends, self.tests.p_values.shape[1])
        # Two ends at lag 0 come in both orders, once for the neighbours of each. A set within both counts once.
        adjacent = self.tests.p_values[:, :k] <= self.alpha
        mirror = np.searchsorted(ends, columns * self.tests.p_values.shape[1] + targets)
        instant = np.flatnonzero(columns < k)
        votes = np.zeros((len(ends), k + 1))
        for size in range(MAX_NEIGHBOURS + 1):
            for links, sets, strengths, conditions in self._tests_given_sets(targets, columns, size):
                rows, places = np.nonzero(self.correlations.p_values(strengths, conditions[:, None]) > self.alpha)
                pairs, members = links[rows], sets[rows, places]
                twice = (columns[pairs] < k) & adjacent[columns[pairs, None] % k, members].all(axis=1)
                # The last place counts all the separating sets.
                members = np.column_stack([members, np.full(len(pairs), k)])
                np.add.at(votes, (pairs[:, None], members), np.where(twice, 0.5, 1)[:, None])
        votes[instant] += votes[mirror[instant]]
        totals = votes[which, k]
        return np.asarray(votes[which, triples.middle] / np.where(totals > 0, totals, np.nan))

    def _tests_given_sets(
        self, targets: Indices, columns: Indices, size: int
    ) -> Iterator[tuple[Indices, Indices, Array, Indices]]:
        """Test each link given every set of `size` other neighbours of its target.

        It yields some of the links' positions, their sets, the partial correlations by link and set,
        and each link's number of conditions. The lagged conditions are taken out once for each link.
        """
        pools = self._neighbours(targets, columns, size)
        for width, members in groups((pools != NONE).sum(axis=1)):
            if width < size:
                continue
            places = np.array([(*chosen, width, width + 1) for chosen in combinations(range(width), size)])
            for links in pieces(members, max(places.size * (size + 2), (width + 2) ** 2) // 4):
                y, x = targets[links], columns[links]
                kept = np.column_stack([pools[links, :width], x, y])
                factors, lagged = self.correlations.conditional_factors(kept, momentary_conditions(self.parents, y, x))
                blocks = (factors @ factors.mT)[:, places[:, :, None], places[:, None, :]]
                yield links, kept[:, places[:, :-2]], last_correlation(np.linalg.cholesky(blocks)), lagged + size

    def _neighbours(self, targets: Indices, columns: Indices, size: int) -> Indices:
        """For each link, the other neighbours of its target: as many of the strongest as `MAX_TESTS` allows."""
        k = self.correlations.channels
        neighbours = strongest_first(self.tests.p_values[:, :k] <= self.alpha, self.tests.strengths[:, :k])
        if not size or neighbours.shape[1] < size or not len(targets):
            return np.empty((len(targets), 0), np.intp)
        pools = neighbours[targets]
        others = (pools != NONE) & (pools != columns[:, None])
        counts = np.bincount(others.sum(axis=1)).tolist()
        width = len(counts) - 1
        self.bounded |= size == MAX_NEIGHBOURS < width
        while width > size and sum(n * math.comb(min(m, width), size) for m, n in enumerate(counts)) > MAX_TESTS:
            width, self.bounded = width - 1, True
        order = np.argsort(~others, axis=1, kind="stable")[:, :width]
        return np.take_along_axis(np.where(others, pools, NONE), order, axis=1)
