"""The methods, datasets and distortions that the plugins offer, by name."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

from ..contract import Dataset, Distortion, Entry, Method, Recorded, Synthetic
from ..errors import BenchWarning, InputError, install_command
from ..folders import StrPath
from . import discovery
from .parameters import parameters_of
from .program import Program

_HOOKS: dict[str, tuple[type[Entry], ...]] = {
    "methods": (Method,),
    "datasets": (Synthetic, Recorded),
    "distortions": (Distortion,),
}


@dataclass(frozen=True)
class Registry:
    """Everything on offer."""

    methods: dict[str, Method]
    datasets: dict[str, Dataset]
    distortions: dict[str, Distortion]

    @property
    def groups(self) -> dict[str, list[Dataset]]:
        """The datasets of each group. ``all`` holds those that can run as things stand."""
        groups: dict[str, list[Dataset]] = {}
        for dataset in self.datasets.values():
            for group in dataset.groups:
                groups.setdefault(group, []).append(dataset)
        groups["all"] = [
            dataset
            for dataset in self.datasets.values()
            if not missing_requirement(dataset) and not (isinstance(dataset, Recorded) and dataset.on_request)
        ]
        return groups


def load_registry(files: Sequence[StrPath] = ()) -> Registry:
    """What the installed plugins offer, together with the plugin `files`."""
    if not files:
        return _installed_registry()
    manager = discovery.from_files(files)
    return _index({kind: [*_installed(kind), *discovery.gather(f"bench_{kind}", manager)] for kind in _HOOKS})


def missing_requirement(entry: Entry) -> str:
    """Why `entry` cannot run here, or nothing if it can."""
    missing = [name for name in entry.requires if find_spec(name.partition(".")[0]) is None]
    if isinstance(entry.function, Program) and not entry.function.executable:
        missing.append(f"the program {entry.function.command[0]}")
    if not missing:
        return ""
    remedy = f": {install_command(entry.extra)}" if entry.extra else ""
    return f"needs {', '.join(missing)}, which is not installed{remedy}"


@cache
def _installed(kind: str) -> list[tuple[str, Any]]:
    return list(discovery.gather(f"bench_{kind}", discovery.installed()))


@cache
def _installed_registry() -> Registry:
    return _index({kind: _installed(kind) for kind in _HOOKS})


def _index(offers: dict[str, list[tuple[str, Any]]]) -> Registry:
    tables: dict[str, dict[str, Any]] = {kind: {} for kind in offers}
    owners: dict[str, str] = {}
    for kind, entries in offers.items():
        for plugin, entry in entries:
            if not isinstance(entry, _HOOKS[kind]):
                wanted = " or ".join(f"bench.{option.__name__}" for option in _HOOKS[kind])
                message = f"The plugin {plugin} lists {entry!r} among its {kind}, where a {wanted} belongs."
                warnings.warn(message, BenchWarning, stacklevel=1)
                continue
            claims = [f"the {kind[:-1]} {entry.name!r}"]
            if isinstance(entry, Distortion):
                claims += [f"the distortion parameter {name!r}" for name in parameters_of(entry)]
            for claim in claims:
                if claim in owners:
                    raise InputError(f"Both {owners[claim]} and {plugin} register {claim}. Rename one.")
                owners[claim] = plugin
            tables[kind][entry.name] = entry
    return Registry(**tables)
