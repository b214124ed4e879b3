"""The plan of a run: every method on every trial of every condition."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ..contract import Between
from ..defaults import DEFAULT_TRIALS
from ..errors import InputError
from ..folders import StrPath
from ..plugins.calling import Choice
from ..plugins.parameters import Parameter, as_text
from ..plugins.registry import Registry, load_registry
from .conditions import Condition, choose_conditions
from .selection import choose_methods, listed

MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class Plan:
    """All that decides a cube's contents. `selection` is how the user put it."""

    methods: list[Choice]
    conditions: list[Condition]
    trials: int
    seed: int
    raw: bool
    registry: Registry
    selection: dict[str, Any]

    @property
    def shape(self) -> tuple[int, int, int]:
        """Methods, conditions, and the most trials that a condition has."""
        return (len(self.methods), len(self.conditions), max(each.count(self.trials) for each in self.conditions))

    @property
    def size(self) -> int:
        """The number of calls to a method."""
        return len(self.methods) * sum(condition.count(self.trials) for condition in self.conditions)

    @property
    def command(self) -> str:
        """The command line that asks for this plan."""
        words = ["bench", "run"]
        for option in ("methods", "datasets"):
            words += [f"--{option}", ",".join(self.selection[option])]
        for name, values in self.selection["vary"].items():
            words += ["--vary", f"{name}={','.join(values)}"]
        for plugin in self.selection["plugins"]:
            words += ["--plugin", plugin]
        return shlex.join([*words, "--trials", str(self.trials), "--seed", str(self.seed), *["--raw"] * self.raw])


def make_plan(
    methods: Any,
    datasets: Any,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    vary: Mapping[str, Any] | None = None,
    raw: bool = False,
    plugins: Sequence[StrPath] = (),
) -> Plan:
    """Check a selection and unfold it. Whatever is mistyped or too large is refused here."""
    trials = Parameter("trials", Annotated[int, Between(1)], None).convert(trials)
    seed = Parameter("seed", int, None).convert(seed)
    datasets, plugins = listed(datasets), [plugins] if isinstance(plugins, str) else plugins
    vary = {name: listed(values) for name, values in (vary or {}).items()}
    registry = load_registry(plugins)
    choices = choose_methods(methods, registry)
    selection = {
        "methods": [choice.label for choice in choices],
        "datasets": [spec.name if hasattr(spec, "function") else str(spec) for spec in datasets],
        "vary": {name: [as_text(value) for value in values] for name, values in vary.items()},
        "plugins": [str(plugin) for plugin in plugins],
    }
    plan = Plan(choices, choose_conditions(datasets, vary, registry), trials, seed, bool(raw), registry, selection)
    methods_count, conditions_count, trials_count = plan.shape
    if methods_count * conditions_count * trials_count > MAX_CELLS:
        raise InputError(
            f"{methods_count} methods × {conditions_count:,} conditions × {trials_count:,} trials is past the limit"
            f" of {MAX_CELLS:,} cells. Split the run, or lower --trials."
        )
    return plan
