"""Every command, from the shell, start-up included."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import network
from timing import command, duration, markdown_table, noisy_pair, ratio_table, rounded, seconds

import bench
from bench.reading.series import read_pair
from bench.reading.table import Options

COMMANDS = [
    "list",
    "run --methods sic,stability --datasets synthetic --out cube.nc",
    "report cube.nc",
    "report cube.nc --out report.html",
    "infer 100.csv",
    "infer 10000.csv",
    "infer 10000.csv --plot out.png",
    "infer 10000.xlsx",
    "infer 1000000.csv",
    "infer 1000000.parquet",
    "infer 10000000.npy",
    "infer 10x2000.csv --x 1 --y 2",
    "infer 10x2000.csv --all-pairs",
    "discover 10x2000.csv",
    "discover 10x2000.csv --plot out.png",
    "discover 100x10000.csv",
    "run --methods pcmci-fast --vary lag=1,3,5 --datasets linear-var --out networks.nc",
    "report networks.nc --by lag --differences --out tables.tex",
    "causeme export linear-var --trials 10 --out experiments",
    "export fir",
    "fetch fir",
    "new my-method",
    "check auto",
    "cache",
    "reproduce example-2",
]


def forms(n):
    """Tables of n rows, each with what `read_csv` needs in order to parse its dates."""
    x, y = np.round(noisy_pair(n), 5)
    frame = pd.DataFrame({"time": pd.date_range("2020", periods=n, freq="min"), "x": x, "y": y})
    dated = {"parse_dates": ["time"]}
    yield "ISO dates", frame, dated
    day_first = "%d/%m/%Y %H:%M"
    yield "day-first dates", frame.assign(time=frame["time"].dt.strftime(day_first)), dated | {"date_format": day_first}
    yield "1% missing", frame.assign(x=np.where(np.arange(n) % 100 == 50, np.nan, x)), dated
    yield "long format", frame[: n // 2].melt("time"), dated


def reading_table(folder):
    """From a file to its series, within one process, at two sizes."""
    path, rows = str(folder / "form.csv"), {}
    for n in (500_000, 2_000_000):
        for name, frame, dates in forms(n):
            frame.to_csv(path, index=False)
            ours = seconds(partial(read_pair, [path], None, None, Options()))
            peer = seconds(partial(pd.read_csv, path, **dates))
            rows.setdefault(name, [name]).extend([duration(ours), duration(peer)])
    return markdown_table(
        ["reading", "500,000 rows", "`read_csv`", "2,000,000 rows", "`read_csv`"], list(rows.values())
    )


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(command, "bench", cwd=folder, env={"BENCH_CACHE": name})
        helps = np.median([[run("--help")[0], command("benchopt", "--help")[0]] for _ in range(7)], axis=0)
        ratios = [("`bench --help`", helps[0], "`benchopt --help`", helps[1], 5)]
        for n in (100, 10**4, 10**6, 10**7):
            x, y = noisy_pair(n)
            frame = pd.DataFrame({"x": x, "y": y})
            frame.to_csv(folder / f"{n}.csv", index=False)
            if n == 10**4:
                frame.to_excel(folder / f"{n}.xlsx", index=False)
            if n == 10**6:
                frame.to_parquet(folder / f"{n}.parquet")
        np.save(folder / f"{n}.npy", frame.to_numpy())
        frame.insert(0, "time", pd.date_range("2020-01-01", periods=n, freq="s"))
        frame.round({"x": 5, "y": 5}).to_csv(folder / "dated.csv", index=False)
        os.sync()
        method = seconds(partial(bench.infer, x, y, "sic"))
        for file, what, dates in ((f"{n}.csv", "two columns", []), ("dated.csv", "dates and two columns", ["time"])):
            code = f"import pandas; pandas.read_csv({file!r}, parse_dates={dates})"
            script = partial(command, "python", "-c", code, cwd=folder)
            # The best of several turns: the cost of fresh memory varies widely from one to the next.
            ours, peer = np.min([[run("infer", file, "--methods", "sic")[0], script()[0]] for _ in range(7)], axis=0)
            ratios.append(
                (
                    f"`bench infer` on 10⁷ rows of {what}, less the method's time",
                    ours - method,
                    "a script of `pandas.read_csv` alone",
                    peer,
                    1 / 1.5,
                )
            )
        for k, n in ((10, 2000), (100, 10_000)):
            pd.DataFrame(network(k, n)).add_prefix("s").to_csv(folder / f"{k}x{n}.csv", index=False)
        reading = reading_table(folder)
        rows = []
        for line in COMMANDS:
            time, memory = run(*line.split())
            rows.append([f"`bench {line}`", duration(time), f"{rounded(memory)} MB"])
    table = markdown_table(["command", "time", "peak memory"], rows)
    names = "A file's name gives its rows, or its columns and rows."
    return f"### Commands\n\n{ratio_table(ratios)}\n{names}\n\n{table}\n{reading}"
