import ast
import subprocess
import sys
import tomllib

import click
import pytest
from support import BENCH, ROOT, command

import bench
from bench.cli import cli

PACKAGES = {"bench": "bench", "methods": "bench_methods", "datasets": "bench_datasets", "studies": "bench_studies"}


def nodes(folder):
    return [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_text("utf-8")))]


@pytest.mark.parametrize("folder", PACKAGES)
def test_packages_meet_only_through_what_bench_exports(folder):
    modules, names = set(), set()
    for node in nodes(folder):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
            names |= {alias.name for alias in node.names if node.module == "bench"}
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "bench":
            names.add(node.attr)
    assert {module for module in modules if module.partition(".")[0] in {*PACKAGES, *PACKAGES.values()}} <= {"bench"}
    assert names <= set(bench.__all__)


def test_every_public_name_resolves():
    assert all(getattr(bench, name) for name in bench.__all__)
    assert bench.__version__ in command("--version").stdout


@pytest.mark.parametrize(("arguments", "more"), [("list", set()), ("--help", {"numpy"})])
def test_starting_up_imports_nothing_heavy(arguments, more):
    printed = subprocess.run(
        [sys.executable, "-X", "importtime", *BENCH[1:], arguments], capture_output=True, text=True, check=True
    ).stderr
    imported = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "click" in imported
    assert not imported & {
        "scipy.signal",
        "scipy.linalg",
        "statsmodels",
        "cvxpy",
        "xarray",
        "matplotlib",
        "pandas",
        *more,
    }


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = [
        ".".join([name, *path.parent.relative_to(ROOT / folder).parts])
        for folder, name in PACKAGES.items()
        for path in (ROOT / folder).rglob("__init__.py")
    ]
    assert sorted(listed) == sorted(found)


@pytest.mark.parametrize("name", ["", *cli.list_commands(click.Context(cli))])
def test_every_help_has_an_example(name):
    assert f"bench {name}" in command(*name.split(), "--help").stdout.partition("Example")[2]


def test_shell_completion():
    words = {"_BENCH_COMPLETE": "bash_complete", "COMP_WORDS": "bench rep", "COMP_CWORD": "1"}
    assert subprocess.run(BENCH, env=words, capture_output=True, text=True).stdout.split() == [
        "plain,report",
        "plain,reproduce",
    ]
