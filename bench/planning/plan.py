"""The plan of a run: every method on every trial of every condition."""

import inspect
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ..contract import Between, Network
from ..defaults import DEFAULT_NETWORK_TRIALS, DEFAULT_TRIALS
from ..errors import InputError, unknown
from ..folders import StrPath
from ..plugins.calling import Choice
from ..plugins.parameters import Parameter, as_text, parameters_of
from ..plugins.registry import Registry, load_registry
from .conditions import Condition, choose_conditions
from .selection import choose_datasets, choose_methods, listed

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
    trials: int | None = None,
    seed: int = 0,
    vary: Mapping[str, Any] | None = None,
    raw: bool = False,
    plugins: Sequence[StrPath] = (),
) -> Plan:
    """Check a selection and unfold it. Whatever is mistyped or too large is refused here."""
    seed = Parameter("seed", int, None).convert(seed)
    datasets, plugins = listed(datasets), [plugins] if isinstance(plugins, str) else plugins
    vary = {name: listed(values) for name, values in (vary or {}).items()}
    registry = load_registry(plugins)
    for name in (name for name, values in vary.items() if not values):
        raise InputError(f"Give at least one value for {name}.")
    # A name is a dataset's or a distortion's parameter if it can be, and otherwise a method's.
    entries = [
        *registry.distortions.values(),
        *(each for group, _ in choose_datasets(datasets, registry) for each in group),
    ]
    of_data = {name for entry in entries for name in parameters_of(entry)}
    choices = choose_methods(methods, registry, {name: vary[name] for name in vary if name not in of_data})
    sweeps = {key for each in choices for name in each.swept for key in (name, f"{each.method.name}.{name}")}
    for name in (name for name in vary if name not in of_data | sweeps):
        if any(name.rpartition(".")[2] in choice.values for choice in choices):
            raise InputError(f"{name} cannot be varied, since each method that has it is given a value in its name.")
        raise unknown("parameter or distortion", name, sorted(of_data.union(*(choice.values for choice in choices))))
    selection = {
        "methods": list(dict.fromkeys(choice.label.rsplit(":", len(choice.swept))[0] for choice in choices)),
        "datasets": [spec.name if hasattr(spec, "function") else str(spec) for spec in datasets],
        "vary": {name: [as_text(value) for value in values] for name, values in vary.items()},
        "plugins": [str(plugin) for plugin in plugins],
    }
    conditions = choose_conditions(datasets, {name: vary[name] for name in vary if name in of_data}, registry)
    if trials is None:
        simulated = [each.dataset.function for each in conditions if not each.records]
        trials = DEFAULT_NETWORK_TRIALS if simulated and all(map(_draws_networks, simulated)) else DEFAULT_TRIALS
    trials = int(Parameter("trials", Annotated[int, Between(1)], None).convert(trials))
    plan = Plan(choices, conditions, trials, seed, bool(raw), registry, selection)
    methods_count, conditions_count, trials_count = plan.shape
    if methods_count * conditions_count * trials_count > MAX_CELLS:
        raise InputError(
            f"{methods_count} methods × {conditions_count:,} conditions × {trials_count:,} trials is past the limit"
            f" of {MAX_CELLS:,} cells. Split the run, or lower --trials."
        )
    return plan


def _draws_networks(generator: Callable[..., Any]) -> bool:
    return inspect.signature(generator).return_annotation in (Network, "Network", "bench.Network")
