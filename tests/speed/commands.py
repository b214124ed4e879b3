"""Every command, from the shell, start-up included."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import command, duration, markdown_table, noisy_pair, ratio_table, seconds

import bench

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
    "export fir",
    "fetch fir",
    "new my-method",
    "check auto",
    "cache",
    "reproduce example-2",
]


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
        for file, what in ((f"{n}.csv", "two columns"), ("dated.csv", "dates and two columns")):
            script = partial(command, "python", "-c", f"import pandas; pandas.read_csv({file!r})", cwd=folder)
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
        rows = []
        for line in COMMANDS:
            time, memory = run(*line.split())
            rows.append([f"`bench {line}`", duration(time), f"{memory:.0f} MB"])
    table = markdown_table(["command", "time", "peak memory"], rows)
    return f"### Commands\n\n{ratio_table(ratios)}\nA file's name gives its rows.\n\n{table}"
