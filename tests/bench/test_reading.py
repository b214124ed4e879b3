import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat, wavfile
from support import command

import bench
from bench.reading.series import read_pair
from bench.reading.table import Options

N = 80
_rng = np.random.default_rng(0)
RAIN = _rng.gamma(2, size=N).round(2)
FLOW = (np.r_[0, RAIN[:-1]] + 0.2 * _rng.standard_normal(N)).round(2)
DAYS = pd.date_range("2021-01-01", periods=N)
FRAME = pd.DataFrame({"date": DAYS, "rain": RAIN, "flow": FLOW})
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CLEAN.splitlines()


def read(content, x=None, y=None, **options):
    Path("file").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_pair(["file"], x, y, Options(**options))


def assert_clean(pair):
    np.testing.assert_allclose([pair.x, pair.y], [RAIN, FLOW], rtol=1e-14)


def joined(*lines):
    return "\n".join(lines) + "\n"


def stamped(stamps, name="date"):
    return pd.DataFrame({name: stamps, "rain": RAIN, "flow": FLOW})


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


EUROPEAN = FRAME.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "blanks": CLEAN.replace(",", "   "),
    "comma and blank": CLEAN.replace(",", ", "),
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": ("Pegel Köln, 20 °C\n" + EUROPEAN).encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "a title": "Gauge 12, upper valley\n\n" + CLEAN,
    "a padded title": "Report 2021,,\n,,\n" + CLEAN,
    "keys and values above": "station,1234\nlatitude,52.1\n" + CLEAN,
    "comments": joined("# made by a logger, v2", HEADER, *LINES[:9], "# battery changed", *LINES[9:]),
    "units": joined(HEADER, "UTC,mm,m³/s", *LINES),
    "blank rows": joined(HEADER, "", *LINES[:9], "", ",,", *LINES[9:], "", ""),
    "trailing comma": CLEAN.replace("\n", ",\n"),
    "a footer": CLEAN + "\nSource: the agency\n",
    "a total": CLEAN + "Total,160.2,158.9\n",
    "unlabelled totals": FRAME[["rain", "flow"]].to_csv(index=False) + f"\n{RAIN.sum():.2f},{FLOW.sum():.2f}\n",
    "a logger's four rows": joined("TOA5,mast,CR1000,6012", HEADER, "TS,mm,m3/s", ",Tot,Avg", *LINES),
    "two rows of names": joined(HEADER, ",daily,daily", *LINES),
    "a trailing comma below the header": joined(HEADER, *(f"{line}," for line in LINES)),
    "names with blanks among blanks": joined(
        "Time (s)  rain  flow", *(f"{n} {x} {y}" for n, x, y in zip(range(N), RAIN, FLOW, strict=True))
    ),
    "pandas' index": FRAME.to_csv(),
    "a text column": FRAME.assign(site="Bad Tölz, Isar").to_csv(index=False),
    "no time": FRAME[["rain", "flow"]].to_csv(index=False),
    "numpy's savetxt": saved(lambda file: np.savetxt(file, np.c_[RAIN, FLOW], header="rain flow")),
    "xlsx": saved(lambda file: FRAME.to_excel(file, index=False, startrow=2, startcol=1, engine="openpyxl")),
    "parquet": saved(lambda file: FRAME.set_index("date")[::-1].to_parquet(file)),
    "npz": saved(lambda file: np.savez(file, t=np.arange(N), rain=RAIN, flow=FLOW, rate=5)),
    "mat": saved(lambda file: savemat(file, {"rain": RAIN, "flow": FLOW[:, None], "rate": 5})),
}
NAMELESS = {
    "no header": joined(*LINES),
    "no header, no time": joined(*(line.partition(",")[2] for line in LINES)),
    "numbered columns": pd.DataFrame(np.c_[RAIN, FLOW]).to_csv(index=False),
    "npy": saved(lambda file: np.save(file, np.array([RAIN, FLOW]))),
    "wav": saved(lambda file: wavfile.write(file, 8000, np.c_[RAIN, FLOW])),
}
MONTHS, HOURS = (
    pd.date_range("2015-01-31", periods=N, freq="ME"),
    pd.date_range("2021-03-01 20:00", periods=N, freq="h"),
)
CLOCKS = {
    **{
        spelling: stamped(DAYS.strftime(spelling))
        for spelling in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%Y%m%d", "%Y/%m/%d")
    },
    **{
        spelling: stamped(MONTHS.strftime(spelling))
        for spelling in ("%Y-%m-%d", "%Y-%m", "%b %Y", "%b-%y", "01/%m/%Y", "%m/01/%Y", "%YM%m", "%Y%m")
    },
    **{
        spelling: stamped(HOURS.strftime(spelling), "when")
        for spelling in ("%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%H:%M")
    },
    **{
        spelling: stamped(HOURS.strftime(spelling), "when")
        for spelling in ("%a %b %d %H:%M:%S %Y", "%Y-%m-%d_%H-%M-%S", "%d/%m/%Y %Hh%M", "%Y-%m-%d %H:%M CET")
    },
    **{spelling: stamped(DAYS.strftime(spelling), "when") for spelling in ("%Y年%m月%d日", "%Y-%j")},
    "day of the year": stamped(DAYS.year, "YEAR").assign(DOY=DAYS.day_of_year),
    "months by name": stamped(MONTHS.year, "Year").assign(Month=MONTHS.strftime("%b")),
    "years before present": stamped(5000 - 10 * np.arange(N), "Age (yr BP)"),
    "quarters": stamped(pd.period_range("2000Q1", periods=N, freq="Q").astype(str)),
    "business days": stamped(pd.bdate_range("2021-01-01", periods=N)),
    "summer time": stamped(pd.date_range("2021-03-27", periods=N, freq="h", tz="Europe/Berlin")),
    "seconds since 1970": stamped(1_700_000_000 + 60 * np.arange(N), "stamp"),
    "rounded seconds": stamped((np.arange(N) / 3).round(2), "Time (s)"),
    "years": stamped(1900 + np.arange(N), "Year"),
    "calendar columns": stamped(DAYS.year, "year").assign(month=DAYS.month, day=DAYS.day),
    "date and time apart": stamped(HOURS.date).assign(time=HOURS.time),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(form):
    pair = read(FORMS[form])
    assert_clean(pair)
    assert pair.names == ("rain", "flow")


@pytest.mark.parametrize("form", NAMELESS)
def test_files_without_names(form):
    assert_clean(read(NAMELESS[form]))


@pytest.mark.parametrize("clock", CLOCKS)
def test_every_clock_is_no_signal_and_guards_the_order(clock):
    assert_clean(read(CLOCKS[clock].to_csv(index=False)))
    backwards = read(CLOCKS[clock][::-1].to_csv(index=False))
    assert_clean(backwards)
    assert "newest row comes first" in backwards.notes[0]
    holed = read(CLOCKS[clock].drop([40, 41]).to_csv(index=False))
    assert list(holed.breaks) == [40]
    assert "gap before line 42" in holed.notes[0]


@given(
    st.sampled_from([",", ";", "\t", "|"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.booleans(),
    st.booleans(),
)
def test_forms_combine(tmp_path_factory, separator, ending, encoding, commas, title):
    text = "Débit, été 2021\n" * title + FRAME.to_csv(
        index=False, sep=separator, decimal=".,"[commas], lineterminator="\n"
    )
    assert_clean(read(text.replace("\n", ending).encode(encoding), "RAIN", "3"))


def changed(row, line):
    return joined(HEADER, *LINES[:row], *line, *LINES[row + 1 :])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed(9, ["2021-01-10,wet,2"]), "text where a number belongs, in line 11: 'wet'"),
        (changed(0, ["2021-01-01,wet,2"]), "in line 2: 'wet'"),
        (changed(9, ["2021-01-10,1,5,2"]), "more than its usual 3 cells in line 11"),
        (FRAME.assign(flow=1).to_csv(index=False), "'flow' is constant"),
        (FRAME.assign(snow=RAIN).to_csv(index=False), "3 numeric series.*rain, flow, snow.*--x and --y"),
        (stamped([f"Tag {day}" for day in range(N)]).to_csv(index=False), "cannot be read.*--time none"),
        (joined("a;b", *["1.234;5", "987;6"] * 5), "--decimal"),
        (saved(lambda file: np.savez(file, a=RAIN, b=FLOW[1:])), "need one length"),
        (stamped(4200 - np.arange(N), "battery").to_csv(index=False), "'battery' keeps falling.*--time none"),
        (changed(9, ["2021-01-10,,2"]).replace(",", " "), "lacks a cell in line 11"),
        ("", "is empty"),
        ("a,b\n", "no numbers"),
        (bytes(range(256)) * 9, "binary"),
        (FORMS["xlsx"][:900], "damaged"),
    ],
    ids=lambda value: "" if len(value) > 60 else repr(value),
)
def test_a_flaw_gets_one_message_that_names_it(content, message):
    Path("file").write_bytes(content.encode() if isinstance(content, str) else content)
    result = command("infer", "file")
    assert (result.exit_code, result.stdout) == (2, "")
    assert re.search(message, result.stderr, re.DOTALL), result.stderr


def test_the_repairs():
    holed = changed(9, [])
    np.testing.assert_array_equal(read(holed, gaps="longest").x, RAIN[10:])
    np.testing.assert_array_equal(read(holed, gaps="ignore").x, np.delete(RAIN, 9))
    filled = read(holed, gaps="interpolate")
    np.testing.assert_allclose(filled.x, np.r_[RAIN[:9], (RAIN[8] + RAIN[10]) / 2, RAIN[10:]])
    assert "Values interpolated: 2." in filled.notes[0]
    assert_clean(read(FRAME.sample(frac=1, random_state=0).to_csv(index=False), gaps="interpolate"))
    assert "line 2" in read(changed(0, ["2021-01-01,,1"])).notes[0]


def test_a_time_column_is_a_signal_when_asked_for():
    np.testing.assert_array_equal(read(CLOCKS["years"].to_csv(index=False), "year", "flow").x, 1900 + np.arange(N))


def test_two_files_are_joined_on_time():
    FRAME[["date", "rain"]][3:].to_csv("a.csv", index=False, date_format="%d/%m/%Y")
    FRAME[["date", "flow"]][:-2][::-1].to_csv("b.csv", index=False, sep=";")
    pair = read_pair(["a.csv", "b.csv"], None, None, Options())
    np.testing.assert_array_equal([pair.x, pair.y], [RAIN[3:-2], FLOW[3:-2]])
    FRAME[["date", "flow"]].drop(20).to_csv("b.csv", index=False)
    assert "2021-01-21" in read_pair(["a.csv", "b.csv"], None, None, Options()).notes[-1]


def test_a_file_past_the_limit_is_refused_unread():
    with open("huge.csv", "wb") as file:
        file.truncate(2 * 10**9 + 1)
    assert "limit of 2 GB" in command("infer", "huge.csv").stderr


def test_standard_input():
    assert json.loads(command("infer", "-", "--json", stdin=CLEAN).stdout)["n"] == N


def test_an_export_reads_back_as_the_same_pairs():
    datasets = "delay:delay=1:n=30,independent:n=30:series=walk"
    assert command("export", datasets, "--trials", 2, "--out", "out").exit_code == 0
    for back, drawn in zip(bench.pairs("out/pairs.toml"), bench.pairs(datasets, trials=2), strict=True):
        np.testing.assert_allclose([back.cause, back.effect], [drawn.cause, drawn.effect], rtol=1e-12)
        assert (back.system, back.linked) == (drawn.system, drawn.linked)
    assert "not an empty folder" in command("export", "delay", "--out", "out").stderr


def test_a_list_is_known_by_the_end_of_its_name():
    assert (
        command("export", "delay:delay=1:n=30:snr_db=10:start=rest", "--trials", 1, "--out", "a.toml.d").exit_code == 0
    )
    Path("a.toml.d/pairs.toml").rename("a.toml.d/PAIRS.TOML")
    assert [len(pair.cause) for pair in bench.pairs("a.toml.d/PAIRS.TOML:crop=20")] == [20]


def test_a_users_own_list_is_a_dataset():
    Path("river.csv").write_text(EUROPEAN)
    Path("mine.toml").write_text('[[pair]]\nfile = "river.csv"\ncause = "Rain"\neffect = 3\nsystem = "valley"\n')
    cube = bench.run("granger-fast", "mine.toml", jobs=1)
    assert (cube["condition"].item(), cube["accuracy"].item()) == ("mine/valley", 1)
    Path("mine.toml").write_text('[[pair]]\nfile = "river.csv"\ncuase = "rain"\n')
    with pytest.raises(bench.InputError, match=r"pair 1.*Did you mean 'cause'"):
        next(bench.pairs("mine.toml"))
