"""One method on one pair of the user's own."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from ..contract import Array, Verdict
from ..defaults import DEFAULT_METHOD
from ..folders import StrPath
from ..planning.selection import MethodSpec, choose_method
from ..plugins.calling import Choice
from ..plugins.registry import load_registry
from ..reading.objects import checked


def infer(
    x: ArrayLike,
    y: ArrayLike,
    method: MethodSpec = DEFAULT_METHOD,
    *,
    plugins: Sequence[StrPath] = (),
    **parameters: object,
) -> Verdict:
    """Which of two evenly sampled series, oldest value first, drives the other.

    `method` is a name as ``bench list`` shows it, or a `Method`. Further keywords are its parameters.
    Raises a ValueError for NaN, unequal lengths, a constant series or a wrong shape.
    """
    choice = choose_method(method, load_registry(plugins), parameters)
    return judge(choice, *checked(x, y))


def judge(choice: Choice, x: Array, y: Array) -> Verdict:
    """The verdict of `choice` on two checked series. A method's randomness has a fixed seed here."""
    return choice.verdict([x, y])
