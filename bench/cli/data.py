"""``bench fetch`` and ``bench export``."""

from pathlib import Path

import click

from ..errors import blamed_on
from .options import parse_vary, plugin_option, vary_option


@click.command()
@click.argument("datasets", nargs=-1)
@plugin_option
def fetch(datasets: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Download recorded datasets ahead of their first use.

    Without DATASETS, all that can be downloaded without an account. BENCH_DATA moves the folder.

    \b
    Examples:
      bench fetch
      bench fetch daisy echo
    """
    from ..contract import Recorded
    from ..folders import data_folder
    from ..planning.selection import choose_datasets
    from ..plugins.registry import load_registry

    for group, _ in choose_datasets(datasets or ["all"], load_registry(plugins)):
        for dataset in group:
            if isinstance(dataset, Recorded) and dataset.fetch:
                with blamed_on(f"The dataset {dataset.name} cannot be fetched."):
                    dataset.fetch()
                click.echo(f"{dataset.name}: ready in {data_folder()}")
            elif datasets:
                click.echo(f"{dataset.name}: nothing to download. `bench list {dataset.name}` says what it needs.")


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), help="A new folder.  [default: the dataset's name]")
@click.option(
    "--trials",
    type=click.IntRange(1, 100_000),
    default=10,
    show_default=True,
    help="Pairs for each synthetic condition.",
)
@vary_option
@click.option(
    "--seed", type=int, help="Write the pairs that a run scores at this seed.  [default: pairs that no run scores]"
)
@plugin_option
def export(
    datasets: tuple[str, ...],
    out: Path | None,
    trials: int,
    vary: tuple[str, ...],
    seed: int | None,
    plugins: tuple[str, ...],
) -> None:
    """Write datasets' pairs as CSV files, with a list that `bench run --datasets` reads.

    \b
    Examples:
      bench export fir:taps=20 --trials 5 --out my-pairs
      bench run --methods sic --datasets my-pairs/pairs.toml
    """
    from ..planning.sampling import pairs
    from ..planning.selection import choose_datasets, listed
    from ..plugins.registry import load_registry
    from ..report.export import LIST_NAME, write_pair_list

    chosen = [dataset for group, _ in choose_datasets(datasets, load_registry(plugins)) for dataset in group]
    name = Path(listed(datasets)[0].partition(":")[0]).stem
    credit = " ".join(dict.fromkeys(dataset.credit for dataset in chosen if dataset.credit))
    drawn = pairs(datasets, trials=trials, seed=seed, vary=parse_vary(vary), plugins=plugins)
    folder = out or Path(name)
    with blamed_on("A pair cannot be drawn."):
        count = write_pair_list(drawn, folder, name, credit)
    click.echo(f"Wrote {count:,} record{'s' * (count != 1)}, listed in {folder / LIST_NAME}")
