"""The direction of links at lag 0, from colliders and Meek's rules, as PCMCI+ applies them (Runge, 2020)."""

from typing import NamedTuple

import numpy as np

from bench import Array

from ..stretches import Indices
from .correlations import Mask


class Triples(NamedTuple):
    """Paths first – middle – last whose ends are not linked. The first is a column, and may lie in the past."""

    first: Indices
    middle: Indices
    last: Indices


def unshielded_triples(links: Mask) -> Triples:
    """All the `Triples` of a skeleton, in which entry [j, c] says that column c is linked with channel j."""
    k = len(links)
    middles, lasts = np.nonzero(links[:, :k])
    apart = ~links & ~np.eye(k, links.shape[1], dtype=bool)
    pairs, firsts = np.nonzero(links[middles] & apart[lasts])
    return Triples(firsts, middles[pairs], lasts[pairs])


def orient(adjacent: Mask, triples: Triples, shares: Array) -> Mask:
    """Entry [i, j] says that i may drive j at lag 0. A link that stays open, or meets a conflict, goes both ways.

    `shares` tells, for each triple, how many of the sets that separate its ends hold its middle.
    Under a half makes a collider. Exactly a half, or NaN, is ambiguous, and no rule uses that triple.
    """
    k = len(adjacent)
    # Entry [i, j] is an arrowhead at j. Heads at both ends are a conflict.
    heads = np.zeros((k, k), bool)
    heads[triples.last[shares < 0.5], triples.middle[shares < 0.5]] = True
    clear = Triples(*(part[(shares < 0.5) | (shares > 0.5)] for part in triples))
    while True:
        before = heads.copy()
        for rule in (_no_new_collider, _no_cycle, _two_paths_to_a_collider):
            undirected = adjacent & ~heads & ~heads.T
            heads |= undirected & rule(heads & ~heads.T, undirected, clear)
        if (heads == before).all():
            return np.asarray(adjacent & (heads | ~heads.T))


def _no_new_collider(arrows: Mask, undirected: Mask, triples: Triples) -> Mask:
    """Rule 1: first → middle – last becomes middle → last."""
    k, (first, middle, last) = len(arrows), triples
    entered = (first >= k) | arrows[first % k, middle]
    found = np.zeros_like(arrows)
    found[middle[entered], last[entered]] = True
    return found


def _no_cycle(arrows: Mask, undirected: Mask, triples: Triples) -> Mask:
    """Rule 2: i → m → j makes i – j into i → j."""
    return np.asarray(arrows @ arrows)


def _two_paths_to_a_collider(arrows: Mask, undirected: Mask, triples: Triples) -> Mask:
    """Rule 3: i – a → j and i – b → j, with a and b not linked, make i – j into i → j."""
    a, i, b = (part[triples.first < len(arrows)] for part in triples)
    forks = undirected[i, a] & undirected[i, b]
    found = np.zeros_like(arrows)
    np.logical_or.at(found, i[forks], arrows[a[forks]] & arrows[b[forks]])
    return found
