import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support import STORED_CUBE, assert_same_results, command, notes

import bench
from bench.storage import save_partial


@pytest.fixture
def stored():
    return bench.load(STORED_CUBE)


def test_a_cube_of_format_1_opens_whole(stored):
    assert dict(stored.sizes) | {"text": 0} == {"method": 4, "condition": 7, "trial": 12, "text": 0}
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
    assert stored["method"].to_numpy().tolist() == ["sic", "granger-fast:lag=2", "onset", "picky"]
    assert stored["system"].to_numpy().tolist()[-2:] == ["upper", "lower"]
    assert np.bincount(stored["status"].to_numpy().ravel()).tolist() == [240, 10, 0, 0, 84, 2]
    assert notes(stored)[3, 4, 0] == "ValueError: too short for me"
    assert json.loads(stored.attrs["provenance"])["datasets"]["river"]["credit"] == "Made up."
    assert bench.leaderboard(stored).loc["granger-fast:lag=2", "accuracy"] == 1


def test_plain_xarray_reads_it_and_saving_loses_nothing(stored):
    with xr.open_dataset(STORED_CUBE) as plain:
        assert plain.identical(stored)
        longer = plain.load().assign_coords(method=["a" * 40, "b", "c", "d"])
    bench.save(longer, "longer.nc")
    assert bench.load("longer.nc").identical(longer)


def test_grid_unfolds_a_dataset(stored):
    unfolded = bench.grid(stored, "delay")
    assert unfolded["confidence"].dims == ("method", "start", "delay", "trial")
    assert unfolded["status"].dtype == np.int8
    np.testing.assert_array_equal(
        unfolded["confidence"].sel(delay=2, start="rest"),
        stored["confidence"].sel(condition="delay:delay=2:start=rest:n=60"),
    )
    assert bench.grid(stored, "river")["accuracy"].dims == ("method", "system")
    assert bench.grid(stored, "independent")["accuracy"].isnull().all()


def test_what_is_no_cube_of_ours_is_refused(stored):
    bench.save(stored.assign_attrs(format_version=2), "newer.nc")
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
    with pytest.raises(ValueError, match=r"data for delay.* differ"):
        bench.merge([whole, whole.assign_coords(fingerprint=("condition", list("abcde")))])


def test_the_value_none_keeps_its_results():
    cube = bench.run("onset", "delay:delay=1", vary={"crop": [None, 20]}, trials=2, jobs=1)
    assert bench.grid(cube, "delay")["crop"].to_numpy().tolist() == ["20", "none"]
    assert len(bench.leaderboard(cube, "crop")) == 2
