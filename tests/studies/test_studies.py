from pathlib import Path

import numpy as np
from support import command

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
