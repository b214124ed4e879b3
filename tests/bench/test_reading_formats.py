"""Binary and compressed formats, files that unpack to too much, and Python objects."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from datetime import timedelta
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
import xarray as xr
from scipy.io import savemat

import bench
from bench.reading.objects import network_of, pair_of
from bench.reading.series import read_pair, read_signals
from bench.reading.table import Options

N = 120
X, Y, Z = np.random.default_rng(0).standard_normal((3, N)).round(3)
DAYS = pd.date_range("2021-01-01", periods=N)
FRAME = pd.DataFrame({"a": X, "b": Y}, DAYS.rename("time"))
CSV = FRAME.to_csv().encode()
DATASET = FRAME.to_xarray()


def read(x=None, y=None, **options):
    return read_pair(["file"], x, y, Options(**options))


def assert_clean(recording, atol=0):
    np.testing.assert_allclose(recording.series[:, :2], np.c_[X, Y], atol=atol)


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "Made by us.")
        archive.writestr("data/table.csv", CSV)
    return buffer.getvalue()


def hdf5(**options):
    with h5py.File("file", "w", **options) as file:
        file["time"], file["data/a"], file["data/b"], file["meta/gains"] = np.arange(N), X, Y, [1.0, 2.0]


def matlab_73():
    with h5py.File("file", "w", userblock_size=512) as file:
        for name, values, kind in (("a", X, "double"), ("b", Y, "double"), ("title", np.arange(N) % 7 + 65, "char")):
            file.create_dataset(name, data=values[None]).attrs["MATLAB_class"] = np.bytes_(kind)
    with open("file", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def model_calendar():
    days = xr.Variable("time", 30 * np.arange(N), {"units": "days since 2000-01-01", "calendar": "360_day"})
    DATASET.assign_coords(time=days).to_netcdf("file", engine="h5netcdf")


WRITERS = {
    "gzip": lambda: Path("file").write_bytes(gzip.compress(CSV)),
    "bzip2": lambda: Path("file").write_bytes(bz2.compress(CSV)),
    "xz": lambda: Path("file").write_bytes(lzma.compress(CSV)),
    "zstd": lambda: Path("file").write_bytes(pyarrow.compress(CSV, "zstd", asbytes=True)),
    "zip": lambda: Path("file").write_bytes(zipped()),
    "netCDF-3": lambda: DATASET.to_netcdf("file", engine="scipy"),
    "netCDF-4": lambda: DATASET.expand_dims(lat=[50.0]).to_netcdf("file", engine="h5netcdf"),
    "netCDF in a group": lambda: DATASET.to_netcdf("file", engine="h5netcdf", group="station"),
    "netCDF with a model's calendar": model_calendar,
    "HDF5": hdf5,
    "MATLAB 4": lambda: savemat("file", {"a": X, "b": Y}, format="4", appendmat=False),
    "MATLAB struct": lambda: savemat("file", {"run": {"a": X, "b": Y, "fs": 5}}, appendmat=False),
    "MATLAB 7.3": matlab_73,
    "parquet with text and lists": lambda: FRAME.assign(site="x", tags=[[1]] * N).to_parquet("file"),
    "parquet with a zone": lambda: FRAME.tz_localize("Asia/Tokyo").to_parquet("file"),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_reads_as_the_clean_file(form):
    WRITERS[form]()
    assert_clean(read())
    assert read().names == ("a", "b")


def test_netcdf_stations_and_trials():
    stations = xr.Dataset({"flow": (("station", "time"), [X, Y, Z])}, {"station": ["up", "down", "far"], "time": DAYS})
    stations.to_netcdf("file", engine="h5netcdf")
    assert_clean(read("up", "flow down"))
    stations.assign(rain=stations["flow"] ** 2).to_netcdf("file", engine="h5netcdf")
    assert list(read(by="station").breaks) == [N, 2 * N]


def test_structs_keep_their_own_fields_and_times():
    first, second = {"t": np.arange(N), "u": Z, "y": X * Y}, {"t": np.arange(N)[::-1], "u": X[::-1], "y": Y[::-1]}
    savemat("file", {"run1": first, "run2": second}, appendmat=False)
    assert read_signals("file", None, Options()).names == ("run1.u", "run1.y", "run2.u", "run2.y")
    assert_clean(read("run2.u", "run2.y"))


def test_edf_channels_have_their_own_rates():
    edfio = pytest.importorskip("edfio")
    signals = [(X, 10, "a"), (np.repeat(Y, 2), 20, "b")]
    edfio.Edf([edfio.EdfSignal(values, rate, label=name) for values, rate, name in signals]).write("file")
    assert_clean(read(), atol=1e-3)
    assert read().duration(3) == "300 milliseconds"


@pytest.mark.parametrize("properties", [{}, {"wf_increment": 0.01, "wf_start_offset": 0.0}])
def test_tdms(properties):
    nptdms = pytest.importorskip("nptdms")
    with nptdms.TdmsWriter("file") as writer:
        writer.write_segment([nptdms.ChannelObject("rig", name, FRAME[name].to_numpy(), properties) for name in "ab"])
    assert_clean(read("a", "b"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7 1,2", "PDF"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (gzip.compress(b"RDX3\nX\n"), "R data"),
        (b"SQLite format 3\0", "SQLite"),
        (gzip.compress(CSV)[:500], "damaged"),
        (b"TDSm" + bytes(40), r"TDMS format, which needs: pip install"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(content, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "nptdms", None)
    Path("file").write_bytes(content)
    with pytest.raises(bench.InputError, match=message):
        read()


def test_a_workbook_with_a_hidden_sheet_elapsed_times_and_truth_values():
    book = openpyxl.Workbook()
    for row in [("elapsed", "a", "b"), *((timedelta(minutes=30 * n), bool(X[n] > 0), Y[n]) for n in range(N))]:
        book.active.append(row)
    hidden = book.create_sheet("lookup")
    hidden.sheet_state = "hidden"
    for n in range(2 * N):
        hidden.append([n % 7, n % 5])
    book.save("file")
    np.testing.assert_array_equal(read().series, np.c_[X > 0, Y])
    assert (read().duration(1), len(read(sheet="lookup").x)) == ("30 minutes", 2 * N)
    book.active["Z1048576"] = 1
    book.save("file")
    with pytest.raises(bench.InputError, match="stray cells, such as Z1048576"):
        read()


def test_one_long_text_in_every_row_takes_no_memory():
    rows = 20_000
    text = pyarrow.DictionaryArray.from_arrays(np.zeros(rows, "int32"), ["x" * 10**6])
    table = pyarrow.table({"a": np.resize(X, rows), "b": np.resize(Y, rows), "note": text})
    pyarrow.parquet.write_table(table, "file", compression="zstd", store_schema=False)
    assert len(read().x) == rows
    assert pyarrow.default_memory_pool().max_memory() < 10**9


def test_what_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("bench.reading.table.MAX_BYTES", 10**5)
    with h5py.File("sparse", "w") as file:
        file.create_dataset("a", (10**9,), float, chunks=True)
    Path("packed").write_bytes(gzip.compress(CSV * 100))
    for path in ("sparse", "packed"):
        with pytest.raises(bench.InputError, match="more than the limit"):
            read_signals(path, None, Options())


def test_no_escape_code_reaches_the_terminal():
    Path("file").write_text(CSV.decode().replace(",a,", ",a\x1b[2J\x9b,").replace(f",{Y[9]}\n", ",\x1b]0;x\x07\n"))
    for columns in (("1", "3"), ("2", "nothing"), ("2", "3")):
        with pytest.raises(bench.InputError) as caught:
            read(*columns)
        assert str(caught.value).isprintable()


@pytest.mark.parametrize(
    "convert",
    [
        lambda series: series,
        lambda series: series.to_xarray(),
        lambda series: series.to_period("D"),
        lambda series: series.tz_localize("Europe/Berlin"),
        lambda series: series.set_axis(series.index.strftime("%d/%m/%Y")),
        lambda series: series.set_axis(series.index.date),
        lambda series: series.set_axis(series.index - DAYS[0]),
        lambda series: series.set_axis((series.index - DAYS[0]).days / 4),
    ],
)
def test_labelled_series_are_joined_on_time_and_break_at_holes(convert):
    x, y = convert(FRAME["a"].drop(DAYS[50:53])), convert(FRAME["b"][5:][::-1])
    recording = pair_of(x, y)
    np.testing.assert_array_equal(recording.series, np.delete(np.c_[X, Y], np.r_[:5, 50:53], axis=0))
    assert (recording.names, list(recording.breaks)) == (("a", "b"), [45])


def test_gaps_in_arrays_and_in_row_numbers():
    holed = np.where(np.arange(N) == 50, np.nan, X)
    dropped = pd.DataFrame({"a": holed, "b": Y}).dropna()
    for recording in (
        pair_of(holed, Y, gaps="split"),
        pair_of(dropped["a"], dropped["b"]),
        pair_of(dropped["a"], np.delete(Y, 50)),
    ):
        np.testing.assert_array_equal(recording.series, dropped)
        assert list(recording.breaks) == [50]
    assert len(pair_of(np.nan_to_num(holed, nan=7), list(Y), missing=7, gaps="longest").x) == 69


@pytest.mark.parametrize(
    "given",
    [
        Z,
        [Z],
        Z[:, None],
        {"z": Z},
        FRAME.assign(z=Z),
        pd.DataFrame({"z": Z, "flat": 1}, DAYS),
        pd.Series(Z, DAYS).to_xarray(),
    ],
)
def test_given_in_any_form(given):
    for x, y in ((X, Y), (FRAME["a"], FRAME["b"])):
        np.testing.assert_array_equal(pair_of(x, y, given).series, np.c_[X, Y, Z])


def test_epochs_in_any_form():
    trials = np.array([X, Y]).reshape(2, 3, 40).swapaxes(0, 1)
    labels = np.repeat(list("pqr"), 40)
    panel = FRAME.set_axis(pd.MultiIndex.from_arrays([labels, np.tile(DAYS[:40], 3)], names=["site", "date"]))
    array = xr.DataArray(trials, {"channel": ["a", "b"], "time": np.arange(40) / 10}, ("run", "channel", "time"))
    for recording in (
        pair_of(trials),
        pair_of(trials[:, 0], trials[:, 1]),
        pair_of(X, Y, by=labels),
        pair_of(panel["a"], panel["b"], by="site"),
        pair_of(panel["a"], panel["b"][::-1], by="site"),
        pair_of(array.sel(channel="a"), array.sel(channel="b")),
        network_of(panel, by="site"),
        network_of(array),
    ):
        np.testing.assert_allclose(recording.series, np.hstack(trials - trials.mean(axis=2, keepdims=True)).T)
        assert list(recording.breaks) == [40, 80]
    with pytest.raises(bench.InputError, match="an entry for each of the 120 rows"):
        pair_of(X, Y, by=labels[1:])
    with pytest.raises(bench.InputError, match='by="site"'):
        network_of(panel)


def test_tables_in_any_form():
    long = FRAME.reset_index().melt("time")
    for table in (FRAME, FRAME.reset_index(), DATASET, DATASET.to_dataarray(), dict(FRAME.items()), long):
        assert_clean(network_of(table))
        assert network_of(table).names == ("a", "b")
    assert_clean(network_of(np.c_[Z, X, Y], [1, 2]))


def test_plain_arrays_need_no_pandas():
    code = "import sys; from bench.reading.objects import pair_of; pair_of([1, 2], [2, 1], [3, 4]); print(*sys.modules)"
    assert "pandas" not in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.decode()


def test_points_of_a_grid_and_a_coordinate_called_x():
    assert_clean(pair_of(DATASET["a"].expand_dims(lat=[1]), DATASET["b"].expand_dims(lat=[2])))
    along = DATASET.assign_coords(time=np.arange(N) / 10).rename(time="x")
    np.testing.assert_array_equal(pair_of(along["a"].rename(None), along["b"][3:]).series, np.c_[X, Y][3:])


def test_a_value_outside_the_valid_range_is_missing():
    DATASET.assign(a=("time", np.where(np.arange(N) == 9, -6, X), {"valid_min": -5})).to_netcdf("file", engine="scipy")
    np.testing.assert_array_equal(read().x, np.delete(X, 9))


def test_model_calendars_with_different_origins_are_not_joined():
    for name, year in (("a", 2001), ("b", 2002)):
        time = ("time", np.arange(N), {"units": f"days since {year}-01-01", "calendar": "noleap"})
        DATASET[[name]].assign_coords(time=time).to_netcdf(name, engine="scipy")
    with pytest.raises(bench.InputError, match="count from different dates"):
        read_pair(["a", "b"], None, None, Options())
