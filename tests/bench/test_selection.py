from typing import Annotated, Literal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command, plugin

import bench
from bench.planning.plan import make_plan
from bench.plugins.parameters import Parameter, as_text


@pytest.mark.parametrize(
    ("kind", "typed", "expected"),
    [
        (int, "1e3", 1000),
        (int, np.int64(3), 3),
        (float, "inf", np.inf),
        (bool, "No", False),
        (int | None, "none", None),
        (Literal["rms", "none"], "NONE", "none"),
        (tuple[float, ...], "1..-0.9", (1, -0.9)),
        (Annotated[int, bench.Between(1, 5)], "5", 5),
    ],
)
def test_values_are_read_by_their_type(kind, typed, expected):
    assert Parameter("p", kind, None).convert(typed) == expected


@given(st.floats(allow_nan=False) | st.integers() | st.booleans())
def test_a_value_survives_being_written_and_read(value):
    assert Parameter("p", type(value), None).convert(as_text(value)) == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--methods sick --datasets fir", "Did you mean 'sic'"),
        ("--methods sic --datasets synthetik", "Did you mean 'synthetic'"),
        ("--methods sic:segmnt=4 --datasets fir", "Did you mean 'segment'"),
        ("--methods sic:segment=2.5 --datasets fir", "segment must be a whole number from 4 up or none"),
        ("--methods sic:64 --datasets fir", "sic:key=value"),
        ("--methods sic --datasets fir --vary snr=1", "Did you mean 'snr_db'"),
        ("--methods sic --datasets fir --vary snr_db=nan", "must be a number"),
        ("--methods sic --datasets fir --vary snr_db=", "at least one value"),
        ("--methods sic --datasets fir:start=late", "rest or running"),
        ("--methods sic --datasets fir --trials 0", "trials must be"),
        ("--methods sic --datasets fir --trials 100000000", "past the limit"),
        ("--methods sic --datasets fir --timeout soon", "timeout must be"),
        ("--methods sic --datasets fir --jobs 0", "jobs must be"),
        ("--methods sic --datasets fir --plugin nowhere.py", "does not exist"),
        ("--methods sic --datasets fir --out .", "not a regular file"),
        ("--datasets fir", "at least one method"),
        ("nowhere.toml", "not a readable TOML file"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(arguments, message, tmp_path):
    result = command("run", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_pins_beat_vary_which_beats_the_defaults():
    plan = make_plan(
        "sic",
        "fir:taps=7:start=rest,fir:taps=7.0:start=rest",
        vary={"taps": [1, 2], "cause": "ar", "snr_db": ["inf,20"]},
    )
    assert [condition.label for condition in plan.conditions] == [
        "fir:taps=7:cause=ar:start=rest",
        "fir:taps=7:cause=ar:start=rest:snr_db=20",
    ]


def test_a_study_file_holds_the_options_and_finds_its_plugin(tmp_path):
    plugin(path="study/plugin.py")
    (tmp_path / "study/study.toml").write_text(
        'methods = ["lead", "sic"]\ndatasets = "white"\nplugin = "plugin.py"\ntrials = 7\n[vary]\nsnr_db = [inf, 0]\n'
    )
    assert "Trials in all: 28." in command("run", "study/study.toml", "--dry-run").stdout
    assert "Trials in all: 4." in command("run", "study/study.toml", "--dry-run", "--trials", 1).stdout


def test_list_shows_and_explains():
    listing = command("list", "--plugin", plugin()).stdout
    assert all(name in listing for name in ("lead", "white", "stability-noisy", "daisy", "snr_db"))
    assert "rms or none or dc" in command("list", "stability").stdout
    assert "decibels" in command("list", "snr_db").stdout
    assert "zero-phase" in command("list", "stress").stdout


@pytest.mark.parametrize(
    "source",
    [
        "raise RuntimeError('oops')",
        "import sys; sys.exit()",
        "def (",
        "",
        "import bench\n@bench.hookimpl\ndef bench_method(): ...",
        "import bench\n@bench.hookimpl\ndef bench_methods(): return 1 / 0",
    ],
)
def test_a_broken_plugin_leaves_the_others_standing(source, tmp_path):
    (tmp_path / "broken.py").write_text(source)
    with pytest.warns(bench.BenchWarning, match="broken.py is broken"):
        assert "lead" in command("list", "--plugin", "broken.py", "--plugin", plugin()).stdout


def test_one_name_twice_names_both_plugins():
    result = command("list", "--plugin", plugin(path="one/plugin.py"), "--plugin", plugin(path="two/plugin.py"))
    assert result.exit_code == 2
    assert "Both one/plugin.py and two/plugin.py register the method 'lead'" in result.stderr


def test_a_parameter_may_not_take_one_of_the_cubes_names():
    with pytest.raises(ValueError, match="the cube uses the name 'trial'"):
        bench.run("sic", bench.Synthetic("bad", lambda rng, trial=1: None))


def test_a_missing_library_is_named_with_its_extra():
    with pytest.raises(ValueError, match=r"needs no_such_library.*pip install \".\[more\]\""):
        bench.infer([1, 2], [2, 1], bench.Method("heavy", max, requires=["no_such_library"], extra="more"))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, np.nan, 3], "NaN"),
        (np.ma.masked_equal([1, 2, 3], 2), "NaN"),
        ([1, 2], "unequal lengths"),
        ([2, 2, 2], "constant"),
        ([[1], [2], [3]], "one-dimensional"),
        ([], "empty"),
        (["a", "b", "c"], "real numbers"),
        ([1j, 2, 3], "real numbers"),
        (pd.Series([1, 2, 3], ["2020-01-03", "2020-01-02", "2020-01-01"]), "oldest to newest"),
        (pd.Series([1, 2, 3], pd.date_range("2020", periods=3)[::-1]), "oldest to newest"),
    ],
)
def test_infer_names_what_is_wrong(x, message):
    with pytest.raises(ValueError, match=message):
        bench.infer(x, [3, 1, 2])


def test_infer_takes_lists_arrays_and_series_and_leaves_them_alone():
    x, y = np.random.default_rng(0).standard_normal((2, 200))
    assert bench.infer(list(x), pd.Series(y)).confidence == bench.infer(x, y).confidence
    assert x.flags.writeable
    with pytest.raises(ValueError, match="different indexes"):
        bench.infer(pd.Series(x), pd.Series(y, range(1, 201)))


def test_nan_in_a_bare_array_is_a_gap_only_if_the_user_says_so():
    x = np.random.default_rng(0).standard_normal(300)
    y = np.where(np.arange(300) == 100, np.nan, np.roll(x, 2))
    with pytest.raises(ValueError, match=r'index 100.*gaps="split"'):
        bench.infer(x, y, "granger-fast")
    assert bench.infer(x, y, "granger-fast", gaps="split").direction == "x->y"
    assert bench.infer(pd.Series(x), pd.Series(y), "granger-fast").direction == "x->y"


@pytest.mark.parametrize(("datasets", "trials"), [("fir", 100), ("networks", 30), ("networks,fir", 100)])
def test_networks_get_fewer_trials_by_default(datasets, trials):
    assert make_plan("sic", datasets).trials == trials
