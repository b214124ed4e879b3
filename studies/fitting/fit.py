"""``python -m bench_studies.fitting.fit WEIGHTS REPORT``: fit `auto`, and judge it on families that it never saw."""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import bench
from bench import Array

from . import report
from .network import EPOCHS, RELATIONS, Network, Sample, Tempering
from .recording import FAMILIES, Family, recorded

SEED, FOLDS, MEMBERS = 7001, 10, 4


def cues_of(family: Family, count: int) -> list[dict[str, float]]:
    """The cues and the context of `count` pairs of a family. The cues are signed for the first series."""
    rows, stream = [], zlib.crc32(f"{family.name} {family.relation}".encode())
    for trial in range(count):
        x, y = recorded(np.random.default_rng([SEED, stream, trial]), family)
        if np.ptp(x) and np.ptp(y) and (verdict := bench.infer(x, y, "auto", explain=True)).details:
            sign = {"cue": 1 if verdict.confidence >= 0 else -1, "context": 1}
            kinds = {name: name.partition("_")[0] for name in verdict.details}
            rows.append({name: sign[kind] * verdict.details[name] for name, kind in kinds.items() if kind in sign})
    return rows


def simulate(scale: float = 1.0) -> Sample:
    """Pairs of every family. `scale` multiplies their number."""
    counts = [max(1, round(scale * family.pairs)) for family in FAMILIES]
    with ProcessPoolExecutor() as pool:
        drawn = list(pool.map(cues_of, FAMILIES, counts))
    rows, sizes = [row for each in drawn for row in each], [len(each) for each in drawn]
    names = [[name.partition("_")[2] for name in rows[0] if name.startswith(kind)] for kind in ("cue_", "context_")]
    relations = np.repeat([RELATIONS.index(family.relation) for family in FAMILIES], sizes)
    return Sample(
        np.array([[row[f"cue_{name}"] for name in names[0]] for row in rows], np.float32),
        np.array([[row[f"context_{name}"] for name in names[1]] for row in rows], np.float32),
        relations,
        np.repeat([family.name for family in FAMILIES], sizes),
        np.repeat([family.share for family in FAMILIES] / np.maximum(sizes, 1), sizes),
        *names,
    )


def left_out(sample: Sample, epochs: int = EPOCHS, count: int = FOLDS) -> tuple[Array, Array]:
    """Each pair's logits and log-odds, from a network that was fitted without its family, in any relation."""
    names = list(dict.fromkeys(family.name for family in FAMILIES))
    folds = np.array([names.index(name) % count for name in sample.families.tolist()])
    # The copies are no kind of system but the rule that noise is no evidence, so every fold must learn from some.
    folds = np.where(sample.families == "copies", np.arange(len(folds)) % count, folds)
    logits, log_odds = np.zeros((len(folds), len(RELATIONS))), np.zeros(len(folds))
    for fold in np.unique(folds):
        network = Network(sample.rows(folds != fold), epochs)
        logits[folds == fold], log_odds[folds == fold] = network.predict(sample.rows(folds == fold))
    return logits, log_odds


def fit(sample: Sample, weights: Path, page: Path, epochs: int = EPOCHS) -> None:
    """Write the weights, tempered so that their probabilities hold on families left out, and the report."""
    tempering = Tempering.fit(sample, *(unseen := left_out(sample, epochs)))
    # A single network's answer on a borderline pair turns on its seed, so several are averaged.
    network, *others = (Network(sample, epochs, seed) for seed in range(MEMBERS))
    joint = network.joined_with(others)
    joint.temper(tempering)
    weights.write_text(joint.as_text(), "utf-8")
    network.temper(tempering)

    def tempered_losses(sample: Sample) -> tuple[float, float]:
        predictions = left_out(sample, max(1, epochs // 2), FOLDS // 2)
        return sample.losses(*Tempering.fit(sample, *predictions).apply(*predictions))

    kinds = dict.fromkeys(name.partition("_")[0] for name in sample.cue_names)
    ablations = {"nothing": tempered_losses(sample)} | {kind: tempered_losses(sample.without(kind)) for kind in kinds}
    page.write_text(report.page(sample, network.predict(sample), tempering.apply(*unseen), ablations), "utf-8")


if __name__ == "__main__":
    fit(simulate(), Path(sys.argv[1]), Path(sys.argv[2]))
