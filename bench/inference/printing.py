"""Answers for the terminal."""

import json
import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import printable
from ..report.console import console, table, text
from .answers import Answer
from .network import Discovery
from .wording import arrow, disagreement, findings, headline
from .words import delay, extent, listing, percent, time_source

if TYPE_CHECKING:
    from .survey import Survey

_MAX_NAMES = 22
# A longer list of pairs leaves out those that show no link.
_MAX_UNLINKED = 45


def print_json(result: dict[str, Any], notes: Sequence[str]) -> None:
    """Strict JSON on standard output. The notes are in it, and on standard error too."""
    for note in notes:
        print(f"Note: {printable(note)}", file=sys.stderr)
    print(json.dumps(result | {"notes": list(notes)}, allow_nan=False, indent=2))


def print_answer(answer: Answer, details: bool) -> None:
    """The answer in sentences, and with `details` each method's numbers."""
    out = console()
    out.print(text(headline(answer), "bold"), soft_wrap=True)
    if answer.verdict.note:
        out.print(text(answer.verdict.note), soft_wrap=True)
    out.print()
    for topic, sentences in (findings(answer) | {"Data": extent(answer.recording)}).items():
        out.print(text("").append(f"{topic}: ", "bold").append(text(sentences)), soft_wrap=not out.is_terminal)
    _print_notes(answer.notes)
    if details:
        _print_verdicts(answer)


def print_survey(survey: "Survey") -> None:
    """A table of pairs: the arrows first, then the other links, each with the surest on top."""
    answers, label = survey.answers, survey.answers[0].choices[0].label
    order = {"x->y": 0, "y->x": 0, "both": 1, "common": 2, "unclear": 3, "none": 4}
    rows = sorted(answers, key=lambda each: (order[each.verdict.relation], -_surety(each)))
    if len(rows) > _MAX_UNLINKED:
        rows = [each for each in rows if survey.shows_link(each) or each.failed]
    cells = {
        "x": [each.names[0] for each in rows],
        "y": [each.names[1] for each in rows],
        "verdict": [_in_words(each, label, each.names) for each in rows],
        "other columns": list(map(_part_of_others, rows)),
        "delay": [delay(each.verdict.lag, each.recording) * each.verdict.decided for each in rows],
        "probability": [percent(p) if math.isfinite(p := each.verdict.probability) else "" for each in rows],
        "corrected p": [_p_value(each.verdict.p_value) for each in rows],
        "samples": [f"{len(each.recording.series):,}" for each in rows],
    }
    _print_table(f"{label} on {len(answers):,} pair{'s' * (len(answers) > 1)}, with Holm's correction", cells, words=4)
    if hidden := len(answers) - len(rows):
        _print(f"{hidden:,} other pairs show no significant link, and are listed only with --json.")
    if survey.conditioned:
        _print(
            "Each linked pair was judged given the other columns. An arrow may be indirect, or due to a hidden driver."
        )
    elif rows:
        _print("Each pair was judged alone, so a link may be indirect, or come from a common driver.")
    _print(time_source(answers[0].recording))
    _print_notes(survey.notes)


def print_discovery(discovery: Discovery) -> None:
    """A table of the links, the surest first."""
    graph, links, names = discovery.graph, discovery.links, discovery.recording.names
    cells = {"cause": [names[i] for i, _ in links], "effect": [names[j] for _, j in links]}
    if graph.lag is not None:
        cells["delay"] = [delay(graph.lag[link], discovery.recording) for link in links]
    for header, values in (("strength", graph.strength), ("score", graph.score), ("p", graph.p_value)):
        cells[header] = (
            [] if values is None else [(_p_value if header == "p" else _number)(values[link]) for link in links]
        )
    _print_table(discovery.title, cells, words=2)
    linked = {place for link in links for place in link}
    if links and graph.edges is not None and len(linked) < len(names):
        _print(f"No link was found for {listing([name for place, name in enumerate(names) if place not in linked])}.")
    for sentence in filter(None, [graph.note, discovery.caveat, extent(discovery.recording)]):
        _print(sentence)
    _print_notes(discovery.notes)


def _print_verdicts(answer: Answer) -> None:
    (x, y), verdicts = answer.names, answer.verdicts
    short = answer.names if len(x + y) <= _MAX_NAMES else ("x", "y")
    cells = {"method": list(verdicts), "verdict": [_in_words(answer, label, short) for label in verdicts]}
    for name in ("confidence", "forward", "backward"):
        cells[name] = [_number(getattr(verdict, name)) for verdict in verdicts.values()]
    cells["p"] = [_p_value(verdict.p_value) for verdict in verdicts.values()]
    console().print()
    _print_table(f"Forward is {x} → {y}{', or x → y' * (short != answer.names)}.", cells, words=2)
    if sides := disagreement(answer):
        _print(sides)
    for label, verdict in verdicts.items():
        if verdict.note and verdict is not answer.verdict:
            _print(f"{label}: {verdict.note}")


def _print_table(title: str, cells: dict[str, list[str]], words: int) -> None:
    """A title, and the columns that are not empty. The first `words` of `cells` hold words, and the rest numbers."""
    console().print(text(title, "bold"), soft_wrap=True)
    if filled := {header: column for header, column in cells.items() if any(column)}:
        shown = table("", *filled, left=len(filled.keys() & list(cells)[:words]))
        for row in zip(*filled.values(), strict=True):
            shown.add_row(*map(text, row))
        console().print(shown)
    console().print()


def _in_words(answer: Answer, label: str, names: tuple[str, str]) -> str:
    verdict = answer.verdicts[label]
    if label in answer.failed:
        return "failed"
    if verdict.direction != "undecided":
        return arrow(verdict.direction, names)
    return {"both": "both ways", "common": "common driver", "none": "no link"}.get(verdict.relation, "undecided")


def _part_of_others(answer: Answer) -> str:
    driver, controlled = answer.named("driver"), answer.named("controlled")
    parts = {"driven by": driver, "through": answer.named("mediator"), "given": controlled * (not driver)}
    return "; ".join(f"{role} {listing(names)}" for role, names in parts.items() if names)


def _surety(answer: Answer) -> float:
    verdict = answer.verdict
    return verdict.probability if math.isfinite(verdict.probability) else abs(verdict.confidence)


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3g}"


def _p_value(value: float) -> str:
    return "<1e-300" if value < 1e-300 else _number(value)


def _print(sentence: str) -> None:
    out = console()
    out.print(text(sentence), soft_wrap=not out.is_terminal)


def _print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        _print(f"Note: {note}")
