"""Time, peak memory and growth of every method, generator, distortion and loader."""

import math
from functools import partial

import numpy as np
from timing import duration, markdown_table, noisy_pair, peak_bytes, seconds, side_by_side

import bench
from bench.plugins.registry import load_registry, missing_requirement

SIZES = [10**power for power in range(2, 8)]
# A size is skipped once the one before it took this many seconds.
PATIENCE = 1.5
DISTORTIONS = {
    "start": {"start": "running"},
    "shift": {"shift": -5},
    "decimate": {"decimate": 4},
    "subsample": {"subsample": 4},
    "crop": {"crop": 50},
    "noise": {"snr_db": 10, "noise_pole": 0.9},
    "drift": {"trend": 1},
    "saturate": {"saturate": 1},
    "quantise": {"quantise": 0.1},
}


def row(name, job_of, sizes=SIZES, patience=PATIENCE):
    """Times by size, the power of N over the last step, and the last peak over the size of the two series."""
    job_of(sizes[0])()
    times = []
    for n in sizes:
        job = job_of(n)
        times += side_by_side(job, budget=0.15)
        if times[-1] > patience:
            break
    power = math.log(times[-1] / times[-2]) / math.log(n / sizes[len(times) - 2])
    cells = [duration(each) for each in times] + [""] * (len(sizes) - len(times))
    return [f"`{name}`", *cells, f"{power:.2f}", f"{peak_bytes(job) / (16 * n):.1f}×"]


def table(title, rows, sizes=SIZES):
    return f"### {title}\n\n" + markdown_table(["", *(f"N = {n:,}" for n in sizes), "growth", "memory"], rows)


def generator_job(dataset, n):
    return lambda: dataset.function(np.random.default_rng(0), n=n)


def distortion_job(distortion, n):
    rng = {"rng": np.random.default_rng(0)} if "rng" in distortion.arguments else {}
    return partial(distortion.function, bench.Pair(*noisy_pair(n)), **DISTORTIONS[distortion.name], **rng)


def loader_row(name):
    try:
        count = sum(1 for _ in bench.pairs(name))
    except bench.InputError:
        return [f"`{name}`", "no files here", "", ""]

    def job():
        return list(bench.pairs(name))

    return [f"`{name}`", str(count), duration(seconds(job)), f"{peak_bytes(job) / 1e6:.1f} MB"]


def measure():
    registry, windows = load_registry(), [25, 50, 100, 200, 400]
    ours = [name for name in registry.methods if name != "pcmci"]
    methods = [row(name, lambda n, name=name: partial(bench.infer, *noisy_pair(n), name)) for name in ours]
    by_window = [
        row(name, lambda n, name=name: partial(bench.infer, *noisy_pair(n), name, window=n), windows, 5)
        for name in ("stability", "stability-noisy")
    ]
    # Several datasets differ from `fir` in their distortions alone.
    synthetic = [
        each
        for each in registry.datasets.values()
        if isinstance(each, bench.Synthetic) and "<locals>" not in each.function.__qualname__
    ]
    generators = [row(each.name, partial(generator_job, each), patience=0.3) for each in synthetic]
    distortions = [row(name, partial(distortion_job, each)) for name, each in registry.distortions.items()]
    # Only files that are here: a benchmark downloads nothing.
    recorded = [
        name
        for name, each in registry.datasets.items()
        if isinstance(each, bench.Recorded)
        and not missing_requirement(each)
        and (not each.fetch or any(bench.data_folder().glob("*/*")))
    ]
    return "\n".join(
        [
            table("Methods, by length", methods),
            table("The stability tests, by window", by_window, windows),
            table("Generators", generators),
            table("Distortions", distortions),
            "### Loaders\n\n" + markdown_table(["", "pairs", "time", "peak memory"], map(loader_row, recorded)),
        ]
    )
