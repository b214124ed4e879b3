"""The SIC paper's theorems, by simulation."""

import math

import numpy as np

import bench

from .claims import Claim, Findings, band, columns, panels, spread, usually

_GRID = 8192


def _gains(taps: int, count: int) -> bench.Array:
    """|h|² of spherically symmetric filters of unit energy, as rows, at evenly spread frequencies."""
    filters = np.random.default_rng(taps).standard_normal((count, taps))
    filters /= np.linalg.norm(filters, axis=1, keepdims=True)
    return np.asarray(np.abs(np.fft.fft(filters, _GRID)) ** 2)


def _details(dataset: str, seeds: int, name: str) -> tuple[bench.Array, bench.Array]:
    """forward × backward, and one of SIC's diagnostics."""
    verdicts = [
        bench.infer(pair.cause, pair.effect, "sic", diagnostics=True) for pair in bench.pairs(dataset, trials=seeds)
    ]
    return np.array([each.forward * each.backward for each in verdicts]), np.array(
        [each.details[name] for each in verdicts]
    )


def concentration(seeds: int) -> Findings:
    """Theorem 2, with exact spectra: an AR(1) cause with pole 0.5."""
    spectrum = 1 / np.abs(np.fft.fft([1, -0.5], _GRID)) ** 2
    spectrum /= spectrum.mean()
    lengths = np.array([10, 40, 160, 640])
    errors = np.array([np.abs(_gains(taps, min(10 * seeds, 2000)) @ spectrum / _GRID - 1) for taps in lengths.tolist()])
    # The ε at which the theorem promises 95%.
    bounds = 8 * np.sqrt(math.log(2 / 0.05) / lengths**3.0) * spectrum.max()
    slope = float(np.polyfit(np.log(lengths), np.log(np.median(errors, axis=1)), 1)[0])
    figure, (axes,) = panels(1)
    axes.loglog(lengths, np.quantile(errors, 0.95, axis=1), marker="o", label="simulated")
    axes.loglog(lengths, bounds, "--", marker="s", label="Theorem 2's bound")
    axes.set(title="The forward ratio's distance from 1", xlabel="taps m", ylabel="95th percentile")
    axes.legend()
    claims = [
        Claim("The forward ratio concentrates at 1: |ρ − 1| at m = 640", "→ 0", spread(errors[-1]), slope < -0.25),
        Claim("Its spread falls as this power of m", "-1.5", f"{slope:.2f}", abs(slope + 1.5) < 0.2),
        usually("At m = 640, 95% of filters lie inside the bound", "95%", errors[-1] <= bounds[-1]),
    ]
    return Findings(claims, {"sic-concentration": figure})


def forward_backward(seeds: int) -> Findings:
    """Proposition 2."""
    products, _ = _details("fir:taps=20:cause=arma:start=running", seeds, "equation_11_bound")
    claims = [usually("forward × backward < 1, with 20 taps", "always", products < 1, 1.0)]
    products, bounds = _details("fir:taps=2:cause=arma:start=running", seeds, "equation_11_bound")
    applies = np.isfinite(bounds)
    claims.append(
        usually(
            "Equation 11's bound holds where it applies, with 2 taps",
            "always",
            products[applies] <= bounds[applies],
            1.0,
        )
    )
    for taps in (8, 20):
        share = np.mean(_gains(taps, min(10 * seeds, 2000)).max(axis=1) < 2)
        remark = "elsewhere the bound is not applicable"
        claims.append(
            Claim(
                f"Its condition, a gain under twice its mean, with {taps} taps",
                "assumed",
                f"met by {share:.1%}",
                bool(share >= 0.95),
                remark,
            )
        )
    return Findings(claims)


def identifiability(seeds: int) -> Findings:
    """Theorem 3 and Lemma 1, with estimated spectra from 20,000 samples."""
    lengths = [2, 8, 32, 128]
    ratios = np.array(
        [
            columns(bench.pairs(f"fir:n=20000:taps={taps}:cause=arma:start=running", trials=seeds), "sic", segment=2048)
            for taps in lengths
        ]
    )
    figure, (left, right) = panels(2)
    band(left, lengths, ratios[:, 0], "true direction")
    band(left, lengths, ratios[:, 1], "other direction")
    left.set(title="The two ratios", xlabel="taps m", ylabel="ρ, median and quartiles", xscale="log")
    left.legend()
    right.semilogx(lengths, 100 * (ratios[:, 0] > ratios[:, 1]).mean(axis=1), marker="o")
    right.set(title="The right direction", xlabel="taps m", ylabel="%", ylim=(0, 103))
    forward, backward = ratios[-1]
    # Exact, since estimated spectra fill in the notches that make the product small.
    products = [np.median(1 / np.mean(1 / _gains(taps, min(10 * seeds, 2000)), axis=1)) for taps in lengths]
    claims = [
        usually("As printed: forward < backward for long filters (m = 128)", "→ 100%", forward < backward),
        usually("As meant: forward > backward for long filters", "→ 100%", forward > backward),
        Claim(
            "Lemma 1: forward × backward falls with m, on exact spectra",
            "→ 0",
            f"{products[0]:.2f} at m = 2, {products[-1]:.2f} at 128",
            bool(np.all(np.diff(products) < 0)),
        ),
    ]
    return Findings(claims, {"sic-identifiability": figure})


def decimation(seeds: int) -> Findings:
    """Theorem 4, beside Granger's test, with 200 taps."""
    factors, ratios = [1, 2, 4, 8, 16, 32, 64, 128], []
    right: dict[str, list[np.ndarray]] = {"sic": [], "granger-fast": []}
    for factor in factors:
        pairs = list(bench.pairs(f"decimated:n=32000:decimate={factor}:start=running", trials=seeds))
        for method, outcomes in right.items():
            forward, backward = columns(pairs, method)
            outcomes.append(forward > backward)
            ratios += [forward] * (method == "sic")
    figure, (left, second) = panels(2)
    band(left, factors, ratios, "true direction")
    left.set(title="The forward ratio", xlabel="decimation factor", ylabel="ρ, median and quartiles", xscale="log")
    for (method, outcomes), marker in zip(right.items(), "os", strict=True):
        second.semilogx(factors, 100 * np.mean(outcomes, axis=1), marker=marker, label=method)
    second.set(title="The right direction", xlabel="decimation factor", ylabel="%", ylim=(0, 103))
    second.legend()
    sic, granger = (np.mean(outcomes[4:], axis=1) for outcomes in right.values())
    claims = [
        Claim(
            "The forward ratio stays near 1, at factor 8",
            "≈ 1",
            spread(ratios[3]),
            bool(abs(np.median(ratios[3]) - 1) < 0.1),
        ),
        usually("SIC is still right at factor 8", "robust", right["sic"][3]),
        Claim(
            "It deteriorates as the factor grows",
            "yes",
            f"{sic[0]:.0%} at 16, {sic[-1]:.0%} at 128",
            bool(sic[-1] < sic[0]),
        ),
        Claim(
            "Decimation spoils Granger more (mean over factors 16 to 128)",
            "yes",
            f"SIC {sic.mean():.0%}, Granger {granger.mean():.0%}",
            bool(granger.mean() < sic.mean()),
        ),
    ]
    return Findings(claims, {"sic-decimation": figure})


def equation_9(seeds: int) -> Findings:
    """The irregularities add up."""
    _, errors = _details("fir:taps=20:cause=arma:start=running", seeds, "equation_9_error")
    return Findings([Claim("The two sides of equation 9 differ by", "0", spread(errors), bool(errors.max() < 1e-10))])
