"""The links of a pickled NetworkX graph, read as plain data.

Unpickling runs whatever code a file names. Here the file's instructions are only listed, by `pickletools`, and those
that build numbers, text and containers are followed. Nothing that the file names is imported or called.
"""

import pickletools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import InputError


@dataclass(eq=False)
class _Object:
    """Stands for anything else: what it would have been made from, and the state that it would have been given."""

    parts: list[Any]
    state: Any = None


def links(path: Path) -> list[tuple[str, str]]:
    """The directed links of the graph in `path`, as pairs of node names."""
    try:
        state = _contents(path.read_bytes()).state
        return [(_name(node), _name(other)) for node, others in state["_succ"].items() for other in others]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a pickled directed graph of NetworkX.") from error


def _contents(content: bytes) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    for code, argument, _ in pickletools.genops(content):
        name, before = code.name, code.stack_before
        if name == "MARK":
            marks.append(len(stack))
        elif name == "MEMOIZE" or name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(memo[argument])
        elif name != "STOP":
            marked = pickletools.markobject in before
            start = marks.pop() - before.index(pickletools.markobject) if marked else len(stack) - len(before)
            taken, stack[start:] = stack[start:], []
            if code.stack_after:
                stack.append(_result(name, argument, taken))
    return stack.pop()


def _result(name: str, argument: Any, taken: list[Any]) -> Any:
    """What the instruction `name` leaves on the stack, having taken these values from it."""
    if name == "EMPTY_DICT":
        return {}
    if name.startswith("SETITEM") and isinstance(taken[0], dict):
        taken[0].update(zip(taken[1::2], taken[2::2], strict=True))
    elif name == "BUILD":
        taken[0].state = taken[1]
    elif not name.startswith(("SETITEM", "APPEND", "ADDITEMS")):
        return _Object(taken) if argument is None else argument
    return taken[0]


def _name(node: Any) -> str:
    if isinstance(node, _Object):
        # One of NumPy's integers, which is made from a function and a tuple of its type and its bytes.
        node = int.from_bytes(node.parts[1].parts[1], "little")
    return str(node)
