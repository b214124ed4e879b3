"""``bench reproduce``."""

from pathlib import Path

import click

# Each experiment's module. Its function has the experiment's name.
EXPERIMENTS = {
    "example-1": "stability_examples",
    "example-2": "stability_examples",
    "figure-1": "stability_examples",
    "growth-rate": "stability_examples",
    "eta": "stability_examples",
    "robot-arm": "stability_data",
    "milk-cheese": "stability_data",
    "connectome": "stability_data",
    "concentration": "sic_theory",
    "forward-backward": "sic_theory",
    "identifiability": "sic_theory",
    "decimation": "sic_theory",
    "equation-9": "sic_theory",
    "whitening": "sic_whitening",
}


@click.command(epilog=f"Experiments: {', '.join(EXPERIMENTS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(EXPERIMENTS), case_sensitive=False), metavar="[NAME]...")
@click.option(
    "--seeds", type=click.IntRange(5, 100_000), default=100, show_default=True, help="Draws of each random experiment."
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="results/runs/reproduction",
    show_default=True,
    help="The folder for the table and the figures.",
)
@click.option("--plugin", multiple=True, hidden=True, expose_value=False)
def reproduce(names: tuple[str, ...], seeds: int, out: Path) -> None:
    """Run the two papers' experiments again, and say which claims hold.

    Without NAME, all of them. Where a paper's own data is missing, the row names a stand-in and does not
    count as reproduced.

    \b
    Examples:
      bench reproduce example-2
      bench reproduce --out reproduction
    """
    from .publish import publish

    publish({name: EXPERIMENTS[name] for name in names or EXPERIMENTS}, seeds, out)
