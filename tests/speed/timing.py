"""Clocks and scales for the benchmarks."""

import os
import subprocess
import sys
import threading
import time
import timeit
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from bench_studies.markdown import markdown_table

BIN = Path(sys.executable).parent


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def side_by_side(*functions, budget=2.0):
    """Each function's median time. They take turns, so that a busy moment hits them alike."""
    first = [seconds(function) for function in functions]
    if sum(first) > budget:
        return first
    rounds = int(min(200, max(3, budget / sum(first))))
    # The quick ones go several times in a row, as they would in a run, and not with a cache that a peer flushed.
    repeats = [int(min(20, max(1, 0.005 / seconds(function)))) for function in functions]
    turns = list(zip(functions, repeats, strict=True))
    times = [[timeit.timeit(function, number=count) / count for function, count in turns] for _ in range(rounds)]
    return np.median(times, axis=0).tolist()


def peak_bytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def command(program, *arguments, cwd=None, env=None):
    """A command's wall time, and the peak of its own memory in MB."""
    start, peak = time.perf_counter(), [0]
    process = subprocess.Popen(
        [BIN / program, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )

    def watch():
        with suppress(psutil.Error):
            watched = psutil.Process(process.pid)
            while process.returncode is None:
                peak[0] = max(peak[0], watched.memory_info().rss)
                time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    errors = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(f"{program} {arguments} failed: {errors.decode()[-2000:]}")
    return time.perf_counter() - start, peak[0] / 1e6


def noisy_pair(n, seed=0):
    """A coloured cause through 8 random taps that have no stable inverse, from rest, at 20 dB."""
    rng = np.random.default_rng([20270102, n, seed])
    while np.abs(np.roots(taps := rng.standard_normal(8))).max() < 1:
        pass
    x = np.convolve(rng.standard_normal(n), [1, 0.4])[:n]
    y = np.convolve(x, taps)[:n]
    return x, y + 0.1 * y.std() * rng.standard_normal(n)


def rounded(value):
    """Two significant digits, which is all that repeats from one measurement to the next."""
    return f"{float(f'{value:.2g}'):,g}"


def duration(seconds):
    size, unit = next(
        ((size, unit) for size, unit in ((1, "s"), (1e-3, "ms")) if seconds >= 0.995 * size), (1e-6, "µs")
    )
    return f"{rounded(seconds / size)} {unit}"


def ratio_table(rows):
    """Rows of what was timed, our time, the peer, its time, and the least ratio wanted. A miss is printed."""
    for what, ours, _, theirs, target in rows:
        if theirs / ours < target:
            print(f"MISSED: {what} is at {theirs / ours:.3g}×, under {target:.3g}×.", file=sys.stderr)
    cells = [
        [what, duration(ours), peer, duration(theirs), f"{rounded(theirs / ours)}×"]
        for what, ours, peer, theirs, _ in rows
    ]
    return markdown_table(["ours", "time", "peer", "time", "ratio"], cells)
