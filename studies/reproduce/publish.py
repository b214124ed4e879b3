"""Running experiments, and writing what they found."""

from importlib import import_module
from pathlib import Path

import click

import bench

from ..markdown import markdown_table
from .claims import Findings

_INTRODUCTION = """\
# The two papers, run again

Written by `bench reproduce --seeds {seeds}`. Ours is the median over the draws, with the central 95% in brackets.
A printed number from one random draw holds if it lies in that range, and a general statement if it is true of 95%
of the draws, unless its row says otherwise. A row that lies near the edge of that range says so.
A row on stand-in data never counts as reproduced.

Granger's F-test at lag 1 has n − 4 degrees of freedom. The stability paper's values for the robot arm come out exactly
with n − 3, so its p-values are judged with n − 3, and each row also gives the median of the usual test.

The stability paper is Shah and Saligrama, *Causal Inference for Time Series: A Linear Systems Approach*. The SIC
paper is Besserve, Shajarisales, Janzing and Schölkopf, *Cause-effect inference through spectral independence in
linear dynamical systems: theoretical foundations*.

"""


def publish(experiments: dict[str, str], seeds: int, folder: Path) -> None:
    """Run `experiments`, given with their modules. Print each claim, and write the table and the figures."""
    page = folder / "README.md"
    if page.exists() and not page.read_bytes().startswith(_INTRODUCTION[:27].encode()):
        raise bench.InputError(f"{page} exists and was not written by this command. Name another folder with --out.")
    rows, images = [], []
    with bench.atomic(page) as draft:
        for name, module in experiments.items():
            with bench.figures.styled():
                findings: Findings = getattr(import_module(f".{module}", __package__), name.replace("-", "_"))(seeds)
            paper = "SIC" if module.startswith("sic") else "stability"
            click.secho(f"{name} ({paper} paper)", bold=True)
            for claim in findings.claims:
                click.echo(
                    f"  {claim.claim}\n    printed: {claim.printed}   ours: {claim.ours}   holds: {claim.verdict}"
                )
                rows.append([f"{paper}: {name}", claim.claim, claim.printed, claim.ours, claim.verdict])
            for title, figure in findings.figures.items():
                bench.figures.save_figure(figure, folder / f"{title}.png")
                images.append(f"\n## {title}\n\n![{title}]({title}.png)\n")
        table = markdown_table(["experiment", "claim", "printed", "ours", "holds"], rows)
        draft.write_text(_INTRODUCTION.format(seeds=seeds) + table + "".join(images), "utf-8")
    click.echo(f"Wrote {page}")
