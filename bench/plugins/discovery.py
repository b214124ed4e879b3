"""Finding and importing plugins: installed ones by entry point, and single files."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pluggy

from .. import hooks
from ..errors import BenchWarning, InputError, describe
from .imports import imported_by

if TYPE_CHECKING:
    from ..folders import StrPath

# What the last plugin files put on the import path, and the modules that they imported from there.
_folders: list[str] = []
_neighbours: dict[str, Path] = {}


def gather(hook: str, manager: pluggy.PluginManager) -> Iterator[tuple[str, Any]]:
    """Each item that a plugin returns from `hook`, after the plugin's name.

    The plugins are called one by one, so that a broken one leaves the others standing.
    """
    for implementation in getattr(manager.hook, hook).get_hookimpls():
        items: list[Any] = []
        with _tolerated(implementation.plugin_name):
            items = list(implementation.function() or ())
        for item in items:
            yield implementation.plugin_name, item


@cache
def installed() -> pluggy.PluginManager:
    """The plugins of the entry-point group ``bench``."""
    manager = _new_manager()
    # A set, since an editable install run from its own folder is found twice.
    for point in sorted(set(entry_points(group=hooks.PROJECT)), key=lambda point: point.value):
        with _tolerated(point.value):
            _register(manager, point.load(), point.value)
    return manager


def from_files(files: Sequence["StrPath"]) -> pluggy.PluginManager:
    """The plugins in `files`, read afresh, like the modules that they import from their folders."""
    _forget_neighbours()
    manager = _new_manager()
    for path, typed in {Path(file).expanduser().resolve(): str(file) for file in files}.items():
        if not path.is_file():
            raise InputError(f"The plugin file {typed} does not exist.")
        for name, folder in _neighbours.items():
            if folder != path.parent and (path.parent / f"{name}.py").exists():
                raise InputError(f"Two plugins have a module {name}.py, in {folder} and {path.parent}. Rename one.")
        name = f"bench_plugin_{len(manager.get_plugins())}" if _module_name(path) in _neighbours else _module_name(path)
        with _tolerated(typed):
            _register(manager, _execute(path, name), typed)
    return manager


def _new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    return manager


def _register(manager: pluggy.PluginManager, plugin: object, name: str) -> None:
    try:
        manager.register(plugin, name)
        manager.check_pending()
        if not manager.get_hookcallers(plugin):
            raise InputError("it has no function marked @bench.hookimpl")
    except Exception:
        manager.unregister(plugin)
        raise


@contextmanager
def _tolerated(plugin: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        warnings.warn(f"The plugin {plugin} is broken and left out. {describe(error)}", BenchWarning, stacklevel=1)


def _module_name(path: Path) -> str:
    return "bench_plugin_" + "".join(letter if letter.isalnum() else "_" for letter in path.stem)


def _execute(path: Path, name: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__spec__ = str(path), ModuleSpec(name, None, origin=str(path))
    _neighbours[name] = path.parent
    # Those that only a function imports are not loaded yet, but may clash or go stale all the same.
    for later in imported_by(path.read_bytes()):
        if (path.parent / f"{later}.py").is_file() and later not in sys.modules:
            _neighbours[later] = path.parent
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
        _folders.append(str(path.parent))
    before, caching = set(sys.modules), sys.dont_write_bytecode
    # Cached bytecode misses an edit made within the same second.
    sys.dont_write_bytecode = True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = caching
        for new in set(sys.modules) - before:
            top = path.parent / new.partition(".")[0]
            origin = Path(getattr(sys.modules[new], "__file__", None) or "")
            if not new.startswith("bench.") and (origin == top.with_suffix(".py") or top in origin.parents):
                _neighbours[new] = path.parent
    return module


def _forget_neighbours() -> None:
    for name in _neighbours:
        sys.modules.pop(name, None)
    sys.path[:] = [folder for folder in sys.path if folder not in _folders]
    _neighbours.clear()
    _folders.clear()
