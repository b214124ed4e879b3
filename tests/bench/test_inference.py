"""The answer for a user's own data. The wording is tested on methods with known verdicts, and then once on `auto`."""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.signal
from hypothesis import given, strategies
from matplotlib.figure import Figure
from support import ROOT, command, unstable_inverse_fir

import bench
from bench.inference.layout import layered
from bench.inference.words import percent
from bench_methods import panels

N = 600
PLUGIN = """
import numpy as np
import scipy.stats
import bench

def told(x, y, given=None, relation="x->y", lag: float = 2, sign: float = 1, roles=""):
    print("a method's own output")
    details = {"explained": 0.4} | {name: float(value) for name, value in (each.split("@") for each in roles.split())}
    note = f"It saw {0 if given is None else given.shape[1]} others."
    facts = {"relation": relation, "probability": 0.9, "lag": lag, "sign": sign}
    return bench.Verdict(-1.0 if relation == "y->x" else 1.0, p_value=0.002, note=note, details=details, **facts)

def lead(x, y):
    test = scipy.stats.pearsonr(x[:-1], y[1:])
    return bench.Verdict(1.0, decided=bool(test.pvalue < 0.05), p_value=test.pvalue)

def bare(x, y):
    return 1.0

def backwards(x, y):
    return -1.0

def broken(x, y):
    raise RuntimeError("no")

def ranking(series):
    return abs(np.corrcoef(series[:-1].T, series[1:].T)[: series.shape[1], series.shape[1] :])

def everything(series):
    k = series.shape[1]
    return bench.Graph(np.arange(k * k).reshape(k, k), np.ones((k, k)), lag=np.zeros((k, k)))

def old_panel(figure, x, y, names):
    figure.subplots().set_title(f"an old panel of {len(x)}")

def declining(figure, x, y, names):
    figure.subplots().set_title("a declined panel")
    return False

@bench.hookimpl
def bench_methods():
    return [
        bench.Method("told", told, plot=declining),
        bench.Method("lead", lead, plot=old_panel),
        *(bench.Method(each.__name__, each) for each in (bare, backwards, broken)),
        *(bench.GraphMethod(each.__name__, each) for each in (ranking, everything)),
    ]
"""


def noise(count, n=N, seed=0):
    return np.random.default_rng(seed).standard_normal((count, n))


def river(step="D"):
    """rain → soil → flow, by 1 and 2 steps, and wind on its own."""
    rain, soil, flow, wind = noise(4)
    soil = np.roll(rain, 1) + 0.5 * soil
    columns = {"rain": rain, "soil": soil, "flow": 0.5 * flow - np.roll(soil, 2), "wind": wind}
    return pd.DataFrame(
        columns,
        pd.date_range("1500-01-01" if step == "YS" else "1970-01-01", periods=N, freq=step, name="date", unit="ms"),
    )


def run(verb, table, *arguments):
    Path("methods.py").write_text(PLUGIN)
    table.to_csv("data.csv", index=table.index.name is not None)
    return command(verb, "data.csv", *arguments, "--plugin", "methods.py")


def told(settings="", *arguments, step="D"):
    return run("infer", river(step), "--x", "rain", "--y", "flow", "--methods", f"told{settings}", *arguments).stdout


def test_a_linked_pair_without_an_arrow_still_shows_its_lean():
    assert "Forced to choose" not in told()
    assert "leans to rain → flow, with a confidence of 1." in " ".join(told(":relation=unclear").split())


def drawn_text(path):
    return "\n".join(re.findall(r"<text[^>]*>([^<]*)<", Path(path).read_text("utf-8")))


@pytest.mark.parametrize(
    ("step", "words", "delay", "unit"),
    [
        ("D", "after 2 days.", 2, "days"),
        ("15min", "after 30 minutes (2 samples).", 30, "minutes"),
        ("12h", "after 1 day (2 samples).", 24, "hours"),
        ("MS", "after 2 months.", 2, "months"),
        ("YS", "after 2 years.", 2, "years"),
        ("4ms", "after 8 milliseconds (2 samples).", 8, "milliseconds"),
    ],
)
def test_the_delay_is_in_the_files_units(step, words, delay, unit):
    assert f"A rise in rain is followed by a rise in flow, most clearly {words}" in told(step=step)
    answer = json.loads(told("", "--json", step=step))
    assert (answer["lag"], answer["delay"], answer["unit"]) == (2, delay, unit)


def test_the_sentences_follow_the_arrow_and_claim_only_a_lead():
    text = told(":relation=y->x:sign=-1", "--given", "none")
    assert text.startswith("flow → rain\nIt saw 0 others.\n")
    for words in (
        "A rise in flow is followed by a fall in rain",
        "accounts for about 40% of the variance of rain",
        "this arrow a probability of 90%, against the reverse arrow, feedback, a common driver and independence",
        "Two series alone never exclude a hidden driver",
        "flow leads rain",
    ):
        assert words in text
    instant = told(":lag=0")
    assert "within the same sample (1 day)" in instant
    assert "leads" not in instant
    assert "flow behaves like a response to rain" in run("infer", river()[["rain", "flow"]], "--methods", "bare").stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("both", "rain and flow appear to drive each other"),
        ("common", "something else appears to drive both rain and flow"),
        ("common:roles=driver@1 controlled_1@1", "wind appears to drive both rain and flow"),
        ("none", "no link between rain and flow"),
        ("unclear", "the data cannot decide whether rain drives flow"),
    ],
)
def test_without_an_arrow_the_first_line_says_undecided_and_why(settings, words):
    first, _, rest = told(f":relation={settings}").partition("\n")
    assert first.startswith("Undecided")
    assert words in first
    assert "followed by" not in rest


def test_the_other_columns_are_passed_and_named():
    assert "It saw 2 others." in told()
    assert "rain → soil → flow" in told(":roles=mediator@0")
    assert "wind was left out as a likely effect of both" in told(":roles=collider_1@1")
    answer = json.loads(told(":roles=controlled_0@1", "--given", "Wind", "--json"))
    assert (answer["controlled"], answer["driver"], answer["verdicts"]["told:roles=controlled_0@1"]["note"]) == (
        ["wind"],
        None,
        "It saw 1 others.",
    )
    alone = run("infer", river(), "--x", "rain", "--y", "flow", "--given", "wind", "--methods", "bare").stdout
    assert "did not control for wind" in alone
    alone = run("infer", river(), "--x", "rain", "--y", "flow", "--given", "wind", "--methods", "bare,lead").stdout
    assert "bare and lead judge two series alone, so they did not control for wind" in alone


def test_methods_that_disagree_or_fail_give_no_arrow():
    pair = river()[["rain", "flow"]]
    assert run("infer", pair, "--methods", "bare,backwards").stdout.startswith("Undecided: the methods disagree")
    failed = run("infer", pair, "--methods", "broken")
    assert (failed.exit_code, failed.stdout.splitlines()[1]) == (1, "Failed. RuntimeError: no")
    failed = run("discover", pair, "--method", "broken")
    assert (failed.exit_code, failed.stderr) == (1, "Error: broken failed. RuntimeError: no\n")


def test_the_table_of_methods_is_behind_an_option_but_stays_in_the_json():
    pair = river()[["rain", "soil"]]
    assert "granger-fast" not in run("infer", pair).stdout
    assert "granger-fast" in run("infer", pair, "--details").stdout
    answer = json.loads(run("infer", pair, "--json").stdout, parse_constant=pytest.fail)
    assert [answer[key] for key in ("x", "y", "n", "direction")] == ["rain", "soil", N, "x->y"]
    assert {"direction", "confidence", "forward", "backward", "p_value", "note"} <= set(answer["verdicts"]["sic"])


def test_a_method_that_cannot_pool_stretches_is_said_to_use_the_longest():
    table = river()[["rain", "soil"]]
    table = table.drop(table.index[200:210])
    words = "used only the longest stretch, which has 390 of the 590 samples"
    assert words in run("infer", table, "--methods", "bare").stdout
    assert words in run("discover", table, "--method", "ranking").stdout
    assert words in bench.infer(table["rain"], table["soil"], lambda x, y: 1.0).note
    pooled = bench.infer(table["rain"], table["soil"], lambda x, y, breaks: float(breaks[0]))
    assert (pooled.confidence, words in pooled.note) == (200, False)


@pytest.mark.parametrize(
    "arguments",
    [
        "infer --x 2 --y 3 --methods told:roles=mediator@0",
        "infer --x nowhere",
        "infer --all-pairs --methods lead",
        "discover --method ranking",
        "discover --method ranking --json",
    ],
)
def test_escape_codes_in_names_never_reach_the_terminal(arguments):
    verb, *rest = arguments.split()
    result = run(verb, river().assign(level=1).add_suffix("\x1b[2J\x07\x9b"), *rest)
    assert "rain" in result.output
    assert not re.search("[\x07\x1b\x9b]", result.output)


def test_all_pairs_corrects_for_their_number():
    pairs = json.loads(run("infer", river(), "--all-pairs", "--methods", "lead", "--json").stdout)["pairs"]
    assert [pair["direction"] for pair in pairs] == ["x->y"] + ["undecided"] * 5
    alone = bench.infer(river()["rain"], river()["soil"], "lead", plugins=["methods.py"]).p_value
    assert pairs[0]["verdicts"]["lead"]["p_value"] == pytest.approx(6 * alone, rel=1e-6, abs=0)
    # Uncorrected, 9 of the 190 pairs would get an arrow in each file.
    files = [pd.DataFrame(noise(20, 50, seed).T).add_prefix("s") for seed in range(5)]
    assert sum("→" in run("infer", each, "--all-pairs", "--methods", "lead").stdout for each in files) <= 2
    assert "gives no p-value" in run("infer", river(), "--all-pairs", "--methods", "bare").stderr


def test_all_pairs_says_why_a_pair_has_no_p_value():
    table = river()[["wind"]].assign(knots=lambda each: 1.94 * each["wind"])
    found = json.loads(run("infer", table, "--all-pairs", "--json").stdout)
    assert found["pairs"][0]["verdicts"]["auto"]["p_value"] is None
    assert found["notes"][0].startswith("wind and knots could not be judged. The two series are the same")


def test_all_pairs_gives_the_same_on_several_cores_and_each_pair_keeps_its_own_rows(monkeypatch):
    table = river()
    table.iloc[:300, 0] = table.iloc[300:, 3] = np.nan
    arguments = "--all-pairs", "--methods", "told:roles=controlled_0@1", "--json"
    alone = json.loads(run("infer", table, *arguments).stdout)
    assert [pair["n"] for pair in alone["pairs"]] == [300, 300, 600, 300, 300]
    assert alone["pairs"][0]["controlled"] == ["flow"]
    assert "rain and wind could not be judged" in alone["notes"][-1]
    monkeypatch.setattr("bench.inference.long_work._SHORT", 0)
    assert json.loads(run("infer", table, *arguments).stdout) == alone
    assert not any(
        pair["controlled"] for pair in json.loads(run("infer", table, *arguments, "--given", "none").stdout)["pairs"]
    )


@pytest.mark.parametrize("arguments", ["infer --all-pairs --methods broken", "discover --method broken"])
def test_too_many_pairs_are_refused_before_any_is_judged(arguments):
    verb, *rest = arguments.split()
    result = run(verb, pd.DataFrame(noise(201, 30).T).add_prefix("s"), *rest)
    assert (result.exit_code, "up to 200 series" in result.stderr) == (2, True)


def test_discover_gives_the_direct_links_as_a_table_and_as_json():
    arguments = "--method", "granger-conditional"
    text = run("discover", river("6h"), *arguments).stdout
    assert re.search(r"rain +soil +6 hours", text)
    assert re.search(r"soil +flow +12 hours", text)
    found = json.loads(run("discover", river("6h"), *arguments, "--columns", "flow,rain", "--json").stdout)
    assert (found["columns"], found["unit"], found["scores"][0][0]) == (["flow", "rain"], "hours", None)
    assert [found["edges"][0][key] for key in ("cause", "effect", "lag", "delay")] == ["rain", "flow", 3, 18]
    assert "only ranks the links" in run("discover", river(), "--method", "ranking").stdout
    assert json.loads(run("discover", river(), "--method", "ranking", "--json").stdout)["edges"] is None


@pytest.mark.parametrize(("count", "words"), [(3, "under 1 sample"), (14, "delays in samples")])
def test_a_sparse_network_is_drawn_with_arrows_and_a_dense_one_as_a_matrix(count, words):
    run("discover", pd.DataFrame(noise(count).T).add_prefix("$s_$"), "--method", "everything", "--plot", "out.svg")
    assert words in drawn_text("out.svg")
    assert all(f"$s_${place}\n" in drawn_text("out.svg") for place in range(count))


@given(strategies.lists(strategies.sampled_from(list(itertools.permutations(range(7), 2))), min_size=1, unique=True))
def test_in_a_layout_nothing_overlaps_and_each_route_passes_every_layer(links):
    layout = layered(links)
    for link, route in layout.routes.items():
        assert {route[0], route[-1]} == set(link)
        assert set(np.diff([layout.layers[node] for node in route])) == {1}
    for first, second in itertools.combinations(layout.layers, 2):
        if layout.layers[first] == layout.layers[second]:
            room = sum(0.25 if isinstance(node, tuple) else 0.5 for node in (first, second))
            assert abs(layout.heights[first] - layout.heights[second]) > room - 1e-9


def test_a_tree_is_laid_out_without_crossings():
    rng = np.random.default_rng(0)
    assert layered([(node, int(rng.integers(node))) for node in range(1, 40)]).crossings == 0


def test_a_graph_has_the_order_and_the_labels_of_the_users_table():
    table = river().assign(level=1.0)[["level", "flow", "soil", "rain"]].set_axis([10, 11, 12, 13], axis=1)
    for data, names in ((table, [10, 11, 12, 13]), (table.to_numpy(), [0, 1, 2, 3])):
        graph = bench.discover(data, "pcmci-fast", lag=3)
        assert list(graph.names) == names
        assert (graph.edges[3, 2], graph.lag[2, 1], graph.edges[0].any()) == (True, 2, False)
        assert "constant" in graph.note
    assert bench.discover(table, "sic", columns=pd.Index([13, 11])).names == [13, 11]


def test_details_count_the_columns_that_the_user_gave():
    def last(x, y, given):
        return bench.Verdict(given[0, -1], details={"driver": (j := given.shape[1] - 1), f"controlled_{j}": 1})

    table = river().assign(level=1.0)
    others = table[["soil", "level", "wind"]]
    for form in (others, others.to_numpy(), [others[name] for name in others], dict(others)):
        verdict = bench.infer(table["rain"], table["flow"], last, given=form)
        assert (verdict.confidence, verdict.details) == (table["wind"].iloc[0], {"driver": 2, "controlled_2": 1})
    assert "did not use the others" in bench.infer(table["rain"], table["flow"], "sic", given=others).note


def test_a_methods_own_parameter_wins_over_an_option_for_reading():
    table = river("h")
    assert bench.infer(table["rain"], table["flow"], lambda x, y, every=1: every * len(x), every=3).confidence == 3 * N
    assert bench.infer(table["rain"], table["flow"], lambda x, y: len(x), every="3h").confidence == N / 3


def test_plain_arrays_need_no_pandas():
    code = "import sys, bench; bench.infer([1, 3, 2.0] * 9, range(27), given=[2, 1, 5] * 9); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "tqdm", "rich"} & set(modules)


def test_the_progress_bar_shows_on_request(capsys):
    bench.discover(noise(3).T, "sic", progress=True)
    assert "sic:" in capsys.readouterr().err


def test_a_share_is_never_rounded_to_certainty():
    assert list(map(percent, (0, 0.004, 0.5, 0.996, 1))) == ["under 1%"] * 2 + ["50%"] + ["over 99%"] * 2


def test_auto_names_the_driver_and_the_mediator():
    rain, first, second = noise(3, 2000)
    columns = {"a": np.roll(rain, 1) + 0.5 * first, "b": np.roll(rain, 3) + 0.5 * second, "rain": rain}
    fork = json.loads(run("infer", pd.DataFrame(columns), "--x", "a", "--y", "b", "--json").stdout)
    assert (fork["direction"], fork["relation"], fork["driver"]) == ("undecided", "common", "rain")
    pairs = json.loads(run("infer", pd.DataFrame(columns), "--all-pairs", "--json").stdout)["pairs"]
    assert (pairs[0]["driver"], pairs[0]["probability"]) == ("rain", fork["probability"])
    chain = json.loads(run("infer", river(), "--x", "flow", "--y", "rain", "--json").stdout)
    assert [chain[key] for key in ("direction", "mediator", "delay", "sign")] == ["y->x", "soil", 3, -1]
    # Rain has variance 1, and each of the two steps adds noise of variance 0.25.
    assert chain["explained"] == pytest.approx(1 / 1.5, abs=0.07)


def test_the_plot_has_the_files_times_and_only_the_panels_that_apply():
    table = river("h")[["rain", "soil"]]
    result = run("infer", table.drop(table.index[200:210]), "--plot", "out.svg")
    text = drawn_text("out.svg")
    assert not result.stderr
    for words in ("1970-Jan", "hours after a lasting rise of 1 in rain", "lag in hours", "an old panel of 390"):
        assert words in text
    assert "Stability" not in text
    assert "a declined panel" not in text


@pytest.mark.parametrize("delay", [2, 40])
def test_the_fitted_response_is_the_true_step_response(delay):
    cause, error = noise(2, 5000)
    effect = 7 + scipy.signal.lfilter([0] * delay + [-3], [1, -0.5], cause) + 0.1 * error
    figure, verdict = Figure(), bench.Verdict(-1.0, lag=delay)
    assert panels.fitted_response(figure, effect, cause, ("y", "x"), verdict, None, np.array([], int), 0.5, "days")
    days, rise = figure.axes[0].lines[0].get_data()
    np.testing.assert_allclose(rise, -6 * (1 - 0.5 ** np.maximum(2 * days - delay + 1, 0)), atol=0.15)


def test_the_stability_panel_is_drawn_only_where_it_shows_the_answer():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 100)
    drawn = [panels.gain_growth(Figure(), x, y, ("x", "y"), bench.Verdict(lean)) for lean in (1.0, -1.0, 0.0)]
    assert drawn == [True, False, False]


@pytest.mark.parametrize("page", ["infer", "discover", "tutorial-scientist"])
def test_the_manual_shows_real_output(page):
    def words(text):
        """Without the figures and the order of rows, which each new fit of the weights moves a little."""
        return sorted(re.sub(r"(over\s)?\d[\d.e%-]*|─+", "", text).split())

    manual = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1], {})
    examples = re.findall(r"(?s)```sh\nbench ([^\n]*?)(?: --plot \S+)?\n```\n\n```text\n(.*?)```", manual)
    assert examples
    for line, shown in examples:
        assert words(command(*line.split()).stdout) == words(shown)


@pytest.mark.parametrize(("verb", "option"), [("infer", "--methods=bare"), ("discover", "--method=everything")])
def test_a_closed_pipe_does_not_cost_the_plot(verb, option, monkeypatch):
    monkeypatch.setattr("bench.inference.printing.console", lambda: sys.exit(1))
    run(verb, river()[["rain", "soil"]], option, "--plot", "plot.svg")
    assert "soil" in drawn_text("plot.svg")
