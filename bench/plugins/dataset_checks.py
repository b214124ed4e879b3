"""What every dataset must do, under each of its default conditions. A rule's docstring tells the author why."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..contract import Pair
from ..errors import describe


@dataclass(frozen=True)
class Draws:
    """One condition's first `count` trials. `redraw` makes a trial a second time, from the plugin's own code."""

    label: str
    count: int
    draw: Callable[[int], Pair]
    redraw: Callable[[int], Pair]


def finite(conditions: list[Draws]) -> None:
    """A pair is a bench.Pair of two finite, one-dimensional series of one length."""
    for condition in conditions:
        for trial in range(condition.count):
            try:
                condition.draw(trial)
            except Exception as error:
                raise AssertionError(f"Trial {trial} of {condition.label} failed with {describe(error)}.") from error


def repeatable_from_the_seed(conditions: list[Draws]) -> None:
    """Draw everything from the rng that is passed in, or methods will not see the same pairs."""
    for condition in conditions:
        if not all(_same(condition.draw(trial), condition.redraw(trial)) for trial in range(condition.count)):
            raise AssertionError(f"{condition.label} gave other data the second time.")


def differs_across_trials(conditions: list[Draws]) -> None:
    """Repeats of one pair would pass for independent evidence."""
    for condition in conditions:
        if condition.count > 1 and _same(condition.draw(0), condition.draw(1)):
            raise AssertionError(f"The first two trials of {condition.label} are the same.")


RULES = [finite, repeatable_from_the_seed, differs_across_trials]


def _same(first: Pair, second: Pair) -> bool:
    return np.array_equal(first.cause, second.cause) and np.array_equal(first.effect, second.effect)
