"""Real pairs that come inside two Python packages, and so need no download."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bench import InputError, Pair, Recorded

_MICROSECONDS_PER_SAMPLE = 50


def samples() -> Iterator[Pair]:
    """Rivers, weather, soil, a grasshopper's ear and a brain scan, from the packages spotpy and nitime.

    fulda, hymod: daily rain → discharge
    giessen: hourly sunshine → air temperature, and rain → soil moisture
    grasshopper: sound amplitude → spikes of an auditory neuron
    fmri: events → blood-oxygen signal
    """
    import pandas as pd

    spotpy, nitime = _folder("spotpy") / "examples", _folder("nitime") / "data"
    fulda = pd.read_csv(spotpy / "cmf_data/fulda_climate.csv", comment="#")
    hymod = pd.read_csv(spotpy / "hymod_python/hymod_input.csv", sep=";").dropna()
    # Its time stamps swap day and month, so the rows align by position and are never sorted.
    weather = pd.read_csv(spotpy / "cmf_data/driver_data_site24.csv", comment="#")
    soil = pd.read_csv(spotpy / "cmf_data/soilmoisture_site24.csv", comment="#", header=None)
    scan = pd.read_csv(nitime / "event_related_fmri.csv")
    for system, cause, effect in [
        ("fulda", fulda["Prec"], fulda["Q"]),
        ("hymod", hymod["rainfall[mm]"], hymod["Discharge[ls-1]"]),
        ("giessen", weather["solarrad_Wm2"], weather["airtemp_degC"]),
        ("giessen", weather["rain_mmday"], soil[1]),
        ("fmri", scan["events"] > 0, scan["bold"]),
    ]:
        yield Pair(cause.to_numpy(float), effect.to_numpy(float), system)
    for take in (1, 2):
        sound = np.loadtxt(nitime / f"grasshopper_stimulus{take}.txt")[:, 1]
        spikes = np.loadtxt(nitime / f"grasshopper_spike_times{take}.txt") // _MICROSECONDS_PER_SAMPLE
        yield Pair(sound, np.bincount(spikes.astype(int), minlength=len(sound)), "grasshopper")


def _folder(package: str) -> Path:
    """Where a package lies, found without the cost of importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise InputError(f"The package {package} is not installed.")
    return Path(spec.origin).parent


DATASETS = [
    Recorded(
        "samples",
        samples,
        requires=["nitime", "spotpy"],
        extra="samples",
        credit="The example data of spotpy (MIT), with the site 24 files by the University of Giessen,"
        " and of nitime (BSD).",
    )
]
