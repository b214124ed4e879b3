"""Named checks of the contract, for ``bench check`` and for pytest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..contract import Recorded, Synthetic
from ..errors import InputError, blamed_on, describe, unknown
from ..folders import StrPath
from ..plugins import dataset_checks, method_checks
from ..plugins.registry import load_registry
from .conditions import choose_conditions
from .sampling import trial_record
from .selection import DatasetSpec, MethodSpec, as_pair_list, choose_method, listed, parse


@dataclass(frozen=True)
class Check:
    """One rule, applied to one method or dataset. Calling it raises an AssertionError that explains a failure."""

    subject: str
    rule: Callable[[Any], None]
    target: Any

    def __str__(self) -> str:
        return f"{self.subject}: {self.rule.__name__.replace('_', ' ')}"

    def __call__(self) -> None:
        try:
            self.rule(self.target)
        except AssertionError as error:
            raise AssertionError(f"{error} {self.rule.__doc__}") from error
        except Exception as error:
            raise AssertionError(f"It raised {describe(error)}. {self.rule.__doc__}") from error


def checks(
    subjects: MethodSpec | DatasetSpec | Iterable[MethodSpec | DatasetSpec], *, plugins: Sequence[StrPath] = ()
) -> list[Check]:
    """The checks for methods, datasets or groups, given by name or as objects.

    For pytest: ``@pytest.mark.parametrize("check", bench.checks("my-method"), ids=str)``.
    """
    registry, found = load_registry(plugins), []
    for subject in listed(subjects):
        is_dataset = isinstance(subject, Synthetic | Recorded) or bool(as_pair_list(subject))
        is_method = not is_dataset
        if isinstance(subject, str) and not is_dataset:
            name, datasets = parse(subject)[0], [*registry.datasets, *registry.groups]
            is_method, is_dataset = name in registry.methods, name in datasets
            if name.endswith(".py"):
                raise InputError(f"Name the method or dataset to check, and give its file as --plugin {name}.")
            if not is_method and not is_dataset:
                raise unknown("method or dataset", name, [*registry.methods, *datasets])
        if is_method:
            choice = choose_method(subject, registry)
            with blamed_on(f"{choice.label} cannot be trained."):
                choice = choice.trained_on(partial(method_checks.training_records, choice.method))
            rules = method_checks.rules_for(choice.method)
            found += [Check(choice.label, rule, choice) for rule in rules]
        if is_dataset:
            conditions = choose_conditions(subject, {}, registry)
            reloaded = {each.label: each for each in choose_conditions(subject, {}, registry)}
            for dataset in dict.fromkeys(condition.dataset for condition in conditions):
                own = [
                    dataset_checks.Draws(
                        each.label,
                        each.count(2),
                        partial(trial_record, each, 0),
                        partial(trial_record, reloaded.get(each.label, each), 0),
                    )
                    for each in conditions
                    if each.dataset is dataset
                ]
                found += [Check(dataset.name, rule, own) for rule in dataset_checks.RULES]
    return found
