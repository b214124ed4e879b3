import json

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

import bench
from bench.scoring.uncertainty import binomial_interval as interval
from bench.scoring.uncertainty import holm, sign_flip_p
from bench.scoring.weights import Weighting


def cube_of(confidence, datasets=None, systems=None, draw=None, linked=True, controls=()):
    """NaN is a failed trial."""
    confidence = np.array(confidence, float)
    methods, conditions, trials = confidence.shape
    cell, labels = ("method_name", "condition", "trial"), list("abcdefgh")[:methods]
    variables = {
        "confidence": confidence,
        "decided": np.abs(confidence) >= 1,
        "status": np.isnan(confidence).astype(np.int8),
        "seconds": np.ones_like(confidence),
    }
    draw = np.arange(conditions * trials).reshape(conditions, trials) if draw is None else draw
    return xr.Dataset(
        {name: (cell, values) for name, values in variables.items()}
        | {"draw": (cell[1:], draw), "linked": (cell[1:], np.broadcast_to(linked, draw.shape))},
        {
            "method_name": labels,
            "dataset": ("condition", datasets or ["d"] * conditions),
            "system": ("condition", systems or [""] * conditions),
            "kind": ("condition", ["recorded" if system else "synthetic" for system in systems or [""] * conditions]),
        },
        {"provenance": json.dumps({"methods": {label: {"control": label in controls} for label in labels}})},
    )


def test_each_column_by_hand():
    cube = cube_of([[[4, 3, -2, 0.5, 0, np.nan], [1, -1, 0.1, 0, 0, 0]]], linked=[[True], [False]])
    row = bench.leaderboard(cube).loc["a"]
    expected = {
        "accuracy": 3.5 / 6,
        "coverage": 3 / 6,
        "decided_wrong": 1 / 6,
        "false_calls": 2 / 6,
        "failed": 1 / 12,
        "area": np.mean([1, 1, 2 / 3, 3 / 4, 3.5 / 5, 3.5 / 6]),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_datasets_weigh_equally_and_so_do_systems():
    right, wrong = [1, 1], [-1, -1]
    assert bench.leaderboard(cube_of([[right, right, right, wrong]], list("ddde")))["accuracy"].item() == 0.5
    recorded = cube_of([[right, right, right, wrong]], list("ddde"), list("pqrs"))
    assert bench.leaderboard(recorded)["accuracy"].item() == 0.75
    assert bench.leaderboard(recorded, "dataset")["accuracy"].tolist() == [1, 0]


@given(st.integers(1, 200), st.floats(0, 1))
def test_independent_trials_get_the_exact_binomial_interval(n, share):
    right = round(share * n)
    assert interval(right / n, np.ones(n)) == pytest.approx(tuple(stats.binomtest(right, n).proportion_ci()), abs=1e-8)


@pytest.mark.parametrize("truth", [0.5, 0.9, 0.99, 0.999])
@pytest.mark.parametrize("design", ["distortions of one draw", "pairs of one system"])
def test_intervals_cover_where_trials_are_dependent(truth, design):
    rng, covered = np.random.default_rng(0), 0
    shape = (6, 40) if design.startswith("distortions") else (25, 8)
    shared = {"draw": np.tile(np.arange(40), (6, 1))} if shape[0] == 6 else {"systems": list(map(str, range(25)))}
    structure = Weighting(cube_of(np.ones((1, *shape)), **shared))
    weights = structure.weights(np.ones(shape, bool))
    for _ in range(1000):
        common = rng.standard_normal((1, 40) if shape[0] == 6 else (25, 1))
        right = 0.98 * common + np.sqrt(1 - 0.98**2) * rng.standard_normal(shape) < stats.norm.ppf(truth)
        low, high = interval((weights * right).sum(), structure.by_cluster(weights))
        covered += low <= truth <= high
    assert covered >= 950


@given(st.lists(st.integers(-9, 9).filter(bool), min_size=2, max_size=10))
def test_the_paired_test_is_the_exact_permutation_test(differences):
    exact = stats.permutation_test([differences], np.sum, permutation_type="samples", n_resamples=np.inf).pvalue
    assert sign_flip_p(np.array(differences, float)) == pytest.approx(exact)


def test_many_clusters_give_mcnemars_test():
    assert sign_flip_p(np.r_[np.ones(70), -np.ones(45)]) == pytest.approx(stats.binomtest(70, 115).pvalue, rel=0.02)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm(p_values):
    np.testing.assert_allclose(holm(np.array(p_values)), multipletests(p_values, method="holm")[1])


def test_ranks_show_ties_and_controls_have_none():
    confidence = np.ones((4, 1, 100))
    confidence[1, 0, :2] = confidence[2, 0, :40] = confidence[3, 0, :10] = -1
    cube = cube_of(confidence, controls=["d"])
    assert bench.leaderboard(cube)["rank"].fillna(0).to_dict() == {"a": 1, "b": 1, "c": 3, "d": 0}
    assert bench.shortcuts(cube)[["dataset", "control"]].to_numpy().tolist() == [["d", "d"]]


def test_many_pairs_of_two_systems_prove_nothing():
    cube = cube_of([np.ones((2, 500)), -np.ones((2, 500))], systems=["p", "q"], controls=["b"])
    assert bench.comparisons(cube)["p_value"].item() == 0.5
    assert bench.shortcuts(cube).empty


def test_a_differences_interval_covers_with_simulated_and_recorded_data():
    rng, covered, widths = np.random.default_rng(0), 0, []
    chances = np.array([0.95] * 3 + [0.6] * 20)[:, None]
    for _ in range(150):
        # Each recorded system has an accuracy of its own. The second method is always right.
        own = np.where(chances < 0.9, rng.beta(3, 2, (23, 1)), chances)
        lean = np.where(rng.random((23, 30)) < own, 1, -1)
        row = bench.comparisons(cube_of([lean, np.ones((23, 30))], systems=[""] * 3 + list(map(str, range(20))))).iloc[
            0
        ]
        covered += row["low"] <= (0.05 + 0.4) / 2 <= row["high"]
        widths.append(row["high"] - row["low"])
    assert covered >= 140
    assert np.mean(widths) < 0.17


def test_ranks_count_the_methods_above():
    confidence = np.ones((6, 1, 400))
    for method, wrong in enumerate([0, 4, 16, 19, 22, 100]):
        confidence[method, 0, :wrong] = -1
    assert bench.leaderboard(cube_of(confidence))["rank"].tolist() == [1, 1, 3, 3, 3, 6]


def test_failing_is_no_way_to_the_fewest_false_calls():
    board = bench.leaderboard(cube_of([[[np.nan] * 4], [[2, 0, 0, 0]]], linked=False))
    assert board["rank"].fillna(0).to_dict() == {"b": 1, "a": 0}
