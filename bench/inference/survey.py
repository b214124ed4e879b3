"""Asking one method about every two series of a file."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..contract import Verdict
from ..errors import InputError
from ..plugins.calling import Choice
from ..reading.series import PairReader
from ..scoring.uncertainty import LEVEL, holm
from .answers import Answer, ask, takes_others
from .long_work import check_pairwise, mapped

Places = tuple[int, int]
_MAX_NOTES = 8


@dataclass(frozen=True)
class Survey:
    """One method's answers on many pairs, with p-values that are corrected for their number.

    `conditioned` says whether the pairs were judged given other series, and `skipped` why some were not judged.
    """

    answers: list[Answer]
    conditioned: bool
    skipped: list[str]

    @property
    def notes(self) -> list[str]:
        """What was done to the file. Each pair has its own gaps, so only the most frequent notes are kept."""
        counts = Counter(note for answer in self.answers for note in answer.notes)
        untested = [
            f"{' and '.join(answer.names)} could not be judged. {answer.verdict.note}"
            for answer in self.answers
            if math.isnan(answer.verdict.p_value) and answer.verdict.note
        ]
        notes = []
        for kind in ([note for note, _ in counts.most_common()], untested + self.skipped):
            more = len(kind) - _MAX_NOTES
            notes += kind[:_MAX_NOTES] + [f"There are {more:,} more notes of this kind."] * (more > 0)
        return notes

    @staticmethod
    def shows_link(answer: Answer) -> bool:
        """Whether anything significant remains of an answer after the correction."""
        return answer.verdict.p_value < LEVEL or answer.verdict.relation == "common"

    def as_json(self) -> dict[str, Any]:
        """The table for a program."""
        return {"correction": "holm", "pairs": [answer.as_json() for answer in self.answers]}


def survey(reader: PairReader, choice: Choice, offered: Sequence[int]) -> Survey:
    """Judge each pair, given those of the series at the places `offered` that may matter to it.

    Each pair is first judged alone. If that link survives Holm's correction, the pair is judged again, given the series
    that are linked to both of its own, since no other can drive both or lie between them. The larger of the two
    p-values is corrected again, so an arrow stands only if the link is significant both with and without those series.
    """
    count = len(reader.names)
    check_pairwise(count, "--all-pairs")
    answers, skipped = _judged(
        reader, choice, [(i, j, []) for i, j in itertools.combinations(range(count), 2)], "Pairs"
    )
    if not answers:
        raise InputError(skipped[0])
    alone, adjacent = _p_values(answers), np.zeros((count, count), bool)
    adjacent[tuple(np.transpose(list(answers)))] = alone < LEVEL
    adjacent |= adjacent.T
    linked = set(itertools.compress(answers, holm(alone) < LEVEL))
    conditioned = takes_others(choice) and bool(offered) and count > 2
    jobs = [
        (i, j, others)
        for i, j in sorted(linked)
        if conditioned and (others := [place for place in offered if adjacent[place, i] and adjacent[place, j]])
    ]
    answers |= _judged(reader, choice, jobs, "Linked pairs, given the other columns")[0]
    corrected = holm(np.maximum(alone, _p_values(answers))).tolist()
    for (pair, answer), p_value in zip(answers.items(), corrected, strict=True):
        verdict = answer.verdict
        # A common driver is named because the link goes once it is controlled for, so there the first test counts.
        if not (pair in linked if verdict.relation == "common" else p_value < LEVEL):
            verdict = _withdrawn(verdict)
        if not math.isnan(answer.verdict.p_value):
            verdict = replace(verdict, p_value=p_value)
        answer.verdicts[choice.label] = verdict
    return Survey(list(answers.values()), conditioned, skipped)


def _judged(
    reader: PairReader, choice: Choice, jobs: list[tuple[int, int, list[int]]], title: str
) -> tuple[dict[Places, Answer], list[str]]:
    """The answer for each job's pair given its further series, and a note on each pair that has too few rows."""

    def judge(job: tuple[int, int, list[int]]) -> Answer | str:
        try:
            recording = reader.pair(*job)
        except InputError as error:
            return f"{reader.names[job[0]]} and {reader.names[job[1]]} could not be judged. {error}"
        answer = ask(recording, [choice])
        if answer.verdict.direction != "undecided" and math.isnan(answer.verdict.p_value):
            raise InputError(f"{choice.label} gives no p-value, so it cannot be corrected for the number of pairs.")
        # The series of thousands of pairs would fill the memory, and a method cannot be sent between processes.
        emptied = replace(recording, series=np.empty((len(recording.series), 0)), times=None)
        return replace(answer, recording=emptied, choices=())

    results = dict(zip((job[:2] for job in jobs), mapped(judge, jobs, title), strict=True))
    answers = {pair: replace(each, choices=[choice]) for pair, each in results.items() if isinstance(each, Answer)}
    return answers, [each for each in results.values() if isinstance(each, str)]


def _p_values(answers: dict[Places, Answer]) -> np.ndarray:
    return np.nan_to_num([answer.verdict.p_value for answer in answers.values()], nan=1.0)


def _withdrawn(verdict: Verdict) -> Verdict:
    """The verdict with its lean, but with no claim of a link."""
    if verdict.relation in ("none", "unclear"):
        return verdict
    note = "The link is not significant among so many pairs."
    details = {name: value for name, value in verdict.details.items() if name.startswith(("controlled_", "collider_"))}
    return Verdict(verdict.confidence, verdict.forward, verdict.backward, False, note=note, details=details)
