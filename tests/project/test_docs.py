"""The manual's `sh` and `python` blocks run, in order. A block that begins with a file's name is that file."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from support import ROOT, STORED_CUBE, command

import bench
from bench.plugins.parameters import parameters_of
from bench.plugins.registry import load_registry
from bench_studies.headline import TABLES, headline

PAGES = sorted((ROOT / "docs").rglob("*.md"))


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_the_documented_commands_and_snippets_run(page):
    names = {"__name__": "__main__"}
    for language, code in blocks(page):
        if file := re.match(r"# (\w+\.\w+)\n", code):
            Path(file[1]).write_text(code)
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                program, *arguments = shlex.split(line)
                result = command(*arguments)
                assert (program, result.exit_code) == ("bench", 0), result.output


def test_the_readmes_real_result(real_data):
    shown = re.search(r"(?s)\$ bench infer gas-furnace.csv\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))[1]
    assert command("infer", real_data / "gas_furnace" / "gas-furnace.csv").stdout.startswith(shown)


@pytest.mark.parametrize("name", TABLES)
def test_the_readmes_tables_are_those_of_the_leaderboards(name):
    table = re.search(rf"(?s)<!-- {name} -->\n(.*)<!-- /{name} -->", (ROOT / "README.md").read_text("utf-8"))[1]
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    assert len(rows) > 8
    for method, *cells in rows:
        for (group, metric), cell in zip(TABLES[name], cells, strict=True):
            lines = (ROOT / "results" / f"{group}.md").read_text("utf-8").splitlines()
            headings, row = (
                next(line for line in lines if key in line).lower().split(" | ") for key in ("| rank", f"| {method} ")
            )
            assert float(row[headings.index(metric.replace("_", " "))]) == pytest.approx(
                float(cell.split()[0]), abs=0.55
            )


def test_the_readmes_tables_are_made_from_cubes():
    assert "| granger-fast:lag=2 | 100 (" in headline({"stored": bench.load(STORED_CUBE)}, [("stored", "accuracy")])


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in (page.parent / target).read_text("utf-8").lower()


def test_every_built_in_is_in_the_manual_and_on_the_leaderboards():
    registry, manual = load_registry(), "".join(page.read_text("utf-8") for page in PAGES)
    methods = [each for each in registry.methods.values() if each.function.__module__.startswith("bench_methods")]
    distortions = [name for each in registry.distortions.values() for name in parameters_of(each)]
    for name in [
        *(each.name for each in methods),
        *(name for each in methods for name in parameters_of(each)),
        *distortions,
    ]:
        assert f"`{name}" in manual
    boards = {
        group: (ROOT / "results" / f"{group}.md").read_text("utf-8") for each in TABLES.values() for group, _ in each
    }
    for each in methods:
        groups = TABLES["networks" if isinstance(each, bench.GraphMethod) else "direction"]
        assert all(f"| {each.name} " in boards[group] for group, _ in groups), each.name
    for each in (each for group in boards for each in registry.groups[group]):
        assert (
            f"`{each.name}`" in manual or f"`{re.sub('(-simulated)?-(networks|relations)$', '', each.name)}`" in manual
        )


def test_the_reference_is_that_of_the_docstrings():
    page = runpy.run_path(ROOT / "tests" / "project" / "reference.py")["reference"]()
    assert page == (ROOT / "docs" / "api.md").read_text("utf-8"), "Run nox -s reference."
    assert all(f"bench.{name}" in page for name in bench.__all__)
