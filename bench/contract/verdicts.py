"""What a method gives back: a verdict on a pair, or a graph."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

ARROWS = ("x->y", "y->x")
RELATIONS = (*ARROWS, "both", "common", "none", "unclear")


class Implied(str):
    """A relation that the method did not state. It is worked out again whenever the verdict is copied."""


_AHEAD, _BEHIND, _UNCLEAR = map(Implied, (*ARROWS, "unclear"))


@dataclass(frozen=True)
class Verdict:
    """A method's answer for one pair.

    Attributes
    ----------
    confidence : float
        The forced-choice lean, finite and signed. Positive leans x→y, and negative y→x.
    forward, backward : float
        The method's statistic for x→y and for y→x.
    decided : bool
        False means "this is my lean, but I don't vouch for it".
    p_value : float
    note : str
        A remark for the user, in whole sentences.
    details : dict
        Named numbers that have no orientation, such as a chosen order.
    relation : {"x->y", "y->x", "both", "common", "none", "unclear"}
        How the series are related. Left unset, it is the `direction`, or "unclear". If it is set, the
        verdict is decided just where it is an arrow, which must point the way of the confidence.
    probability : float
        The probability of that relation, where the method is calibrated.
    lag : float
        The delay from cause to effect, in samples.
    sign : float
        1 if the effect rises with the cause, and -1 if it falls.

    Examples
    --------
    >>> bench.Verdict(-2.5).direction
    'y->x'
    >>> bench.Verdict(0.3, relation="common").direction
    'undecided'
    """

    confidence: float
    forward: float = math.nan
    backward: float = math.nan
    decided: bool = True
    p_value: float = math.nan
    note: str = ""
    details: Mapping[str, float] = field(default_factory=dict)
    _: KW_ONLY
    relation: str = _UNCLEAR
    probability: float = math.nan
    lag: float = math.nan
    sign: float = math.nan

    def __post_init__(self) -> None:
        if self.relation is None or isinstance(self.relation, Implied):
            try:
                implied = (
                    _UNCLEAR if not (self.decided and self.confidence) else _AHEAD if self.confidence > 0 else _BEHIND
                )
            except (TypeError, ValueError):
                implied = _UNCLEAR  # The framework's own check says what is wrong with such a verdict.
            object.__setattr__(self, "relation", implied)
        else:
            object.__setattr__(self, "decided", self.relation in ARROWS)

    @property
    def direction(self) -> Literal["x->y", "y->x", "undecided"]:
        """The relation where that is an arrow, and otherwise "undecided"."""
        return "x->y" if self.relation == "x->y" else "y->x" if self.relation == "y->x" else "undecided"

    def swapped(self) -> "Verdict":
        """The same answer, with x and y exchanged."""
        stated = self.decided and not isinstance(self.relation, Implied)
        relation = ARROWS[self.relation == "x->y"] if stated else self.relation
        confidence = 0.0 - self.confidence
        return replace(self, confidence=confidence, forward=self.backward, backward=self.forward, relation=relation)


@dataclass(frozen=True, eq=False)
class Graph:
    """A method's answer for many series. Each array is (k, k), with [i, j] for the link from column i to column j.

    Attributes
    ----------
    score : array
        The evidence for each direct link. Only its order counts, and the diagonal is not scored.
    edges : array of bool, optional
        The links that the method itself vouches for.
    p_value : array, optional
    lag : array, optional
        Each link's delay, in samples.
    note : str
        A remark for the user, in whole sentences.
    strength : array, optional
        Each link's size, as opposed to the evidence for it.
    details : dict of arrays
        Anything else. The cube does not keep it.
    names : sequence, optional
        The columns' names, which `bench.discover` fills in.
    """

    score: np.ndarray
    edges: np.ndarray | None = None
    p_value: np.ndarray | None = None
    lag: np.ndarray | None = None
    note: str = ""
    _: KW_ONLY
    strength: np.ndarray | None = None
    details: Mapping[str, np.ndarray] = field(default_factory=dict)
    names: Sequence[Any] = ()

    def to_frame(self, all_links: bool = False) -> "pd.DataFrame":
        """A row for each edge, the highest score first, with the columns `cause`, `effect` and the graph's arrays.

        With `all_links`, or if the method calls no edges of its own, every ordered pair has a row.
        """
        import pandas as pd

        names, every = pd.Index(self._labels()), all_links or self.edges is None
        places = np.nonzero(~np.eye(len(names), dtype=bool) & (every or np.asarray(self.edges, bool)))
        arrays = {name: getattr(self, name) for name in ("score", "p_value", "lag", "strength")}
        arrays |= {"edge": self.edges} if every else {}
        columns = {name: np.asarray(array)[places] for name, array in arrays.items() if array is not None}
        table = pd.DataFrame({"cause": names[places[0]], "effect": names[places[1]], **columns})
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def to_networkx(self) -> Any:
        """A ``networkx.DiGraph`` of all the series, with the rows of `to_frame` as its edges."""
        import networkx

        graph: Any = networkx.DiGraph()
        graph.add_nodes_from(self._labels())
        graph.add_edges_from((row.pop("cause"), row.pop("effect"), row) for row in self.to_frame().to_dict("records"))
        return graph

    def _labels(self) -> list[Any]:
        return list(self.names) or list(range(len(self.score)))
