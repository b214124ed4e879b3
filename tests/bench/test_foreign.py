"""Learned methods, programs, sweeps of a method's parameter, and CauseMe's formats."""

import bz2
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, command, failed_checks, notes, plugin

import bench
from bench.running.limits import available_memory


def noise(rng):
    return bench.Pair(*rng.standard_normal((2, 20)))


def shape(series):
    return tuple(np.round(series[:3] / series.std(), 6))


def memorise(pairs):
    return {shape(pair.cause) for pair in pairs}


def recall(x, y, trained):
    return bench.Verdict((shape(x) in trained) - (shape(y) in trained), details={"seen": len(trained)})


def recordings():
    for system, seed in (("a", 0), ("b", 1), ("c", 2), ("copy of a", 0)):
        rng = np.random.default_rng(seed)
        yield from (bench.Pair(*rng.standard_normal((2, 20)), system) for _ in range(3))


def test_a_method_that_memorises_its_training_pairs_scores_chance():
    method = bench.Method("memory", recall, train=memorise)
    cube = bench.run(
        method, [bench.Synthetic("noise", noise), bench.Recorded("systems", recordings)], jobs=1, out="c.nc"
    )
    assert cube["accuracy"].to_numpy().tolist() == [[0.5] * 5]
    assert cube["detail_seen"][0, :, 0].to_numpy().tolist() == [200, 6, 6, 6, 6]
    assert "memory §" in command("report", "c.nc").stdout
    alone = bench.run(method, bench.Recorded("systems", lambda: list(recordings())[:3]), jobs=1)
    assert "no other recorded system" in notes(alone)[0, 0, 0]
    with pytest.raises(bench.InputError, match="must be trained"):
        bench.infer(*np.random.default_rng(0).random((2, 9)), method)


def test_a_method_that_learns_does_better():
    def gains(x, y, longest):
        return np.correlate(np.r_[y / y.std(), np.zeros(longest)], x / x.std()) / len(x)

    def learn(pairs, longest):
        return np.mean([gains(pair.cause, pair.effect, longest) for pair in pairs], axis=0)

    def matched(x, y, trained, longest: int = 9):
        return float(trained @ (gains(x, y, longest) - gains(y, x, longest)))

    method = bench.Method("matched", matched, train=learn)
    assert bench.run(method, "delay:delay=5:n=100:start=running", trials=20, jobs=1)["accuracy"].item() == 1
    assert not failed_checks(method)


SCRIPT = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    if "series" in request:
        k = len(request["series"][0])
        reply = {{"score": [[request["series"][0][i] for j in range(k)] for i in range(k)], "lag": [[None] * k] * k}}
    else:
        x, y = request["x"], request["y"]
        details = {{"pid": os.getpid(), **request["parameters"]}}
        reply = {{"confidence": [{size} * (x[0] - y[0])], "p_value": None, "details": details}}
        if len(x) == 21:
            {fault}
    print(json.dumps(reply), flush=True)
"""


def program(fault="pass", size=1):
    Path("tools").mkdir(exist_ok=True)
    Path("tools/answer.py").write_text(SCRIPT.format(fault=fault, size=size))
    file = Path(plugin("first = lambda x, y: x[0] - y[0]", ["first"], path="tools/plugin.py"))
    listing = f"p = bench.Program([{sys.executable!r}, 'answer.py'])\n"
    listing += "    return [bench.Method('p', p), bench.GraphMethod('g', p)] + ["
    file.write_text(file.read_text().replace("return [bench.Method", listing + "bench.Method"))
    return {"plugins": [file], "jobs": 1, "trials": 3}


def test_a_program_answers_like_a_function_and_is_never_stale():
    cube = bench.run("p:depth=2,first,g,p:depth=inf", "white", **program())
    for name in ("first", "g"):
        np.testing.assert_array_equal(cube["confidence"][0], cube["confidence"].sel(method_name=name))
    assert (len(np.unique(cube["detail_pid"][0])), cube["detail_depth"][0, 0, 0]) == (1, 2)
    assert cube["detail_depth"][3, 0, 0] == np.inf
    assert bench.run("p:depth=2,first", "white", **program()).encoding["from_journal"] == 6
    edited = bench.run("p:depth=2,first", "white", **program(size=2))
    assert edited.encoding["from_journal"] == 3
    np.testing.assert_array_equal(edited["confidence"][0], 2 * cube["confidence"][0])


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("sys.exit(4)", 3, "exited with status 4"),
        ("time.sleep(600)", 2, "Timed out"),
        ("print('hello')", 1, "one JSON object on one line"),
        ("reply = {'error': 'too short'}", 1, "too short"),
        ("reply = {'confidense': 1}", 1, "needs confidence"),
    ],
)
def test_a_programs_fault_costs_one_trial(fault, status, message):
    cube = bench.run("p", "white", vary={"n": [20, 21, 22]}, timeout=2, **program(fault) | {"trials": 1})
    assert cube["status"].to_numpy().ravel().tolist() == [0, status, 0]
    assert message in notes(cube)[0, 1, 0]


def test_a_missing_program_is_named():
    with pytest.raises(bench.InputError, match="needs the program no-such-tool"):
        bench.run(bench.Method("m", bench.Program(["no-such-tool"])), "delay")


def test_the_example_in_r():
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(jsonlite)"], capture_output=True).returncode
    ):
        pytest.skip("R with the package jsonlite is not installed")

    def lead(x, y):
        return abs(np.corrcoef(x[:-5], y[5:])[0, 1]) - abs(np.corrcoef(y[:-5], x[5:])[0, 1])

    file = ROOT / "examples" / "lead-in-r" / "plugin.py"
    cube = bench.run(["lead-r:lag=5", lead], "delay:delay=5:snr_db=0", trials=5, jobs=1, plugins=[file])
    np.testing.assert_allclose(*cube["confidence"], rtol=1e-12)
    assert command("check", "lead-r", "--plugin", file).exit_code == 0


def test_a_methods_parameter_is_swept_like_a_datasets():
    arguments = "--methods", "lead,onset", "--datasets", "white", "--vary", "lag=1,2", "--vary", "n=200,300"
    assert command("run", *arguments, "--trials", 20, "--plugin", plugin(), "--out", "c.nc").exit_code == 0
    cube = bench.load("c.nc")
    assert cube["method_name"].to_numpy().tolist() == ["lead:lag=1", "lead:lag=2", "onset"]
    board = bench.leaderboard(cube, by="lag")["accuracy"]
    assert board[1, "lead"] == 1 > board[2, "lead"] + 0.2
    assert bench.figures.along(cube, "white", "lag").axes[0].lines[0].get_ydata().tolist() == [
        100,
        100 * board[2, "lead"],
    ]
    assert "Accuracy by lag and n" in command("report", "c.nc", "--by", "lag,n").stdout
    assert "--methods lead,onset --datasets white --vary lag=1,2" in cube.attrs["provenance"]
    assert (
        bench.run("lead", "white", vary={"lead.lag": [1, 3]}, trials=1, plugins=["plugin.py"]).sizes["method_name"] == 2
    )


def test_editing_one_method_reruns_only_that_one():
    for source, reused in [("1", 0), ("2", 2), ("2  # A comment.", 4)]:
        file = plugin(f"def helper(): return {source}\ndef other(x, y): return helper()", ["lead", "other"])
        cube = bench.run("lead,other", "white", trials=2, jobs=1, plugins=[file])
        assert (cube.encoding["from_journal"], abs(cube["confidence"][1]).max()) == (reused, int(source[0]))


def test_causemes_formats_go_both_ways():
    def my_method(data, maxlags: int = 1):
        k = data.shape[1]
        return abs(np.corrcoef(data[:-maxlags].T, data[maxlags:].T)[:k, k:]), None, None

    assert command("new", "mine", "--graph").exit_code == 0
    options = "--plugin", "mine/bench_mine.py"
    assert command("check", "mine", "mine-demo", *options).exit_code == 0
    assert command("causeme", "export", "mine-demo", "--trials", 4, "--out", "experiments", *options).exit_code == 0
    experiments = sorted(Path("experiments").glob("*_N-4_T-500.zip"))
    for path in experiments:
        with zipfile.ZipFile(path) as zipped:
            scores = [
                my_method(np.loadtxt(zipped.open(name)))[0].ravel().tolist() for name in sorted(zipped.namelist())
            ]
        path.with_suffix(".bz2").write_bytes(
            bz2.compress(json.dumps({"experiment": path.stem, "scores": scores}).encode())
        )
    results = [path.with_suffix(".bz2") for path in experiments]
    assert (
        command("causeme", "score", "experiments", *results, "--name", "theirs", "--out", "c.nc", *options).exit_code
        == 0
    )
    ours = bench.run(bench.GraphMethod("ours", my_method), "mine-demo", trials=4, jobs=1, plugins=options[1:])
    np.testing.assert_allclose(*bench.merge([bench.load("c.nc"), ours])["link_score"], rtol=1e-9)
    command("causeme", "answer", experiments[0], "--method", "mine", "--sha", "abc", "--out", "r.json.bz2", *options)
    written = json.loads(bz2.decompress(Path("r.json.bz2").read_bytes()))
    assert (written["method_sha"], written["parameter_values"], written["experiment"]) == (
        "abc",
        "lag=1",
        experiments[0].stem,
    )
    np.testing.assert_allclose(
        written["scores"], json.loads(bz2.decompress(results[0].read_bytes()))["scores"], atol=0.02
    )


@pytest.mark.parametrize(
    ("group", "file"), [("0::/job/step", "job/memory.max"), ("4:memory:/docker/1", "memory/memory.limit_in_bytes")]
)
def test_the_memory_limit_respects_a_containers(group, file, tmp_path):
    for name, text in {
        "proc/self/cgroup": group,
        f"sys/fs/cgroup/{file}": "2000000\n",
        "sys/fs/cgroup/memory.max": "max",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert available_memory(tmp_path) == 2e6


def test_two_swept_parameters_make_one_table():
    def signed(x, y, size: int = 1, sign: int = 1):
        return sign * size * (x[0] - y[0])

    rising = bench.Synthetic("rising", lambda rng: bench.Pair(1 + rng.random(9), -1 - rng.random(9)))
    cube = bench.run([signed, "onset"], rising, vary={"size": [0, 1], "sign": [1, -1]}, trials=2, jobs=1)
    board = bench.leaderboard(cube, by=["size", "sign"])["accuracy"].xs("signed", level="method")
    assert board.to_dict() == {(0, 1): 0.5, (0, -1): 0.5, (1, 1): 1, (1, -1): 0}
    assert bench.trials(cube).groupby(["size", "sign"])["correct"].mean().to_dict() == board.to_dict()
