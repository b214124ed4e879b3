import contextlib
import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
from support import WHITE, assert_same_results, command

import bench


def marked(rng, n: int = 40):
    """The cause is the series with the positive mean."""
    return bench.Pair(rng.standard_normal(n) + 10, 1e6 * (rng.standard_normal(n) - 10))


def spy(x, y):
    details = {"swapped": x.mean() < 0, "spread": max(x, y, key=np.mean).std(), "offset": abs(x.mean()) / x.std()}
    return bench.Verdict(np.sign(x.mean()), x.mean(), y.mean(), details=details)


MARKED = bench.Synthetic("marked", marked)


def test_pairs_are_swapped_and_rescaled_but_stored_in_their_own_orientation():
    cube = bench.run(spy, MARKED, trials=300, jobs=1)
    assert cube["accuracy"].item() == 1
    assert (cube["forward"] > 0).all()
    assert (cube["backward"] < 0).all()
    assert cube["detail_swapped"].mean() == pytest.approx(0.5, abs=0.1)
    assert 0.1 <= cube["detail_spread"].min() < 0.2
    assert 5 < cube["detail_spread"].max() <= 10
    assert cube["detail_offset"].min() > 5


def test_raw_keeps_the_units_and_pairs_gives_the_same_data():
    cube = bench.run(spy, MARKED, trials=5, seed=3, raw=True, jobs=1)
    assert cube["backward"].to_numpy().ravel().tolist() == [
        pair.effect.mean() for pair in bench.pairs(MARKED, trials=5, seed=3)
    ]


@pytest.mark.parametrize(
    "write",
    [
        lambda x: np.add.at(x, np.arange(len(x)), -2 * x),
        lambda x: scipy.linalg.solve_banded((1, 1), np.outer([0, -1, 0], np.ones(len(x))), x, overwrite_b=True),
    ],
)
def test_a_method_cannot_change_what_the_next_one_sees(write):
    def vandal(x, y):
        write(x), write(y)
        return 1.0

    assert bench.run([vandal, spy], MARKED, trials=3, jobs=1)["accuracy"][1].item() == 1
    x, y = np.arange(9.0), np.arange(9.0) ** 2
    with contextlib.suppress(ValueError):
        bench.infer(x, y, vandal)
    assert (x[1], y[2]) == (1, 4)


def test_the_arrays_addresses_say_nothing():
    def address(x, y):
        return bench.Verdict(1.0, details={"gap": y.ctypes.data - x.ctypes.data})

    assert (bench.run(address, MARKED, trials=50, raw=True, jobs=1)["detail_gap"] == 320).all()


def test_pairs_without_a_seed_are_none_that_a_run_scores():
    unseeded = {pair.cause[0] for pair in bench.pairs(MARKED, trials=20)}
    assert unseeded == {pair.cause[0] for pair in bench.pairs(MARKED, trials=20)}
    assert not unseeded & {pair.cause[0] for seed in range(5) for pair in bench.pairs(MARKED, trials=20, seed=seed)}


def test_results_depend_on_neither_workers_nor_company_nor_trials():
    options = {"vary": {"snr_db": [np.inf, 10]}, "cache": False}
    whole = bench.run("coin,sic-whitened", "delay,power-law:n=200", trials=25, jobs=2, **options)
    assert_same_results(whole, bench.run("coin,sic-whitened", "delay,power-law:n=200", trials=25, jobs=1, **options))
    part = bench.run("sic-whitened", "power-law:n=200:exponent=2:start=rest:snr_db=10", trials=3, jobs=1, cache=False)
    np.testing.assert_array_equal(part["confidence"], whole["confidence"].sel(part["confidence"].indexes))
    draws = bench.grid(whole, "delay")["draw"]
    assert (draws == draws.isel(start=0, snr_db=0)).all()
    assert len(np.unique(draws)) == 3 * 25


def test_prepare_sees_unpaired_series_that_no_trial_has():
    def look(series, **params):
        return series, params

    def method(x, y, prepared, depth: int = 1):
        series, params = prepared
        positive = np.array([each.mean() > 0 for each in series])
        seen = any(np.allclose(x / x.std(), each / each.std()) for each in series)
        return bench.Verdict(
            1,
            details={
                "count": len(series),
                "causes": positive.sum(),
                "paired": np.mean(positive[::2] != positive[1::2]),
                "seen": seen,
                **params,
            },
        )

    first = np.arange(9.0) ** 2
    shared = bench.Recorded("shared", lambda: [bench.Pair(first, -first - step) for step in range(3)])
    cube = bench.run(bench.Method("look", method, prepare=look), [MARKED, shared], trials=3, jobs=1).isel(
        method_name=0, trial=0
    )
    assert cube["detail_count"].to_numpy().tolist() == [64, 4]
    assert cube["detail_causes"].to_numpy().tolist() == [32, 1]
    assert (cube["detail_seen"][0], cube["detail_depth"][0]) == (0, 1)
    assert cube["detail_paired"][0] < 0.9


def test_workers_have_one_thread(monkeypatch):
    def threads(x, y):
        from threadpoolctl import threadpool_info

        return max(pool["num_threads"] for pool in threadpool_info())

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert abs(bench.run(threads, MARKED, trials=1)["confidence"].item()) == 1


def test_a_script_needs_no_guard(tmp_path):
    script = f"import numpy as np, bench\n{WHITE}\n"
    script += "print(bench.run(bench.Method('lead', lead), bench.Synthetic('w', white), trials=5).accuracy.item())"
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "1.0\n"


def test_the_main_job(tmp_path):
    result = command("run", "--methods", "sic,stability", "--datasets", "synthetic", "--trials", 2)
    (path,) = tmp_path.glob("results/runs/*.nc")
    assert result.exit_code == 0
    assert all(word in result.stdout for word in ("Overall", "Accuracy by dataset", "power-law", path.name))
    assert bench.load(path)["accuracy"].shape == (2, 52)


def test_the_papers_methods_all_run_on_daisy(real_data):
    cube = bench.run("sic,sic-whitened,stability,stability-noisy,granger,granger-fast", "daisy", jobs=1)
    assert set(np.unique(cube["status"])) == {0, 4}
