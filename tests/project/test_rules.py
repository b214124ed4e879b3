import ast
import graphlib
import re
import subprocess
import sys
import tomllib
from importlib.util import resolve_name

import click
import pytest
from support import BENCH, ROOT, command

import bench
from bench import defaults
from bench.cli import cli
from bench.plugins.registry import load_registry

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


# Each part of the framework may import those before it, and the cube's schema.
LAYERS = ["errors", "defaults", "folders", "contract", "hooks", "reading", "plugins", "planning", "cube", "running"]
LAYERS += ["scoring", "report", "figures", "inference", "exchange", "cli", "__main__"]


def framework_imports():
    """For each module of the framework, those that it imports anywhere, inside functions too."""
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "bench").rglob("*.py")}
    graph = {name.removesuffix(".__init__"): set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                targets = [f"{module}.{alias.name}" for alias in node.names]
                graph[name.removesuffix(".__init__")] |= {each if each in graph else module for each in targets}
    return graph


def test_imports_follow_the_flow_and_form_no_cycle():
    graph = framework_imports()
    graphlib.TopologicalSorter(graph).prepare()
    for module, targets in graph.items():
        for own, other in ((module.split(".")[1], each.split(".")[1]) for each in targets - {"bench.cube.schema"}):
            assert LAYERS.index(other) <= LAYERS.index(own), (module, other)
            assert own != "reading" or other in ("reading", "contract", "errors"), (module, other)
    assert len(list((ROOT / "bench").glob("*.py"))) <= 8


def test_the_framework_names_no_built_in_but_its_defaults():
    registry, found = load_registry(), nodes("bench")
    docstrings = {id(node.value) for node in found if isinstance(node, ast.Expr)}
    texts = [node.value for node in found if isinstance(node, ast.Constant) and id(node) not in docstrings]
    # The names that are no ordinary word.
    names = {name for name in [*registry.methods, *registry.datasets, *registry.groups] if "-" in name}
    names -= {defaults.DEFAULT_GRAPH_METHOD}
    words = {word for text in texts if isinstance(text, str) for word in re.findall(r"[\w-]+", text)}
    assert not words & (names | {"sic", "granger", "fir", "stress", "daisy"})
    assert "measured" not in texts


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
