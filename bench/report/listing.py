"""What ``bench list`` prints."""

from collections.abc import Iterable

from ..contract import Dataset, Distortion, Entry, GraphMethod, Method, Recorded, Synthetic, grids_of
from ..errors import unknown
from ..plugins.parameters import REQUIRED, as_text, parameters_of
from ..plugins.registry import Registry, missing_requirement
from .console import console, table, text


def print_overview(registry: Registry) -> None:
    """Everything on offer, a line each."""
    _print_methods(registry.methods.values())
    _print_datasets("Datasets", registry.datasets.values())
    _print_distortions(registry.distortions.values())
    console().print("`bench list NAME` explains a method, a dataset, a group or a distortion.")


def print_entry(registry: Registry, name: str) -> None:
    """Whatever goes by `name`, in full."""
    entries: list[Entry] = [*registry.methods.values(), *registry.datasets.values(), *registry.distortions.values()]
    aliases = {parameter: each for each in registry.distortions.values() for parameter in parameters_of(each)}
    if found := [entry for entry in entries if entry.name == name or aliases.get(name) is entry]:
        for entry in found:
            _explain(entry)
    elif name in registry.groups:
        _print_datasets(f"The group {name}", registry.groups[name])
    elif name == "methods":
        _print_methods(registry.methods.values())
    elif name == "datasets":
        _print_datasets("Datasets", registry.datasets.values())
    elif name == "distortions":
        _print_distortions(registry.distortions.values())
    else:
        raise unknown("name", name, [*(entry.name for entry in entries), *aliases, *registry.groups])


def _print_methods(methods: Iterable[Method]) -> None:
    rows = [[each.name, "networks" if isinstance(each, GraphMethod) else "pairs", _summary(each)] for each in methods]
    _print("Methods", ["name", "made for", "what it does"], rows)


def _print_datasets(title: str, datasets: Iterable[Dataset]) -> None:
    rows = [[dataset.name, ", ".join(dataset.groups), _summary(dataset)] for dataset in datasets]
    _print(title, ["name", "groups", "what it holds"], rows)


def _print_distortions(distortions: Iterable[Distortion]) -> None:
    rows = [[", ".join(parameters_of(each)), _summary(each)] for each in distortions]
    _print("Distortions, for any dataset", ["parameters", "what it does"], rows)


def _print(title: str, headers: list[str], rows: list[list[str]]) -> None:
    shown = table(title, *headers, left=len(headers))
    for row in rows:
        shown.add_row(text(row[0], "cyan"), *map(text, row[1:]))
    console().print(shown, "")


def _summary(entry: Entry) -> str:
    reason = missing_requirement(entry)
    return f"{entry.summary} Unavailable: {reason}." if reason else entry.summary


def _explain(entry: Entry) -> None:
    out = console()
    out.print(text(f"{entry.name} ({type(entry).__name__.lower().replace('graph', 'graph ')})", "bold"))
    out.print(text(f"\n{entry.help}\n"), soft_wrap=True)
    if parameters_of(entry):
        rows = [
            [each.name, "required" if each.default is REQUIRED else as_text(each.default), each.expected]
            for each in parameters_of(entry).values()
        ]
        _print("Parameters", ["name", "default", "values"], rows)
    facts = {"Unavailable": missing_requirement(entry)}
    if isinstance(entry, Method):
        facts["Fitted"] = entry.fitted
    if isinstance(entry, Synthetic | Recorded):
        grids = grids_of(entry)
        facts["Default conditions"] = "; ".join(
            " × ".join(f"{name}={','.join(map(as_text, values))}" for name, values in grid.items()) for grid in grids
        )
        facts |= {"Groups": ", ".join(entry.groups), "Credit": entry.credit}
    for label, fact in facts.items():
        if fact:
            out.print(text(f"{label}: {fact}"))
