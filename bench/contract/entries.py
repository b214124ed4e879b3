"""What a plugin registers: methods, datasets and distortions."""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from ..errors import InputError
from .records import Record

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Between:
    """Inclusive limits of a parameter, as in ``lag: Annotated[int, bench.Between(1, 100)]``."""

    low: float
    high: float = math.inf


@dataclass(frozen=True, eq=False)
class Entry:
    """A named function that a plugin registers. Its signature and docstring are its manual.

    requires: heavy imports. They decide whether the entry is available, are imported before the
        clock starts, and put their versions into the journal's key.
    extra: the extra of causal-direction-bench that installs them, if there is one.
    """

    # How many leading arguments the framework passes by position.
    inputs: ClassVar[int]

    name: str
    function: Callable[..., Any]
    _: KW_ONLY
    requires: Sequence[str] = ()
    extra: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"[^\s,:]([^,:\n]*[^\s,:])?", self.name):
            raise InputError(f"{self.name!r} cannot be a name: a name is text with no comma or colon.")
        if not callable(self.function):
            raise InputError(f"{self.name} needs a function, not {self.function!r}.")
        for option in ("requires", "groups"):
            if isinstance(getattr(self, option, ()), str):
                raise InputError(f"{self.name}: {option} must be a list of names.")

    @cached_property
    def arguments(self) -> frozenset[str]:
        """The names of all the function's arguments."""
        return frozenset(inspect.signature(self.function).parameters)

    @property
    def help(self) -> str:
        """The docstring."""
        return inspect.getdoc(getattr(self.function, "func", self.function)) or ""

    @property
    def summary(self) -> str:
        """The docstring's first line."""
        return self.help.partition("\n")[0]


@dataclass(frozen=True, eq=False)
class Method(Entry):
    """A method for pairs: ``function(x, y, **parameters)`` returns a signed confidence or a `Verdict`.

    The framework fills in any parameter named `rng`, `given`, `breaks`, `prepared` or `trained`.

    Parameters
    ----------
    name : str
    function : callable
    requires : list of str
        Heavy imports. They decide whether the method is available, and are imported before the clock starts.
    prepare : callable, optional
        ``prepare(series, **parameters)`` looks at typical, unlabelled series. The method gets the result as `prepared`.
    train : callable, optional
        ``train(pairs, **parameters)`` learns from labelled records that are not scored. The method gets the result
        as `trained`.
    control : bool
        The method exists to expose a dataset's shortcuts, and does not compete.
    scale_free : bool
        The verdict ignores the units of each series.
    fitted : str
        For a method with fitted weights, a sentence on what they were fitted to.
    routine : bool
        ``bench infer`` asks the method unless told which ones to ask.
    plot : callable, optional
        ``plot(figure, x, y, names)`` draws the method's evidence into a matplotlib subfigure.
        It may return False to leave its panel out.
    """

    inputs: ClassVar[int] = 2

    _: KW_ONLY
    prepare: Callable[..., Any] | None = None
    train: Callable[..., Any] | None = None
    control: bool = False
    scale_free: bool = True
    fitted: str = ""
    routine: bool = False
    plot: Callable[..., object] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.train and "trained" not in self.arguments:
            raise InputError(f"{self.name} has train=, so its function needs a parameter named trained.")


@dataclass(frozen=True, eq=False)
class GraphMethod(Method):
    """A method for networks: ``function(series, **parameters)`` takes an (n, k) array.

    It returns a `Graph`, or a (k, k) score in which [i, j] is the evidence that column i drives column j.
    A parameter named `progress` gets a function of the steps done and their total. The options are those of `Method`.
    """

    inputs = 1


@dataclass(frozen=True, eq=False)
class Synthetic(Entry):
    """A simulated dataset: ``function(rng, **parameters)`` draws a `Pair` or a `Network` for each trial.

    Parameters
    ----------
    name : str
    function : callable
    vary : dict, or list of dicts
        The default conditions, as values by parameter or distortion. Every combination within a dict is run.
    groups : list of str
        The groups that the dataset belongs to.
    credit : str
        Who made the data, and on what terms.
    """

    inputs = 1

    vary: Grid | Sequence[Grid] = field(default_factory=dict)
    _: KW_ONLY
    groups: Sequence[str] = ()
    credit: str = ""


@dataclass(frozen=True, eq=False)
class Recorded(Entry):
    """A fixed dataset: ``function(**parameters)`` yields pairs or networks. Each `system` is a condition.

    Parameters
    ----------
    name, function, vary, groups, credit
        As for `Synthetic`.
    fetch : callable, optional
        Gets the files ready, for ``bench fetch``.
    on_request : bool
        Leave the dataset out of the group ``all``, since the user must supply its files.
    """

    inputs = 0

    function: Callable[..., Iterable[Record]]
    _: KW_ONLY
    vary: Grid | Sequence[Grid] = field(default_factory=dict)
    groups: Sequence[str] = ()
    credit: str = ""
    fetch: Callable[[], object] | None = None
    on_request: bool = False


@dataclass(frozen=True, eq=False)
class Distortion(Entry):
    """A flaw of recording: ``function(pair, **parameters)`` returns the `Pair` as a flawed instrument would record it.

    Each parameter becomes a condition of every dataset. Its default must leave the pair as it is.

    Parameters
    ----------
    name : str
    function : callable
    order : float
        Distortions apply from the lowest order to the highest.
    multichannel : bool
        The function also takes a `Network`, or a pair with `given`, and returns all its channels.
        Without this, the distortion is refused on such data.
    """

    inputs = 1

    _: KW_ONLY
    order: float = 50
    multichannel: bool = False


Dataset = Synthetic | Recorded


def grids_of(dataset: Dataset) -> Sequence[Grid]:
    """A dataset's default conditions, always as a list of grids of lists."""
    return [
        {
            name: list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            for name, values in grid.items()
        }
        for grid in ([dataset.vary] if isinstance(dataset.vary, Mapping) else dataset.vary or [{}])
    ]
