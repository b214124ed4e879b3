"""The files that plugins read while they run. A filed result holds only as long as those are unchanged."""

import glob
import hashlib
import itertools
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

from ..plugins.imports import is_installed

MISSING, UNSTEADY = "missing", "changed during the run"
# The module that starts programs. It stands for them among the readers of a file.
PROGRAMS = "bench.plugins.program"
# Past this many files, what a worker read is too much to check, and its results are not reused.
MAX_INPUTS = 20_000

_IGNORED = ("/proc/", "/sys/", "/dev/", str(Path(__file__).parents[1]) + os.sep)
_READS = {"sqlite3.connect", "ctypes.dlopen", "os.listdir", "os.scandir"}
_STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
_QUOTED, _WORD = re.compile(r"""(?<=["'])[^"'\n]{1,250}(?=["'])"""), re.compile(r"[\w./~+-]{1,250}")
_LONGEST_SCRIPT = 2**20
# The parts of a name that the code fills in, as in "model_{k}.h5", "model_%d.h5" or ".h5".
_BLANKS = re.compile(r"\{[^{}]*\}|%\d*[sd]|^(?=\.\w+$)")
# Ends the path of a folder whose whole tree counts.
_TREE = os.sep + "**"


def state_of(path: str) -> str:
    """A digest of a file's content, of the names in a folder, or of the names, sizes and times in a tree."""
    try:
        if path.endswith(_TREE):
            files = list(itertools.islice(_tree(path.removesuffix(_TREE)), MAX_INPUTS))
            return (
                hashlib.sha256(repr(sorted(files)).encode()).hexdigest()[:32] if len(files) < MAX_INPUTS else UNSTEADY
            )
        if os.path.isdir(path):
            return hashlib.sha256(repr(sorted(os.listdir(path))).encode()).hexdigest()[:32]
        if not os.path.isfile(path):
            return UNSTEADY if os.path.exists(path) else MISSING
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return MISSING


@dataclass
class Input:
    """A file as it was when first read, and the plugins' modules that read it. "" stands for any module."""

    state: str
    stamp: tuple[int, int] | None
    readers: set[str] = field(default_factory=set)


class Recorder:
    """Notes what this process reads, through Python's audit events.

    No event tells what a C library or another program opens. For those, a file counts as read if the
    plugin's source, a parameter or a script that it runs names it, a pattern that fits it, or a folder above it.
    """

    def __init__(self, packages: Collection[str]) -> None:
        self._packages, self._began = {*packages, PROGRAMS}, time.time_ns() - 10**7
        self._inputs: dict[str, Input] = {}
        self._written: set[str] = set()
        self._named: set[str] = set()
        self._thread = threading.local()

    def inputs(self) -> dict[str, Input]:
        """All that was read so far, by the path as it was given, without temporary files."""
        for path, found in list(self._inputs.items()):
            if found.stamp and found.stamp[0] > self._began and not os.path.exists(path):
                del self._inputs[path]
        return dict(self._inputs) if len(self._inputs) <= MAX_INPUTS else {"": Input(UNSTEADY, None, {""})}

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The hook for `sys.addaudithook`."""
        if (event != "open" and event not in _READS and event not in _STARTS) or getattr(self._thread, "busy", False):
            return
        caller, stale = sys._getframe().f_back, False
        importing = caller is not None and "importlib" in caller.f_code.co_filename
        with self._quietly():
            if event in _STARTS:
                self._note_command(arguments, self._readers(caller))
            elif isinstance(given := arguments[0], int) or not _may_be_input(path := os.fsdecode(given or ".")):
                return
            elif event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._written.add(path)
                if path in self._named:
                    self._inputs.pop(path, None)
            elif importing and event == "open":
                if not (stale := path.endswith(".pyc")):
                    # A module is read once, however many plugins import it.
                    self._note(path, {""})
            elif not importing:
                self._named.discard(path)
                self._note(path, self._readers(caller))
        if stale:
            # Bytecode misses an edit made within the same second. Refused this, Python reads the source.
            raise FileNotFoundError(path)

    def note_source(self, source: bytes, path: str, module: str) -> None:
        """Count as read the data files that a local module names."""
        # A package's words say nothing about the working folder, where they might match anything.
        alone = "." not in module and not path.endswith("__init__.py")
        self.note_names(
            _QUOTED.findall(source.decode(errors="replace")), [os.path.dirname(path), *[""] * alone], module
        )

    def note_names(self, texts: Iterable[str], folders: Sequence[str] = ("",), module: str = "") -> None:
        """Count as read the data files that `texts` name, seen from any of `folders`."""
        with self._quietly():
            for path in _files_among(texts, folders):
                if not path.endswith(".py") and path not in self._inputs:
                    self._named.add(path)
                    self._note(path, {module.partition(".")[0]})

    def _note(self, path: str, readers: set[str]) -> None:
        if path in self._written or len(self._inputs) > MAX_INPUTS:
            return
        stamp = None
        with suppress(OSError):
            status = os.stat(path)
            stamp = status.st_mtime_ns, status.st_size
        if (found := self._inputs.get(path)) is None:
            found = self._inputs[path] = Input(state_of(path), stamp)
        elif found.stamp != stamp and found.state != state_of(path):
            found.state = UNSTEADY
        found.readers |= readers

    def _note_command(self, arguments: tuple[Any, ...], readers: set[str]) -> None:
        """Count as read the program, the files among its arguments, and the files that those name in turn."""
        parts = [part for each in arguments for part in (each if isinstance(each, list | tuple) else [each])]
        texts = [os.fsdecode(part) for part in parts if isinstance(part, str | bytes | os.PathLike)]
        words = texts + _WORD.findall(" ".join(texts))
        # A folder among the arguments may be the one that the program runs in.
        folders = [text for text in texts if os.path.isdir(text)] or [""]
        waiting = list(_files_among([shutil.which(words[0]) or "", *_as_modules(words, ".py")], folders, skip=folders))
        while waiting and len(self._inputs) <= MAX_INPUTS:
            path = waiting.pop()
            fresh = path not in self._written and (
                path not in self._inputs or not readers <= self._inputs[path].readers
            )
            self._note(path, readers)
            small = fresh and os.path.isfile(path) and os.path.getsize(path) <= _LONGEST_SCRIPT
            if small and b"\0" not in (script := Path(path).read_bytes()):
                text = script.decode(errors="replace")
                named = _as_modules(_WORD.findall(text), Path(path).suffix) + _QUOTED.findall(text)
                waiting += _files_among(named, [os.path.dirname(path), *folders])

    def _readers(self, frame: FrameType | None) -> set[str]:
        found = set()
        while frame:
            if frame.f_code.co_filename in self._inputs:
                return {""}
            module = str(frame.f_globals.get("__name__"))
            found.add(module if module == PROGRAMS else module.partition(".")[0])
            frame = frame.f_back
        return found.intersection(self._packages) or {""}

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """The recorder's own reading is no input, and its errors are not the plugin's."""
        self._thread.busy = True
        try:
            with suppress(OSError, TypeError, ValueError, IndexError):
                yield
        finally:
            self._thread.busy = False


def _may_be_input(path: str) -> bool:
    return not path.startswith(_IGNORED) and not is_installed(path)


def _as_modules(words: list[str], suffix: str) -> list[str]:
    """The words, and what they may stand for in an import: "tools.fit" for the folder tools, or for tools.py."""
    return [name for word in set(words) for top in [word.partition(".")[0]] for name in (word, top, top + suffix)]


def _files_among(texts: Iterable[str], folders: Sequence[str], skip: Sequence[str] = ()) -> set[str]:
    """The files that `texts` name or give the pattern of, and the trees of the folders that they name."""
    found = set()
    for text, folder in itertools.product({text for text in texts if re.search(r"\w", text)} - {*skip}, {*folders}):
        path = os.path.join(folder, os.path.expanduser(text))
        if os.path.isfile(path):
            found.add(path)
        elif os.path.isdir(path):
            # Neither "/tmp" nor a folder that the run itself works in holds just a plugin's files.
            place = Path(os.path.abspath(path))
            found |= {path + _TREE} if len(place.parts) > 2 and not Path.cwd().is_relative_to(place) else set()
        elif _BLANKS.search(text) and re.search(r"\.[A-Za-z]\w*$", text):
            found |= set(filter(os.path.isfile, glob.glob(os.path.join(glob.escape(folder), _BLANKS.sub("*", text)))))
    return set(filter(_may_be_input, found))


def _tree(folder: str) -> Iterator[tuple[str, int, int]]:
    """The files below a folder, without environments, caches and this project's own results."""
    for parent, children, names in os.walk(folder):
        environment = "pyvenv.cfg" in names
        children[:] = [
            each for each in children if each[0] != "." and each not in ("__pycache__", "runs") and not environment
        ]
        for path in (os.path.join(parent, name) for name in names if not name.startswith((".", "journal.sqlite"))):
            status = os.stat(path)
            yield path, status.st_size, status.st_mtime_ns
