"""A few bytes of shared memory in which a worker says what it is doing. They outlive a crash."""

import mmap
import struct
import time
from enum import IntEnum

_LAYOUT = struct.Struct("qqd")
SIZE = _LAYOUT.size


class Stage(IntEnum):
    """What a worker is doing for a cell."""

    IDLE = 0
    IMPORT_DATASET = 1
    DRAW = 2
    IMPORT_METHOD = 3
    PREPARE = 4
    METHOD = 5


class Heartbeat:
    """One end of the shared memory, which is backed by the file at `path`."""

    def __init__(self, path: str) -> None:
        with open(path, "r+b") as file:
            self._memory = mmap.mmap(file.fileno(), SIZE)

    def beat(self, cell: int, stage: Stage) -> None:
        """Say that `stage` of the task's cell number `cell` begins now."""
        # Assigned whole: `pack_into` clears the bytes first, and the reader could see that.
        self._memory[:] = _LAYOUT.pack(cell, stage, time.monotonic())

    def read(self) -> tuple[int, Stage, float]:
        """The cell, its stage, and the seconds since that began."""
        cell, stage, since = _LAYOUT.unpack(self._memory[:])
        return cell, Stage(stage), time.monotonic() - since
