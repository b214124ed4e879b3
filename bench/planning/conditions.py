"""Unfolding the chosen datasets into conditions: one for each system and combination of values."""

import itertools
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..contract import Dataset, Distortion, Grid, Network, Pair, Record, Recorded, grids_of
from ..cube.schema import is_reserved
from ..errors import BenchWarning, InputError, blamed_on, unknown
from ..plugins.parameters import Parameter, as_text, convert_all, parameters_of, with_defaults
from ..plugins.registry import Registry, missing_requirement
from .selection import choose_datasets, listed

MAX_CONDITIONS = 100_000


@dataclass(frozen=True)
class Condition:
    """A dataset with every parameter set, and the distortions that act on it, in order.

    `shown` holds the values that tell it from its neighbours. `records` are a recorded system's.
    """

    dataset: Dataset
    values: dict[str, Any]
    distortions: tuple[tuple[Distortion, dict[str, Any]], ...]
    shown: dict[str, Any]
    system: str = ""
    records: Sequence[Record] = field(default=(), repr=False)

    @cached_property
    def label(self) -> str:
        """The condition as one could ask for it, with a recorded system after a slash."""
        name = f"{self.dataset.name}/{self.system}" if self.system else self.dataset.name
        return ":".join([name, *(f"{key}={as_text(value)}" for key, value in self.shown.items())])

    @property
    def origin(self) -> str:
        """What the undistorted pairs depend on. Distortions of one pair share it, and so their seeds."""
        return repr((self.dataset.name, self.system, sorted((k, as_text(v)) for k, v in self.values.items())))

    def count(self, trials: int) -> int:
        """The number of trials here, in a run of `trials` to a synthetic condition."""
        return len(self.records) or trials


def choose_conditions(specs: Any, vary: Mapping[str, Any], registry: Registry) -> list[Condition]:
    """The conditions of the datasets in `specs`.

    A dataset's default grid is overridden by `vary`, and both by the values pinned in its specification.
    """
    chosen = choose_datasets(specs, registry)
    distortions = sorted(registry.distortions.values(), key=lambda each: (each.order, each.name))
    shared = {name: parameter for each in distortions for name, parameter in parameters_of(each).items()}
    for entry in [*distortions, *(dataset for datasets, _ in chosen for dataset in datasets)]:
        for name in filter(is_reserved, parameters_of(entry)):
            raise InputError(f"{entry.name}: the cube uses the name {name!r}. Rename that parameter.")
    varied = {name: listed(values) for name, values in vary.items()}
    _check_names(varied, [dataset for datasets, _ in chosen for dataset in datasets], shared)
    grids = []
    for datasets, pinned in chosen:
        _check_names(pinned, datasets, shared)
        asked = varied | {name: [value] for name, value in pinned.items()}
        for dataset in datasets:
            known = shared | parameters_of(dataset)
            for grid in grids_of(dataset):
                grids.append((dataset, {**grid, **{k: v for k, v in asked.items() if k in known}}, known))
    if (count := sum(math.prod(map(len, grid.values())) for _, grid, _ in grids)) > MAX_CONDITIONS:
        raise InputError(f"The plan has {count:,} conditions. The limit is {MAX_CONDITIONS:,}.")
    settings = [(dataset, point) for dataset, grid, known in grids for point in _points(dataset, grid, known)]
    loaded: dict[str, dict[str, list[Record]]] = {}
    conditions = [each for setting in settings for each in _conditions(*setting, distortions, loaded)]
    distinct: dict[str, Condition] = {}
    for condition in conditions:
        first = distinct.setdefault(condition.label, condition).shown
        for name, value in condition.shown.items():
            if " at 0x" in as_text(value) or (callable(value) and value is not first[name]):
                raise InputError(f"{name}={value!r} cannot label a condition. Use a number, text or a named function.")
    for condition in distinct.values():
        for distortion in (each for each, _ in condition.distortions if not each.multichannel):
            for record in condition.records or _example(condition):
                check_distortable(record, distortion, f" of {condition.dataset.name}")
    return list(distinct.values())


def check_distortable(record: Record, distortion: Distortion, whose: str = "") -> None:
    """Refuse a distortion that would drop or misalign a record's further channels."""
    if not distortion.multichannel and (isinstance(record, Network) or record.given is not None):
        raise InputError(
            f"The distortion {distortion.name} takes plain pairs, and cannot carry the further channels{whose}."
            " Its author can make it do so, and declare multichannel=True."
        )


def _example(condition: Condition) -> list[Record]:
    """One draw, to see what kind of record a generator gives. A generator's failure is left for its trials to show."""
    with suppress(Exception, SystemExit):
        if isinstance(drawn := condition.dataset.function(np.random.default_rng(0), **condition.values), Record):
            return [drawn]
    return []


def _check_names(asked: Mapping[str, Any], datasets: list[Dataset], shared: dict[str, Parameter]) -> None:
    known = {*shared, *(name for dataset in datasets for name in parameters_of(dataset))}
    for name in asked:
        if name not in known:
            raise unknown("parameter or distortion", name, sorted(known))
        if name not in shared and (lacking := [each.name for each in datasets if name not in parameters_of(each)]):
            message = f"{name} is not a parameter of {', '.join(lacking)}, and has no effect there."
            warnings.warn(message, BenchWarning, stacklevel=1)


def _points(dataset: Dataset, grid: Grid, known: dict[str, Parameter]) -> Iterator[dict[str, Any]]:
    axes = []
    for name, values in grid.items():
        if not len(values):
            raise InputError(f"Give at least one value for {name}.")
        axes.append([convert_all(dataset.name, known, {name: value})[name] for value in values])
    for combination in itertools.product(*axes):
        yield dict(zip(grid, combination, strict=True))


def _conditions(
    dataset: Dataset, point: dict[str, Any], distortions: list[Distortion], loaded: dict[str, dict[str, list[Record]]]
) -> Iterator[Condition]:
    values = with_defaults(dataset.name, parameters_of(dataset), point)
    shown = {name: value for name, value in values.items() if _differs(value, parameters_of(dataset)[name])}
    active = []
    for distortion in distortions:
        own = parameters_of(distortion)
        changed = {k: point[k] for k in own if k in point and k not in values and _differs(point[k], own[k])}
        if changed:
            if reason := missing_requirement(distortion):
                raise InputError(f"{distortion.name} {reason}.")
            active.append((distortion, with_defaults(distortion.name, own, changed)))
            shown |= changed
    # A default is named too where the dataset's own grid varies it. Labels then stay the same from run to run.
    grids = grids_of(dataset)
    shown = {name: point[name] for name in grids[0] if all(name in grid for grid in grids)} | shown
    bare = Condition(dataset, values, tuple(active), shown)
    if not isinstance(dataset, Recorded):
        yield bare
        return
    if bare.origin not in loaded:
        loaded[bare.origin] = recorded_systems(dataset, values)
    for system, records in loaded[bare.origin].items():
        yield Condition(dataset, values, tuple(active), shown, system, records)


def _differs(value: object, parameter: Parameter) -> bool:
    return as_text(value) != as_text(parameter.default)


def recorded_systems(dataset: Recorded, values: dict[str, Any]) -> dict[str, list[Record]]:
    """Load a recorded dataset's pairs, by system."""
    systems: dict[str, list[Record]] = {}
    with blamed_on(f"The dataset {dataset.name} cannot be loaded."):
        for record in dataset.function(**values):
            # Ragged lists stop here. What else is wrong with a record costs its own trial.
            if isinstance(record, Pair):
                given = None if record.given is None else np.asarray(record.given)
                record = replace(record, cause=np.asarray(record.cause), effect=np.asarray(record.effect), given=given)
            elif isinstance(record, Network):
                record = replace(record, series=np.asarray(record.series), edges=np.asarray(record.edges, float))
            else:
                raise TypeError(f"it must yield bench.Pair or bench.Network objects, not {type(record).__name__}")
            systems.setdefault(str(record.system or dataset.name), []).append(record)
    if not systems:
        raise InputError(f"The dataset {dataset.name} has no pairs.")
    return systems
