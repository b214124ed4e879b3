"""The wording that messages share, and options spelled as in Python and in TOML."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..errors import InputError

_OPTION = re.compile(
    r"--(time|by|every|stamped|gaps|missing|decimal|date-format|zone|sheet|given|columns)\b"
    r"(?: ('[^']*'|none|start|end|instant|\d\w+|[A-Z]\w+(?:/\w+)?|[-+%][\w:%/]+|[.,](?= |$)))?"
)


def listed(names: Sequence[str], limit: int = 20) -> str:
    """The first names, with commas between them."""
    return ", ".join(names[:limit]) + f" and {len(names) - limit:,} more" * (len(names) > limit)


def as_settings(text: str) -> str:
    """A message in which `--by 'site'` reads `by="site"`, as in Python and in TOML."""

    def setting(option: re.Match[str]) -> str:
        return option[1].replace("-", "_") + "=" + ('"' + option[2].strip("'") + '"' if option[2] else "")

    return _OPTION.sub(setting, text)


@contextmanager
def errors_as_settings(prefix: str = "") -> Iterator[None]:
    """Reword the errors from a block by `as_settings`."""
    try:
        yield
    except InputError as error:
        raise InputError(prefix + as_settings(str(error))) from None
