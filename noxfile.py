"""`nox` runs lint, types and tests. `nox -l` lists the sessions that measure and publish."""

import argparse
import tomllib
from pathlib import Path

import nox

nox.options.sessions = ["lint", "types", "tests"]
nox.options.reuse_existing_virtualenvs = True

RESULTS, RUNS, STUDIES = Path("results"), Path("results/runs"), Path("studies/leaderboards")
# These take a tenth of a second or more for a pair, so they run on the first of each condition's draws only.
SLOW_METHODS, SLOW_TRIALS = "stability-iqc,pcmci", "20"
# The groups that ask which way a link runs. They have the slow methods too, and stand in the README.
DIRECTION = ["measured", "stress", "synthetic"]


@nox.session
def tests(session):
    """Run the tests. Arguments go to pytest."""
    session.install("-e", ".[test]")
    session.run("pytest", *session.posargs)


@nox.session
def lint(session):
    """Check the style of all the code."""
    session.install("ruff")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session):
    """Check the source's types."""
    session.install("-e", ".[dev]")
    session.run("mypy", "--strict")


@nox.session(reuse_venv=False)
def lowest(session):
    """Run the tests with every dependency at its lower bound."""
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["dask"]
    session.install(*(each.replace(">=", "==") for each in wanted), "-e", ".[test]")
    session.run("pytest", *session.posargs)


@nox.session
def mutants(session):
    """Break each core formula on purpose, and see that a test fails."""
    session.install("-e", ".[test]")
    session.run("python", "tests/project/mutants.py")


@nox.session
def speed(session):
    """Measure speed beside the peers, and rewrite docs/speed.md. Arguments: peers, graphs, runs, commands, growth."""
    session.install("-e", ".[test]", "benchopt")
    session.run("python", "tests/speed/measure.py", *session.posargs)


@nox.session
def reference(session):
    """Rewrite docs/api.md from the docstrings."""
    session.install("-e", ".")
    session.run("python", "tests/project/reference.py")


@nox.session
def reproduce(session):
    """Run the papers' experiments again, and rewrite results/reproduction/."""
    session.install("-e", ".")
    session.run("bench", "reproduce", "--out", RESULTS / "reproduction", *session.posargs)


@nox.session
def fit(session):
    """Fit the weights of `auto` and of `auto-graph`, and rewrite results/auto.md."""
    session.install("-e", ".")
    session.run("python", "-m", "bench_studies.fitting.fit", "methods/auto/weights.txt", RESULTS / "auto.md")
    session.run("python", "-m", "bench_studies.graph_fitting.fit", "methods/graphs/auto/weights.txt")


@nox.session
def leaderboard(session):
    """Run the studies, and rewrite results/. Arguments: STUDY...  --methods A,B  --plugin FILE  --install PACKAGE."""
    parser = argparse.ArgumentParser(prog="nox -s leaderboard --")
    parser.add_argument("studies", nargs="*", default=sorted(path.stem for path in STUDIES.glob("*.toml")))
    for option in ("--methods", "--plugin", "--install"):
        parser.add_argument(option, action="append", default=[])
    extra = parser.parse_args(session.posargs)
    session.install("-e", ".", "./examples/bench-pcmci", *extra.install)
    own = [["--methods", ",".join(extra.methods), *(f"--plugin={file}" for file in extra.plugin)]] * bool(extra.methods)
    for study in extra.studies:
        runs = [[], *[["--methods", SLOW_METHODS, "--trials", SLOW_TRIALS]] * (study in DIRECTION), *own]
        for old in RUNS.glob(f"{study}-?.nc"):
            old.unlink()
        cubes = [RUNS / f"{study}-{number}.nc" for number in range(len(runs))]
        for options, cube in zip(runs, cubes, strict=True):
            # Status 1 means failed trials, which the leaderboard shows.
            session.run("bench", "run", STUDIES / f"{study}.toml", *options, "--out", cube, success_codes=[0, 1])
        outputs = [RESULTS / f"{study}.md", RESULTS / f"{study}.json", RUNS / f"{study}.html"]
        session.run("bench", "report", *cubes, *(f"--out={path}" for path in outputs))
    cubes = [cube for study in DIRECTION for cube in sorted(RUNS.glob(f"{study}-?.nc"))]
    session.run("bench", "report", *cubes, "--metric", "accuracy", "--out", RESULTS / "map.png")
    session.run("python", "-m", "bench_studies.headline", "README.md", RUNS)
