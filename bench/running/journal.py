"""Finished trials, kept in SQLite so that no run computes them twice."""

import io
import json
import sqlite3
import time
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from ..cube.schema import variable
from ..errors import BenchWarning
from ..folders import cache_folder
from .inputs import UNSTEADY, state_of
from .results import Block

_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS blocks (key TEXT, trials INTEGER, rows BLOB, labels BLOB, checksum INTEGER);
CREATE INDEX IF NOT EXISTS blocks_by_key ON blocks (key);
"""
# Another run holds the lock for milliseconds. After waiting this long once, a run goes on without the journal.
LOCK_SECONDS = 5
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class _DamagedError(Exception):
    """A block does not match its checksum."""


class Journal:
    """Blocks of results by key. Trouble with the file costs a warning, never the run.

    SQLite's rollback journal makes each write whole or absent, even after a kill or on a full disk,
    and unlike its write-ahead log it works in a cluster's shared home folder. Writes are not synced:
    what a power cut tears, the checksums catch.
    """

    def __init__(self) -> None:
        self.path = cache_folder() / "journal.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._unusable = False
        self._state = cache(state_of)

    def read(self, key: str) -> list[Block]:
        """What is filed under `key`, and was computed from files that are still the same."""
        with self._tolerated():
            found = self._open().execute("SELECT rows, labels, checksum FROM blocks WHERE key = ?", [key])
            blocks = [_decoded(key, *record) for record in found.fetchall()]
            return [block for block, inputs in blocks if all(self._state(path) == inputs[path] for path in inputs)]
        return []

    def write(self, blocks: list[tuple[str, Block, dict[str, str]]]) -> None:
        """File each block under its key, with the states of the files that it was computed from."""
        records = []
        for key, block, inputs in blocks:
            if UNSTEADY in inputs.values():
                continue
            rows, labels = _encoded(block, inputs)
            records.append((key, len(block.trials), rows, labels, _checksum(key, rows, labels)))
        with self._tolerated(), self._open() as connection:
            connection.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?, ?)", records)

    def forget(self, keys: list[str]) -> set[str]:
        """Delete what is filed under `keys`. Returns those under which there was something."""
        if self.path.exists():
            with self._tolerated(), self._open() as connection:
                return {key for key in keys if connection.execute("DELETE FROM blocks WHERE key = ?", [key]).rowcount}
        return set()

    def count(self) -> int:
        """The number of trials on file."""
        with self._tolerated():
            if self.path.exists():
                return int(self._open().execute("SELECT total(trials) FROM blocks").fetchone()[0])
        return 0

    def files(self) -> list[Path]:
        """The journal and the damaged ones that were set aside."""
        return sorted(self.path.parent.glob(f"{self.path.name}*"))

    def clear(self) -> None:
        """Forget everything. The file stays, since another run may have it open."""
        with self._tolerated():
            if self.path.exists():
                self._open().executescript("DELETE FROM blocks; VACUUM;")
        for damaged in self.path.parent.glob(f"{self.path.name}.damaged-*"):
            damaged.unlink()

    def close(self) -> None:
        """Let go of the file."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self._unusable:
            raise OSError
        if self._connection is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, timeout=LOCK_SECONDS)
            self._connection.executescript(_SCHEMA)
        return self._connection

    @contextmanager
    def _tolerated(self) -> Iterator[None]:
        try:
            try:
                yield
            except (_DamagedError, sqlite3.DatabaseError) as error:
                self.close()
                if not getattr(error, "sqlite_errorname", _DAMAGE[0]).startswith(_DAMAGE):
                    raise
                aside = self.path.replace(f"{self.path}.damaged-{time.time_ns()}")
                warnings.warn(f"The journal was damaged and is set aside as {aside}.", BenchWarning, stacklevel=1)
        except (sqlite3.Error, OSError) as error:
            if not self._unusable:
                message = f"The journal {self.path} cannot be used ({error}). The run goes on without it."
                warnings.warn(message, BenchWarning, stacklevel=1)
            self._unusable = True


def _checksum(key: str, rows: bytes, labels: bytes) -> int:
    return zlib.crc32(rows, zlib.crc32(key.encode() + labels))


def _encoded(block: Block, inputs: dict[str, str]) -> tuple[bytes, bytes]:
    """The columns' bytes end to end, and JSON with each one's type, its size, and its rows' lengths if it is ragged."""
    parts, layouts = [], {}
    for name, column in (block.columns | {"trial": block.trials}).items():
        lengths = None
        if column.dtype.hasobject:
            pieces: list[np.ndarray] = [
                np.asarray(() if piece is None else piece, variable(name).dtype) for piece in column
            ]
            column, lengths = np.concatenate(pieces), list(map(len, pieces))
        parts.append(column.tobytes())
        layouts[name] = column.dtype.str, column.nbytes, lengths
    return b"".join(parts), json.dumps([layouts, block.notes, inputs]).encode()


def _decoded(key: str, rows: object, labels: object, checksum: object) -> tuple[Block, dict[str, str]]:
    if not (isinstance(rows, bytes) and isinstance(labels, bytes) and _checksum(key, rows, labels) == checksum):
        raise _DamagedError
    (layouts, notes, inputs), stream, arrays = json.loads(labels), io.BytesIO(rows), {}
    for name, (kind, size, lengths) in layouts.items():
        arrays[name] = np.frombuffer(stream.read(size), kind)
        if lengths is not None:
            pieces = np.split(arrays[name], np.cumsum(lengths)[:-1])
            arrays[name] = np.fromiter((piece if len(piece) else None for piece in pieces), object)
    return Block(arrays.pop("trial"), arrays, notes), inputs
