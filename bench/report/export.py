"""Any dataset written out as CSV files, with the TOML list that reads them back."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..contract import Pair
from ..errors import InputError
from ..folders import atomic

LIST_NAME = "pairs.toml"


def write_pair_list(pairs: Iterable[Pair], folder: Path, name: str, credit: str) -> int:
    """Write each pair as a CSV file, and the list that reads them back. Returns how many there are."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Name a new one with --out.")
    lines, count = [f"name = {_quoted(name)}", f"credit = {_quoted(credit)}"], 0
    for count, pair in enumerate(pairs, 1):
        file = f"{count:05d}-{re.sub(r'[^A-Za-z0-9]+', '-', pair.system)[:80]}.csv"
        with atomic(folder / file) as draft:
            np.savetxt(draft, np.column_stack([pair.cause, pair.effect]), "%s", ",", header="cause,effect", comments="")
        lines += ["", "[[pair]]", f'file = "{file}"', 'cause = "cause"', 'effect = "effect"']
        lines += [f"system = {_quoted(pair.system)}", *["linked = false"] * (not pair.linked)]
    with atomic(folder / LIST_NAME) as draft:
        draft.write_text("\n".join(lines) + "\n", "utf-8")
    return count


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
