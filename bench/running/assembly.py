"""From a run's table to the cube: coordinates, provenance and all."""

import json
import os
import platform
from importlib import metadata
from typing import Any

import numpy as np
import xarray as xr

from ..contract import DETAIL_PREFIX, Recorded
from ..cube import CELL, FORMAT_VERSION, parameter_column, with_accuracy
from ..parameters import as_text
from ..plan import Plan
from ..sampling import draw_of, first_draw
from .packing import PackedPlan
from .results import UNKNOWN, Status, Table
from .sources import digest


def assemble(packed: PackedPlan, table: Table) -> xr.Dataset:
    """The cube. It is the same whichever workers finished which cells when."""
    plan = packed.plan
    trials = np.arange(plan.shape[2])
    padding = trials >= np.array([[condition.count(plan.trials)] for condition in plan.conditions])
    firsts = np.array([[first_draw(plan.seed, condition)] for condition in plan.conditions], np.uint64)
    draws = np.where(padding, -1, draw_of(firsts, trials.astype(np.uint64)).astype(np.int64))
    texts = np.array(list(table.notes), dtype=object)
    used = np.flatnonzero(np.bincount(table.note.ravel(), minlength=len(texts)) | (texts == ""))
    order = used[np.argsort(texts[used])]
    renumbered = np.zeros(len(texts), np.int32)
    renumbered[order] = np.arange(len(order))
    flags = {
        "flag_values": np.array(list(Status), np.int8),
        "flag_meanings": " ".join(status.name.lower() for status in Status),
    }
    details = {name: values for name, values in sorted(table.details.items()) if not np.isnan(values).all()}
    variables = {
        **{name: (CELL, values) for name, values in table.numbers.items()},
        "decided": (CELL, table.decided),
        "status": (CELL, table.status, flags),
        "note": (CELL, renumbered[table.note], {"comment": "an index into message"}),
        "message": ("text", texts[order]),
        "linked": (CELL[1:], _linked(plan, table) & ~padding),
        "draw": (CELL[1:], draws),
        **{DETAIL_PREFIX + name: (CELL, values) for name, values in details.items()},
    }
    coordinates = {
        "method": [choice.label for choice in plan.methods],
        "condition": [condition.label for condition in plan.conditions],
        "trial": trials,
        **{name: ("condition", column) for name, column in _condition_columns(packed).items()},
    }
    attributes = {"format_version": FORMAT_VERSION, "provenance": json.dumps(_provenance(packed))}
    return with_accuracy(xr.Dataset(variables, coordinates, attributes))


def _linked(plan: Plan, table: Table) -> np.ndarray:
    """A pair that no worker lived to report on counts as most of its condition's do."""
    usual = (table.linked == 1).sum(axis=1) >= (table.linked == 0).sum(axis=1)
    linked: np.ndarray = np.where(table.linked == UNKNOWN, usual[:, None], table.linked == 1)
    for index, condition in enumerate(plan.conditions):
        linked[index, : len(condition.pairs)] = [pair.linked for pair in condition.pairs]
    return linked


def _condition_columns(packed: PackedPlan) -> dict[str, Any]:
    conditions, distortions = packed.plan.conditions, packed.plan.registry.distortions.values()
    # A distortion's parameter is a coordinate where some condition names it. Elsewhere it is at its default.
    named = {name for condition in conditions for name in condition.shown if name not in condition.values}
    defaults = {
        name: parameter.default
        for distortion in distortions
        for name, parameter in distortion.parameters.items()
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
    sources: dict[str, set[str]] = {}
    for condition in plan.conditions:
        sources.setdefault(condition.dataset.name, set()).add(packed.source_print(condition))
    ours = {"python": platform.python_version(), "causal-direction-bench": metadata.version("causal-direction-bench")}
    return {
        "commands": [plan.command],
        "selection": plan.selection,
        "seed": plan.seed,
        "trials": plan.trials,
        "raw": plan.raw,
        "versions": ours | dict(sorted(packed.sources.versions.items())),
        "distortions": {
            name: as_text(parameter.default)
            for distortion in plan.registry.distortions.values()
            for name, parameter in distortion.parameters.items()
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
                "fingerprint": digest(*sorted(sources[dataset.name])),
            }
            for dataset in dict.fromkeys(condition.dataset for condition in plan.conditions)
        },
    }
