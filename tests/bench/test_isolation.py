import signal
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import BENCH, command, notes, plugin, wait_until

import bench

FAULTS = {
    "raise KeyError('lost')": (1, "KeyError: 'lost'"),
    "raise SystemExit(3)": (1, "SystemExit: 3"),
    "raise ValueError('\\0 \\ud800')": (1, "ValueError"),
    "return float('nan')": (1, "must be finite"),
    "return None": (1, "must be a number, not None"),
    "return x": (1, "must be a number, not array"),
    "return bench.Verdict(1.0, details={'a': 'b'})": (1, "detail a must be a number"),
    "input()": (1, "EOFError"),
    "np.ones(10**14)": (1, "MemoryError"),
    "os._exit(7)": (3, "exited with status 7"),
    "__import__('ctypes').string_at(0)": (3, "Segmentation fault"),
    "[np.ones(10**6) + time.time() for _ in range(300) if not time.sleep(0.001)]": (3, "memory limit of 300 MB"),
    "__import__('ctypes').PyDLL(None).sleep(600)": (2, "Timed out after 2 s"),
}
# Under --raw, the third trial alone has a sample of 1000.
RIGGED = """
def rigged(rng):
    pair = white(rng)
    if pair.cause[0] == {first!r}:
        {action}
    return pair
"""


def rigged(action):
    first = list(
        bench.pairs("rigged", trials=3, plugins=[plugin("rigged = lambda rng: white(rng)", datasets=["rigged"])])
    )[2].cause[0]
    return RIGGED.format(first=float(first), action=action)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_methods_fault_costs_one_trial(fault):
    source = (
        rigged("pair.cause[0] = 1000")
        + f"\ndef faulty(x, y):\n    if 1000 in (x[0], y[0]):\n        {fault}\n    return lead(x, y)"
    )
    file = plugin(source, ["faulty", "lead"], ["rigged"])
    cube = bench.run(
        "faulty,lead", "rigged", trials=5, raw=True, jobs=1, timeout=2, memory="300MB", plugins=[file], out="cube.nc"
    )
    status, message = FAULTS[fault]
    assert cube["status"][:, 0].to_numpy().tolist() == [[0, 0, status, 0, 0], [0] * 5]
    assert message in notes(bench.load("cube.nc"))[0, 0, 2]


@pytest.mark.parametrize(
    ("fault", "status"),
    [("1 / 0", 1), ("return None", 1), ("pair.effect[1] = np.inf", 1), ("os.abort()", 3), ("time.sleep(600)", 2)],
)
def test_a_datasets_fault_costs_one_trial(fault, status):
    cube = bench.run(
        "lead,onset", "rigged", trials=5, jobs=1, timeout="1s", plugins=[plugin(rigged(fault), datasets=["rigged"])]
    )
    assert cube["status"][:, 0].to_numpy().tolist() == [[0, 0, status, 0, 0]] * 2
    assert notes(cube)[1, 0, 2].startswith("The dataset failed.")


def test_prints_reach_neither_the_results_nor_standard_output(capfd):
    file = plugin("def chatty(x, y):\n    print('hello')\n    os.write(1, b'there')\n    return lead(x, y)", ["chatty"])
    assert bench.run("chatty", "white", trials=3, plugins=[file])["accuracy"].item() == 1
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("hello")) == ("", 3)


def test_imports_are_outside_the_time_limit():
    Path("slow_library.py").write_text("import time; time.sleep(1.5)")
    method = bench.Method("patient", lambda x, y: 1.0, requires=["slow_library"])
    assert bench.run(method, "white", trials=1, timeout=1, plugins=[plugin()])["status"].item() == 0


def test_a_hopeless_method_is_skipped_and_the_summary_says_so():
    file = plugin("def picky(x, y):\n    return lead(x, y) / (len(x) - 20) if len(x) > 20 else 1 // 0", ["picky"])
    result = command(
        "run",
        "--methods",
        "picky",
        "--datasets",
        "white",
        "--vary",
        "n=20,90",
        "--trials",
        15,
        "--plugin",
        file,
        "--out",
        "c.nc",
    )
    cube = bench.load("c.nc")
    assert result.exit_code == 1
    assert "5 × skipped" in result.stdout
    assert "10 × error, first in white:n=20: ZeroDivisionError" in result.stdout
    assert cube["status"][0].to_numpy().tolist() == [[1] * 10 + [5] * 5, [0] * 15]
    np.testing.assert_array_equal(cube["accuracy"], [[0, 1]])


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_the_run(sent):
    source = """
    def stuck(x, y):
        import ctypes, subprocess
        subprocess.Popen(["sleep", "600"])
        open("stuck", "w").close()
        ctypes.PyDLL(None).sleep(600)
    """
    with subprocess.Popen(
        [
            *BENCH,
            "run",
            "--methods",
            "stuck",
            "--datasets",
            "white",
            "--jobs",
            "1",
            "--plugin",
            plugin(source, ["stuck"]),
        ]
    ) as run:
        wait_until(Path("stuck").exists)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(sent)

    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(family) == 3
    wait_until(lambda: all(map(gone, family)), 10)


def test_a_leak_does_not_cost_another_method_its_trials():
    source = """
    kept = []
    def leak(x, y):
        kept.append(np.ones(2 * 10**6))
        return lead(x, y)
    def innocent(x, y):
        time.sleep(0.06)
        return lead(x, y)
    """
    cube = bench.run(
        "leak,innocent", "white", trials=12, jobs=1, memory="150MB", plugins=[plugin(source, ["leak", "innocent"])]
    )
    assert not cube["status"].any()


def test_a_run_in_which_nothing_succeeds_is_still_reported():
    file = plugin("def broken(x, y): raise KeyError('lost')", ["broken"])
    assert (
        "KeyError"
        in command("run", "--methods", "broken", "--datasets", "white", "--plugin", file, "--out", "c.nc").stdout
    )
    assert command("report", "c.nc", *(f"--out=r.{end}" for end in ("html", "md", "tex", "csv", "png"))).exit_code == 0
