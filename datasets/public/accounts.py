"""The papers' two data sets that need an account, read from folders that the user fills."""

import csv
import itertools
from collections.abc import Iterator
from typing import Annotated
from xml.etree import ElementTree

import numpy as np

from bench import Between, InputError, Pair, Recorded, data_folder

from .supplied import beside, found

Count = Annotated[int, Between(1)]

WINDOW_SECONDS = 2
_ACCOUNT = "The data needs an account at {}. `bench list {}` says which files to put there."
# The regions of the shanks on the day that the SIC papers used, for want of the metadata tables.
_KNOWN_DAY, _KNOWN_REGIONS = "2006-4-9_", ["CA1"] * 4 + ["CA3"] * 4


def connectomics(neurons: tuple[Count, Count] | None = None) -> Iterator[Pair]:
    """ChaLearn's simulated calcium imaging: one pair for each link that runs one way only.

    Put fluorescence_NAME.txt and network_NAME.txt in the data folder's connectomics/. A recording without a
    network, such as the challenge's valid and test, is left out.

    neurons: only the link between these two, counted from 1, as in 1..11.
    """
    import pandas as pd

    paths = found(
        "connectomics",
        "fluorescence_*.txt",
        _ACCOUNT.format("https://www.kaggle.com/c/connectomics/data", "connectomics"),
    )
    # If no recording has its network, the first one's is asked for.
    labelled = [path for path in paths if path.with_name(path.name.replace("fluorescence", "network", 1)).is_file()]
    for path in labelled or paths:
        name = path.stem.removeprefix("fluorescence_")
        wiring = np.loadtxt(beside(path, f"network_{name}.txt"), delimiter=",", ndmin=2)
        # A weight of -1 is a blocked link, which is no link.
        links = {(int(source), int(target)) for source, target, weight in wiring if weight > 0}
        traces = pd.read_csv(path, header=None).to_numpy(float).T
        for source, target in sorted(links):
            if (target, source) not in links and (neurons is None or {source, target} == set(neurons)):
                yield Pair(traces[source - 1], traces[target - 1], name)


def hc3(per_shank: Count = 1, windows: Count = 300) -> Iterator[Pair]:
    """Rat hippocampus from CRCNS hc-3: field potentials from CA3 to CA1, in windows of 2 s.

    Put each recording's .eeg and .xml in the data folder's hc3/. For days other than 2006-4-9, add
    hc3-session.csv and hc3-epos.csv, which say where the shanks were.

    per_shank: channels taken from each shank. The papers take all 8.
    windows: windows for each pair of channels, from the start.
    """
    for path in found("hc3", "*.eeg", _ACCOUNT.format("https://crcns.org/data-sets/hc/hc-3", "hc3")):
        layout = ElementTree.parse(beside(path, f"{path.stem}.xml"))
        channels = int(layout.findtext("acquisitionSystem/nChannels", "0"))
        sample = np.dtype(f"<i{int(layout.findtext('acquisitionSystem/nBits', '16')) // 8}")
        length = round(WINDOW_SECONDS * float(layout.findtext("fieldPotentials/lfpSamplingRate", "0")))
        if not channels or not length or path.stat().st_size % (channels * sample.itemsize):
            raise InputError(f"{path} does not fit the number of channels and the sampling rate in its .xml.")
        signals = np.asarray(np.memmap(path, sample, "r")).reshape(-1, channels)
        regions: dict[str, list[int]] = {"CA3": [], "CA1": []}
        shanks = layout.findall("anatomicalDescription/channelGroups/group")
        for region, shank in zip(_regions(path.stem), shanks, strict=False):
            working = [int(channel.text or "") for channel in shank.iter("channel") if channel.get("skip") != "1"]
            regions.setdefault(region, []).extend(working[:per_shank])
        starts = range(0, min(windows, len(signals) // length) * length, length)
        for cause, effect, start in itertools.product(regions["CA3"], regions["CA1"], starts):
            yield Pair(signals[start : start + length, cause], signals[start : start + length, effect], path.stem)


def _regions(recording: str) -> list[str]:
    """The brain region of each shank. It differs from day to day, so it is never assumed."""
    tables = [data_folder() / "hc3" / f"hc3-{name}.csv" for name in ("session", "epos")]
    if all(table.is_file() for table in tables):
        recordings, positions = (list(csv.reader(table.read_text().splitlines())) for table in tables)
        days = [row[1] for row in recordings if row[2:3] == [recording]]
        for row in positions:
            if row and row[0] in days:
                return row[2:]
    if recording.startswith(_KNOWN_DAY):
        return _KNOWN_REGIONS
    raise InputError(f"Which shanks of {recording} are in CA3? That needs its rows in {tables[0]} and {tables[1]}.")


DATASETS = [
    Recorded(
        "connectomics",
        connectomics,
        on_request=True,
        credit="The ChaLearn connectomics challenge, by Olav Stetter, Javier Orlandi and others, under Kaggle's rules.",
    ),
    Recorded("hc3", hc3, on_request=True, credit="The Buzsáki laboratory, data set hc-3 of CRCNS.org."),
]
