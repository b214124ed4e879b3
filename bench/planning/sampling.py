"""A trial's data: seed, draw, distort, blind. Every fairness rule about data is here."""

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import numpy as np

from ..contract import Array, Pair
from ..contract.validation import as_pair, read_only
from ..folders import StrPath
from ..plugins.registry import load_registry
from .conditions import Condition, choose_conditions
from .selection import DatasetSpec

# How many series `Method.prepare` gets to see.
SAMPLE_SIZE = 64
# A blinded series' standard deviation lies between the reciprocal of this and this.
SCALE_RANGE = 10.0

_STEP, _MASK = 0x9E3779B97F4A7C15, 2**63 - 1


def first_draw(seed: int | None, condition: Condition, purpose: str = "trials") -> int:
    """The draw of trial 0. It does not depend on distortions, methods or what else is run."""
    digest = blake2b(f"{seed} {purpose} {condition.origin}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) & _MASK


def draw_of(first: Any, trial: Any) -> Any:
    """The 63-bit number that names a pair and seeds it. Takes Python integers or uint64 arrays."""
    return (first + trial * _STEP) & _MASK


def stream(draw: int, purpose: str = "") -> np.random.Generator:
    """The random numbers of one draw for one purpose, independent of all the others."""
    words = np.frombuffer(blake2b(purpose.encode(), key=draw.to_bytes(8), digest_size=16).digest(), np.uint32)
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(words)))


def make_pair(condition: Condition, draw: int, recorded: Pair | None = None) -> Pair:
    """One trial's pair, distorted and checked, in the dataset's own orientation and units."""
    pair = _checked(recorded or condition.dataset.function(stream(draw), **condition.values))
    for distortion, values in condition.distortions:
        supplied = {"rng": stream(draw, distortion.name)} if "rng" in distortion.arguments else {}
        changed = distortion.function(pair, **values, **supplied)
        pair = _checked(changed, truth=pair)
    return pair


def trial_pair(condition: Condition, seed: int | None, trial: int) -> Pair:
    """`make_pair`, for a condition that holds its own recorded pairs."""
    return make_pair(
        condition, draw_of(first_draw(seed, condition), trial), condition.pairs[trial] if condition.pairs else None
    )


def blind(pair: Pair, draw: int, raw: bool) -> tuple[Array, Array, bool]:
    """The pair as a method sees it, and whether it was swapped. Means are kept."""
    coin, first, second = struct.unpack("<3I", blake2b(draw.to_bytes(8), digest_size=12).digest())
    x, y = pair.cause, pair.effect
    if not raw:
        x, y = _rescaled(x, first), _rescaled(y, second)
    return (y, x, True) if coin & 1 else (x, y, False)


def checksum_of(pair: Pair) -> float:
    """A number that tells one trial's data from another's, and that rounding on another machine barely moves."""
    total = 0.0
    for series in (pair.cause, pair.effect):
        total = 2 * total + math.atan(series[0]) + math.asinh(np.vdot(series[1:], series[:-1]))
    return total if math.isfinite(total) else 0.0


def typical_series(
    condition: Condition, seed: int, raw: bool, recorded: Sequence[tuple[Pair, Sequence[int]]]
) -> list[Array]:
    """What `Method.prepare` sees: shuffled, unpaired, unlabelled series with seeds of their own.

    For a recorded system, `recorded` comes from `distinct_series`.
    """
    first = first_draw(seed, condition, "prepare")
    sources: Sequence[tuple[Pair | None, Sequence[int]]] = recorded or [(None, (0, 1))] * (SAMPLE_SIZE // 2)
    sample = []
    for index, (source, sides) in enumerate(sources):
        draw = draw_of(first, index)
        x, y, swapped = blind(make_pair(condition, draw, source), draw, raw)
        sample += [(x, y)[side ^ swapped] for side in sides]
    return [read_only(sample[index].copy()) for index in stream(first, "shuffle").permutation(len(sample))]


def distinct_series(condition: Condition, seed: int) -> list[tuple[Pair, list[int]]]:
    """Up to `SAMPLE_SIZE` distinct series of a recorded system, as pairs and the sides to take."""
    seen: set[bytes] = set()
    found = []
    for index in stream(first_draw(seed, condition, "prepare")).permutation(len(condition.pairs)):
        pair, sides = condition.pairs[index], []
        for side, series in enumerate((pair.cause, pair.effect)):
            digest = blake2b(np.asarray(series).tobytes()).digest()
            if digest not in seen and len(seen) < SAMPLE_SIZE:
                seen.add(digest)
                sides.append(side)
        if sides:
            found.append((pair, sides))
        if len(seen) == SAMPLE_SIZE:
            break
    return found


def pairs(
    datasets: DatasetSpec | Sequence[DatasetSpec],
    *,
    trials: int = 1,
    seed: int | None = None,
    vary: Mapping[str, Any] | None = None,
    plugins: Sequence[StrPath] = (),
) -> Iterator[Pair]:
    """Labelled pairs, before they are blinded.

    Without a `seed`, synthetic pairs come from a stream that no run scores, so they are safe to train on.
    With one, they are the very pairs that `run` uses at that seed.
    A synthetic pair's `system` is the label of its condition.
    """
    for condition in choose_conditions(datasets, vary or {}, load_registry(plugins)):
        for trial in range(condition.count(trials)):
            pair = trial_pair(condition, seed, trial)
            yield replace(pair, system=condition.system or condition.label, running=None)


def _checked(pair: object, truth: Pair | None = None) -> Pair:
    if not isinstance(pair, Pair):
        raise TypeError(f"a bench.Pair was expected, not {type(pair).__name__}")
    cause, effect = as_pair(pair.cause, pair.effect, ("the cause", "the effect"))
    # A distortion that builds a new Pair must not turn an unlinked one into a linked one by default.
    linked = bool(pair.linked) and (truth is None or truth.linked)
    return Pair(cause, effect, pair.system, linked, running=pair.running)


def _rescaled(series: Array, word: int) -> Array:
    """The series with a random standard deviation, so that nothing of its own size is left."""
    centred = series - np.add.reduce(series) / series.size
    spread = math.sqrt(np.vdot(centred, centred) / series.size)
    if not 1e-140 < spread < 1e140:
        peak = float(np.abs(centred).max())
        return _rescaled(series / peak, word) if peak else series
    return series * (float(SCALE_RANGE ** (word / 2**31 - 1)) / spread)
