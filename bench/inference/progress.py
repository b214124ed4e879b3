"""Long work on many series: its limits, and its progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import InputError

# The number of pairs grows with the square of the number of series.
MAX_PAIRWISE = 200


def check_pairwise(count: int, what: str) -> None:
    """Refuse more series than can be judged pair by pair."""
    if count > MAX_PAIRWISE:
        raise InputError(f"{what} takes up to {MAX_PAIRWISE} series, and there are {count:,}. Choose some of them.")


@contextmanager
def progress_bar(title: str, wanted: bool | None = None) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the steps done and their total. By default the bar shows in a terminal, after a second."""
    if not (sys.stderr.isatty() if wanted is None else wanted):
        yield lambda done, total: None
        return
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}% {bar:40} {remaining} left"
    with tqdm(desc=title, total=1, bar_format=layout, leave=False, delay=0 if wanted else 1) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
