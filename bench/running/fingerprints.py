"""What a plugin's code consists of: its own source, the local modules that it imports, and its libraries."""

import dis
import io
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
from packaging.requirements import Requirement

from ..plugins.imports import ANY_METHOD, imported_by, is_installed
from .definitions import relevant_source

# A package's data files, such as weights, count up to this size. Larger ones count once a worker reads them.
_LARGEST_DATA = 2**24
# The framework's files that decide a trial's result.
_FRAMEWORK = (
    "contract/*.py",
    "plugins/calling.py",
    "planning/sampling.py",
    "running/trials.py",
    "running/rows.py",
    "running/journal.py",
)


@dataclass
class _Unit:
    """A top-level package, or a module with its `source`."""

    digest: str = ""
    imports: set[str] = field(default_factory=set)
    source: bytes = b""


class CodeFingerprints:
    """Fingerprints plugins' objects, and keeps the local source and the library versions that went into that.

    Workers import from `modules`, not from disk. So an edit in mid-run cannot get into results
    filed under the old digest, and a cluster needs no copy of a plugin file.
    """

    def __init__(self) -> None:
        self.modules: dict[str, tuple[str, bytes]] = {}
        self.versions = _versions(["numpy"])
        # The installed plugins that were reached, which a cluster's nodes must have in the same form.
        self.installed = {"bench"}
        files = [path for pattern in _FRAMEWORK for path in sorted(Path(__file__).parents[1].glob(pattern))]
        self._units = {"bench": _Unit(digest(*(path.read_bytes() for path in files)), {"numpy"})}

    def fingerprint(self, thing: object, requires: Any = ()) -> tuple[str, set[str]]:
        """A digest of `thing` and of all that it imports, and the top-level names of those imports."""
        buffer = io.BytesIO()
        pickler = _NotingPickler(buffer)
        pickler.dump(thing)
        waiting = {
            name if name == ANY_METHOD else name.partition(".")[0] for name in (*pickler.modules, *requires, "bench")
        }
        reached: dict[str, str] = {}
        while waiting:
            name = waiting.pop()
            if name not in self._units:
                self._units[name] = self._read(name)
            reached[name] = self._units[name].digest
            waiting |= self._units[name].imports - reached.keys()
        for name, used in pickler.definitions.items():
            # In a plugin of one file that nothing else imports, only the code that `thing` can reach counts.
            imported = any(name in self._units[other].imports for other in reached) or name in requires
            if name in reached and (source := self._units[name].source) and not imported and "" not in used:
                reached[name] = digest(relevant_source(source, used))
        return digest(buffer.getvalue(), sorted(reached.items())), set(reached)

    def _read(self, name: str) -> _Unit:
        if name == ANY_METHOD:
            return _Unit(imports=_plugin_packages())
        if name == "__main__" or name in sys.stdlib_module_names:
            return _Unit()
        if not (places := _places(name)):
            return _Unit()
        installed = is_installed(str(places[0]))
        # An installed plugin is read like a local one, since a reinstall may keep its version.
        if installed and name not in _plugin_packages():
            versions = _versions([name] if _distribution(name) else _distributions_by_module().get(name, []))
            self.versions |= versions
            return _Unit(digest(sorted(versions.items())))
        unit, contents = _Unit(), []
        self.installed |= {name} if installed else set()
        for module, path in _files(name, places):
            content = path.read_bytes()
            contents += [module, content]
            if path.suffix == ".py":
                unit.imports |= imported_by(content)
                if not installed:
                    self.modules[module] = (str(path), content)
        unit.digest = digest(*contents)
        unit.source = places[0].read_bytes() if places[0].suffix == ".py" else b""
        return unit


def digest(*parts: object) -> str:
    """A short hash of bytes and of plain values."""
    hashed = sha256()
    for part in parts:
        hashed.update(sha256(part if isinstance(part, bytes | memoryview) else repr(part).encode()).digest())
    return hashed.hexdigest()[:32]


class _NotingPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the modules that the pickled functions and classes come from or import."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()
        # By module, the top-level names that are used. "" stands for the whole module.
        self.definitions: dict[str, set[str]] = {}

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, ModuleType):
            self.modules.add(thing.__name__)
            self.definitions.setdefault(thing.__name__, set()).add("")
        elif isinstance(thing, CodeType):
            self.modules |= {step.argval for step in dis.get_instructions(thing) if step.opname == "IMPORT_NAME"}
            self.modules |= {ANY_METHOD} if {"infer", "discover"} & set(thing.co_names) else set()
        elif callable(thing):
            module = str(getattr(thing, "__module__", None) or "builtins")
            self.modules |= {ANY_METHOD if module.startswith("bench.inference") else module}
            self.definitions.setdefault(module, set()).add(str(getattr(thing, "__qualname__", "")).partition(".")[0])
        reduced = super().reducer_override(thing)
        if isinstance(thing, type) and isinstance(reduced, tuple):
            # cloudpickle gives a class from a script a random identity, which would make each run's key new.
            rebuild, arguments, *rest = reduced
            return rebuild, tuple(each for each in arguments if not re.fullmatch("[0-9a-f]{32}", str(each))), *rest
        return reduced


def package_digest(name: str) -> str:
    """A digest of a package's files as they are on this machine."""
    return digest(*(part for module, path in _files(name, _places(name)) for part in (module, path.read_bytes())))


def _places(name: str) -> list[Path]:
    """A top-level module's file, or a package's folders."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return []
    places = spec.submodule_search_locations or [spec.origin or ""] if spec else []
    return [Path(place) for place in places if place and Path(place).exists()]


def _files(package: str, places: list[Path]) -> Iterator[tuple[str, Path]]:
    for place in places:
        if place.is_file():
            yield package, place
        for path in sorted(place.rglob("*")):
            parts = path.relative_to(place).parts
            if not all(part.isidentifier() for part in parts[:-1]) or not path.is_file():
                continue
            if path.suffix == ".py":
                yield ".".join([package, *parts]).removesuffix(".py").removesuffix(".__init__"), path
            elif path.suffix != ".pyc" and path.name[0] != "." and path.stat().st_size <= _LARGEST_DATA:
                yield "/".join(parts), path


@cache
def _plugin_packages() -> set[str]:
    return {point.module.partition(".")[0] for point in metadata.entry_points(group="bench")}


_distributions_by_module = cache(metadata.packages_distributions)


@cache
def _distribution(name: str) -> tuple[str, list[str]] | None:
    """An installed distribution's version and the names of those that it needs."""
    try:
        fields = metadata.metadata(name)
    except metadata.PackageNotFoundError:
        return None
    needs = [Requirement(line).name for line in fields.get_all("Requires-Dist", []) if "extra" not in line]
    return fields["Version"], needs


def _versions(names: Any) -> dict[str, str]:
    """The versions of these distributions, and of all that they need."""
    versions, waiting = {}, list(names)
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        if name not in versions and (found := _distribution(name)):
            versions[name] = found[0]
            waiting += found[1]
    return versions
