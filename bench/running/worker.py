"""A worker process: it takes pickled tasks on standard input, and answers on standard output."""

import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from .heartbeat import Heartbeat
from .inputs import Recorder


@dataclass(frozen=True)
class Setup:
    """What every worker of one run starts from.

    `path` is the run's import path, or None on a cluster, where the libraries' `versions` and the
    digests of the project's and the installed plugins' `packages` are checked instead.
    `modules` holds the path and source of local modules.
    """

    run: str
    path: list[str] | None
    modules: dict[str, tuple[str, bytes]]
    versions: dict[str, str]
    packages: dict[str, str]
    timeout: float
    memory: float | None


class _Snapshot(MetaPathFinder, SourceLoader):  # type: ignore[misc, unused-ignore]
    """Imports local modules as they were when the run began."""

    def __init__(self, modules: dict[str, tuple[str, bytes]], recorder: Recorder) -> None:
        self._recorder = recorder
        self._paths = {name: path for name, (path, _) in modules.items()}
        self._sources = dict(modules.values())
        self._folders = {name.rsplit(".", up)[0] for name in modules for up in range(1, name.count(".") + 1)}

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if fullname in self._paths:
            self._recorder.note_source(self._sources[self._paths[fullname]], self._paths[fullname], fullname)
            return spec_from_file_location(fullname, self._paths[fullname], loader=self)
        return ModuleSpec(fullname, None, is_package=True) if fullname in self._folders else None

    def get_filename(self, fullname: str) -> str:
        return self._paths[fullname]

    def get_data(self, path: str) -> bytes:
        return self._sources[path] if path in self._sources else Path(path).read_bytes()

    def get_resource_reader(self, fullname: str) -> object:
        from importlib.machinery import SourceFileLoader

        return SourceFileLoader(fullname, self._paths[fullname]).get_resource_reader(fullname)


def main(heartbeat_file: str) -> None:
    """Serve tasks until standard input closes."""
    # The pipes move aside, so that a method that prints or prompts cannot get into them.
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        # When the machine runs out of memory, Linux should take a worker and not the run.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        if hasattr(os, "register_at_fork"):
            # A fork that outlived this process would hold the pipe open, and the run would wait for it.
            os.register_at_fork(after_in_child=lambda: os.dup2(0, replies.fileno(), inheritable=False))
        heartbeat = Heartbeat(heartbeat_file)
        from .process_state import ProcessState
        from .trials import run_task

        setup: Setup = pickle.load(requests)
        reply: object = _differences(setup) if setup.path is None else []
        sys.path[:] = setup.path or sys.path
        recorder = Recorder({name.partition(".")[0] for name in [*setup.modules, *setup.packages]} - {"bench"})
        sys.meta_path.insert(0, _Snapshot(setup.modules, recorder))
        sys.addaudithook(recorder.audit)
        state = ProcessState()
        with suppress(EOFError, BrokenPipeError):
            while True:
                sys.stdout.flush()
                pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
                replies.flush()
                reply = run_task(pickle.load(requests), heartbeat, recorder, state)


def _differences(setup: Setup) -> list[str]:
    """The code and the libraries that this node has in another version."""
    from .fingerprints import digest, package_digest

    differing = [
        f"the code of {name}" for name, ours in setup.packages.items() if package_digest(name) not in (ours, digest())
    ]
    for name, version in setup.versions.items():
        # A library that is missing fails the methods that need it, and only those.
        with suppress(metadata.PackageNotFoundError):
            if metadata.version(name) != version:
                differing.append(f"{name} {metadata.version(name)}, not {version}")
    return differing
