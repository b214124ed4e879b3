"""What the user asked for: ``name:key=value`` specifications, resolved against the registry."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..contract import Dataset, Entry, Method, Recorded, Synthetic
from ..errors import InputError, unknown
from ..folders import StrPath
from ..plugins.calling import Choice
from ..plugins.parameters import convert_all, parameters_of, with_defaults
from ..plugins.registry import Registry, missing_requirement

MethodSpec = str | Method | Callable[..., Any]
DatasetSpec = StrPath | Dataset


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
    settings: dict[str, str] = {}
    if isinstance(spec, str):
        name, settings = parse(spec)
        if name not in registry.methods:
            raise unknown("method", name, registry.methods)
        label, method = spec, registry.methods[name]
    else:
        method = spec if isinstance(spec, Method) else Method(getattr(spec, "__name__", "method"), spec)
        label = method.name
    _check_available(method)
    given = convert_all(method.name, parameters_of(method), {**settings, **(values or {})})
    return Choice(label, method, with_defaults(method.name, parameters_of(method), given))


def choose_methods(specs: MethodSpec | Iterable[MethodSpec], registry: Registry) -> list[Choice]:
    """The methods that `specs` name, each once. ``all`` stands for every available one."""
    chosen: dict[str, Choice] = {}
    for spec in listed(specs):
        every = spec == "all" and spec not in registry.methods
        for each in (
            [name for name, method in registry.methods.items() if not missing_requirement(method)] if every else [spec]
        ):
            choice = choose_method(each, registry)
            first = chosen.setdefault(choice.label, choice).method
            if (first.function, first.prepare) != (choice.method.function, choice.method.prepare):
                raise InputError(f"Two different methods are named {choice.label!r}. Rename one.")
    if not chosen:
        raise InputError("Name at least one method. `bench list` shows them.")
    return list(chosen.values())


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
    if reason := entry.requires and missing_requirement(entry):
        raise InputError(f"{entry.name} {reason}.")
