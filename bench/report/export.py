"""Any dataset written out as CSV files, with the TOML list that reads them back."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..contract import Network, Record
from ..errors import InputError
from ..folders import atomic

LIST_NAME = "pairs.toml"


def write_pair_list(pairs: Iterable[Record], folder: Path, name: str, credit: str) -> int:
    """Write each pair or network as a CSV file, and the list that reads them back. Returns how many there are."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Name a new one with --out.")
    lines, count = [f"name = {_quoted(name)}", f"credit = {_quoted(credit)}"], 0
    for count, record in enumerate(pairs, 1):
        file = f"{count:05d}-{re.sub(r'[^A-Za-z0-9]+', '-', record.system)[:80]}.csv"
        names, channels = [f"x{place}" for place in range(len(record.channels))], record.channels
        entry: dict[str, object] = {"file": file, "system": record.system}
        if isinstance(record, Network):
            unknown = np.isnan(record.edges) & ~np.eye(len(names), dtype=bool)
            entry |= {"columns": names.copy(), "edges": np.array(names)[np.argwhere(record.edges == 1)].tolist()}
            entry |= {"unknown": np.array(names)[np.argwhere(unknown)].tolist()} if unknown.any() else {}
        else:
            names[:2] = "cause", "effect"
            entry |= {"cause": "cause", "effect": "effect"} | ({"given": names[2:]} if names[2:] else {})
            entry |= {"relation": record.relation} if record.relation != "x->y" else {}
        if len(record.breaks):
            # A row of missing values parts the stretches.
            channels = [np.insert(channel, record.breaks, np.nan) for channel in channels]
        with atomic(folder / file) as draft:
            np.savetxt(draft, np.column_stack(channels), "%s", ",", header=",".join(names), comments="")
        lines += ["", "[[network]]" if isinstance(record, Network) else "[[pair]]"]
        lines += [f"{key} = {_quoted(value)}" for key, value in entry.items()]
    with atomic(folder / LIST_NAME) as draft:
        draft.write_text("\n".join(lines) + "\n", "utf-8")
    return count


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
