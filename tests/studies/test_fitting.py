from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from bench_methods.auto import weighing
from bench_methods.auto.cues import Cues
from bench_studies.fitting import fit
from bench_studies.fitting.network import RELATIONS, Network, Sample
from bench_studies.fitting.recording import FAMILIES, recorded


def toy_sample(count, families=("toy",)):
    """In one circumstance only the first cue knows the direction, and in the other only the second."""
    rng = np.random.default_rng(0)
    relations, side = rng.choice([0, 0, 0, 1, 2, 3], count), rng.choice([-1.0, 1.0], (count, 1))
    cues = rng.standard_normal((count, 2)) + 1.5 * np.c_[side > 0, side < 0] * (relations == 0)[:, None]
    context = np.c_[side, relations + 0.2 * rng.standard_normal(count)]
    return Sample(cues, context, relations, rng.choice(families, count), np.ones(count), ["a_1", "b_1"], ["c", "d"])


def test_every_family_gives_two_finite_series_of_one_length():
    assert {family.relation for family in FAMILIES} == set(RELATIONS)
    for family in FAMILIES:
        for seed in range(3):
            x, y = recorded(np.random.default_rng(seed), family)
            assert x.shape == y.shape, family.name
            assert np.isfinite([x, y]).all(), family.name


def test_the_network_learns_when_to_trust_a_cue_and_auto_reads_its_file(monkeypatch, tmp_path):
    sample = toy_sample(12_000)
    network = Network(sample, epochs=12)
    logits, odds = network.predict(sample)
    assert np.mean(odds[sample.relations == 0] > 0) == pytest.approx(special.ndtr(1.5), abs=0.015)
    assert np.mean(logits.argmax(axis=1) == sample.relations) > 0.9
    Path("weights.txt").write_text(network.as_text())
    monkeypatch.setattr(weighing, "__file__", str(tmp_path / "weighing.py"))
    monkeypatch.setattr(weighing, "fitted", weighing.fitted.__wrapped__)
    cues = Cues(dict(zip(["a_1", "b_1"], sample.cues[0], strict=True)), dict(zip("cd", sample.context[0], strict=True)))
    found = weighing.weigh(cues)
    assert found.log_odds == pytest.approx(odds[0], abs=0.02)
    assert [found.relations[name] for name in RELATIONS] == pytest.approx(special.softmax(logits[0]), abs=0.01)


def test_joined_networks_give_the_mean_of_their_outputs():
    sample = toy_sample(500)
    first, *others = members = [Network(sample, 2, seed) for seed in range(3)]
    for joint, *each in zip(
        first.joined_with(others).predict(sample), *(one.predict(sample) for one in members), strict=True
    ):
        np.testing.assert_allclose(joint, np.mean(each, axis=0), atol=1e-5)


def test_the_cues_are_signed_for_the_cause():
    family = next(family for family in FAMILIES if family.name == "transports")
    assert np.mean([row["cue_order_energy"] > 0 for row in fit.cues_of(family, 30)]) >= 0.75


def test_a_family_left_out_teaches_the_network_nothing():
    sample = toy_sample(4000, [family.name for family in FAMILIES[:4]])
    odd = sample.families == FAMILIES[0].name
    # This family's cues point the wrong way, and its context gives it away.
    sample = replace(sample, cues=sample.cues * (1 - 2 * odd[:, None]), context=sample.context + odd[:, None] * [4, 0])
    chosen = odd & (sample.relations == 0)
    assert np.mean(Network(sample, 30).predict(sample)[1][chosen] > 0) > 0.7
    assert np.mean(fit.left_out(sample, 10)[1][chosen] > 0) < 0.4


def test_the_fit_writes_its_weights_and_its_page():
    fit.fit(toy_sample(1000, [family.name for family in FAMILIES[:4]]), Path("weights.txt"), Path("auto.md"), epochs=2)
    assert "\nrelation common " in Path("weights.txt").read_text()
    assert all(row in Path("auto.md").read_text() for row in ("| plants | one way |", "| plants | common |", "| b |"))
