"""The runner: its cost for a trial beside benchopt's, its use of cores and of the journal, and its growth."""

import tempfile
from pathlib import Path

from timing import command, duration, markdown_table, ratio_table, rounded, seconds

import bench

PLUGIN = """
import sys

import bench

def trivial(x, y):
    return x[0] - y[0]

def white(rng, n: int = 1000):
    return bench.Pair(rng.standard_normal(n), rng.standard_normal(n))

@bench.hookimpl
def bench_methods():
    echo = "import sys\\nfor line in sys.stdin: print('{\\"confidence\\": 1}', flush=True)"
    return [bench.Method("trivial", trivial), bench.Method("program", bench.Program([sys.executable, "-c", echo]))]

@bench.hookimpl
def bench_datasets():
    return [bench.Synthetic("white", white)]
"""
BENCHOPT = {
    "objective.py": """
from benchopt import BaseObjective
class Objective(BaseObjective):
    name = "direction"
    def set_data(self, x, y): self.x, self.y = x, y
    def get_objective(self): return dict(x=self.x, y=self.y)
    def evaluate_result(self, confidence): return dict(value=float(confidence > 0))
    def get_one_result(self): return dict(confidence=0.0)
""",
    "datasets/white.py": """
import numpy as np
from benchopt import BaseDataset
class Dataset(BaseDataset):
    name = "white"
    parameters = {"trial": [0]}
    def get_data(self):
        rng = np.random.default_rng(self.trial)
        return dict(x=rng.standard_normal(1000), y=rng.standard_normal(1000))
""",
    "solvers/trivial.py": """
from benchopt import BaseSolver
class Solver(BaseSolver):
    name = "trivial"
    sampling_strategy = "run_once"
    def set_objective(self, x, y): self.x, self.y = x, y
    def run(self, _): self.confidence = self.x[0] - self.y[0]
    def get_result(self): return dict(confidence=self.confidence)
""",
}


def benchopt_seconds(folder, trials):
    for name, source in BENCHOPT.items():
        path = folder / f"benchopt{trials}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source.replace("[0]}", f"list(range({trials}))}}"))
    return command("benchopt", "run", folder / f"benchopt{trials}", "--no-plot", "--no-display")[0]


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "trivial.py").write_text(PLUGIN)

        def run(methods, datasets, trials, jobs, journal=None):
            options = ["--methods", methods, "--datasets", datasets, "--trials", trials, "--jobs", jobs]
            cache = {"BENCH_CACHE": str(folder / (journal or f"{methods}{trials}{jobs}"))}
            return command(
                "bench", "run", *options, "--plugin", "trivial.py", "--out", "cube.nc", cwd=folder, env=cache
            )

        peer = (benchopt_seconds(folder, 1200) - benchopt_seconds(folder, 200)) / 1000
        sizes, rows = [10**3, 10**4, 10**5, 10**6], []
        for trials in sizes:
            time, memory = run("trivial", "white", trials, 1)
            cube = bench.load(folder / "cube.nc")
            report = command("bench", "report", "cube.nc", "--out", "report.html", cwd=folder)
            rows.append(
                (trials, time, memory, cube.nbytes / 1e6, seconds(lambda cube=cube: bench.leaderboard(cube)), *report)
            )
        ours = (rows[-1][1] - rows[-2][1]) / (sizes[-1] - sizes[-2])

        program = (run("program", "white", 21_000, 1)[0] - run("program", "white", 1000, 1)[0]) / 20_000

        long_run = "sic,stability", "synthetic", 1000
        one, two, again = run(*long_run, 1)[0], run(*long_run, 2, "kept")[0], run(*long_run, 2, "kept")[0]

        cheap = "sic,granger-fast,innovations,phase-slope", "synthetic"
        before = run(*cheap, 20, 1)[0], float(bench.load(folder / "cube.nc")["seconds"].sum())
        after = run(*cheap, 400, 1)[0], float(bench.load(folder / "cube.nc")["seconds"].sum())
        methods = after[1] - before[1]

        computing = run("sic", "fir", 10**6 // 18 + 1, 2)[0]
        reporting = command("bench", "report", "cube.nc", "--out", "report.html", cwd=folder)[0]
    ratios = [
        ("one more trial of a trivial method, N = 1,000, journal on", ours, "the same in benchopt", peer, 50),
        ("the same for a `bench.Program` that answers at once", program, "the same", peer, peer / 1e-3),
        ("two workers on 104,000 trials", two, "one worker", one, 1.7),
        ("that run again, wholly from the journal", again, "its first time", two, 10),
        (
            "drawing, transport, journal and cube, for four cheap methods on `synthetic`",
            after[0] - before[0] - methods,
            "those methods",
            methods,
            1,
        ),
        (
            "scoring 10⁶ trials and writing the HTML report",
            reporting,
            "computing them with `sic` on two workers",
            computing,
            1,
        ),
    ]
    growth = markdown_table(
        [
            "trials",
            "`bench run`",
            "its peak memory",
            "the cube",
            "`bench.leaderboard`",
            "`bench report` as HTML",
            "its peak memory",
        ],
        [
            [
                f"{trials:,}",
                duration(time),
                f"{rounded(memory)} MB",
                f"{rounded(size)} MB",
                duration(scoring),
                duration(report),
                f"{rounded(peak)} MB",
            ]
            for trials, time, memory, size, scoring, report, peak in rows
        ],
    )
    return f"### The runner\n\n{ratio_table(ratios)}\n### Cubes, by size\n\nA trivial method on one worker.\n\n{growth}"
