"""A user's own labelled pairs and networks, listed in a TOML file."""

import tomllib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..contract import Network, Pair, Record, Recorded
from ..errors import BenchWarning, InputError, unknown
from .files import read_table
from .messages import as_settings, errors_as_settings
from .series import pair_in, signals_of
from .table import Options, Table

_OPTIONS = [field.name for field in fields(Options)]
# For each kind of entry, the keys that it must have and those that it may have.
_KEYS = {
    "pair": (["file", "cause", "effect"], ["system", "linked", "relation", "given", *_OPTIONS]),
    "network": (["file", "edges"], ["system", "columns", "unknown", *_OPTIONS]),
}


def read_pair_list(path: str) -> Recorded:
    """The dataset that the list at `path` describes. Its files are found from the list's folder."""
    try:
        listing = _lowered(tomllib.loads(Path(path).read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable TOML file: {error}") from error
    _check_keys(path, listing, ["name", "credit", "pair", "pairs", "network", "networks"])
    lists = {kind: listing.get(kind) or listing.get(f"{kind}s") or [] for kind in _KEYS}
    is_tables = all(isinstance(each, list) and all(isinstance(e, dict) for e in each) for each in lists.values())
    if not is_tables or not any(lists.values()):
        raise InputError(
            f"{path} needs a [[pair]] table for each pair, with its file, cause and effect, or a [[network]] table"
            " for each network, with its file and edges."
        )
    entries = {
        (where := f"{path}, {kind} {number}"): _checked(where, kind, _lowered(entry))
        for kind in lists
        for number, entry in enumerate(lists[kind], 1)
    }

    def load() -> Iterator[Record]:
        """Pairs and networks listed in a TOML file."""
        read = lru_cache(maxsize=4)(lambda file, options: read_table(str(Path(path).parent / file), options))
        for where, entry in entries.items():
            with errors_as_settings(f"{where}: "):
                record = _record(entry, read)
            yield record

    return Recorded(str(listing.get("name") or Path(path).stem), load, credit=str(listing.get("credit", "")))


def _record(entry: dict[str, Any], read: Callable[[str, Options], Table]) -> Record:
    files, options = entry["file"], entry["options"]
    tables, system = [read(file, options) for file in files], str(entry.get("system") or Path(files[0]).stem)
    if "edges" in entry:
        recording = signals_of(tables[0], _texts(entry.get("columns", [])), options)
    else:
        given = _texts(entry.get("given", [])) or ["none"]
        recording = pair_in(tables, str(entry["cause"]), str(entry["effect"]), options, given)
    for note in recording.notes:
        warnings.warn(f"{files[0]}: {as_settings(note)}", BenchWarning, stacklevel=1)
    if "edges" not in entry:
        truth = {"linked": entry.get("linked", True), "relation": entry.get("relation", "x->y")}
        return Pair(recording.x, recording.y, system, given=recording.given, breaks=recording.breaks, **truth)
    names = recording.names
    edges = np.zeros((len(names), len(names)))
    for key, value in (("unknown", np.nan), ("edges", 1)):
        for link in entry.get(key, []):
            ends = [end if end in names else tables[0].find(end).name for end in _texts(link)]
            # A column that was left out takes its links with it.
            if set(ends) <= set(names):
                edges[names.index(ends[0]), names.index(ends[1])] = value
    return Network(recording.series, edges, system, breaks=recording.breaks)


def _checked(where: str, kind: str, entry: dict[str, Any]) -> dict[str, Any]:
    needed, optional = _KEYS[kind]
    _check_keys(where, entry, needed + optional)
    for key in needed:
        if key not in entry:
            raise InputError(f"{where} has no {key}.")
    files = _texts(entry["file"])
    if len(files) not in ((1, 2) if kind == "pair" else (1,)) or not isinstance(entry.get("linked", True), bool):
        raise InputError(f"{where}: file is one name, or for a pair a list of two, and linked is true or false.")
    for links in (entry.get("edges", []), entry.get("unknown", [])):
        if not isinstance(links, list) or not all(isinstance(link, list) and len(link) == 2 for link in links):
            raise InputError(f'{where}: edges and unknown are lists of links, as in [["rain", "flow"]].')
    with errors_as_settings(f"{where}: "):
        return entry | {"file": files, "options": Options.of({key: entry[key] for key in _OPTIONS if key in entry})}


def _check_keys(where: str, table: dict[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            raise unknown(f"setting in {where}:", key, known)


def _texts(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value])]


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}
