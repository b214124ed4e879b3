"""The error and the warning that a user can act on, and the wording that they share."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

LONGEST_MESSAGE = 2000


class InputError(ValueError):
    """Wrong usage or input. The command line prints the message and exits with status 2."""


class BenchWarning(UserWarning):
    """Something went wrong, and the work went on without it."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest match, or else all the choices."""
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(name.lower(), choices, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {choices[nearest[0]]!r}?")
    listing = ", ".join(list(choices.values())[:40]) + ", …" * (len(choices) > 40)
    return InputError(f"Unknown {kind} {name!r}. Known: {listing or 'none'}.")


def describe(error: BaseException) -> str:
    """An exception in one line, as a cube or a warning records it."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:LONGEST_MESSAGE]


@contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """Turn what a plugin raises in this process into one message."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{what} {describe(error)}") from error


def install_command(extra: str) -> str:
    """What to type to get one of the project's extras."""
    return f'pip install ".[{extra}]" (in a clone of causal-direction-bench)'


def printable(value: object) -> str:
    """`value` as text with no control characters but line breaks, so that it cannot command a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(value))
