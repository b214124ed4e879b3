"""The recordings in a user's files: a pair with its further series, all the signals, or every two of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, printable
from .files import read_table
from .messages import listed
from .recording import Recording
from .signals import Signal, at_least_two, network_recording, notes_on, pair_recording, signals_in, timeline_of
from .stretches import recording_of
from .table import Options, Table


def read_pair(
    paths: Sequence[str], x: str | None, y: str | None, options: Options, given: Sequence[str] | None = None
) -> Recording:
    """The columns `x` and `y` of one file, or `x` of a first file and `y` of a second, and then further series.

    A column may be left unnamed where only one choice remains. `given` names the further series, with or without commas
    between them. They are then needed as the pair is, and a row that lacks one is not used. If `given` is empty or
    None, all the other signals follow, apart from those that would cost the pair a row. ["none"] gives the pair alone.
    """
    return pair_in([read_table(path, options) for path in paths], x, y, options, given)


def read_signals(path: str, columns: Sequence[str] | None, options: Options) -> Recording:
    """The named `columns` of a file, or else all its signals that vary and are not too gappy."""
    return signals_of(read_table(path, options), columns, options)


class PairReader:
    """A file from which any two signals can be had, each pair on its own complete rows.

    `names` are the signals that vary, out of the named `columns` or else out of all.
    """

    def __init__(self, path: str, options: Options, columns: Sequence[str] | None = None) -> None:
        table = read_table(path, options)
        named, others = signals_in(table, table.split(columns or ()), 2, options)
        self._table, self._options, self._notes = table, options, notes_on(named or others)
        self._values = list(at_least_two(named or others, self._notes, options).items())
        self.names = [signal.name for signal, _ in self._values]

    def places(self, keys: Sequence[str]) -> list[int]:
        """Where in `names` the signals are that `keys` name, with or without commas between them."""
        signals = replace(self._table, columns=[signal.column for signal, _ in self._values])
        found = [(self._table if self._table.has(key) else signals).find(key) for key in signals.split(keys)]
        return [signals.columns.index(signals.find(column.name)) for column in found]

    def pair(self, first: int, second: int, others: Sequence[int] = ()) -> Recording:
        """Two signals by their places, and those of the `others` that fit their rows."""
        pair, further = (dict(self._values[place] for place in places) for places in ((first, second), others))
        return recording_of(timeline_of(pair, further, list(self._notes), self._options), self._options)


def pair_in(
    tables: Sequence[Table], x: str | None, y: str | None, options: Options, given: Sequence[str] | None
) -> Recording:
    """`read_pair`, for files that have been read already."""
    further = [] if [key.lower() for key in given or ()] == ["none"] else tables[0].split(given or ())
    if len(tables) == 1:
        pair, named, others = _chosen(tables[0], {"--x": x, "--y": y}, further, options)
    else:
        in_second = [key for key in further if not tables[0].matches(key) and tables[1].matches(key)]
        first = _chosen(tables[0], {"--x": x}, [key for key in further if key not in in_second], options)
        pair, named, others = _told_apart(first, _chosen(tables[1], {"--y": y}, in_second, options))
    return pair_recording(pair + named, [] if given else others, options)


def signals_of(table: Table, columns: Sequence[str] | None, options: Options) -> Recording:
    """`read_signals`, for a file that has been read already."""
    named, others = signals_in(table, table.split(columns or ()), 2, options)
    if len(named) == 1:
        raise InputError("Name at least two columns.")
    return pair_recording(named, [], options) if named else network_recording(others, options)


def _chosen(table: Table, keys: dict[str, str | None], further: list[str], options: Options) -> list[list[Signal]]:
    """The signals for the options in `keys`, those named in `further`, and all the others."""
    named = {option: key.strip() for option, key in keys.items() if key is not None}
    asked, others = signals_in(table, [*named.values(), *further], len(keys), options)
    chosen = dict(zip(named, asked, strict=False))
    if open_options := [option for option in keys if option not in named]:
        if len(others) > len(open_options):
            # A station's height, repeated in each row, is no series.
            others = [each for each in others if not _is_constant(each)]
        if len(others) != len(open_options):
            names = [signal.name for signal in [*asked, *others]]
            clocks = [signal.group.clock.name for signal in [*asked, *others] if signal.group.clock]
            timed = f", besides the time in {clocks[0]!r}" if clocks else ""
            raise InputError(
                f"{table.source} has {len(names)} numeric series{timed}: {listed(names) or 'none'}."
                f" Name the columns to use with {' and '.join(open_options)}."
            )
        chosen, others = chosen | dict(zip(open_options, others, strict=True)), []
    return [[chosen[option] for option in keys], asked[len(named) :], others]


def _is_constant(signal: Signal) -> bool:
    cells = signal.column.cells
    return len(set(cells.array[:100].dropna())) < 2 and cells.nunique() < 2


def _told_apart(first: list[list[Signal]], second: list[list[Signal]]) -> list[list[Signal]]:
    """The signals of two files together, with the file's name wherever a column's name does not tell them apart."""
    pair = first[0] + second[0]
    sources = [printable(signal.group.table.source) for signal in pair]
    stems = [Path(source).stem for source in sources]
    stems = stems if stems[0] != stems[1] else sources
    shared = set.intersection(*({each.name for signals in file for each in signals} for file in (first, second)))
    taken: set[str] = set()

    def renamed(signal: Signal, stem: str) -> Signal:
        name = signal.name
        if signal in pair and (pair[0].name == pair[1].name or signal.column.is_nameless) and stems[0] != stems[1]:
            name = stem
        elif signal not in pair and name in shared:
            name = f"{stem} {name}"
        while name in taken:
            name += "′"
        taken.add(name)
        return replace(signal, name=name)

    return [
        [renamed(signal, stem) for stem, signals in zip(stems, both, strict=True) for signal in signals]
        for both in zip(first, second, strict=True)
    ]
