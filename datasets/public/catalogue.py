"""Recorded datasets from the descriptions in ``sources/``. A new source is a new TOML file there."""

import itertools
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import Pair, Recorded

from . import download

_GROUPS = {
    "measured": "",
    "weak": " Pairs whose published direction is open to doubt.",
    "simulated": " Pairs that are simulated, or may be.",
}


@dataclass(frozen=True)
class Selection:
    """Some of a source's pairs. `folder` is the source's place in the data folder."""

    folder: str
    source: dict[str, Any]
    entries: list[dict[str, Any]]

    def fetch(self) -> dict[str, Path]:
        """The files that these pairs need, downloaded if they are not here yet."""
        files = self.source["files"]
        names = dict.fromkeys(name for entry in self.entries for name in _each(entry["file"]))
        return {
            name: download.obtain(f"{self.folder}/{name}", files[name]["sha256"], files[name]["addresses"])
            for name in names
        }

    def pairs(self) -> Iterator[Pair]:
        """Every cause column of an entry with every effect column. With two files, the causes are in the first."""
        from . import readers

        files = self.source["files"]
        tables = {
            name: readers.READERS[files[name]["reader"]](path, **files[name].get("options", {}))
            for name, path in self.fetch().items()
        }
        for entry in self.entries:
            names, rows = _each(entry["file"]), entry.get("rows")
            for cause, effect in itertools.product(_each(entry["cause"]), _each(entry["effect"])):
                first, second = (
                    readers.column(tables[names[0]], cause, rows),
                    readers.column(tables[names[-1]], effect, rows),
                )
                yield Pair(first, second, entry["system"])


def datasets() -> Iterator[Recorded]:
    """For each source, a dataset for each group that it has pairs in.

    The best-founded goes by the source's name, and the others add ``-weak`` or ``-simulated``.
    """
    for path in sorted(Path(__file__).with_name("sources").glob("*.toml")):
        source, name = tomllib.loads(path.read_text("utf-8")), path.stem.replace("_", "-")
        parts = {group: [entry for entry in source["pairs"] if _group(entry) == group] for group in _GROUPS}
        for index, group in enumerate(group for group in parts if parts[group]):
            summary = source["summary"] + (_GROUPS[group] if index else "")
            yield _recorded(
                f"{name}-{group}" if index else name, summary, group, Selection(path.stem, source, parts[group])
            )


def _recorded(name: str, summary: str, group: str, selection: Selection) -> Recorded:
    def load() -> Iterator[Pair]:
        return selection.pairs()

    lines = dict.fromkeys(f"{entry['system']}: {entry['what']}" for entry in selection.entries)
    load.__doc__ = "\n".join([summary, "", *lines])
    credit = " ".join(selection.source[key] for key in ("credit", "terms", "home"))
    return Recorded(name, load, groups=[group], credit=credit, fetch=selection.fetch)


def _group(entry: dict[str, Any]) -> str:
    if entry["kind"] != "measured":
        return "simulated"
    return "measured" if entry["truth"] == "firm" else "weak"


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
