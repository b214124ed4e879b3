import warnings

import cvxpy as cp
import numpy as np
import pytest
from scipy import linalg, signal
from support import unstable_inverse_fir, verdicts

import bench


def lower(series):
    return linalg.toeplitz(series, np.zeros(len(series)))


def all_pass(x, pole=0.9):
    return signal.lfilter([-pole, 1], [1, -pole], x)


def decided_wrong(found):
    return np.mean([verdict.direction == "y->x" for verdict in found])


@pytest.mark.parametrize("n", [30, 100, 200])
def test_noiseless_records_at_rest_all_lean_right(n):
    rng, decided = np.random.default_rng(n), []
    for _ in range(200):
        x, y, taps = unstable_inverse_fir(rng, n)
        for effect, norm in ((y, np.abs(np.fft.rfft(taps, 8192)).max()), (all_pass(x), 1), (np.r_[0, x[:-1]], 1)):
            verdict = bench.infer(x, effect, "stability", window=n)
            assert verdict.confidence > 0
            assert verdict.forward * (effect @ effect) / (x @ x) <= norm**2 * (1 + 1e-4)
            decided += [verdict.decided] * (effect is y)
    assert np.mean(decided) >= 0.9


def test_closed_forms():
    impulse, noise = np.r_[1, 0.3, np.zeros(28)], np.random.default_rng(0).standard_normal(30)
    verdict = bench.infer(impulse, all_pass(impulse), "stability", scale="none")
    assert (verdict.forward, verdict.backward) == pytest.approx((1, 0.9**-60))
    assert verdict.confidence == pytest.approx(-60 * np.log(0.9))
    assert bench.infer(noise, all_pass(noise), "stability", scale="none").direction == "x->y"
    delay = bench.infer(noise, 3 * np.r_[0, noise[:-1]], "stability", scale="none")
    assert delay.forward == pytest.approx(9)
    assert delay.backward > 1e12


def test_equals_the_papers_eigenproblem_where_that_is_well_conditioned():
    x, y = np.random.default_rng(0).standard_normal((2, 12)) + np.r_[6, np.zeros(11)]
    expected = linalg.eigh(lower(y).T @ lower(y), lower(x).T @ lower(x), eigvals_only=True)[-1]
    assert bench.infer(x, y, "stability", scale="none").forward == pytest.approx(expected)


def test_dc_scaling_divides_by_the_gain_at_zero_frequency():
    x = 5 + np.random.default_rng(0).standard_normal(4000)
    y = signal.lfilter([1, 2], 1, x)
    plain, scaled = (bench.infer(x, y, "stability", scale=scale) for scale in ("none", "dc"))
    assert plain.forward / scaled.forward == pytest.approx(9, rel=0.01)
    assert scaled.backward / plain.backward == pytest.approx(9, rel=0.01)


def test_shared_silence_is_skipped_and_a_constant_window_is_undecided():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 100)
    silence = np.zeros(150)
    assert bench.infer(np.r_[silence, x], np.r_[silence, y], "stability") == bench.infer(x, y, "stability")
    assert "constant" in bench.infer(np.r_[silence + 1, x], np.r_[silence, y], "stability").note


def test_an_offset_is_not_mistaken_for_a_stable_response():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 100, run_in=50)
    assert not bench.infer(x, y + 500, "stability").decided


@pytest.mark.parametrize("method", ["stability", "stability-noisy"])
@pytest.mark.parametrize("dataset", ["arma:phase=minimum:start=rest", "fir:taps=8:cause=white:start=running"])
def test_seldom_decides_wrongly_outside_its_assumptions(method, dataset):
    assert decided_wrong(verdicts(method, dataset, 30)) <= 0.05


def test_noisy_orients_and_decides_at_20_db():
    rng = np.random.default_rng(0)
    found = [bench.infer(*unstable_inverse_fir(rng, 64, 20)[:2], "stability-noisy") for _ in range(200)]
    assert np.mean([verdict.confidence > 0 for verdict in found]) >= 0.97
    assert np.mean([verdict.decided for verdict in found]) >= 0.9


@pytest.mark.parametrize("seed", range(8))
def test_the_structured_solver_agrees_with_clarabel(seed):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(seed), 12 + 2 * seed, [40, 20, 10][seed % 3])
    ours, theirs = (bench.infer(x, y, "stability-noisy", solver=solver) for solver in ("structured", "cvxpy"))
    assert (ours.forward, ours.backward) == pytest.approx((theirs.forward, theirs.backward), rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_program_11_as_printed(seed):
    x, y = np.random.default_rng(seed).standard_normal((2, 8)) + np.r_[2.5, np.zeros(7)]
    gammas = []
    for u, v in ((x, y), (y, x)):
        noise, gamma = cp.Variable(8), cp.Variable()
        delta, cause, effect = sum(noise[lag] * np.eye(8, k=-lag) for lag in range(8)), lower(u), lower(v)
        corner = gamma * (cause.T @ cause) - effect.T @ effect - effect.T @ delta - delta.T @ effect
        block = cp.bmat([[np.eye(8), delta], [delta.T, corner]])
        with warnings.catch_warnings(action="ignore"):
            gammas.append(cp.Problem(cp.Minimize(gamma), [block >> 0, cp.abs(noise) <= 0.2]).solve(cp.CLARABEL))
    verdict = bench.infer(x, y, "stability-noisy", eta=0.2, scale="none")
    assert [verdict.forward, verdict.backward] == pytest.approx(gammas, rel=1e-4)


def test_the_noise_bounds_extremes():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(3), 40)
    covered = bench.infer(x, y, "stability-noisy", eta=100)
    assert (covered.forward, covered.backward, covered.direction) == (0, 0, "undecided")
    exact = bench.infer(x, y, "stability").forward
    for eta in (0, 1e-7):
        assert bench.infer(x, y, "stability-noisy", eta=eta).forward == pytest.approx(exact, rel=0.1)
    with pytest.raises(ValueError, match="from 2 to 400"):
        bench.infer(x, y, "stability-noisy", window=401)


def test_two_gains_at_the_ceiling_give_no_lean():
    x, y = np.random.default_rng(5).standard_normal((2, 64)) * np.r_[0.05, np.ones(63)]
    verdict = bench.infer(x, y, "stability-noisy", eta=1e-4)
    assert (verdict.confidence, verdict.decided, verdict.forward) == (0, False, 1e6)


def spike(rng, y):
    return y + np.r_[0, 0, 1.0, np.zeros(len(y) - 3)], {"eta": 0.2}


def slow_noise(rng, y):
    return y + 0.6 * np.linspace(0.5, 1, len(y)) * np.r_[0.3, 0.6, np.ones(len(y) - 2)], {
        "eta": 0.06,
        "weighting": (1, -0.95),
    }


def wandering_gain(rng, y):
    return y * (1 + 0.4 * rng.choice([-1, 1], len(y))), {"eta": 0.01, "sector": 0.4}


def clipped(rng, y):
    return np.clip(y, -0.7, 0.7), {"eta": 0.01, "saturation": True}


def early_stamp(rng, y):
    return np.r_[y[2:], 0, 0], {"eta": 0.01, "shift": 2}


def own_constraint(rng, y):
    glitch = np.arange(len(y)) == 1
    return y + 3 * glitch, {"constraint": lambda error: [cp.sum_squares(error[~glitch]) <= 1e-3]}


def rates(distort, seeds, n):
    """For stability-iqc and stability-noisy, the shares that lean rightly, are decided rightly and decided wrongly."""
    found = []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        x, y, taps = unstable_inverse_fir(rng, n)
        y, allowance = distort(rng, y / np.linalg.norm(taps))
        both = [bench.infer(x, y, "stability-iqc", scale="none", **allowance), bench.infer(x, y, "stability-noisy")]
        found.append([[each.confidence > 0, each.direction == "x->y", each.direction == "y->x"] for each in both])
    return np.mean(found, axis=0)


@pytest.mark.parametrize(
    ("distort", "decided"),
    [(spike, 0.1), (slow_noise, 0.6), (wandering_gain, 0.6), (clipped, 0.6), (early_stamp, 0.1), (own_constraint, 0.2)],
)
def test_each_quadratic_constraint_decides_more_often_than_the_plain_bound(distort, decided):
    (leans, right, wrong), (_, plain_right, _) = rates(distort, 16, 20)
    assert leans >= 0.85
    assert right >= decided
    assert right > plain_right
    assert wrong == 0


def test_the_peak_bound_in_cvxpy_is_the_noisy_test():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 20, 20)
    assert bench.infer(x, y, "stability-iqc:noise=peak").forward == pytest.approx(
        bench.infer(x, y, "stability-noisy").forward, rel=1e-4
    )
