"""What every method must do. A rule's docstring tells the author why."""

import math
from collections.abc import Iterator

import numpy as np

from ..contract import Array, Verdict
from ..contract.validation import as_verdict, read_only
from ..errors import describe
from .calling import Choice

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
        if not _close(first.confidence, -second.confidence) or first.decided != second.decided:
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


RULES = [
    gives_a_verdict,
    flips_under_a_swap,
    repeatable,
    scale_free,
    survives_short_input,
    survives_long_input,
    survives_perfect_dependence,
]


def _pairs(n: int = 400) -> Iterator[tuple[Array, Array]]:
    rng = np.random.default_rng(0)
    for noise in (0.05, 0.5):
        x = np.convolve(rng.standard_normal(n), [1, 0.6])[:n]
        yield x, np.convolve(x, rng.standard_normal(6))[:n] + noise * rng.standard_normal(n)


def _ask(choice: Choice, x: Array, y: Array, prepared: object = None) -> Verdict:
    return as_verdict(choice.call(read_only(x), read_only(y), lambda: np.random.default_rng(0), prepared))


def _ask_about(choice: Choice, what: str, x: Array, y: Array) -> None:
    try:
        _ask(choice, x, y)
    except Exception as error:
        raise AssertionError(f"On {what} it failed with {describe(error)}.") from error


def _close(first: float, second: float, tolerance: float = _TOLERANCE) -> bool:
    return math.isclose(first, second, rel_tol=tolerance, abs_tol=1e-12)


def _brief(verdict: Verdict) -> str:
    return f"{verdict.confidence:.6g}{' (undecided)' * (not verdict.decided)}"
