"""Time, peak memory and growth of the pair methods, and the cost of the data."""

import math
from functools import partial

from timing import duration, markdown_table, noisy_pair, peak_bytes, rounded, seconds, side_by_side

import bench
from bench.plugins.registry import load_registry

SIZES = [10**power for power in range(2, 8)]
# A size is skipped once the one before it took this many seconds.
PATIENCE = 1.5
GROUPS = ["synthetic", "stress", "relations", "networks", "networks-large", "measured", "measured-networks"]


def row(name, job_of, sizes=SIZES, patience=PATIENCE):
    """Times by size, the power of N over the last step, and the peak of allocated memory at the last size."""
    job_of(sizes[0])()
    times = []
    for n in sizes:
        job = job_of(n)
        times += side_by_side(job, budget=0.15)
        if times[-1] > patience:
            break
    power = math.log(times[-1] / times[-2]) / math.log(n / sizes[len(times) - 2])
    cells = [duration(each) for each in times] + [""] * (len(sizes) - len(times))
    return [f"`{name}`", *cells, f"{max(power, 0):.1f}", f"{rounded(peak_bytes(job) / 1e6)} MB"]


def table(title, rows, sizes=SIZES):
    return f"### {title}\n\n" + markdown_table(["", *(f"N = {n:,}" for n in sizes), "growth", "memory"], rows)


def group_row(group):
    """The time to draw, or to load, one record of each of a group's conditions. A benchmark downloads nothing."""
    if any(each.fetch for each in load_registry().groups[group] if isinstance(each, bench.Recorded)) and not any(
        bench.data_folder().glob("*/*")
    ):
        return [f"`{group}`", "no files here", ""]
    count = sum(1 for _ in bench.pairs(group))
    return [f"`{group}`", str(count), duration(seconds(lambda: list(bench.pairs(group))))]


def measure():
    registry, windows = load_registry(), [25, 50, 100, 200, 400]
    ours = [
        name
        for name, each in registry.methods.items()
        if each.function.__module__.startswith("bench_methods")
        and not each.control
        and not isinstance(each, bench.GraphMethod)
    ]
    methods = [row(name, lambda n, name=name: partial(bench.infer, *noisy_pair(n), name)) for name in ours]
    by_window = [
        row(name, lambda n, name=name: partial(bench.infer, *noisy_pair(n), name, window=n), windows, 5)
        for name in ("stability", "stability-noisy")
    ]
    return "\n".join(
        [
            table("Methods, by length", methods),
            table("The stability tests, by window", by_window, windows),
            "### Drawing and loading data\n\n"
            + markdown_table(["group", "records", "time for all"], map(group_row, GROUPS)),
        ]
    )
