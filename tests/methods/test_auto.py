import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, special
from support import accuracy, unstable_inverse_fir, verdicts

import bench
from bench_methods.auto import pair, verdict
from bench_methods.auto.control import Column, Controlled
from bench_methods.auto.weighing import fitted
from bench_methods.common import standardised
from bench_methods.link import Link
from bench_methods.stretches import Stretches

N = 2000


def relaxation(rng, pole=0.6, drive=0.0, n=N):
    return signal.lfilter([1], [1, -pole], drive + rng.standard_normal(n))


def late(series, lag):
    return np.r_[np.zeros(lag), series][: len(series)]


def answers(draw, count=10):
    """The verdicts on draws of x, y and any further columns."""
    drawn = (draw(np.random.default_rng(seed)) for seed in range(count))
    return [bench.infer(x, y, given=np.column_stack(others) if others else None) for x, y, *others in drawn]


def share(found, relation):
    return np.mean([each.relation == relation for each in found])


def assessed(x, y):
    return pair.assess(standardised(x), standardised(y), Stretches.of(len(x)))


@settings(max_examples=20)
@given(seed=st.integers(0, 999), n=st.integers(30, 2000))
def test_cues_are_antisymmetric_and_context_is_not_oriented(seed, n):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(seed), n, 10)
    ahead, behind = assessed(x, y), assessed(y, x)
    assert ahead.cues.signed == pytest.approx({name: -value for name, value in behind.cues.signed.items()}, abs=1e-5)
    assert ahead.cues.context == pytest.approx(behind.cues.context, abs=1e-5)
    assert ahead.odds.relations == pytest.approx(behind.odds.relations, abs=1e-4)
    assert pair.log_odds(y, x) == pytest.approx(-bench.infer(x, y).confidence, abs=1e-4)


@settings(max_examples=20)
@given(seed=st.integers(0, 999), n=st.integers(20, 500), snr_db=st.integers(-10, 20))
def test_units_offsets_and_signs_do_not_matter(seed, n, snr_db):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(seed), n, snr_db)
    first, second = bench.infer(x, y), bench.infer(x + 273.15, 32 - 1.8 * y)
    assert second.relation == first.relation
    assert (second.confidence, second.p_value, -second.sign) == pytest.approx(
        (first.confidence, first.p_value, first.sign), rel=1e-4, abs=1e-6, nan_ok=True
    )


def test_every_cue_has_weights():
    cues = assessed(*unstable_inverse_fir(np.random.default_rng(0), 100)[:2]).cues
    assert (set(cues.signed), set(cues.context)) == (set(fitted().names["cue"]), set(fitted().names["context"]))


@pytest.mark.parametrize(
    ("dataset", "rival"),
    [
        ("shifted:shift=-25", "granger-fast"),
        ("zero-phase:reach=10", "granger-fast"),
        ("noisy:snr_db=0:start=running", "sic"),
        ("nonlinear:shape=square", "sic"),
    ],
)
def test_it_leans_rightly_where_a_single_method_does_not(dataset, rival):
    assert accuracy("auto", dataset, 30) >= max(0.6, accuracy(rival, dataset, 30) + 0.3)


@pytest.mark.parametrize("delay", [1, 10, 100])
@pytest.mark.parametrize("gain", [4, -0.8])
def test_a_plain_delay_in_noise_gets_its_arrow_lag_sign_and_share(delay, gain):
    def draw(rng):
        x = relaxation(rng)
        return gain * late(x, delay) + rng.standard_normal(N), x

    found = [each for each in answers(draw, 5) if each.relation == "y->x"]
    assert len(found) >= 4
    assert {(each.lag, each.sign) for each in found} == {(delay, np.sign(gain))}
    power = gain**2 / (1 - 0.6**2)
    assert [each.details["explained"] for each in found] == pytest.approx([power / (power + 1)] * len(found), abs=0.06)


def test_the_share_explained_is_the_causes_and_not_the_effects_own_past():
    def draw(rng):
        x = rng.standard_normal(5000)
        return x, relaxation(rng, 0.8, late(x, 2), 5000)

    assert np.mean([each.details["explained"] for each in answers(draw, 4)]) == pytest.approx(0.5, abs=0.04)


def test_a_square_has_a_lag_and_a_share_but_no_sign():
    def draw(rng):
        x = rng.standard_normal(N)
        return x, late(x, 3) ** 2 + rng.standard_normal(N)

    found = [each for each in answers(draw) if each.relation == "x->y"]
    assert len(found) >= 8
    assert np.mean([each.lag == 3 and np.isnan(each.sign) for each in found]) >= 0.8
    assert np.mean([each.details["explained"] for each in found]) == pytest.approx(2 / 3, abs=0.1)


def loop(rng):
    first, second = rng.standard_normal((2, N))
    poles = [1, -0.9, 0.2, 0.12]
    return (
        signal.lfilter([1, -0.4], poles, first) + signal.lfilter([0, -0.3], poles, second),
        signal.lfilter([0, 0, 0.4], poles, first) + signal.lfilter([1, -0.5], poles, second),
    )


def electrodes(rng):
    source = relaxation(rng, 0.9)
    return source + rng.standard_normal(N), 0.7 * source + relaxation(rng, 0.3)


def strangers(rng):
    return relaxation(rng), relaxation(rng, 0.9)


@pytest.mark.parametrize(("draw", "relation"), [(loop, "both"), (electrodes, "common"), (strangers, "none")])
def test_it_names_the_other_relations(draw, relation):
    found = answers(draw, 20)
    assert share(found, relation) >= 0.75
    assert all(0.5 < each.probability <= 1 for each in found if each.relation == relation)


def test_which_series_is_noisier_is_no_evidence():
    def draw(rng):
        x = relaxation(rng, rng.uniform(0.3, 0.95))
        return x, x + rng.uniform(0.1, 1) * x.std() * rng.standard_normal(N)

    found = answers(draw, 30)
    assert np.mean([each.decided for each in found]) <= 0.1
    assert abs(np.mean([each.confidence for each in found])) < 0.7


def test_the_static_asymmetries_orient_an_instant_curve_and_not_a_gaussian_line():
    curves, lines = [], []
    for seed in range(20):
        x, noise = np.random.default_rng(seed).standard_normal((2, 1000))
        curves.append([bench.infer(x, x + 0.5 * x**3 + noise, name).direction == "x->y" for name in ("static", "auto")])
        lines.append(bench.infer(x, x + 0.5 * noise, "static").decided)
    assert np.mean(curves, axis=0).min() >= 0.6
    assert np.mean(lines) <= 0.1


@pytest.mark.parametrize("shocks", [lambda rng: rng.standard_t(3, (2, 1000)), lambda rng: rng.random((2, 1000))])
def test_shocks_that_are_not_gaussian_orient_a_straight_link_within_a_sample(shocks):
    found = answers(lambda rng: [[1, 0], [0.6, 1]] @ shocks(rng))
    assert share(found, "x->y") >= 0.7
    assert share(found, "y->x") <= 0.1


def fork(rng, bend=lambda z: z, noise=0.0, link=0.0, lags=(1, 3)):
    z = relaxation(rng, 0.8)
    x = relaxation(rng, 0.4, bend(late(z, lags[0])))
    y = relaxation(rng, 0.4, bend(late(z, lags[1])) + link * late(x, 1))
    return x, y, relaxation(rng), z + noise * rng.standard_normal(N)


@pytest.mark.parametrize("options", [{}, {"bend": np.square}, {"noise": 0.5}, {"lags": (5, 60)}], ids=str)
def test_a_recorded_driver_explains_the_link_away(options):
    found = answers(lambda rng: fork(rng, **options))
    assert share(found, "common") >= 0.9
    assert np.mean([each.details.get("driver") == 1 for each in found]) >= 0.8
    assert not any("controlled_0" in each.details for each in found)


def test_a_link_that_shares_a_driver_is_kept():
    found = answers(lambda rng: fork(rng, link=0.6))
    assert share(found, "x->y") >= 0.8
    assert np.mean([each.lag == 1 and "controlled_1" in each.details for each in found]) >= 0.8


def test_what_a_noisy_driver_leaves_is_in_phase_and_a_link_is_not():
    def score(seed, link):
        x, y, _, z = map(standardised, fork(np.random.default_rng(seed), noise=1.0, link=link))
        rest = Controlled.of(x, y, [Column(0, z, (1, 3))], Stretches.of(N))
        remainder = Link(rest.x, rest.y)
        assert remainder.p_value < 0.05
        return rest.out_of_phase(remainder)

    assert abs(np.median([score(seed, 0.0) for seed in range(8)])) < 2
    assert np.median([score(seed, -0.6) for seed in range(8)]) > 10


def test_a_plain_autoregression_gets_its_arrow_and_a_hidden_fork_of_two_seldom_does():
    def link(rng):
        x = relaxation(rng, 0.5)
        return x, relaxation(rng, 0.5, 0.5 * late(x, 1))

    assert share(answers(link, 20), "x->y") >= 0.75
    assert np.mean([each.decided for each in answers(lambda rng: fork(rng)[:2], 20)]) <= 0.3


def test_a_mediator_is_named_and_a_collider_is_left_out():
    def draw(rng):
        x = relaxation(rng)
        between = relaxation(rng, 0.3, late(x, 1))
        y = relaxation(rng, 0.3, late(between, 2))
        return x, y, relaxation(rng, 0.3, late(x, 1) + late(y, 1)), between

    found = answers(draw)
    assert share(found, "x->y") >= 0.8
    assert np.mean([each.details.get("mediator") == 1 and "collider_0" in each.details for each in found]) >= 0.7
    assert not any("controlled_0" in each.details for each in found)


def test_copies_and_irrelevant_columns_change_nothing():
    same = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = relaxation(rng, 0.9)
        y = late(x, 2) + 2 * rng.standard_normal(N)
        copies = [each + level * rng.standard_normal(N) for each in (x, y) for level in (0, 0.01, 0.3, 1)]
        given = np.column_stack([*copies, np.ones(N), np.arange(N), *(relaxation(rng) for _ in range(10))])
        alone, beside = bench.infer(x, y), bench.infer(x, y, given=given)
        same.append((beside.relation, beside.confidence) == (alone.relation, alone.confidence))
    assert np.mean(same) >= 0.9


def test_of_two_columns_that_are_much_alike_only_the_driver_explains_the_link():
    def draw(rng):
        warmth = 9 * np.sin(2 * np.pi * np.arange(N) / 365) + 2 * relaxation(rng, 0.7)
        return 8 * warmth + 12 * rng.standard_normal(N), rng.poisson(np.exp(1.5 + 0.06 * late(warmth, 1))), warmth

    assert share(answers(draw), "common") >= 0.8
    assert np.mean(["controlled_0" in each.details for each in answers(lambda rng: draw(rng)[::-1])]) <= 0.1


def test_its_log_odds_are_calibrated():
    datasets = "subsampled:subsample=8,noisy-cause:cause_snr_db=0,length:n=20:snr_db=30:start=running"
    odds = np.array([each.confidence for each in verdicts("auto", datasets, 60)])
    assert special.expit(np.abs(odds)).mean() == pytest.approx(np.mean(odds > 0), abs=0.1)


def test_the_explanation_adds_up():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 500, 10)
    found = bench.infer(y, x, explain=True)
    support = sum(value for name, value in found.details.items() if name.startswith("support_"))
    assert support == pytest.approx(-found.confidence) == found.backward - found.forward


def test_a_very_long_record_is_judged_by_stretches_from_all_over_it(monkeypatch):
    monkeypatch.setattr(verdict, "MAX_SAMPLES", 4096)
    x, noise = np.random.default_rng(0).standard_normal((2, 50_000))
    found = bench.infer(x, late(x, 4) * (np.arange(50_000) > 25_000) + noise)
    assert (found.relation, found.lag) == ("x->y", 4)
    assert "4,096 of the 50,000 samples" in found.note


@settings(max_examples=30)
@given(seed=st.integers(0, 999), lengths=st.lists(st.integers(1, 40), min_size=1, max_size=12), lag=st.integers(0, 5))
def test_any_breaks_give_a_verdict(seed, lengths, lag):
    z, first, second = np.random.default_rng(seed).standard_normal((3, sum(lengths) + 1))
    found = verdict.auto(z + 0.1 * first, late(z, lag) + 0.1 * second, given=z[:, None], breaks=np.cumsum(lengths))
    assert np.isfinite(found.confidence)


def test_on_the_measured_pairs(real_data):
    methods = "auto,innovations,granger-fast,sic,sic-whitened,stability,stability-noisy,granger-reversed,phase-slope"
    board = bench.leaderboard(bench.run(methods, "measured-core", jobs=1))
    assert not board["failed"].any()
    assert board.loc["granger-fast", "accuracy"] == pytest.approx(0.93, abs=0.02)
    assert board.loc[["auto", "innovations"], "accuracy"].min() >= 0.94
    assert board.loc["auto", "coverage"] >= 0.6
    assert board.loc["auto", "decided_wrong"] <= 0.03
