"""A plan made ready for workers, with the keys under which its results are filed."""

import pickle
import sys
from collections.abc import Sequence
from dataclasses import replace

import cloudpickle
import numpy as np

from ..contract import Entry, Network, Record, Recorded
from ..errors import InputError, describe
from ..planning.conditions import Condition
from ..planning.plan import Plan
from ..planning.sampling import distinct_series, other_systems
from ..plugins.program import Program
from .fingerprints import CodeFingerprints, digest
from .inputs import PROGRAMS, Input
from .trials import Task


class PackedPlan:
    """The plan's methods and conditions as bytes, and their fingerprints."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.code = plan, CodeFingerprints()
        self._framework = self.code.fingerprint(None)[0]
        self._code_prints: dict[Entry, str] = {}
        self._imports: dict[Entry, set[str]] = {}
        self._data: dict[str, str] = {}
        self._training: dict[str, tuple[list[Record], str]] = {}
        self._distinct: dict[int, list[tuple[Record, list[int]]]] = {}
        self.method_prints = [
            self._fingerprint(
                choice.method, (choice.method.function, choice.method.prepare, choice.method.train, choice.values)
            )
            for choice in plan.methods
        ]
        self.condition_prints = [self._condition_print(condition) for condition in plan.conditions]
        self._methods = [
            cloudpickle.dumps(replace(choice, method=replace(choice.method, plot=None))) for choice in plan.methods
        ]

    def key(self, method: int, condition: int) -> str:
        """The journal's key. What `prepare` sees follows from the condition, so the key covers that too."""
        others = self._others(condition)[1] if self.plan.methods[method].method.train else ""
        return digest(self.method_prints[method], self.condition_prints[condition], others, sys.version_info[:2])

    def inputs_of(self, method: int, condition: int, read: dict[str, Input]) -> dict[str, str]:
        """Of the files that a worker has `read`, the states of those that can have reached this method or its data."""
        own = self.plan.conditions[condition]
        entries = [self.plan.methods[method].method, own.dataset, *(each for each, _ in own.distortions)]
        modules = set[str]().union(*(self._imports.get(entry, ()) for entry in entries))
        return {path: found.state for path, found in read.items() if found.readers & modules}

    def source_print(self, condition: Condition) -> str:
        """The fingerprint of a generator's code, or of a recorded system's data."""
        if not condition.records:
            return self.code_print(condition.dataset)
        if condition.origin not in self._data:
            self._data[condition.origin] = _data_print(condition.records)
        return self._data[condition.origin]

    def code_print(self, entry: Entry) -> str:
        """The fingerprint of an entry's code."""
        if entry not in self._code_prints:
            self._code_prints[entry] = self._fingerprint(entry, entry.function)
        return self._code_prints[entry]

    def task(self, index: int, cells: np.ndarray) -> Task:
        """The task for rows of trial and method in the condition at `index`."""
        plan, condition = self.plan, self.plan.conditions[index]
        methods = {method: self._methods[method] for method in np.unique(cells[:, 1]).tolist()}
        recorded, distinct = {}, []
        if condition.records:
            recorded = {trial: _portable(condition.records[trial]) for trial in np.unique(cells[:, 0]).tolist()}
            if any(plan.methods[method].method.prepare for method in methods):
                if index not in self._distinct:
                    self._distinct[index] = distinct_series(condition, plan.seed)
                distinct = [(_portable(record), places) for record, places in self._distinct[index]]
            # The records are loaded already, so a worker needs neither the loader nor its imports.
            condition = replace(condition, dataset=Recorded(condition.dataset.name, _loaded_already), records=())
        others = self._others(index)[0] if any(plan.methods[method].method.train for method in methods) else None
        payload = cloudpickle.dumps(condition)
        return Task(
            payload, self.condition_prints[index], methods, cells, plan.seed, plan.raw, recorded, distinct, others
        )

    def _others(self, index: int) -> tuple[list[Record] | None, str]:
        """What a method is trained on for the recorded system at `index`, and its fingerprint."""
        if not (condition := self.plan.conditions[index]).records:
            return None, ""
        if condition.origin not in self._training:
            records = list(map(_portable, other_systems(condition, self.plan.conditions)))
            self._training[condition.origin] = records, _data_print(records)
        return self._training[condition.origin]

    def _condition_print(self, condition: Condition) -> str:
        distortions = [
            (distortion.name, self.code_print(distortion), _value_prints(values))
            for distortion, values in condition.distortions
        ]
        source, values = self.source_print(condition), _value_prints(condition.values)
        return digest(self._framework, source, condition.origin, values, distortions, self.plan.seed, self.plan.raw)

    def _fingerprint(self, entry: Entry, thing: object) -> str:
        try:
            fingerprint, imports = self.code.fingerprint(thing, entry.requires)
        except (pickle.PicklingError, TypeError, ValueError) as error:
            raise InputError(f"{entry.name} cannot be sent to a worker process. {describe(error)}") from error
        self._imports.setdefault(entry, {""}).update(imports, [PROGRAMS] * isinstance(entry.function, Program))
        return fingerprint


def _loaded_already() -> list[Record]:
    return []


def _portable(record: Record) -> Record:
    return replace(record, system="", running=None)


def _value_prints(values: dict[str, object]) -> list[tuple[str, bytes]]:
    """Pickled, since the text of an array or of a function does not tell two of them apart."""
    plain = {
        name: float(value) if type(value) is int and abs(value) < 2**53 else value for name, value in values.items()
    }
    return [(name, cloudpickle.dumps(value)) for name, value in sorted(plain.items())]


def _data_print(records: Sequence[Record]) -> str:
    prints = []
    for record in records:
        truth = record.edges if isinstance(record, Network) else record.relation
        arrays = [np.asarray(each) for each in (*record.channels, truth, record.breaks)]
        contents = [array.tolist() if array.dtype.hasobject else array.tobytes() for array in arrays]
        prints.append(digest([(array.dtype.str, array.shape) for array in arrays], *contents))
    return digest(*prints)
