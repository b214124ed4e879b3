import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import STORED_CUBE, assert_same_results, command, notes, plugin

import bench
from bench.cube.storage import save_partial


@pytest.fixture
def stored():
    return bench.load(STORED_CUBE)


def test_a_cube_of_format_1_opens_whole(stored):
    assert dict(stored.sizes) | {"text": 0} == {"method_name": 4, "condition": 7, "trial": 12, "text": 0}
    assert set(stored) == {
        "accuracy",
        "confidence",
        "forward",
        "backward",
        "decided",
        "p_value",
        "seconds",
        "status",
        "linked",
        "draw",
        "note",
        "message",
        "detail_lag",
        "detail_segment",
    }
    assert stored["method_name"].to_numpy().tolist() == ["sic", "granger-fast:lag=2", "onset", "picky"]
    assert stored["system"].to_numpy().tolist()[-2:] == ["upper", "lower"]
    assert np.bincount(stored["status"].to_numpy().ravel()).tolist() == [240, 10, 0, 0, 84, 2]
    assert notes(stored)[3, 4, 0] == "ValueError: too short for me"
    assert json.loads(stored.attrs["provenance"])["datasets"]["river"]["credit"] == "Made up."
    assert bench.leaderboard(stored).loc["granger-fast:lag=2", "accuracy"] == 1


def test_plain_xarray_reads_it_and_saving_loses_nothing(stored):
    bench.save(stored, "cube.nc")
    with xr.open_dataset("cube.nc") as plain:
        plain.isel(trial=[0]).to_netcdf("part.nc")
        assert bench.load("part.nc").identical(stored.isel(trial=[0]))
        assert plain.identical(stored)
        longer = plain.load().assign_coords(method_name=["a" * 40, "b", "c", "d"])
    bench.save(longer, "longer.nc")
    assert bench.load("longer.nc").identical(longer)


def test_grid_unfolds_a_dataset(stored):
    unfolded = bench.grid(stored, "delay")
    assert unfolded["confidence"].dims == ("method_name", "start", "delay", "trial")
    assert unfolded["status"].dtype == np.int8
    np.testing.assert_array_equal(
        unfolded["confidence"].sel(delay=2, start="rest"),
        stored["confidence"].sel(condition="delay:delay=2:start=rest:n=60"),
    )
    assert bench.grid(stored, "river")["accuracy"].dims == ("method_name", "system")
    assert bench.grid(stored, "independent")["accuracy"].isnull().all()


def test_what_is_no_cube_of_ours_is_refused(stored):
    bench.save(stored.assign_attrs(format_version=3), "newer.nc")
    xr.Dataset({"a": 1}).to_netcdf("other.nc")
    Path("cut.nc").write_bytes(STORED_CUBE.read_bytes()[:5000])
    for name, message in {"newer": "Upgrade", "other": "not a cube", "cut": "damaged", "none": "no file"}.items():
        result = command("report", f"{name}.nc")
        assert result.exit_code == 2
        assert message in result.stderr


def test_out_replaces_neither_other_files_nor_a_fuller_cube(stored):
    Path("data.csv").write_text("1,2")
    Path("notes.nc").write_text("mine")
    xr.Dataset({"rain": 1}).to_netcdf("era5.nc")
    with pytest.raises(bench.InputError, match="is not a cube"):
        bench.save(stored, "era5.nc")
    for out, message in (
        ("notes.nc", "is not a cube"),
        ("era5.nc", "is not a cube"),
        ("data.csv/c.nc", "Cannot write"),
    ):
        with pytest.raises(bench.InputError, match=message):
            bench.run("sic", "fir", out=out)
    bench.save(stored, "cube.nc")
    assert save_partial(stored.isel(trial=[0]), "cube.nc") == Path("cube.partial.nc")
    assert bench.load("cube.nc").identical(stored)


def test_merged_parts_are_the_whole():
    whole = bench.run("granger-fast,sic", "delay:delay=1,independent:n=30", trials=4, jobs=1)
    parts = [
        bench.run(*each, trials=trials, jobs=1)
        for *each, trials in [
            ("granger-fast,sic", "delay:delay=1", 2),
            ("granger-fast", "delay:delay=1,independent:n=30", 4),
            ("sic", "delay:delay=1,independent:n=30", 4),
        ]
    ]
    assert_same_results(bench.merge(parts).drop_attrs(), whole.drop_attrs())
    with pytest.raises(ValueError, match="seeds differ"):
        bench.merge([whole, bench.run("sic", "delay:delay=1", trials=1, seed=1, jobs=1)])


def test_cubes_merge_on_their_data_and_their_cells_and_not_on_their_code():
    def cube(source, methods="lead"):
        return bench.run(methods, "white", trials=3, jobs=1, plugins=[plugin(source)])

    first = cube("")
    assert bench.merge([first, cube("# A comment.", "lead,onset")]).sizes["method_name"] == 2
    other_results, other_data = (
        cube("lead = lambda x, y: x[0]"),
        cube("white = lambda rng, _=white, n=50, gain=1.0: _(rng, 40)", "onset"),
    )
    other_truth = cube(
        "def white(rng, n=50, gain=1.0, _=white): return bench.Pair(*_(rng).channels, linked=False)", "onset"
    )
    for other, message in (
        (other_truth, "data for white differ"),
        (other_results, "results of lead differ"),
        (other_data, "data for white differ"),
    ):
        for cubes in ([first, other], [other, first]):
            with pytest.raises(ValueError, match=message):
                bench.merge(cubes)


def test_a_cube_of_format_1_has_the_scores_that_it_had(stored):
    with xr.open_dataset(STORED_CUBE) as plain:
        assert plain.rename(method="method_name").assign_attrs(format_version=2).identical(stored)
    expected = pd.read_csv(STORED_CUBE.with_suffix(".csv"), index_col="method")
    pd.testing.assert_frame_equal(
        bench.leaderboard(stored)[list(expected)].astype(float), expected.astype(float), rtol=1e-12
    )


@pytest.mark.parametrize("name", ["confidence", "seconds", "draw", "decided", "dataset", "message"])
def test_damage_to_any_array_is_refused(stored, name):
    bench.save(stored, "cube.nc")
    with h5py.File("cube.nc", "r+") as file:
        file[name][1:] = file[name][:-1]
    with pytest.raises(bench.InputError, match=f"damaged: the checksum of ({name}|the file)"):
        bench.load("cube.nc")


def test_zeros_anywhere_in_the_file_are_refused(stored):
    bench.save(stored, "cube.nc")
    good = Path("cube.nc").read_bytes()
    for start in range(0, len(good) - 1024, 512):
        if any(good[start : start + 512]):
            Path("cube.nc").write_bytes(good[:start] + bytes(512) + good[start + 512 :])
            with pytest.raises(bench.InputError, match="damaged"):
                bench.load("cube.nc")


def test_lost_confidences_of_format_1_are_noticed():
    with h5py.File(shutil.copy(STORED_CUBE, "cube.nc"), "r+") as file:
        file["confidence"][0, 0] = 0
    assert "damaged" in command("report", "cube.nc").stderr


def test_trials_is_a_tidy_table(stored):
    table = bench.trials(stored)
    assert table["status"].value_counts().to_dict() == {"ok": 240, "error": 10, "skipped": 2}
    assert "ValueError: too short for me" in set(table["note"])
    accuracy = table.groupby(["method", "condition"])["correct"].mean()
    assert accuracy.to_dict() == pytest.approx(stored["accuracy"].to_series().to_dict(), nan_ok=True)


def test_scores_take_whatever_a_selection_leaves(stored):
    delay, first = stored["dataset"] == "delay", stored["condition"][0].item()
    for chosen, plain in [
        (stored.sel(method_name="sic"), stored.isel(method_name=[0])),
        (
            stored.sel(method_name="sic", condition=first, trial=1),
            stored.isel(method_name=[0], condition=[0], trial=[1]),
        ),
        (stored.where(delay, drop=True), stored.isel(condition=delay)),
        (stored.where(stored["method_name"] != "sic", drop=True), stored.isel(method_name=[1, 2, 3])),
        (stored.where(stored["trial"] < 3), stored.isel(trial=[0, 1, 2])),
        (stored.transpose("trial", ...), stored),
    ]:
        pd.testing.assert_frame_equal(bench.leaderboard(chosen), bench.leaderboard(plain))
        pd.testing.assert_frame_equal(
            *(bench.trials(each).drop(columns="draw") for each in (chosen, plain)), check_like=True
        )
        bench.write_report(chosen, "report.md")
    nested = bench.leaderboard(stored, by=["dataset", "start"])
    assert nested.index.names == ["dataset", "start", "method"]
    assert nested.loc[("delay", "rest")].equals(
        bench.leaderboard(stored.isel(condition=delay & (stored["start"] == "rest")))
    )


def test_the_value_none_keeps_its_results():
    cube = bench.run("onset", "delay:delay=1", vary={"crop": [None, 20]}, trials=2, jobs=1)
    assert bench.grid(cube, "delay")["crop"].to_numpy().tolist() == ["20", "none"]
    assert len(bench.leaderboard(cube, "crop")) == 2


def test_a_cube_of_format_2_opens_whole():
    path = STORED_CUBE.with_stem("format-2")
    cube = bench.load(path)
    with xr.open_dataset(path) as plain:
        assert plain.identical(cube)
    expected = pd.read_csv(path.with_suffix(".csv"), index_col="method").astype(float)
    pd.testing.assert_frame_equal(bench.leaderboard(cube)[list(expected)].astype(float), expected, rtol=1e-9)
    assert (len(bench.links(cube)), len(bench.leaderboard(cube, by="size"))) == (4 * 4 * 5, 6)
