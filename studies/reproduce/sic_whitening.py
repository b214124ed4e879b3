"""The SIC paper's Figures 4 and 8: hippocampal field potentials, before and after whitening."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy import signal, stats

import bench

from .claims import Claim, Findings, panels, spread

SEGMENT, HERTZ, ELECTRODE_PAIRS = 1000, 1252, 32
METHODS = [f"sic:segment={SEGMENT}", f"sic-whitened:segment={SEGMENT}"]
STAGES = ("before", "after")


def whitening(seeds: int) -> Findings:
    """On hc-3 if it is in the data folder, and otherwise on simulated field potentials."""
    try:
        first_windows = list(bench.pairs("hc3:per_shank=2:windows=1"))
    except bench.InputError:
        dataset = "field-potential-sim:conduction=0.1"
        vary = {"electrodes": range(ELECTRODE_PAIRS)}
        cube = bench.run(METHODS, dataset, trials=seeds, vary=vary, cache=False)
        ratios = np.array([cube["forward"], cube["backward"]])
        return _findings(list(bench.pairs(dataset, vary=vary)), ratios).on_stand_in(
            "the simulation field-potential-sim"
        )
    # The longest recording, which is the papers' sleep session. Its trials run by pair of electrodes, then by window.
    cube = bench.run(METHODS, "hc3:per_shank=2", cache=False)
    cube = cube.isel(condition=int(cube["linked"].sum("trial").to_numpy().argmax()))
    electrodes = [pair for pair in first_windows if pair.system == cube["system"].item()]
    return _findings(electrodes, np.array([cube["forward"], cube["backward"]]).reshape(2, 2, len(electrodes), -1))


def _findings(pairs: Sequence[bench.Pair], ratios: bench.Array) -> Findings:
    """`ratios` runs by direction, by stage, by pair of electrodes and by window."""
    forward, backward = ratios
    before, after = accuracy = 100 * (forward > backward).mean(axis=2)
    widths = [stats.iqr(np.log(stage), nan_policy="omit") for stage in forward]
    p_value = float(stats.wilcoxon(after, before, alternative="greater").pvalue) if np.any(after != before) else 1.0
    below = float(np.mean(backward[1] < 1))
    claims = [
        Claim(
            "Figure 4: whitening narrows the forward ratio (quartile range of its logarithm)",
            "narrower",
            f"{widths[0]:.2f} → {widths[1]:.2f}",
            bool(widths[1] < widths[0]),
        ),
        Claim("Figure 4: after whitening, the backward ratio is under 1", "always", f"{below:.1%}", below == 1),
        Claim(
            "Figure 8: mean accuracy before whitening (within 3 points)",
            "69.0%",
            f"{before.mean():.1f}%; by pair {spread(before)}",
            bool(abs(before.mean() - 69) < 3),
        ),
        Claim(
            "Figure 8: mean accuracy after whitening (within 3 points)",
            "82.8%",
            f"{after.mean():.1f}%; by pair {spread(after)}",
            bool(abs(after.mean() - 82.8) < 3),
        ),
        Claim("Figure 8: the gain is significant (signed ranks)", "p < 1e-25", f"p = {p_value:.1g}", p_value < 0.05),
    ]
    figure, (axes,) = panels(1)
    axes.boxplot(list(accuracy), tick_labels=[f"{stage} whitening" for stage in STAGES])
    axes.set(title="SIC by pair of electrodes", ylabel="right direction, % of windows")
    return Findings(claims, {"sic-figure-4": _figure_4(pairs, ratios), "sic-figure-8": figure})


def _figure_4(pairs: Sequence[bench.Pair], ratios: bench.Array) -> Figure:
    series = np.array([[pair.cause, pair.effect] for pair in pairs])
    frequencies, spectra = signal.welch(series / series.std(axis=2, keepdims=True), HERTZ, nperseg=SEGMENT)
    figure, axes = panels(4)
    causes = spectra[:: max(1, len(pairs) // 6), 0]
    for index, (stage, shown) in enumerate(zip(STAGES, (causes, causes / spectra.mean(axis=(0, 1))), strict=True)):
        axes[index].semilogy(frequencies[1:], shown[:, 1:].T, linewidth=0.5)
        axes[index].set(title=f"({'ab'[index]}) Causes' spectra {stage} whitening", xlabel="Hz")
        for direction, label, line in ((0, "true direction", "-"), (1, "other direction", "--")):
            values = np.clip(ratios[direction, index].ravel(), 0.01, 100)
            axes[2 + index].hist(values, np.geomspace(0.01, 100, 61), histtype="step", label=label, linestyle=line)
        axes[2 + index].set(
            title=f"({'cd'[index]}) Ratios {stage} whitening", xlabel="ρ", xscale="log", ylabel="windows"
        )
        axes[2 + index].legend()
    return figure
