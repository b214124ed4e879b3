import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve
from support import STORED_CUBE, command

import bench
from bench.report.rankings import mean_ranks
from bench.scoring.abstention import power_by_false_alarms

HOSTILE = "=cmd|<script>window.hit=1</script>_a_$x^$[red]\\end\x1b[2J"


@pytest.fixture
def hostile():
    """The stored cube, with markup in a method's name, a dataset's, a credit and the messages."""
    cube = bench.load(STORED_CUBE)
    record = cube.attrs["provenance"]
    for name in ('"picky"', '"delay"', '"Made up."'):
        record = record.replace(name, json.dumps(HOSTILE))
    cube = cube.assign_coords(
        method_name=[*cube["method_name"].to_numpy()[:3], HOSTILE],
        dataset=cube["dataset"].where(cube["dataset"] != "delay", HOSTILE),
    )
    bench.save(cube.assign(message=("text", [HOSTILE] * cube.sizes["text"])).assign_attrs(provenance=record), "cube.nc")
    return "cube.nc"


def test_the_terminal_report(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = command("report", STORED_CUBE).stdout
    assert all(
        part in shown for part in ("granger-fast:lag=2", "95% interval", "False calls by dataset", "too short for me")
    )


def test_names_stay_text_in_every_format(hostile):
    shown = command("report", hostile).stdout
    assert "[red]" in shown
    assert "\x1b" not in shown
    assert (
        command("report", hostile, *(f"--out=report.{end}" for end in ("md", "tex", "csv", "json", "png"))).exit_code
        == 0
    )
    markdown, latex = Path("report.md").read_text(), Path("report.tex").read_text()
    assert r"=cmd\|&lt;script&gt;window.hit=1&lt;/script&gt;\_a\_\$x^\$\[red\]\\end" in markdown
    assert r"\textless{}/script\textgreater{}\_a\_\$x\textasciicircum{}\${[}red{]}\textbackslash{}end" in latex
    rows = list(csv.DictReader(Path("report.csv").read_text().splitlines()))
    assert {f"'{HOSTILE}"} <= {row["method"] for row in rows} & {row["dataset"] for row in rows}
    assert float(rows[0]["accuracy"]) == 1


def test_an_unknown_format_is_refused():
    result = command("report", STORED_CUBE, "--out", "report.docx")
    assert result.exit_code == 2
    assert ".html" in result.stderr
    assert "--out power.pdf" in command("report", STORED_CUBE, "--figure", "power").stderr


def test_the_differences_are_the_same_in_every_format():
    command("report", STORED_CUBE, "--differences", "--out=r.csv", "--out=r.md")
    rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    shown = Path("r.md").read_text("utf-8").partition("## Differences")[2].split("\n\n")[1].splitlines()[2:]
    cells = [line.strip("| ").split(" | ") for line in shown]
    assert [[row["better"], row["worse"]] for row in rows] == [each[:2] for each in cells]
    assert [max(float(row["p_value"]), 1e-4) for row in rows] == pytest.approx(
        [float(each[-1].removeprefix("&lt;")) for each in cells], rel=0.05
    )


def test_the_figures_are_functions_of_the_cube():
    cube, figures = bench.load(STORED_CUBE), bench.figures
    drawn = [
        figures.accuracy_map(cube),
        figures.accuracy_coverage(cube),
        figures.accuracy_time(cube),
        figures.along(cube, "delay", "start"),
    ]
    assert all(isinstance(figure, Figure) for figure in drawn)
    assert len(drawn[0].axes[0].texts) == 4 * 6
    assert drawn[3].axes[0].lines[0].get_ydata().tolist() == [100, 100]
    assert figures.slices(cube) == [("delay", "start"), ("delay", "delay")]


def test_the_page_in_a_phones_browser(hostile):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    command("report", hostile, "--out", "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, events = browser.new_page(viewport={"width": 375, "height": 700}, offline=True), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", events.append)
        page.goto(address := Path("report.html").absolute().as_uri())
        assert events == [address]
        assert page.evaluate("[window.hit, document.documentElement.scrollWidth]") == [None, 375]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 6
        assert "<script>" in page.inner_text("#failures")
        assert "bench run --methods" in page.inner_text("pre")
        for descending in (True, False):
            page.click("#leaderboard th:has-text('accuracy')")
            column = [float(cell) for cell in page.locator("#leaderboard td:nth-child(3)").all_inner_texts()]
            assert column == sorted(column, reverse=descending)


def test_the_latex_fits_an_article():
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("pdflatex with booktabs is not installed")
    cube = bench.load(STORED_CUBE)
    labels = [f"λΩanger-reversed:max_lag={lag}:lag={lag}"[: 8 + 3 * lag] for lag in range(12)]
    bench.write_report(
        cube.isel(method_name=[0, 1, 3] * 4).assign_coords(method_name=labels), "t.tex", differences=True
    )
    Path("d.tex").write_text(r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}")
    log = subprocess.run(["pdflatex", "-halt-on-error", "d.tex"], capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
    assert "too large" not in log
    assert r"\label{tab:overall}" in Path("t.tex").read_text()


def test_each_account_of_a_fitting_has_its_own_mark():
    cube = bench.load(STORED_CUBE)
    record = json.loads(cube.attrs["provenance"])
    record["methods"]["sic"]["fitted"], record["methods"]["picky"]["fitted"] = "To rivers.", "To rooms."
    bench.save(cube.assign_attrs(provenance=json.dumps(record)), "cube.nc")
    shown = command("report", "cube.nc").stdout
    assert all(part in shown for part in ("sic * ", "picky ** ", "\n* To rivers.", "\n** To rooms."))


def test_the_critical_difference_is_nemenyis():
    cube = bench.load(STORED_CUBE)
    ranks, blocks, critical = mean_ranks(cube)
    # Demšar's table 5 gives 2.343 for three methods.
    assert critical == pytest.approx(2.343 * (3 * 4 / (6 * blocks)) ** 0.5, rel=1e-3)
    assert (blocks, ranks.sum(), ranks.index[0]) == (3, 6, "granger-fast:lag=2")
    assert bench.figures.critical_difference(cube)._repr_png_().startswith(b"\x89PNG")


def test_the_power_curve_is_scikit_learns_roc_curve():
    rng = np.random.default_rng(0)
    linked = np.arange(200) < 80
    evidence = (rng.standard_normal(200) + linked).round(1)
    false, true, _ = roc_curve(linked, evidence, drop_intermediate=False)
    expected = [true[false <= rate].max() for rate in false]
    assert power_by_false_alarms(evidence, linked / 80, ~linked / 120, false) == pytest.approx(expected)
