"""Vectors and matrices from R data files.

Only rdata's parser is used. Its conversion to Python objects fails on several of the catalogue's R classes.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np


def arrays(path: Path, places: Iterable[str]) -> list[np.ndarray]:
    """The arrays at `places`, such as ``Severn/BasinsObs/54001/precipitation``, with NaN for missing numbers.

    A place names an object of the file, then members of lists, and may end in a matrix's column, counted from 1.
    """
    from rdata.parser import parse_file

    objects = _pair_list(parse_file(path).object)
    return [_array(objects[first], rest) for first, *rest in (place.split("/") for place in places)]


def _array(found: Any, steps: list[str]) -> np.ndarray:
    attributes = _pair_list(found.attributes)
    if found.info.type.name == "VEC":
        names = _array(attributes["names"], []).tolist()
        return _array(found.value[names.index(steps[0])], steps[1:])
    if found.info.type.name == "STR":
        return np.array([each.value.decode() for each in found.value])
    values: np.ndarray = np.ma.filled(found.value.astype(float), np.nan)
    if "dim" in attributes:
        values = values.reshape(attributes["dim"].value, order="F")
    return values[:, int(steps[0]) - 1] if steps else values


def _pair_list(link: Any) -> dict[str, Any]:
    """R's linked list of named values, which holds a file's objects and an object's attributes."""
    members = {}
    while link is not None and link.info.type.name == "LIST":
        symbol = link.tag.referenced_object or link.tag
        members[symbol.value.value.decode()], link = link.value
    return members
