"""The built-in methods, as an ordinary plugin."""

import bench


@bench.hookimpl
def bench_methods() -> "list[bench.Method]":
    """Every built-in method. Their modules import numpy alone: scipy loads its parts on first use."""
    from . import controls, granger, graphs, innovations, panels, phase_slope, sic, static, transfer_entropy
    from .auto import verdict
    from .stability import iqc, noiseless, noisy

    regression = ["scipy.linalg", "scipy.special"]
    # The link test needs these, and so does every method that asks it before giving an arrow.
    linking = [*regression, "scipy.fft"]
    fitted = (
        "Fitted to simulated systems only, apart from the leaderboards' generators. "
        "The leaderboards and the measured pairs were seen while it was designed."
    )
    return [
        bench.Method("auto", verdict.auto, requires=linking, routine=True, fitted=fitted, plot=panels.fitted_response),
        bench.Method(
            "innovations",
            innovations.innovations,
            requires=linking,
            routine=True,
            plot=panels.lagged_dependence,
        ),
        bench.Method("sic", sic.sic, requires=linking, routine=True, plot=panels.spectra_and_gain),
        bench.Method("sic-whitened", sic.sic_whitened, requires=linking, prepare=sic.typical_spectrum, routine=True),
        bench.Method("stability", noiseless.stability, requires=linking, routine=True, plot=panels.gain_growth),
        bench.Method("stability-noisy", noisy.stability_noisy, requires=linking, routine=True),
        bench.Method("stability-iqc", iqc.stability_iqc, requires=["cvxpy", *linking]),
        bench.Method("granger", granger.granger, requires=["statsmodels.tsa.stattools"]),
        bench.Method("granger-fast", granger.granger_fast, requires=regression, routine=True),
        bench.Method("granger-reversed", granger.granger_reversed, requires=linking),
        bench.Method("transfer-entropy", transfer_entropy.transfer_entropy, requires=["scipy.spatial", *linking]),
        bench.Method("phase-slope", phase_slope.phase_slope, requires=linking, routine=True),
        bench.Method("static", static.static, requires=linking),
        *graphs.METHODS,
        *controls.METHODS,
    ]
