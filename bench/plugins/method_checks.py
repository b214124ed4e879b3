"""What every method must do. A rule's docstring tells the author why."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..contract import Array, Graph, GraphMethod, Method, Network, Pair, Record, Verdict
from ..contract.validation import read_only
from ..errors import describe
from .calling import Choice, Context

# Loose enough for an iterative solver.
_TOLERANCE = 1e-3


def gives_a_verdict(choice: Choice) -> None:
    """A method returns a finite number or a bench.Verdict, and must copy an array before it changes it."""
    series = [read_only(each) for pair in _pairs() for each in pair]
    for prepared in [None, choice.prepare(series)][: 1 + bool(choice.method.prepare)]:
        _ask(choice, series[0], series[1], prepared)


def flips_under_a_swap(choice: Choice) -> None:
    """The runner swaps pairs by a coin, so a method that favours an argument scores as noise."""
    for x, y in _pairs():
        first, second = _ask(choice, x, y), _ask(choice, y, x)
        if not _close(first.confidence, -second.confidence) or first.swapped().relation != second.relation:
            raise AssertionError(f"For (x, y) it gave {_brief(first)}, and for (y, x) {_brief(second)}.")


def repeatable(choice: Choice) -> None:
    """Take randomness from a parameter named rng, and keep no state between calls."""
    x, y = next(_pairs())
    first, second = _ask(choice, x, y), _ask(choice, x, y)
    if not _close(first.confidence, second.confidence, 1e-12):
        raise AssertionError(f"The same pair gave {first.confidence!r} and then {second.confidence!r}.")


def scale_free(choice: Choice) -> None:
    """The runner gives each series a random scale. If units matter, declare Method(..., scale_free=False)."""
    for x, y in _pairs():
        first, second = _ask(choice, x, y), _ask(choice, 1e3 * x, y / 70)
        if not _close(first.confidence, second.confidence):
            raise AssertionError(f"It gave {_brief(first)}, and in other units {_brief(second)}.")


def survives_short_input(choice: Choice) -> None:
    """For a series that is too short, return bench.Verdict(0.0, decided=False, note="...")."""
    for n in (2, 3, 5, 8, 12, 20):
        _ask_about(choice, f"{n} samples", *next(_pairs(n)))


def survives_long_input(choice: Choice) -> None:
    """Recorded datasets are used whole, and some have over 100,000 samples."""
    _ask_about(choice, "100,000 samples", *next(_pairs(100_000)))


def survives_perfect_dependence(choice: Choice) -> None:
    """Noiseless data makes matrices singular and residuals zero, and several datasets are noiseless."""
    x, _ = next(_pairs())
    copies = {
        "a copy": x,
        "a multiple": -2 * x,
        "an exact delay": np.r_[0, x[:-1]],
        "an exact filter": np.convolve(x, [1, 2, -1])[: len(x)],
    }
    for what, y in copies.items():
        _ask_about(choice, what, x, y)


def gives_a_graph(choice: Choice) -> None:
    """A graph method returns a (k, k) array or a bench.Graph, and must copy an array before it changes it."""
    channels = _network()
    for prepared in [None, choice.prepare(list(map(read_only, channels)))][: 1 + bool(choice.method.prepare)]:
        choice.graph(channels, Context(prepared=prepared))


def ignores_the_order_of_channels(choice: Choice) -> None:
    """The runner shuffles the channels, so a method that favours a column scores as noise."""
    channels, order = _network(), [2, 0, 3, 1]
    _compare(choice.graph(channels), choice.graph([channels[place] for place in order]), "in another order", order)


def repeatable_on_a_network(choice: Choice) -> None:
    """Take randomness from a parameter named rng, and keep no state between calls."""
    _compare(choice.graph(_network()), choice.graph(_network()), "the second time", tolerance=1e-12)


def scale_free_on_a_network(choice: Choice) -> None:
    """The runner gives each channel a random scale. If units matter, declare GraphMethod(..., scale_free=False)."""
    rescaled = [channel * unit for channel, unit in zip(_network(), (1e3, 1 / 70, 1, 8), strict=True)]
    _compare(choice.graph(_network()), choice.graph(rescaled), "in other units")


def survives_dependent_channels(choice: Choice) -> None:
    """Recorded networks have channels that are copies or sums of others, and some simulated ones are noiseless."""
    channels = _network()
    choice.graph([*channels, 2 * channels[0], channels[1] - channels[2], np.r_[0, channels[3][:-1]]])


def rules_for(method: Method) -> list[Callable[[Choice], None]]:
    """The rules that a method must keep."""
    if isinstance(method, GraphMethod):
        units = [scale_free_on_a_network] * method.scale_free
        return [
            gives_a_graph,
            ignores_the_order_of_channels,
            repeatable_on_a_network,
            *units,
            survives_dependent_channels,
        ]
    surviving = [survives_short_input, survives_long_input, survives_perfect_dependence]
    return [gives_a_verdict, flips_under_a_swap, repeatable, *[scale_free] * method.scale_free, *surviving]


def training_records(method: Method) -> list[Record]:
    """Labelled records for a method that must be trained before it is checked."""
    if isinstance(method, GraphMethod):
        edges = np.array([[0, 1, 0, 1], [0, 0, 1, 0], [0] * 4, [0] * 4], float)
        return [Network(np.transpose(_network(seed)), edges) for seed in range(1, 41)]
    return [Pair(*pair) for seed in range(1, 21) for pair in _pairs(seed=seed)]


def _network(seed: int = 0) -> list[Array]:
    """A chain of three channels, and a fourth that the first drives too."""
    channels = np.random.default_rng(seed).standard_normal((4, 400))
    for cause, effect, lag, gain in ((0, 1, 1, 0.8), (1, 2, 2, 0.6), (0, 3, 1, -0.5)):
        channels[effect, lag:] += gain * channels[cause, :-lag]
    return list(channels)


def _compare(
    first: Graph, second: Graph, how: str, order: Sequence[int] = range(4), tolerance: float = _TOLERANCE
) -> None:
    for (i, source), (j, target) in itertools.permutations(enumerate(order), 2):
        ours, theirs = first.score[source, target], second.score[i, j]
        if not _close(ours, theirs, tolerance):
            raise AssertionError(f"It gave the link {source} → {target} a score of {ours:.9g}, and {how} {theirs:.9g}.")
        if first.edges is not None and second.edges is not None and first.edges[source, target] != second.edges[i, j]:
            raise AssertionError(f"Its call on the link {source} → {target} changed {how}.")


def _pairs(n: int = 400, seed: int = 0) -> Iterator[tuple[Array, Array]]:
    rng = np.random.default_rng(seed)
    for noise in (0.05, 0.5):
        x = np.convolve(rng.standard_normal(n), [1, 0.6])[:n]
        yield x, np.convolve(x, rng.standard_normal(6))[:n] + noise * rng.standard_normal(n)


def _ask(choice: Choice, x: Array, y: Array, prepared: object = None) -> Verdict:
    return choice.verdict([x, y], Context(prepared=prepared))


def _ask_about(choice: Choice, what: str, x: Array, y: Array) -> None:
    try:
        _ask(choice, x, y)
    except Exception as error:
        raise AssertionError(f"On {what} it failed with {describe(error)}.") from error


def _close(first: float, second: float, tolerance: float = _TOLERANCE) -> bool:
    return math.isclose(first, second, rel_tol=tolerance, abs_tol=1e-12)


def _brief(verdict: Verdict) -> str:
    return f"{verdict.confidence:.6g}{f' ({verdict.relation})' * (not verdict.decided)}"
