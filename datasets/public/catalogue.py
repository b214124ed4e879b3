"""Recorded datasets from the descriptions in ``sources/``. A new source is a new TOML file there.

docs/recordings.md describes the fields of such a file.
"""

import itertools
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bench import Network, Pair, Record, Recorded

from . import download

if TYPE_CHECKING:
    from .readers import Columns

Entry = dict[str, Any]

# The parts into which a source is divided, best-founded first: the group of each, and a remark for its summary.
_PARTS = {
    "measured": ("measured", ""),
    "weak": ("weak", " Pairs whose published direction is open to doubt."),
    "simulated": ("simulated", " Pairs that are simulated, or may be."),
    "networks": ("measured-networks", " As whole networks."),
    "simulated-networks": ("measured-networks", " As whole networks, which are simulated."),
    "weak-networks": ("weak-networks", " Networks whose published links are open to doubt."),
    "expert-networks": ("expert-networks", " Networks whose links rest on expert opinion."),
    "relations": ("measured-relations", " Pairs in which neither series alone drives the other."),
}


@dataclass(frozen=True)
class Part:
    """Some of a source's entries. `folder` is the source's place in the data folder."""

    folder: str
    source: dict[str, Any]
    entries: list[Entry]

    def fetch(self) -> dict[str, Path]:
        """The files that these entries need, downloaded if they are not here yet."""
        files = self.source["files"]
        names = dict.fromkeys(name for entry in self.entries for name in _each(entry["file"]))
        return {
            name: download.obtain(f"{self.folder}/{name}", files[name]["sha256"], files[name]["addresses"])
            for name in names
        }

    def records(self) -> Iterator[Record]:
        """The entries' pairs or networks."""
        from . import readers

        files = self.source["files"]
        tables = {
            name: readers.READERS[files[name]["reader"]](path, **files[name].get("options", {}))
            for name, path in self.fetch().items()
        }
        for entry in self.entries:
            columns = readers.Columns(
                [tables[name] for name in _each(entry["file"])], entry.get("rows"), entry.get("interpolate", False)
            )
            yield from _pairs(entry, columns) if "cause" in entry else [_network(entry, columns)]


def datasets() -> Iterator[Recorded]:
    """For each source, a dataset for each of its parts. The first has the source's name, and the others add theirs."""
    for path in sorted(Path(__file__).with_name("sources").glob("*.toml")):
        source, name = tomllib.loads(path.read_text("utf-8")), path.stem.replace("_", "-")
        entries = [*source.get("pairs", []), *source.get("networks", [])]
        parts = {part: chosen for part in _PARTS if (chosen := [each for each in entries if _part(each) == part])}
        for index, (part, chosen) in enumerate(parts.items()):
            group, remark = _PARTS[part]
            groups = [group, f"measured-{source.get('collection', 'core')}"] if part == "measured" else [group]
            title = (f"{name}-{part}", source["summary"] + remark) if index else (name, source["summary"])
            yield _recorded(*title, groups, Part(path.stem, source, chosen))


def _recorded(name: str, summary: str, groups: list[str], part: Part) -> Recorded:
    def load() -> Iterator[Record]:
        return part.records()

    lines = dict.fromkeys(f"{entry['system']}: {entry['what']}" for entry in part.entries)
    load.__doc__ = "\n".join([summary, "", *lines])
    credit = " ".join(part.source[key] for key in ("credit", "terms", "home"))
    return Recorded(name, load, groups=groups, credit=credit, fetch=part.fetch)


def _part(entry: Entry) -> str:
    if "relation" in entry:
        return "relations"
    grade = "simulated" if entry["kind"] != "measured" else entry["truth"]
    if "cause" in entry:
        return "measured" if grade == "firm" else grade
    return "networks" if grade == "firm" else f"{grade}-networks"


def _pairs(entry: Entry, columns: "Columns") -> Iterator[Pair]:
    """Every cause column with every effect column."""
    given = np.column_stack([columns.get(key) for key in entry["given"]]) if "given" in entry else None
    for cause, effect in itertools.product(_each(entry["cause"]), _each(entry["effect"])):
        series = columns.get(cause), columns.get(effect, from_last=True)
        yield Pair(*series, entry["system"], relation=entry.get("relation", "x->y"), given=given)


def _network(entry: Entry, columns: "Columns") -> Network:
    if "inputs" in entry:
        inputs, outputs = entry["inputs"], entry["outputs"]
        channels, links, unknown = inputs + outputs, [[inputs, outputs]], [[inputs, inputs], [outputs, outputs]]
    else:
        channels, links, unknown = entry["channels"], entry["links"], entry.get("unknown", [])
    edges = np.zeros((len(channels), len(channels)))
    for blocks, value in ((links, 1), (unknown, np.nan)):
        for block in blocks:
            edges[np.ix_(*([channels.index(key) for key in _each(side)] for side in block))] = value
    return Network(np.column_stack([columns.get(key) for key in channels]), edges, entry["system"])


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
