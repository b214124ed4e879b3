"""What the user asked for: ``name:key=value`` specifications, resolved against the registry."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .contract import Array, Dataset, Entry, Method, Recorded, Synthetic
from .errors import InputError, unknown
from .folders import StrPath
from .parameters import convert_all, with_defaults
from .registry import Registry, obstacle

MethodSpec = str | Method | Callable[..., Any]
DatasetSpec = StrPath | Dataset


@dataclass(frozen=True)
class Choice:
    """A method with a value for each parameter. `label` is what the user typed."""

    label: str
    method: Method
    values: dict[str, Any]

    def call(self, x: Array, y: Array, make_rng: Callable[[], object], prepared: object = None) -> object:
        """Call the method, with whichever of ``rng`` and ``prepared`` it takes."""
        method, supplied = self.method, {}
        if "rng" in method.arguments:
            supplied["rng"] = make_rng()
        if method.prepare or "prepared" in method.arguments:
            supplied["prepared"] = prepared
        return method.function(x, y, **self.values, **supplied)

    def prepare(self, series: list[Array]) -> object:
        """The state that the method's `prepare` makes of typical series, given the parameters that it takes."""
        if self.method.prepare is None:
            return None
        slots = inspect.signature(self.method.prepare).parameters
        takes_all = any(slot.kind is slot.VAR_KEYWORD for slot in slots.values())
        return self.method.prepare(series, **{k: v for k, v in self.values.items() if takes_all or k in slots})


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
    given = convert_all(method.name, method.parameters, {**settings, **(values or {})})
    return Choice(label, method, with_defaults(method.name, method.parameters, given))


def choose_methods(specs: MethodSpec | Iterable[MethodSpec], registry: Registry) -> list[Choice]:
    """The methods that `specs` name, each once. ``all`` stands for every available one."""
    chosen: dict[str, Choice] = {}
    for spec in listed(specs):
        every = spec == "all" and spec not in registry.methods
        for each in [name for name, method in registry.methods.items() if not obstacle(method)] if every else [spec]:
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
        from .reading.pair_list import read_pair_list

        return [read_pair_list(found[1])], parse("list" + found[2])[1]
    name, values = parse(os.fspath(spec))
    if name in registry.datasets:
        return [registry.datasets[name]], values
    groups = registry.groups
    if name not in groups:
        raise unknown("dataset", name, [*registry.datasets, *groups])
    return groups[name], values


def _check_available(entry: Entry) -> None:
    if reason := entry.requires and obstacle(entry):
        raise InputError(f"{entry.name} {reason}.")
