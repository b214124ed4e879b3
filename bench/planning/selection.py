"""What the user asked for: ``name:key=value`` specifications, resolved against the registry."""

import inspect
import itertools
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..contract import Dataset, Entry, GraphMethod, Method, Recorded, Synthetic
from ..errors import InputError, unknown
from ..folders import StrPath
from ..plugins.calling import Choice
from ..plugins.parameters import SUPPLIED_TO_GRAPHS, Parameter, as_text, convert_all, parameters_of, with_defaults
from ..plugins.program import Program
from ..plugins.registry import Registry, missing_requirement

MethodSpec = str | Method | Callable[..., Any]
DatasetSpec = StrPath | Dataset

MAX_VARIANTS = 10_000


def parse(spec: str) -> tuple[str, dict[str, str]]:
    """Split ``name:key=value:key=value``."""
    name, *settings = (part.strip() for part in spec.split(":"))
    values: dict[str, str] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or not key or not value:
            raise InputError(f"{spec!r}: write each parameter as {name}:key=value, not {setting!r}.")
        if key in values:
            raise InputError(f"{spec!r} sets {key} twice.")
        values[key] = value
    return name, values


def as_pair_list(spec: object) -> re.Match[str] | None:
    """The path and the ``:key=value`` settings, if `spec` names a list of pairs."""
    return re.fullmatch(r"(?is)(.*\.toml)(|:.*)", str(spec))


def listed(specs: Any) -> list[Any]:
    """One specification or several, with comma-separated text taken apart."""
    flat: list[Any] = []
    for spec in specs if isinstance(specs, Iterable) and not isinstance(specs, str) else [specs]:
        flat += filter(None, map(str.strip, spec.split(","))) if isinstance(spec, str) else [spec]
    return flat


def choose_method(spec: MethodSpec, registry: Registry, values: Mapping[str, object] | None = None) -> Choice:
    """The method that `spec` names, with its parameters checked. `values` sets more of them."""
    label, method, settings = _method_of(spec, registry)
    _check_available(method)
    asked = {**settings, **(values or {})}
    known = {name: Parameter(name, Any, None) for name in asked} if takes_anything(method) else parameters_of(method)
    return Choice(label, method, with_defaults(method.name, known, convert_all(method.name, known, asked)))


def takes_anything(method: Method) -> bool:
    """Whether the method is a program that does not declare its parameters."""
    return isinstance(method.function, Program) and not method.function.declared


def choose_methods(
    specs: MethodSpec | Iterable[MethodSpec], registry: Registry, sweeps: Mapping[str, list[Any]] | None = None
) -> list[Choice]:
    """The methods that `specs` name, each once. ``all`` stands for every available one.

    `sweeps` gives values by ``parameter`` or ``method.parameter``. A method that has one is chosen for each value.
    """
    chosen: dict[str, Choice] = {}
    for spec in listed(specs):
        every = spec == "all" and spec not in registry.methods
        for each in (
            [name for name, method in registry.methods.items() if not missing_requirement(method)] if every else [spec]
        ):
            for choice in _variants(each, registry, sweeps or {}):
                first, method = chosen.setdefault(choice.label, choice).method, choice.method
                if (first.function, first.prepare, first.train) != (method.function, method.prepare, method.train):
                    raise InputError(f"Two different methods are named {choice.label!r}. Rename one.")
    if not chosen:
        raise InputError("Name at least one method. `bench list` shows them.")
    return list(chosen.values())


def _variants(spec: MethodSpec, registry: Registry, sweeps: Mapping[str, list[Any]]) -> Iterator[Choice]:
    """The method for each combination of the swept parameters that it has and that `spec` leaves open."""
    label, method, pinned = _method_of(spec, registry)
    own = {key: key.removeprefix(f"{method.name}.") for key in sweeps}
    own = {
        key: name
        for key, name in own.items()
        if name not in pinned and (name in parameters_of(method) or (takes_anything(method) and "." not in name))
    }
    if math.prod(len(sweeps[key]) for key in own) > MAX_VARIANTS:
        raise InputError(f"{label} would be run with more than {MAX_VARIANTS:,} combinations of parameters.")
    for values in itertools.product(*(sweeps[key] for key in own)):
        choice = choose_method(spec, registry, dict(zip(own.values(), values, strict=True)))
        swept = {name: as_text(choice.values[name]) for name in own.values()}
        yield replace(choice, label=label + "".join(f":{name}={text}" for name, text in swept.items()), swept=swept)


def _method_of(spec: MethodSpec, registry: Registry) -> tuple[str, Method, dict[str, str]]:
    """The label, the method, and the values that `spec` pins."""
    if not isinstance(spec, str):
        method = spec if isinstance(spec, Method) else _wrapped(spec)
        return method.name, method, {}
    name, settings = parse(spec)
    if name not in registry.methods:
        raise unknown("method", name, registry.methods)
    return spec, registry.methods[name], settings


def _wrapped(function: Callable[..., Any]) -> Method:
    """A bare function as a method. One that needs a single array is a graph method."""
    method = Method(getattr(function, "__name__", "method"), function)
    slots = list(inspect.signature(function).parameters.values())
    if not slots or slots[0].kind is slots[0].VAR_POSITIONAL or isinstance(function, Program):
        return method
    has_y = len(slots) > 1 and slots[1].default is slots[1].empty and slots[1].kind <= slots[1].VAR_POSITIONAL
    return method if has_y and slots[1].name not in SUPPLIED_TO_GRAPHS else GraphMethod(method.name, function)


def choose_datasets(
    specs: DatasetSpec | Iterable[DatasetSpec], registry: Registry
) -> list[tuple[list[Dataset], dict[str, str]]]:
    """For each of `specs`, its dataset or its group's datasets, and the values that it pins."""
    chosen = [_datasets_of(spec, registry) for spec in listed(specs)]
    if not chosen:
        raise InputError("Name at least one dataset. `bench list` shows them.")
    named: dict[str, Dataset] = {}
    for datasets, _ in chosen:
        for dataset in datasets:
            _check_available(dataset)
            if named.setdefault(dataset.name, dataset) is not dataset:
                raise InputError(f"Two different datasets are named {dataset.name!r}. Rename one.")
    return chosen


def _datasets_of(spec: DatasetSpec, registry: Registry) -> tuple[list[Dataset], dict[str, str]]:
    if isinstance(spec, Synthetic | Recorded):
        return [spec], {}
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"A dataset is a name, a bench.Synthetic or a bench.Recorded, not {spec!r}.")
    if found := as_pair_list(os.fspath(spec)):
        from ..reading.pair_list import read_pair_list

        return [read_pair_list(found[1])], parse("list" + found[2])[1]
    name, values = parse(os.fspath(spec))
    if name in registry.datasets:
        return [registry.datasets[name]], values
    groups = registry.groups
    if name not in groups:
        raise unknown("dataset", name, [*registry.datasets, *groups])
    return groups[name], values


def _check_available(entry: Entry) -> None:
    if reason := missing_requirement(entry):
        raise InputError(f"{entry.name} {reason}.")
