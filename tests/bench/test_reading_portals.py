"""Tables laid out as portals, loggers and instruments lay them out. Each holds the same two series."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bench
from bench.reading.series import PairReader, read_pair, read_signals
from bench.reading.table import Options

N = 96
_rng = np.random.default_rng(0)
X = (5 + _rng.standard_normal(N)).round(2)
Y = (np.roll(X, 2) + 0.3 * _rng.standard_normal(N)).round(2)
HOURS = pd.date_range("2021-12-30", periods=N, freq="h")
DAYS = pd.date_range("2020-11-20", periods=N)
QUARTERS = pd.date_range("1990", periods=N, freq="QS")
MONTHS = pd.date_range("2000", periods=12, freq="MS").strftime("%b")


def table(above, row, below="", times=HOURS):
    """A file with one line for each time. In `row`, h is the hour from 1 to 24, and q the quarter."""
    lines = [
        row.format(t=t, x=x, y=y, i=i, h=t.hour + 1, q=t.quarter, d=t.hour / 24, s=3600 * t.hour)
        for i, (t, x, y) in enumerate(zip(times, X, Y, strict=True))
    ]
    return "\n".join([*filter(None, [above]), *lines, below])


def read(content, x=None, y=None, given=("none",), **options):
    Path("file").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_pair(["file"], x, y, Options.of(options), given)


def assert_clean(recording, step=None):
    np.testing.assert_allclose(recording.series[:, :2], np.c_[X, Y])
    assert not len(recording.breaks)
    assert step is None or recording.duration(1) == step


PLAIN = "{t},{x},{y}"
AROUND = {
    "legend above a commented header": table("Notes\nSKY = (0, 1, 2)\n\n# time,   a,   b\n#", PLAIN),
    "legend right above a commented header": table("# a = rain, in mm, daily\n# b = flow\n# time,a,b", PLAIN),
    "remark with commas below the header": table("time,a,b\n# checked, cleaned, signed", PLAIN),
    "site data under its own header": table("latitude,longitude,height\n52.5,13.4,38\n\ntime,a,b", PLAIN),
    "site data above a table with no time": table("lat,lon\n52.5,13.4\n\na,b", "{x},{y}"),
    "a line of site data": table('723650,"ALBUQUERQUE",NM,-7.0,35.04\ntime,a,b', PLAIN),
    "site data as wide as the table": table("35.04,-106.62,1619\ntime,a,b", "{i},{x},{y}"),
    "lone numbers above blanks and tabs": table(" 44.82\n 133\nYear Mnth Day Hr a b", "{t:%Y %m %d %H}\t{x}\t{y}"),
    "keys and values": table("Samples\t96\t96\t\nDelta_X\t0.1\t0.1\t\n***End***\nX\ta\tb\tComment", "\t{x}\t{y}"),
    "keys with dates": table("Start,2021-12-30 00:00,\nRate,1,Hz\n[Data]\ntime,a,b", PLAIN),
    "column widths": table("# by\n# us\nsite\tdatetime\ta\ta_cd\tb\n15s\t20d\t14n\t10s\t14n", "01\t{t}\t{x}\tP\t{y}"),
    "two commented rows": table("#YY  MM DD hh mm a b\n#yr  mo dy hr mn m/s m", "{t:%Y %m %d %H} 50 {x} {y}"),
    "a long preamble": table("\n".join([f"# key {i}: {i}" for i in range(1200)] + ["time,a,b"]), PLAIN),
    "a header with blanks over tabs": table("# a b", "{x}\t{y}"),
    "tabs that line up": table("a\t\tb", "{x}\t\t{y}"),
    "legend below": table("time,a,b", PLAIN, "\na: rain\nb: 0 = dry, 1 = wet, 2 = flood, 3\n(c) Agency, 2001-2020"),
    "codes below": table("time;a;b", "{t};{x};{y}", "\nFlags\n0;good\n1;suspect\n" + "note\n" * 40),
    "statistics below": table("a,b", "{x},{y}", "\nMean,5.1\nSD,1.0\nN,96"),
    "a count of rows below": table("time a b\n---- - -", "{t:%FT%R} {x} {y}", "96 rows selected."),
    "flags": table("time\ta\tb", "{t}\t{x} p\t{y}*"),
    "units in the cells": table("time,a,b", "{t},{x} °C,{y} hPa"),
    "the header again": table("time,a,b", PLAIN).replace("\n2022-01-01 00", "\ntime,a,b\n2022-01-01 00"),
    "the header again, early": table("time,a,b", PLAIN).replace("\n2021-12-30 05", "\ntime,a,b\n2021-12-30 05"),
    "a date that never changes": table("issued,time,a,b", "2024-01-05,{t},{x},{y}"),
    "start and end": table("TIMESTAMP_START,TIMESTAMP_END,a,b", "{t:%Y%m%d%H}00,{t:%Y%m%d%H}59,{x},{y}"),
    "each row twice": table("time,a,b", PLAIN + "\n" + PLAIN),
    "a row for each series": table("time,a,b", "{t},{x},\n{t},,{y}"),
    "side by side": table("date 1,a,date 2,b", "{t},{x},{t:%d.%m.%Y %H:%M},{y}"),
    "site data above calendar columns": table(
        "Source,ID,Lat,Lon,Zone,Height\nUS,1,39.7,-105.1,-7,18\nYear,Month,Day,Hour,a,b", "{t:%Y,%m,%d,%H},{x},{y}"
    ),
    "a remark after a row": table("time a b", "{t:%FT%R} {x} {y}").rstrip() + " Provisional",
    "a second table": table("time,a,b", PLAIN, "\nday,max,min\n2021-01-01,3,4\n2021-01-02,5,6"),
    "a second table with a title": table("time,a,b", PLAIN, "\nBy year\n,a,b\n2021,3.5,4.5\n2022,5.5,6.5"),
    "units in words": table("time,a,b\n,knots,cubic feet per second", PLAIN),
    "a time for each channel": table("Samples\t96\t\t96\t\nX_Value\ta\tX_Value\tb\tComment", "{i}.5\t{x}\t{i}.5\t{y}"),
    "long": table("name,value,time", "a,{x},{t}\nb,{y},{t}"),
    "long, with units and a quality": table("time,parameter,unit,value,quality", "{t},a,mm,{x},{h}\n{t},b,m,{y},{h}"),
}


@pytest.mark.parametrize("form", AROUND)
def test_the_table_is_found(form):
    recording = read(AROUND[form])
    assert_clean(recording)
    assert recording.names == ("a", "b")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("YYYYMMDD,HH", "{t:%Y%m%d},{h}"),
        ("STN,MESS_DATUM", "44,{t:%Y%m%d%H}"),
        ("Date,Hour Ending", "{t:%m/%d/%Y},{h}"),
        ("Date,HourEnding", "{t:%m/%d/%Y},{h:02}:00"),
        ("stamp", "{t:%d.%m.%Y} {h:02}:00"),
        ("stamp", "{t:%F}T{h:02}:00:00"),
        ("Date,Time", "{t:%F},{t:%H%M}"),
        ("Date,Time", "{t:%Y%m%d},{t:%H%M%S}"),
        ("Date,Time", "{t:%F},{d}"),
        ("Date,Time", "{t:%F},{s}"),
        ("Date,Time", "{t:%m/%d/%y},{t:%I:%M:%S %p}"),
        ("Year,DoY,Hour", "{t:%Y,%j},{t.hour}.5"),
        ("Year,Day,HHMM", "{t:%Y,%j},{h}00"),
        ("year,jday,time", "{t:%Y,%j,%H%M}"),
        ("YEAR,MO,DY,HR", "{t:%Y,%m,%d,%H}"),
        ("year,month,day,hour,min", "{t:%Y,%m,%d,%H},30"),
        ("Year,Month,Day,Time", "{t:%Y,%b,%d,%H:%M}"),
        ("time", "{t:%Y%m%d:%H%M}"),
        ("time", "{t:%Y%m%dT%H%M%S}Z"),
        ("time", "{t:%d/%b/%Y:%H:%M:%S} +0200"),
        ("time", "{t:%d%b%Y:%H:%M:%S}"),
        ("time", '"{t:%a, %d %b %Y %H:%M:%S} GMT"'),
        ("time", "{t:%a %b %d %Y %H:%M:%S} GMT+0100 (Central European Time)"),
        ("time", "{t:%H:%M %d/%m/%Y}"),
        ("time", "{t:%d.%m.%Y %H.%M.%S}"),
        ("time", "{t:%Y-%m-%d %I %p}"),
        ("time", "{t.month}/{t.day}/{t.year} {t.hour}:00"),
        ("time", "{t.value}"),
        ("interval", "{t:%d.%m.%Y %H:%M} - {t:%d.%m.%Y %H}:59"),
        ("date,hour", "{t:%F},{t:%R}-{h:02}:00"),
        ("elapsed", "{i}:00:00"),
        ("Date,Time", "{t:%F},12/30/1899 {t:%T}"),
        ("date", "{t:%y%m%d%H}"),
        ("Date,Hour", "{t:%F,%I %p}"),
        ("Date,Time,Half", "{t:%F,%I:%M,%p}"),
        ("Date,Hour,Half", "{t:%F,%I,%p}"),
        ("Time (h)", "{i}"),
        ("", "{t:%Y,%m,%d,%H}"),
    ],
)
def test_a_time_is_put_together(header, row):
    assert_clean(read(table(header and f"{header},a,b", row + ",{x},{y}")), "1 hour")


@pytest.mark.parametrize(
    ("header", "row", "times", "step"),
    [
        ("year,quarter", "{t.year},{q}", QUARTERS, "3 months"),
        ("year,q", "{t.year},{q}", QUARTERS, "3 months"),
        ("when", "{t:%Y %b}", QUARTERS, "3 months"),
        ("Year,Qtr", "{t.year},Q{q}", QUARTERS, "3 months"),
        ("Year,Period", "{t.year},Q0{q}", QUARTERS, "3 months"),
        ("TIME_PERIOD", "{t.year}-Q{q}", QUARTERS, "3 months"),
        ("when", "Q{q} {t.year}", QUARTERS, "3 months"),
        ("when", "{t:%G-W%V}", pd.date_range("2020-06-01", periods=N, freq="7D"), "7 days"),
        ("year,week", "{t:%G,%V}", pd.date_range("2020-06-01", periods=N, freq="7D"), "7 days"),
        ("date", "{t:%Y%j}", DAYS, "1 day"),
        ("date", "{t:%y%m%d}", DAYS, "1 day"),
        ("date", "{t:%d%m%Y}", DAYS, "1 day"),
        ("date", "{t:%m%d%y}", DAYS, "1 day"),
        ("date", "{t.year}.{q}", QUARTERS, "3 months"),
        ("quarter", "{t.year}{q}", QUARTERS, "3 months"),
        ("date", "{t:%Y.%m}", pd.date_range("2001", periods=N, freq="MS"), "1 month"),
        ("week", "{t:%G%V}", pd.date_range("2020-06-01", periods=N, freq="7D"), "7 days"),
        ("time", "{t:%H%M%S}", pd.date_range("2021-01-01 09:50", periods=N, freq="10s"), "10 seconds"),
        ("time", "{t:%H%M}", pd.date_range("2021-01-01 12:00", periods=N, freq="10min"), "10 minutes"),
        ("month", "{t:%b-%y}", pd.date_range("1965", periods=N, freq="MS"), "1 month"),
        ("updated,TIME_PERIOD", "2024-03-12,{t.year}", pd.date_range("1901", periods=N, freq="YS"), "1 year"),
        ("date,sunrise", "{t:%F},07:{t:%d}", DAYS, "1 day"),
        ("date", "{t}", pd.bdate_range("2021-01-04", periods=N, tz="Asia/Tokyo"), "1 business day"),
        ("date", "{t}", pd.date_range("2001", periods=N, freq="MS", tz="Europe/Berlin"), "1 month"),
        ("datetime,tz_cd", "{t:%F %R,%Z}", pd.date_range("2021-11-05", periods=N, freq="h", tz="US/Central"), "1 hour"),
        ("time,zone", "{t:%F %R},Europe/Rome", pd.date_range("2021-10-29", periods=N, freq="h", tz="CET"), "1 hour"),
        ("time,utc_offset", "{t:%F %R,%z}", pd.date_range("2021-03-26", periods=N, freq="h", tz="CET"), "1 hour"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_calendars_and_zones(header, row, times, step):
    assert_clean(read(table(f"{header},a,b", row + ",{x},{y}", times=times)), step)


def test_seasons_and_dates_whose_first_digit_is_zero():
    seasons = [f"{year}/{(year + 1) % 100:02}" for year in range(1920, 1920 + N)]
    assert_clean(read(pd.DataFrame({"season": seasons, "a": X, "b": Y}).to_csv(index=False)), "1 year")
    assert_clean(read(table("date,a,b", "{t:%d%m%Y},{x},{y}", times=DAYS), date_format="%d%m%Y"), "1 day")


def test_a_date_that_is_written_once_holds_for_the_rows_below():
    frame = pd.DataFrame({"date": HOURS.where(HOURS.hour == 0).date, "hour": HOURS.hour, "a": X, "b": Y})
    assert_clean(read(frame.to_csv(index=False)), "1 hour")


def test_years_and_quarters_above_the_months_are_left_out():
    coarser = [f"{year}{quarter},1.5,2.5" for quarter in ("", " Q1", " Q2", " Q3", " Q4") for year in range(2001, 2009)]
    months = pd.date_range("2001", periods=N, freq="MS")
    assert_clean(read(table("\n".join(["date,a,b", *coarser]), "{t:%Y %b},{x},{y}", times=months)), "1 month")


def test_a_typical_year_with_no_header_keeps_its_calendar_apart_from_its_signals():
    above = "LOCATION,Denver,CO,USA,39.83,-104.65\nGROUND,1,.5,1.1,2.2,3.3,4.4,5.5"
    recording = read(table(above, "{t:%Y,%m,%d},{h},{x},{y}").replace("2022,", "1987,"))
    np.testing.assert_array_equal(recording.x, np.roll(X, 48))
    assert list(recording.breaks) == [48]


def test_a_name_answers_to_a_part_between_commas():
    assert_clean(read(table('time,"Temp, °C (S/N: 1)","RH, % (S/N: 1)"', PLAIN), "temp", "RH"))
    assert_clean(read(table("unit,geo\ttime\tvalue", "PC,DE\t{t}\t{x}\nPC,FR\t{t}\t{y}"), "DE", "FR"))
    assert_clean(read(table("date,element,obs,data_value", "{t},a,{h},{x}\n{t},b,{h},{y}"), "a", "b"))


def test_months_in_other_languages():
    text = table("date;a;b", "{t:%d. %b %Y};{x};{y}", times=DAYS)
    assert_clean(read(text.replace("Dec", "Dez").replace("Feb", "févr.").replace("Jan", "enero")), "1 day")


@pytest.mark.parametrize("name", ["energy", "pump hours", "Total (kWh)", "population", "index"])
@pytest.mark.parametrize("start", [0, 1.2e9])
def test_a_meter_is_a_signal(name, start):
    frame = pd.DataFrame({name: start + np.cumsum(100 + X), "a": X, "b": Y})
    for each in (frame, frame.assign(date=DAYS)):
        each.to_csv("file", index=False)
        assert read_signals("file", None, Options()).names == (name, "a", "b")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Price,Close,Close\nTicker,AAA,BBB", ("AAA", "BBB")),
        (",North,,South\ntime,rain,snow,rain", ("North rain", "South rain")),
        (",North,North,South\ntime,rain,snow,rain\n,mm,cm,mm", ("North rain", "South rain")),
        ("time,Close,Close", ("Close (column 2)", "Close (column 3)")),
        ("time,10m,2m", ("10m", "2m")),
        ("time,0.5,1.0", ("0.5", "1.0")),
        ("Size:,192,points\n*/\nDate/Time,a [m],b [°C]", ("a [m]", "b [°C]")),
        ("time,x,m", ("x", "m")),
        ("time,APU0000709112,DE0001234567", ("APU0000709112", "DE0001234567")),
        ("time,\x1b[31mred\x1b[0m,b\x1b]0;title\x07\u202e", ("red", "b]0;title")),
    ],
)
def test_names_tell_the_series_apart(header, names):
    recording = read(table(header, "{t},{x},1,{y}" if "snow" in header else PLAIN))
    assert_clean(recording)
    assert recording.names == names


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("осадки за сутки", "расход воды"), "cp1251"),
        (("降水量", "流量"), "shift_jis"),
        (("温度", "湿度"), "gbk"),
        (("강수량", "유량"), "cp949"),
        (("srážky", "průtok"), "cp1250"),
        (("Température (°C)", "Humidité"), "cp1252"),
        (("βροχή", "ροή"), "utf-16"),
    ],
)
def test_alphabets(names, encoding):
    assert read(table(";".join(names), "{x};{y}").encode(encoding)).names == names


@pytest.mark.parametrize(
    "code",
    ["MM", "..", ":", ": c", "---", "M", "#DIV/0!", "NAN", "99.00", "999", "-99", "-7999", "6999", "-8888", "1e20"],
)
@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_code_is_a_missing_value(code, separator):
    lines = table("time,a,b", "{t:%FT%R},{x},{y}").replace(",", separator).splitlines()
    for line in (1, 41):
        lines[line] = lines[line].rpartition(separator)[0] + separator + code.replace(separator, "")
    recording = read("\n".join(lines))
    np.testing.assert_array_equal(recording.y, np.delete(Y, [0, 40]))
    assert list(recording.breaks) == [39]


@pytest.mark.parametrize("code", [-777, -888.8, -9998, -127, 3276.7, 6553.5, 2**32 - 1, -1e10, 1.7e308])
def test_the_ends_of_a_loggers_range_are_missing_values(code):
    frame = pd.DataFrame({"a": np.where(np.arange(N) == 40, code, X), "b": Y})
    np.testing.assert_array_equal(read(frame.to_csv(index=False)).x, np.delete(X, 40))


def test_any_other_code_is_named_and_the_advice_works():
    text = table("time,a,b", PLAIN).replace(f",{Y[40]}\n", ",Ice\n").replace(f",{X[60]},", ",-1,")
    with pytest.raises(bench.InputError, match=r"line 42: 'Ice'.*--missing 'Ice'"):
        read(text)
    assert len(read(text, missing="ice,-1").x) == N - np.sum((Y[40] == Y) | (X[60] == X))


def test_a_code_within_the_range_of_the_data_is_a_value():
    values = np.r_[np.arange(N - 1), 99][_rng.permutation(N)]
    np.testing.assert_array_equal(read(pd.DataFrame({"a": values, "b": Y}).to_csv(index=False)).x, values)


@pytest.mark.parametrize("cells", [("850K", "1.2M"), ("5 mm", "2 cm"), ("900", "1.2k")])
def test_a_multiple_is_no_flag(cells):
    with pytest.raises(bench.InputError, match="mixes units"):
        read(pd.DataFrame({"a": np.resize(cells, N), "b": Y}).to_csv(index=False))


def test_an_empty_cell_among_tabs_stays_in_its_column():
    text = table("site\tdatetime\ta\tflag\tb\tc", "1\t{t:%F %R}\t{x}\tP\t{y}\t{h}").replace(f"\t{X[40]}\tP", "\t\t")
    np.testing.assert_array_equal(read(text, "a", "b").y, Y[X[40] != X])


def test_true_and_false_are_a_signal():
    text = pd.DataFrame({"open": np.where(X > 5, "TRUE", "FALSE"), "b": Y}).to_csv(index=False)
    np.testing.assert_array_equal(read(text).x, X > 5)


@pytest.mark.parametrize("year", ["{}", "{0} [YR{0}]", "X{}", "{}-01-01", "{} "])
def test_years_across(year):
    rows = [["Country", "Code", "Indicator", *(year.format(1920 + n) for n in range(N)), ""]]
    rows += [
        [name, name[:2], "GDP", *map(str, values), ""] for name, values in (("Aland", X), ("Bland", Y), ("C", Y + X))
    ]
    assert_clean(read('"Source","Us",\n\n' + "\n".join(map(",".join, rows)), "aland", "Bland"), "1 year")


def test_countries_and_indicators_across_years():
    rows = [["Country", "Indicator", *map(str, range(1920, 1920 + N))]]
    for country, shift in (("A", 0), ("B", 30)):
        rows += [[country, name, *map(str, np.roll(values, shift))] for name, values in (("GDP", X), ("CO2", Y))]
    text = "\n".join(map(",".join, rows))
    assert_clean(read(text, "A GDP", "A CO2"))
    with pytest.raises(bench.InputError, match="--by 'Country'"):
        read(text, "GDP", "CO2")
    assert list(read(text, "GDP", "CO2", by="country").breaks) == [N]


@pytest.mark.parametrize(
    ("down", "across", "step"),
    [
        (pd.RangeIndex(2000, 2008, name="Year"), MONTHS, "1 month"),
        (pd.RangeIndex(2000, 2008, name="Year"), range(1, 13), "1 month"),
        (MONTHS.rename("Month"), range(2000, 2008), "1 month"),
        (DAYS[:4].rename("Date"), HOURS[:24].strftime("%R"), "1 hour"),
    ],
)
def test_a_part_of_the_time_across(down, across, step):
    for name, values in (("a", X), ("b", Y)):
        cells = values.reshape(len(down), -1, order="F" if down.name == "Month" else "C")
        pd.DataFrame(cells, down, across).to_csv(f"{name}.csv")
    assert_clean(read_pair(["a.csv", "b.csv"], None, None, Options()), step)


def test_years_above_their_quarters():
    rows = [["", *(t.year if t.quarter == 1 else "" for t in QUARTERS)], ["", *(f"Q{q}" for q in QUARTERS.quarter)]]
    assert_clean(read("\n".join(",".join(map(str, row)) for row in [*rows, ["a", *X], ["b", *Y]])), "3 months")


def test_a_long_table_may_hold_text_for_other_names():
    text = table("entity_id,state,last_changed", "a,{x},{t}\ndoor,closed,{t}\nb,{y},{t}\nc,{h},{t}")
    assert read(text, "b", "a", given=None).names == ("b", "a", "c")
    with pytest.raises(bench.InputError, match="Did you mean 'door'"):
        read(text, "a", "dor")


def test_further_series_never_cost_the_pair_a_row():
    other = np.random.default_rng(1).standard_normal(N)
    holed, sparse = np.where(np.arange(N) == 9, np.nan, other), np.where(np.arange(N) < 30, np.nan, other)
    worded = [*other[:20], "broken", *other[21:]]
    frame = pd.DataFrame({"date": DAYS, "a": X, "b": Y, "holed": holed, "sparse": sparse, "flat": 1, "worded": worded})
    recording = read(frame.to_csv(index=False), "a", "b", given=None)
    assert_clean(recording)
    assert recording.names == ("a", "b", "holed")
    assert recording.given[9, 0] == pytest.approx(other[8])
    assert all(name in " ".join(recording.notes) for name in ("holed", "sparse", "flat", "worded"))
    assert read_pair(["file"], "a", "b", Options(), ["sparse,holed"]).series.shape == (N - 30, 4)
    reader = PairReader("file", Options())
    assert [len(reader.pair(0, place).x) for place in reader.places(["3", "holed,sparse"])] == [N, N - 1, N - 30]
    frame.assign(sparse=np.where(np.arange(N) < 60, np.nan, other)).to_csv("file", index=False)
    assert read_signals("file", None, Options()).names == ("a", "b", "holed")


def test_thousands_of_columns():
    values = np.random.default_rng(0).standard_normal((30, 7000))
    Path("file").write_text("\n".join(",".join(map(str, row)) for row in [[f"c{n}" for n in range(7000)], *values]))
    np.testing.assert_allclose(read_pair(["file"], "c1", "c6999", Options(), None).series, values[:, [1, 6999]])
