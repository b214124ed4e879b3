"""A method in another language or environment: a process that answers a line of JSON with a line of JSON."""

import atexit
import inspect
import json
import math
import os
import select
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from ..contract import Array, Graph, Verdict
from ..errors import InputError

# What the framework can supply beside the series, and its key in a request.
_SUPPLIED = {"given": "given", "breaks": "breaks", "rng": "seed"}
_LONGEST_REPLY = 2**28

# The programs that this process has started, by folder and command.
_running: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}


class Program:
    """The function of a `Method` or a `GraphMethod`, as a program that is started once for each worker.

    For each trial the program reads a line from standard input, ``{"x": [...], "y": [...], "parameters": {...}}``,
    and writes a line with the fields of a `Verdict`. Under a `GraphMethod` it reads ``"series"``, a list
    of rows, and writes the fields of a `Graph`. The reply ``{"error": "..."}`` fails that one trial.

    Parameters
    ----------
    command : list of str
        The program and its arguments. It runs in the folder of the plugin, so paths are relative to that.
    parameters : dict, optional
        The parameters that a user may set, with their defaults. Without this, any are passed on.
    takes : list of {"given", "breaks", "rng"}
        Further keys of each request. For "rng" it gets "seed", a whole number that is fixed for the trial.
    help : str
        What ``bench list`` says about the method.

    Examples
    --------
    >>> bench.Method("lead", bench.Program(["Rscript", "lead.R"], parameters={"lag": 1}))
    """

    def __init__(
        self,
        command: Sequence[str | os.PathLike[str]],
        parameters: Mapping[str, Any] | None = None,
        *,
        takes: Sequence[str] = (),
        help: str = "",
    ) -> None:
        if isinstance(command, str) or not command:
            raise InputError(f'A program is a list of words, such as ["Rscript", "lead.R"], not {command!r}.')
        if set(takes) - set(_SUPPLIED):
            raise InputError(f"A program takes any of {list(_SUPPLIED)}, not {takes!r}.")
        self.command, self.declared = [os.fspath(word) for word in command], parameters is not None
        self.folder = Path(sys._getframe(1).f_globals.get("__file__") or "plugin").absolute().parent
        self.__doc__ = help or f"The program {shlex.join(self.command)}."
        self.__signature__ = inspect.Signature(
            [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                for name, default in (dict.fromkeys(takes) | dict(parameters or {})).items()
            ]
        )

    @property
    def executable(self) -> str | None:
        """The path of the command's first word, if there is such a program."""
        name = os.path.expanduser(self.command[0])
        return shutil.which(os.path.join(self.folder, name)) or shutil.which(name)

    def __call__(self, *series: Array, **parameters: Any) -> Verdict | Graph:
        import orjson

        request: dict[str, Any] = dict(zip(("x", "y") if len(series) == 2 else ("series",), series, strict=True))
        for name, key in _SUPPLIED.items():
            if name in parameters:
                value = parameters.pop(name)
                request[key] = int(value.integers(2**31 - 1)) if name == "rng" else value
        # JSON has no infinity, but every parser reads so large a number as one.
        for name, value in parameters.items():
            if isinstance(value, float) and math.isinf(value):
                parameters[name] = orjson.Fragment("1e999" if value > 0 else "-1e999")
        # orjson writes numbers twenty times as fast as json. It hands back the arrays that are not in C order.
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        reply = self._exchange(orjson.dumps(request | {"parameters": parameters}, np.ascontiguousarray, options))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        known = [field.name for field in fields(Verdict if len(series) == 2 else Graph)]
        if known[0] not in reply or set(reply) - set(known):
            raise ValueError(f"a reply needs {known[0]} and may have {', '.join(known[1:])}, but has {list(reply)}")
        given: dict[str, Any] = {known[0]: math.nan} | {
            name: _unboxed(each) for name, each in reply.items() if _unboxed(each) is not None
        }
        if len(series) == 2:
            return Verdict(**given)
        given |= {name: np.array(each, float) for name, each in given.items() if isinstance(each, list)}
        return Graph(**given)

    def _exchange(self, request: bytes) -> dict[str, Any]:
        key = str(self.folder), *self.command
        if key not in _running or _running[key].poll() is not None:
            command = [self.executable or self.command[0], *self.command[1:]]
            _running[key] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.folder)
        process, line = _running[key], b""
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            # A line too many would otherwise pass for the answer to the next request.
            if not (os.name == "posix" and select.select([replies], [], [], 0)[0]):
                with suppress(BrokenPipeError):
                    requests.write(request)
                    requests.flush()
            else:
                line = b"(before it was asked) "
            while not line.endswith(b"\n") and len(line) < _LONGEST_REPLY:
                if not (part := os.read(replies.fileno(), 2**20)):
                    raise ChildProcessError(f"The program exited with status {process.wait()}.")
                line += part
            with suppress(ValueError):
                if isinstance(reply := json.loads(line), dict):
                    return reply
            raise ValueError(
                f"the reply must be one JSON object on one line, not {line[:200].decode(errors='replace')!r}."
                " Anything else belongs on standard error"
            )
        except BaseException:
            _stop(_running.pop(key))
            raise


def _unboxed(value: Any) -> Any:
    """R writes a single value as a list of one."""
    if isinstance(value, dict):
        return {name: math.nan if each is None else _unboxed(each) for name, each in value.items()}
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


@atexit.register
def _stop_all() -> None:
    for process in _running.values():
        _stop(process)
