from pathlib import Path

import numpy as np
import pytest
from support import command

import bench
from bench_methods.auto import weighing
from bench_methods.auto.evidence import Evidence
from bench_studies.fitting import fit
from bench_studies.fitting.network import Network, Sample
from bench_studies.fitting.recording import WORLDS
from bench_studies.reproduce.claims import value


def table(*names, seeds=8):
    assert command("reproduce", *names, "--seeds", seeds, "--out", "out").exit_code == 0
    rows = [
        line.strip("| ").split(" | ")
        for line in Path("out/README.md").read_text().splitlines()
        if line.startswith("| ")
    ]
    return {row[1]: row[2:] for row in rows[2:]}


def test_the_stability_papers_examples():
    rows = table("example-1", "example-2", "figure-1", "growth-rate", "eta", seeds=5)
    assert rows["No noise: α, whose closed form is 556.48"][-1] == "yes"
    assert rows["No noise: forward γ"] == ["1", "1", "yes"]
    assert rows["Forward γ stays under ‖G‖∞² = 1, for all three a"] == ["always", "in 15 of 15", "yes"]
    assert {path.name for path in Path("out").glob("*.png")} == {"stability-figure-1.png", "stability-eta.png"}


def test_the_sic_papers_theorems_hold_or_fail_as_they_should():
    verdicts = {
        claim: row[-1]
        for claim, row in table(
            "concentration", "forward-backward", "identifiability", "decimation", "equation-9"
        ).items()
    }
    assert verdicts["Its spread falls as this power of m"] == "no"
    assert verdicts["As printed: forward < backward for long filters (m = 128)"] == "no"
    assert verdicts["As meant: forward > backward for long filters"] == "yes"
    assert verdicts["The two sides of equation 9 differ by"] == "yes"


def test_a_printed_number_is_judged_by_the_range_that_is_shown():
    claims = [value("", printed, np.arange(101.0), 0) for printed in (50, 2, 1, -1)]
    assert claims[0].ours == "50 (2 to 98)"
    assert [(each.holds, "edge" in each.remark) for each in claims] == [(1, 0), (1, 1), (0, 1), (0, 0)]


def test_missing_data_never_counts_as_reproduced():
    verdicts = [row[-1] for row in table("robot-arm", "connectome", "whitening", seeds=5).values()]
    assert all(verdict.startswith("not tested") for verdict in verdicts)
    assert any("calcium-sim" in verdict for verdict in verdicts)


def test_the_robot_arm(real_data):
    rows = table("robot-arm")
    claim = "Granger's p at lag 1, {} direction, with n − 3 degrees of freedom"
    assert rows[claim.format("true")] == ["0.0023", "0.002298; with the usual n − 4, 0.002422", "yes"]
    assert rows[claim.format("other")] == ["0.135", "0.135; with the usual n − 4, 0.137", "yes"]
    assert rows["Forward γ"][1] == "4.785"
    assert "stand-in" in table("milk-cheese")["Forward γ"][-1]


def test_reproduce_overwrites_no_other_readme():
    Path("README.md").write_text("mine")
    assert command("reproduce", "equation-9", "--out", ".").exit_code == 2
    assert Path("README.md").read_text() == "mine"


def test_the_fitting_worlds_pass_the_checks():
    for check in bench.checks(WORLDS):
        check()


def test_the_network_learns_when_to_trust_a_cue_and_auto_reads_its_file(monkeypatch, tmp_path):
    rng = np.random.default_rng(0)
    context = rng.choice([-1.0, 1.0], (20_000, 1))
    # In one circumstance only the first cue knows the truth, and in the other only the second.
    sample = Sample(rng.standard_normal((20_000, 2)) + 1.5 * np.c_[context > 0, context < 0], context, np.ones(20_000))
    network = Network(sample)
    odds = network.log_odds(sample)
    assert np.mean(odds > 0) == pytest.approx(0.933, abs=0.01)
    Path("weights.txt").write_text(network.as_text(["a", "b"], ["c"]))
    monkeypatch.setattr(weighing, "__file__", str(tmp_path / "weighing.py"))
    monkeypatch.setattr(weighing, "fitted", weighing.fitted.__wrapped__)
    evidence = Evidence(dict(zip("ab", sample.cues[0], strict=True)), {"c": context[0, 0]})
    assert sum(weighing.contributions(evidence).values()) == pytest.approx(odds[0], abs=0.01)


def test_the_cues_in_a_cube_are_signed_for_the_truth():
    sample, usable = fit.sample_of(cube := fit.explained("delay:delay=1:n=200:snr_db=10", 10, 1))
    assert usable.all()
    assert (sample.cues[:, fit.names_in(cube, "cue").index("order_granger")] > 0).all()
