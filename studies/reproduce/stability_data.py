"""The stability paper's experiments on data. It states η for none of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import bench

from .claims import Claim, Findings, columns, spread, usually, value
from .rivals import granger_claims, sic_claims

ROBOT_BOUNDS = (0.05, 0.08, 0.1, 0.13, 0.16, 0.2)


def _first(dataset: str, n: int, system: str | None = None) -> list[bench.Pair]:
    """The first `n` samples of a dataset's first pair, or nothing if its files cannot be had."""
    try:
        pair = next(pair for pair in bench.pairs(dataset) if system in (None, pair.system))
    except bench.InputError:
        return []
    return [bench.Pair(pair.cause[:n], pair.effect[:n])]


def _missing(dataset: str) -> Findings:
    return Findings(
        [Claim("All of this experiment", "", "", None, f"the data is missing; `bench fetch {dataset}` says more")]
    )


def _claims(
    pairs: Sequence[bench.Pair], gains: tuple[float, float], granger: tuple[float, float], sic: tuple[float, float]
) -> Findings:
    forward, backward = columns(pairs, "stability-noisy", window=len(pairs[0].cause), scale="none")
    claims = [
        usually("The direction is right, with η estimated", "yes", backward > forward),
        value("Forward γ", gains[0], forward, 0.1),
        value("Backward γ", gains[1], backward, 0.1)
        if np.isfinite(gains[1])
        else Claim("Backward γ", "∞", spread(backward), bool(np.median(backward) > 1e5)),
    ]
    return Findings([*claims, *granger_claims(pairs, granger), *sic_claims(pairs, sic)])


def robot_arm(seeds: int) -> Findings:
    """DaISy's robot arm, rows 1 to 100."""
    if not (pairs := _first("daisy", 100, "robot_arm")):
        return _missing("daisy")
    gains = {
        eta: np.ravel(columns(pairs, "stability-noisy", window=100, scale="none", eta=eta)) for eta in ROBOT_BOUNDS
    }
    wrong = [f"{eta:g}" for eta, (forward, backward) in gains.items() if forward >= backward]
    chosen = "η = 0.13 was chosen to fit, and 5% is allowed"
    sic = np.ravel(columns(pairs, "sic"))
    claims = [
        replace(value("Forward γ", 4.88, gains[0.13][0], 0.05), remark=chosen),
        replace(value("Backward γ", 12.17, gains[0.13][1], 0.05), remark=chosen),
        Claim(
            "The direction is right for η from 0.05 to 0.2",
            "robust",
            f"wrong at η = {', '.join(wrong) or 'none'}",
            not wrong,
        ),
        *granger_claims(pairs, (0.0023, 0.135)),
        *sic_claims(pairs, (0.691, 0.037)),
        Claim(
            "SIC gives the wrong direction",
            "wrong",
            "wrong" if sic[0] < sic[1] else "right",
            bool(sic[0] < sic[1]),
            "the printed ratios themselves give the right one",
        ),
    ]
    return Findings(claims)


def milk_cheese(seeds: int) -> Findings:
    """Fifty months of milk and cheese prices. The paper's own series are used if listed in dairy/paper.toml."""
    own = bench.data_folder() / "dairy" / "paper.toml"
    if not (pairs := _first(str(own) if own.is_file() else "dairy", 50)):
        return _missing("dairy")
    findings = _claims(pairs, (0.003, 77.3), (0.0352, 3.5e-7), (0.389, 0.25))
    return findings if own.is_file() else findings.on_stand_in("other US dairy prices, from December 1999")


def connectome(seeds: int) -> Findings:
    """Sixty frames of neurons 1 and 11."""
    own = _first("connectomics:neurons=1..11", 60)
    pairs = own or list(bench.pairs("calcium-sim:n=60:activity=bursts:frame_ticks=10", trials=seeds))
    findings = _claims(pairs, (35.59, np.inf), (0.0057, 0.36), (0.068, 0.479))
    return findings if own else findings.on_stand_in("the simulation calcium-sim")
