"""A user's own labelled pairs, listed in a TOML file."""

import re
import tomllib
import warnings
from collections.abc import Iterator
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..contract import Pair, Recorded
from ..errors import BenchWarning, InputError, unknown
from .files import read_table
from .series import pair_in
from .table import Options

_OPTIONS = [field.name for field in fields(Options)]
_KEYS = ["file", "cause", "effect", "system", "linked", *_OPTIONS]


def read_pair_list(path: str) -> Recorded:
    """The dataset that the list at `path` describes. Its files are found from the list's folder."""
    try:
        listing = _lowered(tomllib.loads(Path(path).read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable TOML file: {error}") from error
    _check_keys(path, listing, ["name", "credit", "pair", "pairs"])
    entries = listing.get("pair") or listing.get("pairs")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path} needs a [[pair]] table for each pair, with its file, cause and effect.")
    entries = [_checked(f"{path}, pair {number}", _lowered(entry)) for number, entry in enumerate(entries, 1)]

    def load() -> Iterator[Pair]:
        """Pairs listed in a TOML file."""
        read = lru_cache(maxsize=4)(read_table)
        for entry in entries:
            options = Options(**{key: entry[key] for key in _OPTIONS if key in entry})
            tables = [read(str(Path(path).parent / file), options) for file in entry["file"]]
            try:
                pair = pair_in(tables, entry["cause"], entry["effect"], options)
            except InputError as error:
                raise InputError(f"{path}: " + re.sub(r"--(gaps|time) (\w+)", r'\1 = "\2"', str(error))) from None
            for note in pair.notes:
                warnings.warn(f"{entry['file'][0]}: {note}", BenchWarning, stacklevel=1)
            yield Pair(pair.x, pair.y, entry.get("system") or Path(entry["file"][0]).stem, entry.get("linked", True))

    return Recorded(str(listing.get("name") or Path(path).stem), load, credit=str(listing.get("credit", "")))


def _checked(where: str, entry: dict[str, Any]) -> dict[str, Any]:
    _check_keys(where, entry, _KEYS)
    for key in ("file", "cause", "effect"):
        if key not in entry:
            raise InputError(f"{where} has no {key}.")
    files = entry["file"] if isinstance(entry["file"], list) else [entry["file"]]
    if len(files) not in (1, 2) or not isinstance(entry.get("linked", True), bool):
        raise InputError(f"{where}: file is one name or a list of two, and linked is true or false.")
    if entry.get("gaps") not in (None, "longest", "interpolate", "ignore") or entry.get("decimal") not in (
        None,
        ".",
        ",",
    ):
        raise InputError(f'{where}: gaps is "longest", "interpolate" or "ignore", and decimal is "." or ",".')
    texts = {key: str(value) for key, value in entry.items() if key != "linked"}
    return entry | texts | {"file": [str(file) for file in files]}


def _check_keys(where: str, table: dict[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            raise unknown(f"setting in {where}:", key, known)


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}
