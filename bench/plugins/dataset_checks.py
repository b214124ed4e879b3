"""What every dataset must do, under each of its default conditions. A rule's docstring tells the author why."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..contract import Network, Record
from ..errors import describe


@dataclass(frozen=True)
class Draws:
    """One condition's first `count` trials. `redraw` makes a trial a second time, from the plugin's own code."""

    label: str
    count: int
    draw: Callable[[int], Record]
    redraw: Callable[[int], Record]


def finite(conditions: list[Draws]) -> None:
    """A record is a bench.Pair or a bench.Network, whose series are finite and of one length."""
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


def has_links_to_score(conditions: list[Draws]) -> None:
    """A network needs a known link or a known absence off its diagonal."""
    for condition in conditions:
        if isinstance(record := condition.draw(0), Network) and np.isnan(record.edges).all():
            raise AssertionError(f"Every link of {condition.label} is unknown.")


RULES = [finite, repeatable_from_the_seed, differs_across_trials, has_links_to_score]


def _same(first: Record, second: Record) -> bool:
    return np.array_equal(first.channels, second.channels)
