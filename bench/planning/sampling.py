"""A trial's data: seed, draw, distort, blind. Every fairness rule about data is here."""

import itertools
import math
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from typing import Any

import numpy as np

from ..contract import Array, Pair, Record
from ..contract.validation import as_record, read_only
from ..contract.verdicts import RELATIONS
from ..errors import InputError
from ..folders import StrPath
from ..plugins.registry import load_registry
from .conditions import Condition, check_distortable, choose_conditions
from .selection import DatasetSpec

# How many series `Method.prepare` gets to see.
SAMPLE_SIZE = 64
# How many labelled records `Method.train` gets to see.
TRAINING_SIZE = 200
# A blinded series' standard deviation lies between the reciprocal of this and this.
SCALE_RANGE = 10.0

# Two series that agree in this many samples from their start count as one.
_COMPARED = 4096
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


def make_record(condition: Condition, draw: int, recorded: Record | None = None) -> Record:
    """One trial's data, distorted and checked, in the dataset's own order and units."""
    record = as_record(recorded or condition.dataset.function(stream(draw), **condition.values))
    for distortion, values in condition.distortions:
        check_distortable(record, distortion)
        supplied = {"rng": stream(draw, distortion.name)} if "rng" in distortion.arguments else {}
        if len(record.breaks):
            record = _by_stretch(partial(distortion.function, **values, **supplied), record)
        else:
            record = _with_truth(distortion.function(record, **values, **supplied), record)
    return record


def trial_record(condition: Condition, seed: int | None, trial: int) -> Record:
    """`make_record`, for a condition that holds its own recorded data."""
    recorded = condition.records[trial] if condition.records else None
    return make_record(condition, draw_of(first_draw(seed, condition), trial), recorded)


def blind(record: Record, draw: int, raw: bool) -> tuple[list[Array], list[int]]:
    """The channels as a method sees them, shuffled and rescaled, and the place that each had in the record.

    A pair's two series stay in front of those that are given. Means are kept.
    """
    channels = record.channels
    coin, *scales = struct.unpack("<3I", blake2b(draw.to_bytes(8), digest_size=12).digest())
    order = [1, 0] if coin & 1 else [0, 1]
    if len(channels) > 2:
        rng = stream(draw, "blinding")
        scales += rng.integers(2**32, size=len(channels) - 2).tolist()
        order = order if isinstance(record, Pair) else []
        order += rng.permutation(range(len(order), len(channels))).tolist()
    return [channels[place] if raw else _rescaled(channels[place], scales[place]) for place in order], order


def checksum_of(record: Record) -> float:
    """A number that tells one trial's data and truth from another's. Another machine's rounding barely moves it."""
    if isinstance(record, Pair):
        total = float(RELATIONS.index(record.relation))
    else:
        total = float(np.sqrt(np.arange(record.edges.size)) @ np.nan_to_num(record.edges, nan=0.5).ravel())
    for weight, series in enumerate(record.channels, 1):
        total += weight * (math.atan(series[0]) + math.asinh(np.vdot(series[1:], series[:-1])))
    return total if math.isfinite(total) else 0.0


def typical_series(
    condition: Condition, seed: int, raw: bool, recorded: Sequence[tuple[Record, Sequence[int]]]
) -> list[Array]:
    """What `Method.prepare` sees: shuffled, unpaired, unlabelled series with seeds of their own.

    For a recorded system, `recorded` comes from `distinct_series`.
    """
    first, sample = first_draw(seed, condition, "prepare"), list[Array]()
    for index, (source, places) in enumerate(recorded or [(None, ())] * SAMPLE_SIZE):
        draw = draw_of(first, index)
        channels, order = blind(make_record(condition, draw, source), draw, raw)
        sample += [channels[order.index(place)] for place in places or range(len(order))]
        if len(sample) >= SAMPLE_SIZE:
            break
    return [
        read_only(sample[index].copy()) for index in stream(first, "shuffle").permutation(len(sample))[:SAMPLE_SIZE]
    ]


def distinct_series(condition: Condition, seed: int) -> list[tuple[Record, list[int]]]:
    """Up to `SAMPLE_SIZE` distinct series of a recorded system, as records and the channels to take."""
    seen: set[bytes] = set()
    found = []
    for index in stream(first_draw(seed, condition, "prepare")).permutation(len(condition.records)):
        record, places = condition.records[index], []
        for place, series in enumerate(record.channels):
            digest = blake2b(np.asarray(series).tobytes()).digest()
            if digest not in seen and len(seen) < SAMPLE_SIZE:
                seen.add(digest)
                places.append(place)
        if places:
            found.append((record, places))
        if len(seen) == SAMPLE_SIZE:
            break
    return found


def training_records(condition: Condition, raw: bool, others: Sequence[Record] | None) -> list[Record]:
    """What `Method.train` sees: labelled records, distorted and rescaled like the condition's trials.

    Simulated ones come from a stream that no run scores. For a recorded system, `others` is from `other_systems`.
    """
    if others is not None and not others:
        raise InputError("The run has no other recorded system to train on.")
    first, records = first_draw(None, condition, "training"), []
    for index, source in enumerate(others or [None] * TRAINING_SIZE):
        record = make_record(condition, draw := draw_of(first, index), source)
        channels, order = blind(record, draw, raw)
        records.append(
            replace(record.with_channels([channels[place] for place in np.argsort(order)]), breaks=record.breaks)
        )
    return records


def other_systems(condition: Condition, conditions: Sequence[Condition]) -> list[Record]:
    """Up to `TRAINING_SIZE` records of the same kind from the plan's other recorded systems, a few from each.

    A system of the same name is the same system, whichever dataset it is in. So is one that shares a series with it.
    """
    own = [channel for record in condition.records for channel in record.channels]
    starts, kind = {np.asarray(channel)[:_COMPARED].tobytes() for channel in own}, type(condition.records[0])
    systems = {(each.dataset.name, each.system): each.records for each in conditions if each.system != condition.system}
    fit = [
        [record for record in systems[key] if isinstance(record, kind)]
        for key in sorted(systems)
        if starts.isdisjoint(
            np.asarray(channel)[:_COMPARED].tobytes() for each in systems[key] for channel in each.channels
        )
    ]
    return [record for row in itertools.zip_longest(*fit) for record in row if record][:TRAINING_SIZE]


def pairs(
    datasets: DatasetSpec | Sequence[DatasetSpec],
    *,
    trials: int = 1,
    seed: int | None = None,
    vary: Mapping[str, Any] | None = None,
    plugins: Sequence[StrPath] = (),
) -> Iterator[Any]:
    """The datasets' labelled pairs or networks, before they are blinded.

    Parameters
    ----------
    datasets, trials, vary, plugins
        As for `run`.
    seed : int, optional
        With a seed, these are the very records that `run` scores at that seed. Without one, simulated
        records come from a stream that no run scores, so they are safe to train on.

    Yields
    ------
    Pair or Network
        The `system` of a simulated one is the label of its condition.
    """
    for condition in choose_conditions(datasets, vary or {}, load_registry(plugins)):
        for trial in range(condition.count(trials)):
            record = trial_record(condition, seed, trial)
            yield replace(record, system=condition.system or condition.label, running=None)


def _with_truth(answer: object, original: Record) -> Record:
    """What a distortion made of `original`. A new Pair's default relation must not replace the true one."""
    changed = as_record(answer)
    if isinstance(changed, Pair) != isinstance(original, Pair):
        raise TypeError(f"a distortion must return a {type(original).__name__} for a {type(original).__name__}")
    if isinstance(changed, Pair) and isinstance(original, Pair):
        if original.given is not None and len(changed.channels) != len(original.channels):
            raise ValueError("a distortion must return all the channels that it is given")
        if changed.relation != original.relation and (changed.linked or not original.linked):
            return replace(changed, linked=original.linked, relation=original.relation)
    return changed


def _by_stretch(distort: Callable[[Record], object], record: Record) -> Record:
    """Each stretch distorted on its own, so that nothing reaches across a break."""
    stretches = zip(*(np.split(channel, record.breaks) for channel in record.channels), strict=True)
    parts, failure = [], None
    for stretch in stretches:
        try:
            parts.append(_with_truth(distort(record.with_channels(stretch)), record).channels)
        except ValueError as error:
            # A stretch may be too short for a shift, say, while the others are not.
            failure = error
    if failure and not parts:
        raise failure
    joined = record.with_channels([np.concatenate(pieces) for pieces in zip(*parts, strict=True)])
    return replace(joined, breaks=np.cumsum([len(part[0]) for part in parts])[:-1])


def _rescaled(series: Array, word: int) -> Array:
    """The series with a random standard deviation, so that nothing of its own size is left."""
    centred = series - np.add.reduce(series) / series.size
    spread = math.sqrt(np.vdot(centred, centred) / series.size)
    if not 1e-140 < spread < 1e140:
        peak = float(np.abs(centred).max())
        return _rescaled(series / peak, word) if peak else series
    return series * (float(SCALE_RANGE ** (word / 2**31 - 1)) / spread)
