"""From a run's results to the cube: coordinates, provenance and all."""

import os
import platform
from importlib import metadata
from typing import Any

import numpy as np
import xarray as xr

from ..contract import Recorded
from ..cube.building import cube_of
from ..cube.schema import METHOD, Relation, empty
from ..cube.views import parameter_column
from ..planning.plan import Plan
from ..planning.sampling import draw_of, first_draw
from ..plugins.parameters import as_text, parameters_of
from .fingerprints import digest
from .packing import PackedPlan
from .results import Results
from .rows import relation_of


def assemble(packed: PackedPlan, results: Results) -> xr.Dataset:
    """The cube. It is the same whichever workers finished which cells when."""
    plan = packed.plan
    trials = np.arange(plan.shape[2])
    padding = trials >= np.array([[condition.count(plan.trials)] for condition in plan.conditions])
    firsts = np.array([[first_draw(plan.seed, condition)] for condition in plan.conditions], np.uint64)
    draws = np.where(padding, -1, draw_of(firsts, trials.astype(np.uint64)).astype(np.int64))
    arrays, texts = results.arrays, np.array(list(results.notes), dtype=object)
    used = np.flatnonzero(np.bincount(arrays["note"].ravel(), minlength=len(texts)) | (texts == ""))
    order = used[np.argsort(texts[used])]
    renumbered = np.zeros(len(texts), np.int32)
    renumbered[order] = np.arange(len(order))
    truth = _true_relations(plan, results) * ~padding
    arrays = arrays | {"note": renumbered[arrays["note"]], "draw": draws}
    arrays |= {"true_relation": truth, "linked": truth == Relation.FORWARD}
    coordinates = {
        METHOD: [choice.label for choice in plan.methods],
        "condition": [condition.label for condition in plan.conditions],
        "trial": trials,
        **{name: ("condition", column) for name, column in _condition_columns(packed).items()},
    }
    return cube_of(arrays, texts[order], coordinates, _provenance(packed))


def _true_relations(plan: Plan, results: Results) -> np.ndarray:
    """A trial that no worker lived to report on counts as most of its condition's do, or else of its dataset's."""
    truth = results.arrays.get("true_relation", empty("true_relation", plan.shape)).copy()
    datasets = np.array([condition.dataset.name for condition in plan.conditions])
    for own, condition in zip(truth, plan.conditions, strict=True):
        own[: len(condition.records)] = list(map(relation_of, condition.records))
        if not own[: condition.count(plan.trials)].all():
            known = own if own.any() else truth[datasets == condition.dataset.name]
            own[own == 0] = np.bincount(known[known > 0], minlength=1).argmax() or Relation.FORWARD
    return truth


def _condition_columns(packed: PackedPlan) -> dict[str, Any]:
    conditions, distortions = packed.plan.conditions, packed.plan.registry.distortions.values()
    # A distortion's parameter is a coordinate where some condition names it. Elsewhere it is at its default.
    named = {name for condition in conditions for name in condition.shown if name not in condition.values}
    defaults = {
        name: parameter.default
        for distortion in distortions
        for name, parameter in parameters_of(distortion).items()
        if name in named
    }
    rows = [defaults | condition.shown | condition.values for condition in conditions]
    names = dict.fromkeys(name for row in rows for name in row)
    return {
        "dataset": [condition.dataset.name for condition in conditions],
        "system": [condition.system for condition in conditions],
        "kind": ["recorded" if isinstance(each.dataset, Recorded) else "synthetic" for each in conditions],
        "fingerprint": packed.condition_prints,
        **{name: parameter_column([row.get(name) for row in rows]) for name in names},
    }


def _provenance(packed: PackedPlan) -> dict[str, Any]:
    plan = packed.plan
    prints: dict[str, set[str]] = {}
    for condition in plan.conditions:
        prints.setdefault(condition.dataset.name, set()).add(packed.source_print(condition))
    ours = {"python": platform.python_version(), "causal-direction-bench": metadata.version("causal-direction-bench")}
    return {
        "commands": [plan.command],
        "selection": plan.selection,
        "seed": plan.seed,
        "trials": plan.trials,
        "raw": plan.raw,
        "versions": ours | dict(sorted(packed.code.versions.items())),
        "distortions": {
            name: as_text(parameter.default)
            for distortion in plan.registry.distortions.values()
            for name, parameter in parameters_of(distortion).items()
        },
        "threads": 1,
        "machine": {"system": platform.system(), "processor": platform.machine(), "cores": os.cpu_count()},
        "methods": {
            choice.label: {
                "name": choice.method.name,
                "summary": choice.method.summary,
                "parameters": {name: as_text(value) for name, value in choice.values.items()},
                "control": bool(choice.method.control),
                "prepared": choice.method.prepare is not None,
                "trained": choice.method.train is not None,
                "swept": choice.swept,
                "fitted": choice.method.fitted,
                "fingerprint": fingerprint,
            }
            for choice, fingerprint in zip(plan.methods, packed.method_prints, strict=True)
        },
        "datasets": {
            dataset.name: {
                "summary": dataset.summary,
                "groups": list(dataset.groups),
                "credit": dataset.credit,
                "fingerprint": digest(*sorted(prints[dataset.name])),
            }
            for dataset in dict.fromkeys(condition.dataset for condition in plan.conditions)
        },
    }
