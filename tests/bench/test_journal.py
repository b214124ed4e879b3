import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import BENCH, STORED_CUBE, assert_same_results, command, plugin, wait_until

import bench
from bench.running.fingerprints import CodeFingerprints
from bench.running.journal import Journal

COUNTED = """
def counted(x, y, pause: float = 0.0, lag: int = 1):
    with open("calls", "a") as file:
        file.write(".")
    time.sleep(pause)
    if os.path.exists("broken"):
        raise RuntimeError
    return lead(x, y, lag)
"""


def calls():
    """The calls to `counted` since this was last asked."""
    path = Path("calls")
    count = len(path.read_text()) if path.exists() else 0
    path.unlink(missing_ok=True)
    return count


def run(methods="counted", datasets="white", **options):
    return bench.run(methods, datasets, **{"trials": 4, "jobs": 1, "plugins": ["plugin.py"]} | options)


@pytest.fixture(autouse=True)
def _plugin(_isolated):
    plugin(COUNTED, ["counted", "lead"])


def test_only_what_is_new_is_computed():
    first = run()
    assert calls() == 4
    assert first.identical(run())
    assert calls() == 0
    for change, new in [
        ({"trials": 6}, 2),
        ({"methods": "lead,counted:lag=1"}, 0),
        ({"vary": {"snr_db": [np.inf, 3]}}, 4),
        ({"methods": "counted:lag=2"}, 4),
        ({"datasets": "white:gain=2"}, 4),
        ({"seed": 1}, 4),
        ({"raw": True}, 4),
        ({"cache": False}, 4),
    ]:
        run(**change)
        assert calls() == new, change
    assert command("cache").stdout.startswith("28 trials")
    assert command("cache", "clear").stdout.startswith("0 trials")


def test_failed_trials_are_tried_again():
    Path("broken").touch()
    assert run(trials=12)["status"].all()
    Path("broken").unlink()
    assert not run(trials=12)["status"].any()


@pytest.mark.parametrize(
    "source",
    [
        "import helper\ndef size(x, y): return helper.size()",
        "def size(x, y):\n    from helper import size\n    return size()",
        "from helper import size as inner\nsize = lambda x, y: inner()",
    ],
)
def test_an_edit_to_a_helpers_helper_is_never_stale(source):
    plugin(source, ["size"])
    Path("helper.py").write_text("def size():\n    import deeper\n    return deeper.SIZE")
    for size in (1, 2):
        Path("deeper.py").write_text(f"SIZE = {size}")
        assert abs(run("size")["confidence"]).max() == size


def test_an_edit_in_mid_run_does_not_reach_a_restarted_worker():
    Path("helper.py").write_text("SIZE = 1")
    source = """
    import helper
    def editing(x, y):
        if not os.path.exists("edited"):
            open("edited", "w").close()
            with open("helper.py", "w") as file:
                file.write("SIZE = 22")
            os._exit(1)
        return helper.SIZE
    """
    plugin(source, ["editing"])
    assert abs(run("editing")["confidence"]).max() == 1


def test_a_closures_values_and_recorded_data_are_in_the_key():
    for size in (1.0, 2.0):
        assert abs(run(bench.Method("same", lambda x, y, _=size: _ * 1, scale_free=False))["confidence"]).max() == size
        np.save("data.npy", [size, 0, size])
        recorded = bench.Recorded("file", lambda: [bench.Pair(np.load("data.npy"), np.load("data.npy"))])
        assert abs(run(bench.Method("first", lambda x, y: x[0]), recorded, raw=True)["confidence"]).max() == size


def test_a_librarys_version_is_in_the_key(tmp_path):
    site = tmp_path / "site-packages"
    (site / "library-1.dist-info").mkdir(parents=True)
    (site / "library.py").touch()
    plugin("import library\n" + COUNTED, ["counted"])
    script = f"import sys; sys.path.append({str(site)!r}); import bench\n"
    script += "bench.run('counted', 'white', trials=1, plugins=['plugin.py'])"
    for version, expected in ((1, 1), (1, 0), (2, 1)):
        (site / "library-1.dist-info" / "METADATA").write_text(f"Name: library\nVersion: {version}\n")
        subprocess.run([sys.executable, "-c", script], check=True)
        assert calls() == expected


SLOW = [
    *BENCH,
    "run",
    "--methods",
    "counted:pause=0.02",
    "--datasets",
    "white",
    "--trials",
    "60",
    "--jobs",
    "1",
    "--plugin",
    "plugin.py",
]


def finished():
    with closing(Journal()) as journal:
        return journal.count()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_goes_on_where_it_stopped(sent):
    with subprocess.Popen([*SLOW, "--out", "cube.nc"]) as first:
        wait_until(finished)
        first.send_signal(sent)
    kept = finished()
    assert 0 < kept < 60
    if sent != signal.SIGKILL:
        assert first.returncode == 130
        assert set(np.unique(bench.load("cube.nc")["status"])) == {0, 4}
    calls()
    resumed = run("counted:pause=0.02", trials=60)
    assert calls() == 60 - kept
    np.testing.assert_array_equal(resumed["confidence"], run("lead", trials=60)["confidence"])


def test_a_full_disk_loses_neither_the_old_cube_nor_the_journal():
    shutil.copy(STORED_CUBE, "cube.nc")
    arguments = [
        *BENCH,
        "run",
        "--methods",
        "lead",
        "--datasets",
        "white",
        "--trials",
        "3000",
        "--plugin",
        "plugin.py",
        "--out",
        "cube.nc",
    ]
    full = subprocess.run(
        arguments,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert full.returncode == 2
    assert "The run goes on without it" in full.stderr
    assert "Cannot write cube.nc" in full.stderr
    assert Path("cube.nc").read_bytes() == STORED_CUBE.read_bytes()
    assert 0 < finished() < 3000
    assert_same_results(run("lead", trials=3000), run("lead", trials=3000, cache=False))


def test_two_runs_share_a_journal():
    runs = [subprocess.Popen([*SLOW, "--seed", seed, "--out", f"{seed}.nc"], stderr=subprocess.PIPE) for seed in "12"]
    assert [each.communicate()[1] for each in runs] == [b"", b""]
    assert finished() == 120


@pytest.mark.parametrize("damage", ["header", "block"])
def test_a_damaged_journal_is_set_aside(damage):
    first, path = run(), Journal().path
    if damage == "header":
        path.write_bytes(b"garbage" * 1000)
    else:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("UPDATE blocks SET rows = zeroblob(length(rows))")
    with pytest.warns(bench.BenchWarning, match="set aside"):
        assert_same_results(run(), first)
    assert len(list(path.parent.glob("*damaged*"))) == 1
    assert finished() == 4


WEIGHTS = "os.path.join('model', 'wei' + 'ghts')"
READERS = {
    "a file, in each call": f"def weight(): return float(open({WEIGHTS}).read())",
    "a file, on import": f"W = float(np.loadtxt({WEIGHTS}))\ndef weight(): return W",
    "a file, in a thread": "from concurrent.futures import ThreadPoolExecutor\n"
    f"def weight(): return float(ThreadPoolExecutor().submit(np.loadtxt, {WEIGHTS}).result())",
    "a computed import": "import importlib\ndef weight(): return importlib.import_module('hel' + 'per').W",
    "a module by its path": "import importlib.util as u\ns = u.spec_from_file_location('h', 'hel' + 'per.py')\n"
    "h = u.module_from_spec(s); s.loader.exec_module(h)\ndef weight(): return h.W",
    "a script's import": "import subprocess, sys\n"
    "def weight(): return float(subprocess.check_output([sys.executable, '-B', 'script.py']))",
    "a shell script's data": "def weight(): return float(os.popen('sh script.sh').read())",
    "a C library": "def weight():\n    import h5py\n    with h5py.File('weights.h5') as file: return file['w'][()]",
    "a C library, by a pattern": "def weight(k='s'):\n    import h5py\n"
    "    with h5py.File(f'weight{k}.h5') as file: return file['w'][()]",
    "a package that is run": "import subprocess, sys\n"
    "def weight(): return float(subprocess.check_output([sys.executable, '-B', '-m', 'tool']))",
    "a folder's names": "def weight(): return len(os.listdir('folder'))",
    "a file that is not there yet": "def weight():\n    try: return len(open('folder/' + '1').read()) + 2\n"
    "    except OSError: return 1",
}


@pytest.mark.parametrize("reader", READERS)
def test_a_result_holds_as_long_as_what_its_code_read(reader):
    plugin(f"{READERS[reader]}\ndef weighed(x, y): return weight()", ["weighed"])
    Path("script.py").write_text("import helper; print(helper.W)")
    Path("script.sh").write_text("cat model/weights")
    for weight in (1, 2):
        for name, text in [
            ("tool/__main__.py", f"print({weight})"),
            ("model/weights", weight),
            ("helper.py", f"W = {weight}"),
            (f"folder/{weight - 1}", ""),
        ]:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(str(text))
        with h5py.File("weights.h5", "w") as file:
            file["w"] = weight
        cube = run("weighed", trials=1)
        assert (abs(cube["confidence"].item()), cube.encoding["from_journal"]) == (weight, 0)
        assert run("weighed", trials=1).encoding["from_journal"] == 1


def test_a_plugins_files_do_not_cost_other_methods_their_results():
    plugin("def weighed(x, y): return float(open('weights').read())", ["weighed"])
    for weight, reused in ((1, 0), (2, 4)):
        Path("weights").write_text(str(weight))
        assert run("weighed,onset", "delay:delay=1:start=rest").encoding["from_journal"] == reused


def test_no_cache_supersedes_what_is_filed(monkeypatch):
    plugin("def weighed(x, y): return float(os.environ['WEIGHT'])", ["weighed"])
    monkeypatch.setenv("WEIGHT", "1")
    run("weighed", trials=6)
    monkeypatch.setenv("WEIGHT", "2")
    run("weighed", cache=False)
    arguments = "--methods", "weighed", "--datasets", "white", "--trials", 6, "--plugin", "plugin.py", "--out", "c.nc"
    assert "4 of 6 trials came from the journal" in command("run", *arguments).stdout
    assert (abs(bench.load("c.nc")["confidence"]) == 2).all()


def test_a_locked_journal_is_waited_for_once(monkeypatch):
    first, connections, connect = run(), [], sqlite3.connect
    with closing(connect(Journal().path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(sqlite3, "connect", lambda path, timeout: connections.append(path) or connect(path, 0))
        with pytest.warns(bench.BenchWarning, match="locked"):
            assert_same_results(run("counted,lead").isel(method_name=[0]).drop_attrs(), first.drop_attrs())
    assert len(connections) == 1


def test_a_packages_own_files_are_in_the_key():
    plugin("import model\ndef size(x, y): return model.SIZE", ["size"])
    Path("model").mkdir()
    Path("model/__init__.py").write_text("SIZE = int(open(__path__[0] + '/weights.bin').read())")
    for size in (1, 2):
        Path("model/weights.bin").write_text(str(size))
        assert abs(run("size")["confidence"]).max() == size


def test_a_wrapper_of_infer_depends_on_the_installed_methods():
    for body, depends in (("x[0]", False), ("bench.infer(x, y, 'sic')", True)):
        code = CodeFingerprints()
        code.fingerprint(eval(f"lambda x, y: {body}", {"bench": bench}))
        assert ("statsmodels" in code.versions) == depends
