"""The method itself: gather the cues, weigh them, orient the likely links, and measure them."""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np

from bench import Array, Between, Graph

from ...auto.pair import log_odds
from ...common import SIGNIFICANCE, precedence
from ...stretches import Indices
from ..record import Lag, Level, Needs, Record, analysed
from .cues import Cues, view_cues
from .measures import measured
from .views import VIEWS, views_of
from .weighing import Relations, weigh

_NEEDS = Needs(default_lag=32, depth=2, rows=lambda channels, lag: 3 * lag + 8)
# A pair is linked from this probability on. On simulated networks the F1 is level from here to 0.4. On measured ones
# the probabilities run low, so the lower end serves best.
_LIKELY = 0.3
_DOUBT = "The direction of some links is uncertain: the other way round is at least a third as likely."
# `auto` is asked about the likeliest links, at most so many for each channel, and in so many steps of progress.
_ASKED_FROM, _ASKED_PER_CHANNEL, _BATCHES = 0.2, 3, 5


def auto_graph(
    series: Array,
    lag: Lag | None = None,
    alpha: Level = SIGNIFICANCE,
    min_strength: Annotated[float, Between(0, 1)] = 0.001,
    pair_evidence: bool = True,
    explain: bool = False,
    breaks: Indices | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Graph:
    """The direct links, lagged or within a sample: sparse regressions find them, and auto's evidence helps orient them.

    The score is the probability of a direct link, by a model that was fitted to simulated networks.
    An edge is called where the pair is likely to be linked in that direction, and the link is both
    significant and strong enough. The strength is the share of the effect's variance that the cause explains,
    of what the effect's own past and its other causes leave. A hidden driver of two channels can fool it.

    lag: the longest delay that is resolved to the sample. By default it is 32, or less on a short or wide record.
    alpha: the largest p-value of an edge.
    min_strength: the least strength of an edge.
    pair_evidence: ask auto about the direction of each likely link.
    explain: put every cue into the details.
    """

    def method(record: Record) -> Graph:
        steps, views, cues = iter(range(1, VIEWS + _BATCHES + 2)), {}, Cues()

        def advance() -> None:
            progress(next(steps), VIEWS + _BATCHES + 1)

        for name, view in views_of(record):
            views[name] = view
            cues |= view_cues(name, view)
            advance()
        relations = weigh(cues)
        odds = np.full(relations.lean.shape, np.nan)
        for batch in _pairs_to_ask(relations):
            for pair in batch if pair_evidence else ():
                # The data sets the order of the two, so that their places among the columns cannot matter.
                i, j = pair if precedence(*(record.series[:, each] for each in pair)) > 0 else pair[::-1]
                odds[i, j] = log_odds(record.series[:, i], record.series[:, j], breaks)
                odds[j, i] = -odds[i, j]
            advance()
        relations = relations.with_pair_evidence(odds)
        linked, forward = relations.one_way + relations.both, relations.lean > 0
        likely = (linked > _LIKELY) & (forward | (relations.both > relations.one_way))
        # What two channels share at lag 0 is credited to the likelier direction alone.
        strengths, lags, p_values = measured(views, likely, forward)
        edges = likely & (p_values < alpha) & (strengths >= min_strength)
        advance()
        links = relations.links()
        note = _DOUBT if (edges & ~edges.T & (links < 3 * links.T)).any() else ""
        return Graph(links, edges, p_values, lags, note, strength=strengths, details=cues if explain else {})

    return analysed(method, _NEEDS, series, breaks, lag)


def _pairs_to_ask(relations: Relations) -> Iterator[list[list[int]]]:
    """The pairs that may be linked in one direction, in `_BATCHES` lists."""
    pairs = np.argwhere(np.triu(relations.one_way) > _ASKED_FROM)
    likeliest = np.argsort(-relations.one_way[tuple(pairs.T)])[: _ASKED_PER_CHANNEL * len(relations.one_way)]
    return (batch.tolist() for batch in np.array_split(pairs[likeliest], _BATCHES))
