"""Gaps, epochs, and series on different clocks."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import bench
from bench.reading.objects import network_of, pair_of
from bench.reading.series import read_pair, read_signals
from bench.reading.table import Options

N = 240
X, Y = np.random.default_rng(0).standard_normal((2, N)).round(3)
HOURS = pd.date_range("2021-05-01", periods=N, freq="h")
FRAME = pd.DataFrame({"time": HOURS, "a": X, "b": Y})


def read(*frames, **options):
    for number, frame in enumerate(frames):
        frame.to_csv(f"{number}.csv", index=False)
    return read_pair([f"{number}.csv" for number in range(len(frames))], None, None, Options.of(options))


def smooth(n, seed=0):
    return lfilter([1], [1, -0.95], np.random.default_rng(seed).standard_normal(n))


def lead(recording):
    """How much better x's changes go with y's next changes than with its last ones."""
    x, y = np.diff(recording.series, axis=0).T
    return np.corrcoef(x[:-1], y[1:])[0, 1] - np.corrcoef(x[1:], y[:-1])[0, 1]


@given(st.sets(st.integers(0, N - 1), max_size=12), st.sets(st.integers(0, N - 1), max_size=12), st.booleans())
def test_every_complete_row_is_used_and_no_lag_crosses_a_gap(dropped, emptied, backwards):
    frame = FRAME.assign(a=FRAME["a"].mask(FRAME.index.isin(emptied))).drop(list(dropped))
    recording, kept = read(frame[::-1] if backwards else frame), frame.dropna()
    np.testing.assert_array_equal(recording.series, kept[["a", "b"]])
    np.testing.assert_array_equal(recording.times, kept["time"])
    np.testing.assert_array_equal(recording.breaks, np.flatnonzero(np.diff(kept.index) > 1) + 1)


def test_disorder_is_mended_and_doubt_is_left_out():
    for frame in (FRAME.sample(frac=1, random_state=0), pd.concat([FRAME[100:], FRAME[:150]])):
        np.testing.assert_array_equal(read(frame).series, np.c_[X, Y])
    recording = read(pd.concat([FRAME[:10], FRAME[9:10].assign(a=7), FRAME[10:]]))
    np.testing.assert_array_equal(recording.x, np.delete(X, 9))
    assert "repeated with other values: lines 11 to 12" in recording.notes[0]


def test_the_longest_stretch_is_never_a_scrap():
    frame = FRAME.assign(a=FRAME["a"].mask(FRAME.index % 6 == 5))
    with pytest.raises(bench.InputError, match=r"too few rows.*Without --gaps"):
        read(frame, gaps="longest")
    assert len(read(frame).x) == 200


@pytest.mark.parametrize("stamped", ["start", "end"])
def test_the_finer_series_is_averaged_over_the_coarser_ones_intervals(stamped):
    side = "left" if stamped == "start" else "right"
    means = FRAME.resample("4h", on="time", label=side, closed=side).mean()[1:-1]
    recording = read(FRAME[["time", "a"]], means[["b"]].reset_index(), stamped=stamped)
    np.testing.assert_allclose(recording.series, means)
    np.testing.assert_array_equal(recording.times, means.index)


@pytest.mark.parametrize("stamp", ["QS", "QE"])
def test_days_and_months_are_averaged_over_calendar_quarters(stamp):
    daily = pd.DataFrame({"date": pd.date_range("2001", "2006-12-31"), "a": smooth(2191)})
    means = daily.resample(stamp, on="date").mean().assign(b=Y[:24])
    np.testing.assert_allclose(read(daily, means[["b"]].reset_index()).series, means)
    monthly = daily.resample("ME", on="date").mean().reset_index()
    np.testing.assert_allclose(
        read(monthly, means[["b"]].reset_index()).x, monthly["a"].to_numpy().reshape(-1, 3).mean(1)
    )


def test_every_sets_the_step():
    np.testing.assert_allclose(read(FRAME, every="6h").series, FRAME.resample("6h", on="time").mean())
    np.testing.assert_allclose(read(FRAME[["a", "b"]], every=4).x, X.reshape(-1, 4).mean(axis=1))
    for every, message in (("10min", "cannot be shorter"), ("5", "needs a unit"), ("soon", "not a step")):
        with pytest.raises(bench.InputError, match=message):
            read(FRAME, every=every)


@pytest.mark.parametrize("minutes", [3, 12, 15, 22])
def test_an_offset_between_two_loggers_leaves_no_lead(minutes):
    signal = pd.Series(lfilter([1], [1, -0.98], smooth(90_000)), pd.date_range("2021", periods=90_000, freq="min"))
    first, second = signal[::30], signal[minutes::30]
    row_by_row, recording = lead(pair_of(first.to_numpy(), second.to_numpy())), pair_of(first, second)
    assert row_by_row < -0.1
    assert abs(lead(recording)) < abs(row_by_row) / 10
    assert recording.duration(1) == "1 hour"
    delayed = pair_of(first, signal.shift(60)[minutes::30])
    assert delayed.duration(1) == "30 minutes"
    assert lead(delayed) > 0.2


def test_a_header_with_two_zones_is_not_taken_for_the_first():
    utc = pd.date_range("2021-03-25", periods=N, freq="h", tz="UTC")
    local = pd.DataFrame({"time (CET/CEST)": utc.tz_convert("Europe/Berlin").tz_localize(None), "a": X})
    with pytest.raises(bench.InputError, match="--zone"):
        read(local, FRAME[["b"]].assign(time=utc))
    np.testing.assert_array_equal(read(local, FRAME[["b"]].assign(time=utc), zone="Europe/Berlin").series, np.c_[X, Y])


def test_an_index_of_years_or_of_rows_with_holes_is_joined_on():
    years = pd.RangeIndex(1780, 1780 + N)
    for x, y in (
        (pd.Series(X, years)[::-1], pd.Series(Y, years)[::-1]),
        (pd.Series(X, years), pd.Series(Y, years)[5:]),
    ):
        np.testing.assert_array_equal(pair_of(x, y).series, np.c_[X, Y][-len(y) :])
    recording = pair_of(pd.Series(X).drop(9), pd.Series(Y))
    np.testing.assert_array_equal(recording.series, np.delete(np.c_[X, Y], 9, axis=0))
    assert list(recording.breaks) == [9]


@pytest.mark.parametrize("stamped", ["end", "instant"])
def test_a_lead_that_rests_on_the_meaning_of_a_stamp_is_asked_about(stamped):
    signal = pd.Series(smooth(12_000), pd.date_range("2021", periods=12_000, freq="10min"))
    coarse = signal[::6] if stamped == "instant" else signal.resample("h", label="right", closed="right").mean()
    with pytest.raises(bench.InputError, match=r'stamped="end"'):
        pair_of(signal, coarse)
    assert abs(lead(pair_of(signal, coarse, stamped=stamped))) < 0.05
    assert lead(pair_of(signal.shift(12), coarse)) < 0.05 < -lead(pair_of(signal.shift(6), coarse, stamped=stamped))


def test_rain_drives_flow_that_is_given_as_means_of_two_days(real_data):
    files = [str(next(real_data.glob(f"camels/01022500*{kind}*"))) for kind in ("forcing", "streamflow")]
    daily = read_pair(files, "prcp", None, Options(), ["none"])
    rain, flow = (pd.Series(values, daily.times) for values in (daily.x, daily.y))
    recording = pair_of(rain, flow.resample("2D").mean(), gaps="interpolate")
    np.testing.assert_allclose(recording.x, rain.resample("2D").mean())
    assert lead(recording) > 0


def test_irregular_stamps_are_averaged_and_nothing_is_filled_in():
    seconds = np.cumsum(np.random.default_rng(0).exponential(10, N)).round(3)
    recording = read(FRAME.assign(time=seconds))
    means = FRAME[["a", "b"]].groupby(np.floor(seconds / recording.step)).mean()
    np.testing.assert_allclose(recording.series, means, atol=1e-9)
    assert len(recording.breaks) == np.sum(np.diff(means.index) > 1) < 0.1 * len(means)


@pytest.mark.parametrize(("size", "within"), [(2, 0), (10, 0), (12, 2e-5)])
def test_stamps_by_packet(size, within):
    rows = np.arange(N)
    seconds = rows // size * size * 0.004 + rows % size * within + 10 * (rows >= 120)
    recording = read(FRAME.assign(time=HOURS[0] + pd.to_timedelta(seconds, "s")))
    np.testing.assert_array_equal(recording.series, np.c_[X, Y])
    assert (list(recording.breaks), recording.duration(1)) == ([120], "4 milliseconds")


@pytest.mark.parametrize(
    ("spelling", "hours", "options"),
    [
        ("GMT+3", 3, {}),
        ("UTC-05:00", -5, {}),
        ("+0530", 5.5, {}),
        ("JST", 9, {}),
        ("CST", 8, {"zone": "Asia/Shanghai"}),
    ],
)
def test_zones_are_joined_in_utc(spelling, hours, options):
    local = FRAME[["a"]].assign(time=(HOURS + pd.Timedelta(hours=hours)).strftime(f"%F %T {spelling}"))
    utc = FRAME[["b"]].assign(time=HOURS.strftime("%FT%TZ"))
    np.testing.assert_array_equal(read(local, utc, **options).series, np.c_[X, Y])
    if options:
        with pytest.raises(bench.InputError, match=r"'CST' has several meanings.*--zone"):
            read(local, utc)


@pytest.mark.parametrize("step", ["MS", "D", "B"])
def test_dates_are_joined_on_the_local_calendar(step):
    west, east = (
        pd.date_range("1990", periods=N, freq=step, tz=zone) for zone in ("America/New_York", "Europe/Berlin")
    )
    first = FRAME[["a"]].assign(date=west)
    recording = read(first, FRAME[["b"]].assign(date=east))
    np.testing.assert_array_equal(recording.series, np.c_[X, Y])
    assert not len(recording.breaks)
    second = FRAME[["b"]].assign(date=east.tz_convert("UTC"))
    with pytest.raises(bench.InputError, match="--zone"):
        read(first, second)
    np.testing.assert_array_equal(read(first, second, zone="Europe/Berlin").series, np.c_[X, Y])


@pytest.mark.parametrize("labels", [list("ABCD"), [11, 12, 13, 14]])
@pytest.mark.parametrize("time", ["year", "fyear", "t", "date"])
@pytest.mark.parametrize("interleaved", [False, True])
def test_a_panel_is_named_and_the_advice_works(labels, time, interleaved):
    ticks = {"t": range(60), "date": HOURS[:60]}.get(time, range(1950, 2010))
    panel = pd.DataFrame({"unit": np.repeat(labels, 60), time: np.tile(ticks, 4), "a": X, "b": Y})
    (panel.sort_values(time, kind="stable") if interleaved else panel).to_csv("file", index=False)
    with pytest.raises(bench.InputError, match=f"'{time}' repeats for each 'unit'.*--by 'unit'"):
        read_pair(["file"], "a", "b", Options())
    recording = read_pair(["file"], "a", "b", Options(by="unit"))
    np.testing.assert_allclose(recording.x, X - np.repeat(X.reshape(4, 60).mean(axis=1), 60))
    assert list(recording.breaks) == [60, 120, 180]


def test_epochs_are_found_from_a_clock_that_starts_again_or_from_a_column_of_trials():
    assert list(read(FRAME.assign(time=np.arange(N) % 80 / 10)).breaks) == [80, 160]
    assert list(read(FRAME[["a", "b"]].assign(trial=np.arange(N) // 80)).breaks) == [80, 160]


def test_two_panels_are_joined_on_label_and_time():
    panel = pd.DataFrame({"firm": np.repeat(list("ABCD"), 60), "year": np.tile(range(1950, 2010), 4), "a": X, "b": Y})
    both = read(panel.drop(columns="b"), panel.drop(columns="a")[::-1], by="firm")
    np.testing.assert_allclose(both.series, read(panel, by="firm").series)


@pytest.mark.parametrize("count", [2, 3, 12])
def test_a_shared_response_leaves_no_link_however_few_the_epochs(count):
    rng, response = np.random.default_rng(count), 4 * np.exp(-((np.arange(60) - 20) ** 2) / 30)
    scores = []
    for _ in range(60):
        recording = pair_of(rng.standard_normal((count, 2, 60)) + np.array([response, np.roll(response, 3)]))
        assert len(recording.x) == 60 * (count - 1)
        scores += [np.corrcoef(recording.x[:-lag], recording.y[lag:])[0, 1] for lag in range(1, 7)]
    # Subtracting the mean of two epochs would give a variance of 2.
    assert np.mean(np.square(scores)) * len(recording.x) == pytest.approx(1, abs=0.27)


def test_all_signals_on_several_clocks():
    frame = FRAME.assign(slow=FRAME["a"].shift(50, fill_value=1.0).mask(FRAME.index % 2 == 1))
    frame.assign(rare=FRAME["b"].mask(FRAME.index % 40 > 0)).to_csv("file", index=False)
    recording = read_signals("file", None, Options())
    assert (recording.names, recording.duration(1)) == (("a", "b", "slow"), "2 hours")
    frame.assign(c=X * Y).to_csv("file", index=False)
    recording = read_signals("file", None, Options())
    assert (recording.names, recording.duration(1)) == (("a", "b", "c"), "1 hour")


@pytest.mark.parametrize(("spelling", "periods", "step"), [("{}:{}", 4, 3), ("{}:{:02}", 4, 3), ("{}:{:02}", 12, 1)])
def test_a_year_and_its_period_with_a_colon(spelling, periods, step):
    recording = read(FRAME.assign(time=[spelling.format(1960 + row // periods, 1 + row % periods) for row in range(N)]))
    assert (recording.step, recording.unit, len(recording.x), len(recording.breaks)) == (step, "months", N, 0)


def test_a_list_of_series_is_a_network():
    series = FRAME.set_index("time")
    recording = network_of([series["a"], series["b"].iloc[5:]])
    assert recording.names == ("a", "b")
    np.testing.assert_array_equal(recording.series, series.iloc[5:])


def test_a_list_takes_the_same_options():
    FRAME.assign(c=X * Y, a=FRAME["a"].mask(FRAME.index == 9, 42)).to_csv("file.csv", index=False)
    Path("mine.toml").write_text(
        '[[pair]]\nfile = "file.csv"\ncause = "a"\neffect = "b"\ngiven = "c"\nrelation = "both"\nmissing = 42\n'
        '[[network]]\nfile = "file.csv"\nedges = [["A", "c"]]\nunknown = [["b", "c"]]\nevery = "2h"\n'
    )
    with pytest.warns(bench.BenchWarning):
        pair, network = bench.pairs("mine.toml")
    assert (pair.relation, list(pair.breaks), pair.given.shape) == ("both", [9], (N - 1, 1))
    np.testing.assert_array_equal(network.edges[:2, 2], [1, np.nan])
    assert (np.nansum(network.edges), network.series.shape) == (1, (N // 2, 3))
