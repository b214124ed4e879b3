"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str, wanted: bool | None = None, done: int = 0) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the steps done and their total. By default the bar shows in a terminal, after a second."""
    if not (sys.stderr.isatty() if wanted is None else wanted):
        yield lambda done, total: None
        return
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}% {bar:40} {n:,} of {total:,}, {remaining} left"
    with tqdm(
        desc=title, total=max(done, 1), initial=done, bar_format=layout, leave=False, delay=0 if wanted else 1
    ) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
