"""Messages as the reader should see them: harmless to a terminal, and with options spelled the reader's way."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..errors import InputError

_OPTION = re.compile(
    r"--(time|by|every|stamped|gaps|missing|decimal|date-format|zone|sheet|given|columns)\b"
    r"(?: ('[^']*'|none|start|end|instant|\d\w+|[A-Z]\w+(?:/\w+)?|[-+%][\w:%/]+|[.,](?= |$)))?"
)


def printable(text: str) -> str:
    """Text without escape codes or anything else that a terminal would obey, apart from line breaks."""
    if text.isprintable():
        return text
    return "".join(each for each in re.sub(r"\x1b\[[\d;]*m", "", text) if each.isprintable() or each == "\n")


def listed(names: Sequence[str], limit: int = 20) -> str:
    """The first names, with commas between them."""
    return ", ".join(names[:limit]) + f" and {len(names) - limit:,} more" * (len(names) > limit)


def as_settings(text: str) -> str:
    """A message in which `--by 'site'` reads `by="site"`, as in Python and in TOML."""

    def setting(option: re.Match[str]) -> str:
        return option[1].replace("-", "_") + "=" + ('"' + option[2].strip("'") + '"' if option[2] else "")

    return _OPTION.sub(setting, text)


@contextmanager
def worded(settings: bool = False, prefix: str = "") -> Iterator[None]:
    """Reword the errors from a block. They quote files, which may hold anything."""
    try:
        yield
    except InputError as error:
        message = printable(prefix + str(error))
        raise InputError(as_settings(message) if settings else message) from None
