"""What one plugin may leave changed in a worker, to the harm of the next."""

import os
import sys
import warnings

import numpy as np


class ProcessState:
    """The standard streams, the working folder, and whether warnings raise."""

    def __init__(self) -> None:
        self._output, self._streams = os.dup(2), (sys.stdout, sys.stderr)
        self._folder, self._errors = os.getcwd(), np.geterr()
        self._raising = [rule for rule in warnings.filters if rule[0] == "error"]

    def restore(self) -> None:
        """Undo any change. This runs after every call, so it must be cheap."""
        os.dup2(self._output, 1)
        os.dup2(self._output, 2)
        if (sys.stdout, sys.stderr) != self._streams or sys.stdout.closed or sys.stderr.closed:
            self._reopen_streams()
        os.chdir(self._folder)
        if np.geterr() != self._errors:
            np.seterr(**self._errors)
        while warnings.filters[0:1] and warnings.filters[0][0] == "error" and warnings.filters[0] not in self._raising:
            del warnings.filters[0]  # type: ignore[attr-defined]

    def _reopen_streams(self) -> None:
        sys.stdout, sys.stderr = (
            open(number, "w", 1, errors="replace", closefd=False)  # noqa: SIM115
            for number in (1, 2)
        )
        self._streams = sys.stdout, sys.stderr
