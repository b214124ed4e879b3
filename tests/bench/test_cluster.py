import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, assert_same_results, command, plugin, wait_until

import bench
from bench.running import fingerprints
from bench.running.journal import Journal

distributed = pytest.importorskip("distributed", reason="needs the extra dask")
dask = pytest.importorskip("dask")

SOURCE = """
import helper

def steady(x, y):
    time.sleep(0.02)
    return helper.SIGN * lead(x, y)

def faulty(x, y):
    if len(x) == 20 and abs(x[0]) < 0.01 * x.std():
        os._exit(1)
    return lead(x, y)

def stuck(x, y):
    time.sleep(600)
"""


def test_a_cluster_gives_the_same_cube_although_a_worker_dies():
    Path("helper.py").write_text("SIGN = 1")
    Path("node").mkdir()
    options = {
        "trials": 60,
        "vary": {"n": [20, 30]},
        "plugins": [plugin(SOURCE, ["steady", "faulty", "stuck"])],
        "cache": False,
    }
    local = bench.run("steady,faulty", "white", **options)
    assert local["status"].any()
    with ExitStack() as stack:
        cluster = stack.enter_context(
            distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, silence_logs=50)
        )
        client = stack.enter_context(distributed.Client(cluster))
        start = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--nthreads=1",
            "--no-nanny",
            "--no-dashboard",
            "--host=127.0.0.1",
        ]
        workers = [
            stack.enter_context(subprocess.Popen(start, cwd="node", stderr=subprocess.DEVNULL)) for _ in range(2)
        ]
        for worker in workers:
            stack.callback(worker.kill)
        client.wait_for_workers(2, timeout=60)

        def kill_one_in_mid_run():
            wait_until(lambda: all(client.processing().values()))
            # The nodes have no copy of the plugin.
            Path("helper.py").unlink()
            workers[0].kill()

        killer = threading.Thread(target=kill_one_in_mid_run)
        killer.start()
        assert_same_results(bench.run("steady,faulty", "white", client=client, **options), local)
        killer.join()
        assert workers[0].poll() == -9
        Path("helper.py").write_text("SIGN = 1")
        arguments = [
            "--methods",
            "stuck",
            "--datasets",
            "white",
            "--trials",
            "1",
            "--timeout",
            "0.5",
            "--plugin",
            "plugin.py",
            "--scheduler",
        ]
        assert "1 × timeout" in command("run", *arguments, cluster.scheduler_address).stdout


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(bench.InputError, match=r"pip install \".\[dask\]\""):
        bench.run("sic", "delay", client="tcp://127.0.0.1:1")


@contextmanager
def cluster_of_one():
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        distributed.Client(cluster, timeout="2s") as client,
    ):
        yield cluster, client


@pytest.mark.parametrize("package", ["bench", "bench_methods"])
def test_a_node_with_other_code_is_refused(package, monkeypatch):
    copy = shutil.copytree(Path(find_spec(package).origin).parent, Path("node", package).absolute())
    (copy / "newer.py").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    monkeypatch.setattr(fingerprints, "is_installed", lambda path: True)
    with cluster_of_one() as (_, client), pytest.raises(bench.InputError, match=f"the code of {package}"):
        bench.run("onset", "delay", trials=1, client=client)


def test_a_lost_scheduler_leaves_the_finished_trials():
    file = plugin("def slow(x, y):\n    time.sleep(0.1)\n    return lead(x, y)", ["slow"])
    with cluster_of_one() as (cluster, client):

        def stop():
            with closing(Journal()) as journal:
                wait_until(journal.count)
            cluster.sync(cluster.scheduler.close)

        threading.Thread(target=stop).start()
        with pytest.raises(bench.InputError, match=r"could not go on.*cube\.nc"):
            bench.run("slow", "white", trials=500, plugins=[file], client=client, out="cube.nc")
    assert set(bench.load("cube.nc")["status"].to_numpy().ravel()) == {0, 4}


def test_the_slurm_recipe_retires_its_workers_in_time_and_leaves_memory_to_spare():
    recipe = re.search(r"(?s)cluster = SLURMCluster\((.*?)\.\.\. \)", (ROOT / "docs" / "clusters.md").read_text())[1]
    options = eval(f"dict({recipe.replace('...', '')})")
    script = pytest.importorskip("dask_jobqueue.slurm").SLURMJob("tcp://127.0.0.1:1", **options).job_script()
    assert all(part in script for part in ("-t 02:00:00", "--lifetime 105m", "--nthreads 16", "--mem=38G"))
