"""The built-in methods, as an ordinary plugin."""

import bench


@bench.hookimpl
def bench_methods() -> "list[bench.Method]":
    """Every built-in method. Their modules import numpy alone: scipy loads its parts on first use."""
    from . import controls, granger, graphs, innovations, panels, phase_slope, sic, transfer_entropy
    from .auto import verdict
    from .stability import iqc, noiseless, noisy

    fft, algebra, regression = ["scipy.fft"], ["scipy.linalg"], ["scipy.linalg", "scipy.special"]
    fitted = "Fitted to simulated systems only. The measured pairs were seen while it was designed."
    return [
        bench.Method("auto", verdict.auto, requires=regression + fft, routine=True, fitted=fitted),
        bench.Method(
            "innovations",
            innovations.innovations,
            requires=regression + fft,
            routine=True,
            plot=panels.lagged_dependence,
        ),
        bench.Method("sic", sic.sic, requires=fft, routine=True, plot=panels.spectra_and_gain),
        bench.Method("sic-whitened", sic.sic_whitened, requires=fft, prepare=sic.typical_spectrum, routine=True),
        bench.Method("stability", noiseless.stability, requires=algebra, routine=True, plot=panels.gain_growth),
        bench.Method("stability-noisy", noisy.stability_noisy, requires=algebra + fft, routine=True),
        bench.Method("stability-iqc", iqc.stability_iqc, requires=["cvxpy"]),
        bench.Method("granger", granger.granger, requires=["statsmodels.tsa.stattools"]),
        bench.Method("granger-fast", granger.granger_fast, requires=regression, routine=True),
        bench.Method("granger-reversed", granger.granger_reversed, requires=regression),
        bench.Method("transfer-entropy", transfer_entropy.transfer_entropy, requires=["scipy.spatial"]),
        bench.Method("phase-slope", phase_slope.phase_slope, requires=fft, routine=True),
        *graphs.METHODS,
        *controls.METHODS,
    ]
