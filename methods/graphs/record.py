"""What every graph method does first and last: limits, the longest lag, and channels that say nothing new."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from bench import Array, Between, Graph, InputError

from ..common import standardised
from ..stretches import Indices, Stretches
from .correlations import NONE

Lag = Annotated[int, Between(1, 1000)]
Level = Annotated[float, Between(1e-12, 0.5)]

# The correlation matrix grows with the square of channels × lag. At these limits it takes about 300 MB.
MAX_CHANNELS = 1000
MAX_CHANNELS_TIMES_LAG = 2500
# A lag that the user did not set leaves this many times the rows that the method needs.
_MARGIN = 3


@dataclass(frozen=True)
class Record:
    """Standardised channels, none constant and no two the same, with their stretches and the longest lag."""

    series: Array
    stretches: Stretches
    lag: int


@dataclass(frozen=True)
class Needs:
    """What a method asks of a record.

    default_lag: the longest lag unless the user sets one. It is shortened to suit a short or wide record.
    depth: how many times the longest lag a row reaches back.
    rows: the least number of such rows, from the number of channels and the lag.
    """

    default_lag: int
    depth: int
    rows: Callable[[int, int], int]


def analysed(
    method: Callable[[Record], Graph], needs: Needs, series: Array, breaks: Indices | None, lag: int | None
) -> Graph:
    """Apply `method` to the distinct channels of `series`, and give its graph for all of them.

    A constant channel gets no link. Channels that differ only in their units get the same links, and
    none with each other: left in, each would explain the other's links away.
    """
    n, k = series.shape
    _check_size(k, lag or 1)
    stretches = Stretches.of(n, breaks)
    distinct, places, notes = _distinct(series, stretches)

    lag = lag or _default_lag(needs, distinct.shape[1], stretches, MAX_CHANNELS_TIMES_LAG // k)
    if _rows(needs, stretches, lag) < (rows := needs.rows(distinct.shape[1], lag)):
        notes.append(f"Too short: at lag {lag}, this needs at least {rows + needs.depth * lag:,} samples in a row.")
    elif distinct.shape[1] > 1:
        return _for_all_channels(method(Record(distinct, stretches, lag)), places, notes)
    zeros = np.zeros((1, 1))
    nothing = Graph(zeros, edges=zeros > 0, p_value=zeros, lag=zeros, strength=zeros)
    return _for_all_channels(nothing, np.full(k, NONE), notes)


def _rows(needs: Needs, stretches: Stretches, lag: int) -> int:
    return stretches.trimmed(needs.depth * lag)[1].n


def _default_lag(needs: Needs, k: int, stretches: Stretches, limit: int) -> int:
    """The longest lag that leaves rows to spare, and at least half of those that lag 1 leaves."""
    half = _rows(needs, stretches, 1) / 2
    for lag in range(min(needs.default_lag, limit), 1, -1):
        if _rows(needs, stretches, lag) >= max(half, _MARGIN * needs.rows(k, lag)):
            return lag
    return 1


def _check_size(channels: int, lag: int) -> None:
    if channels > MAX_CHANNELS:
        raise InputError(
            f"The graph methods take at most {MAX_CHANNELS:,} channels, and this record has {channels:,}. "
            "Each channel should be a column, and each sample a row."
        )
    if channels * lag > MAX_CHANNELS_TIMES_LAG:
        raise InputError(
            f"With {channels:,} channels the lag can be at most {MAX_CHANNELS_TIMES_LAG // channels}, not {lag}. "
            "Shorten the lag, or choose fewer channels."
        )


def _distinct(series: Array, stretches: Stretches) -> tuple[Array, Indices, list[str]]:
    """The distinct channels, standardised; each channel's place among them, or `NONE`; and notes on the others."""
    channels = np.array(series.T, float, order="C")
    # A channel that changes only at the breaks, such as a subject's number, is constant too.
    changes = channels[:, 1:] != channels[:, :-1]
    changes[:, stretches.starts[1:] - 1] = False
    varying = changes.any(axis=1)
    for channel, varies in zip(channels, varying, strict=True):
        channel[:] = stretches.levelled(standardised(channel)) if varies else 0
    same = np.abs(channels @ channels.T) > (1 - 1e-11) * len(series)
    kept, positions = np.unique(same.argmax(axis=1)[varying], return_inverse=True)
    places = np.full(len(channels), NONE)
    places[varying] = positions
    notes = ["A channel that is constant has no links."] * (not varying.all())
    if len(kept) < len(positions):
        notes.append("Some channels are the same apart from their units, so they are given the same links.")
    return channels[kept].T, places, notes


def _for_all_channels(graph: Graph, places: Indices, notes: list[str]) -> Graph:
    tested = (places[:, None] != places) & (places[:, None] != NONE) & (places != NONE)
    untested: dict[str, Any] = {"score": 0.0, "edges": False, "p_value": 1.0, "lag": np.nan, "strength": 0.0}
    arrays: dict[str, Any] = {
        name: np.where(tested, getattr(graph, name)[places[:, None], places], value) for name, value in untested.items()
    }
    details = {name: np.where(tested, each[places[:, None], places], np.nan) for name, each in graph.details.items()}
    return replace(graph, **arrays, details=details, note=" ".join([*notes, graph.note]).strip())
