"""What several test files share."""

import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import xarray as xr
from click.testing import CliRunner

import bench
from bench.cli import cli

ROOT = Path(__file__).parents[2]
BENCH = [sys.executable, "-m", "bench"]
STORED_CUBE = ROOT / "tests" / "bench" / "format-1.nc"

WHITE = """
def white(rng, n: int = 50, gain: float = 1.0):
    cause = rng.standard_normal(n)
    return bench.Pair(cause, np.r_[0, gain * cause[:-1]] + rng.standard_normal(n))

def lead(x, y, lag: int = 1):
    return abs(x[:-lag] @ y[lag:]) - abs(y[:-lag] @ x[lag:])
"""


def command(*arguments, stdin=None):
    """The command line, in this process."""
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def plugin(source="", methods=("lead",), datasets=("white",), path="plugin.py"):
    """Write a plugin file with `source`, the method `lead` and the dataset `white`, and register those named."""
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(
        f"import os, time\nimport numpy as np\nimport bench\n{WHITE}\n{textwrap.dedent(source)}\n"
        f"@bench.hookimpl\ndef bench_methods():\n"
        f"    return [bench.Method(name, globals()[name]) for name in {methods!r}]\n"
        f"@bench.hookimpl\ndef bench_datasets():\n"
        f"    return [bench.Synthetic(name, globals()[name]) for name in {datasets!r}]\n"
    )
    return path


def notes(cube):
    return cube["message"].to_numpy()[cube["note"].to_numpy()]


def assert_same_results(first, second):
    xr.testing.assert_identical(first.drop_vars("seconds"), second.drop_vars("seconds"))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def unstable_inverse_fir(rng, n, snr_db=np.inf, run_in=0):
    """White noise through 8 random taps with a zero outside the unit circle, and those taps."""
    while np.abs(np.roots(taps := rng.standard_normal(8))).max() <= 1:
        pass
    x = rng.standard_normal(n + run_in)
    y = np.convolve(x, taps)[: len(x)]
    y = y + y.std() * 10 ** (-snr_db / 20) * rng.standard_normal(len(x))
    return x[run_in:], y[run_in:], taps


def verdicts(method, datasets, trials, seed=0, **parameters):
    return [
        bench.infer(pair.cause, pair.effect, method, **parameters)
        for pair in bench.pairs(datasets, trials=trials, seed=seed)
    ]


def accuracy(method, datasets, trials, **parameters):
    return np.mean([verdict.confidence > 0 for verdict in verdicts(method, datasets, trials, **parameters)])


def failed_checks(subject):
    found = set()
    for check in bench.checks(subject):
        try:
            check()
        except AssertionError:
            found.add(check.rule.__name__)
    return found
