"""What every dataset must do, under each of its default conditions. A rule's docstring tells the author why."""

import numpy as np

from ..conditions import Condition, recorded_systems
from ..contract import Pair, Recorded
from ..errors import describe
from ..sampling import trial_pair


def finite(conditions: list[Condition]) -> None:
    """A pair is a bench.Pair of two finite, one-dimensional series of one length."""
    for condition in conditions:
        for trial in range(condition.count(2)):
            try:
                trial_pair(condition, 0, trial)
            except Exception as error:
                raise AssertionError(f"Trial {trial} of {condition.label} failed with {describe(error)}.") from error


def repeatable_from_the_seed(conditions: list[Condition]) -> None:
    """Draw everything from the rng that is passed in, or methods will not see the same pairs."""
    dataset = conditions[0].dataset
    again = recorded_systems(dataset, conditions[0].values) if isinstance(dataset, Recorded) else {}
    for condition in conditions:
        if not condition.pairs:
            same = _same(trial_pair(condition, 0, 0), trial_pair(condition, 0, 0))
        else:
            reloaded = again.get(condition.system, [])
            same = condition.values != conditions[0].values or (
                len(reloaded) == len(condition.pairs) and all(map(_same, condition.pairs, reloaded))
            )
        if not same:
            raise AssertionError(f"{condition.label} gave other data the second time.")


def differs_across_trials(conditions: list[Condition]) -> None:
    """Repeats of one pair would pass for independent evidence."""
    for condition in conditions:
        if condition.count(2) > 1 and _same(trial_pair(condition, 0, 0), trial_pair(condition, 0, 1)):
            raise AssertionError(f"The first two trials of {condition.label} are the same.")


RULES = [finite, repeatable_from_the_seed, differs_across_trials]


def _same(first: Pair, second: Pair) -> bool:
    return np.array_equal(first.cause, second.cause) and np.array_equal(first.effect, second.effect)
