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

from ..imports import ANY_METHOD, imported_by, is_installed
from ..inference import infer

# A plugin's package may hold files that its results depend on, such as weights. They count up to this size.
_LARGEST_DATA = 2**24
# The framework's files that decide a trial's result.
_FRAMEWORK = ("contract.py", "sampling.py", "selection.py", "validation.py", "running/trials.py")


@dataclass
class _Unit:
    """A top-level module or package."""

    digest: str = ""
    imports: set[str] = field(default_factory=set)


class Sources:
    """Fingerprints plugins' objects, and keeps the local source and the library versions that went into that.

    Workers import from `modules`, not from disk. So an edit in mid-run cannot get into results
    filed under the old digest, and a cluster needs no copy of a plugin file.
    """

    def __init__(self) -> None:
        self.modules: dict[str, tuple[str, bytes]] = {}
        self.versions = _versions(["numpy"])
        home = Path(__file__).parents[1]
        self._units = {"bench": _Unit(digest(*((home / name).read_bytes() for name in _FRAMEWORK)), {"numpy"})}

    def fingerprint(self, thing: object, requires: Any = ()) -> str:
        """A digest of `thing`, and of all that it imports."""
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
        return digest(buffer.getvalue(), sorted(reached.items()))

    def _read(self, name: str) -> _Unit:
        if name == ANY_METHOD:
            return _Unit(imports=_plugin_packages())
        if name == "__main__" or name in sys.stdlib_module_names:
            return _Unit()
        try:
            spec = find_spec(name)
        except (ImportError, ValueError):
            spec = None
        if spec is None:
            return _Unit()
        folders = [Path(folder) for folder in spec.submodule_search_locations or () if Path(folder).is_dir()]
        if not (places := folders or [Path(spec.origin or "")]) or not places[0].exists():
            return _Unit()
        installed = is_installed(places[0])
        # An installed plugin is read like a local one, since a reinstall may keep its version.
        if installed and name not in _plugin_packages():
            versions = _versions([name] if _distribution(name) else _distributions_by_module().get(name, []))
            self.versions |= versions
            return _Unit(digest(sorted(versions.items())))
        unit, contents = _Unit(), []
        for module, path in _files(name, folders) if folders else [(name, places[0])]:
            content = path.read_bytes()
            contents += [module, content]
            if path.suffix == ".py":
                unit.imports |= imported_by(content)
                if not installed:
                    self.modules[module] = (str(path), content)
        unit.digest = digest(*contents)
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

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, ModuleType):
            self.modules.add(thing.__name__)
        elif isinstance(thing, CodeType):
            self.modules |= {step.argval for step in dis.get_instructions(thing) if step.opname == "IMPORT_NAME"}
            self.modules |= {ANY_METHOD} if "infer" in thing.co_names else set()
        elif callable(thing):
            self.modules |= {ANY_METHOD} if thing is infer else {getattr(thing, "__module__", None) or "builtins"}
        reduced = super().reducer_override(thing)
        if isinstance(thing, type) and isinstance(reduced, tuple):
            # cloudpickle gives a class from a script a random identity, which would make each run's key new.
            rebuild, arguments, *rest = reduced
            return rebuild, tuple(each for each in arguments if not re.fullmatch("[0-9a-f]{32}", str(each))), *rest
        return reduced


def _files(package: str, folders: list[Path]) -> Iterator[tuple[str, Path]]:
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            parts = path.relative_to(folder).parts
            if not all(part.isidentifier() for part in parts[:-1]) or not path.is_file():
                continue
            if path.suffix == ".py":
                yield ".".join([package, *parts]).removesuffix(".py").removesuffix(".__init__"), path
            elif path.suffix != ".pyc" and not path.name.startswith(".") and path.stat().st_size <= _LARGEST_DATA:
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
