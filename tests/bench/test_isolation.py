import resource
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
        bench.pairs(
            "rigged", trials=3, seed=0, plugins=[plugin("rigged = lambda rng: white(rng)", datasets=["rigged"])]
        )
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


@pytest.mark.parametrize(
    "mess",
    [
        "sys.stdout.close()",
        "with open(os.devnull, 'w') as sys.stdout: pass",
        "sys.stdout = sys.stderr = None",
        "os.close(1)",
        "os.chdir('/')",
        "np.seterr(all='raise')",
        "warnings.simplefilter('error')",
    ],
)
def test_what_a_method_leaves_changed_does_not_harm_the_next(mess):
    source = f"""
    import sys, warnings
    def messy(x, y):
        {mess}
        return 1.0
    def tidy(x, y):
        sys.stdout.write(str(np.log(0 * x[0]) * len(open("plugin.py").read())))
        sys.stdout.flush()
        return 1.0
    """
    assert not bench.run("messy,tidy", "white", trials=2, jobs=1, plugins=[plugin(source, ["messy", "tidy"])])[
        "status"
    ].any()


def test_a_method_that_always_hangs_is_given_up_for_the_whole_run():
    source = """
    def stuck(x, y): time.sleep(600)
    def slow(x, y): return time.sleep(600 * (len(x) == 29)) or 1.0
    """
    file = plugin(source, ["stuck", "slow"])
    status = bench.run("stuck,slow", "white", vary={"n": range(20, 30)}, trials=12, timeout=0.3, plugins=[file])[
        "status"
    ]
    assert np.bincount(status[0].to_numpy().ravel()).tolist() == [0, 0, 5, 0, 0, 115]
    assert status[1].to_numpy().tolist() == [[0] * 12] * 9 + [[2] * 3 + [5] * 9]


def test_a_low_limit_on_open_files_means_fewer_workers():
    done = subprocess.run(
        [*BENCH, "run", "--methods", "onset", "--datasets", "delay", "--jobs", "16", "--out", "c.nc"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24)),
    )
    assert (done.returncode, done.stderr) == (0, b"")
