"""A report's tables in LaTeX, narrow enough for the class ``article``."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .content import Report
from .tables import TextTable

_ESCAPES = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "µ": r"$\mu$",
    "½": "1/2",
    "→": r"$\to$",
}
# The text's width, the gaps between columns and a column of long names, in points. Then the lines that fit on a page.
_WIDTH, _GAPS, _NAME_WIDTH, _LINES = 343, (8, 6, 4), 110, 48


def latex(report: Report) -> str:
    """A float with a caption and a label for each table. A wide or long table is continued in further floats."""
    floats = ["% Needs \\usepackage{booktabs}."]
    for board in report.boards:
        floats += _floats(board.overall(), [report.scope, *report.legend(board), *report.notices(board)])
        floats += [each for table in report.details(board) for each in _floats(table, [])]
    return "\n\n".join(floats) + "\n"


def _floats(table: TextTable, notes: list[str]) -> Iterator[str]:
    label = re.sub(r"[^a-z0-9]+", "-", table.title.rpartition(", in ")[0].lower())
    headers = [heading.replace(" → ", "→") for heading in table.headers]
    table = replace(table, headers=headers)
    if len(list(table.fitted(_WIDTH, _GAPS[0], _column_width))) > 1:
        # In a wide table, a heading may break after any hyphen or colon too.
        table = replace(table, headers=[re.sub(r"(?<=[-:])(?=\w)", " ", heading) for heading in headers])
    # The columns move closer together if that saves a part.
    wide, gap = min(
        ((list(table.fitted(_WIDTH, gap, _column_width)), gap) for gap in _GAPS), key=lambda each: len(each[0])
    )
    step = _LINES // max(1, max(math.ceil(_width(cell) / _NAME_WIDTH) for row in table.rows or [[""]] for cell in row))
    parts = [replace(part, rows=part.rows[row : row + step]) for part in wide for row in range(0, len(part.rows), step)]
    for number, part in enumerate(parts, 1):
        head = [
            r"\shortstack[{}]{{{}}}".format(
                "rl"[place < part.left], r"\\".join(rf"\strut {_plain(word)}" for word in heading.split())
            )
            if " " in heading
            else _plain(heading)
            for place, heading in enumerate(part.headers)
        ]
        words = [max(_width(row[place]) for row in part.rows) for place in range(part.left)]
        columns = "".join("l" if longest <= _NAME_WIDTH else f"p{{{_NAME_WIDTH}pt}}" for longest in words)
        lines = [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{_plain(table.title)}{', continued' * (number > 1)}.}}",
            rf"\label{{tab:{label}{f'-{number}' * (number > 1)}}}",
            rf"\smallskip\footnotesize\setlength{{\tabcolsep}}{{{gap // 2}pt}}",
            rf"\begin{{tabular}}{{@{{}}{columns}{'r' * (len(head) - part.left)}@{{}}}}",
            r"\toprule",
            " & ".join(head) + r" \\",
            r"\midrule",
            *(
                " & ".join(
                    re.sub("(?<=[:/])", r"\\allowbreak{}", _plain(cell)) if _width(cell) > _NAME_WIDTH else _plain(cell)
                    for cell in row
                )
                + r" \\"
                for row in part.rows
            ),
            r"\bottomrule",
            r"\end{tabular}",
            *[rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize\raggedright {_plain(' '.join(notes))}}}"]
            * bool(notes and number == len(parts)),
            r"\end{table}",
        ]
        yield "\n".join(lines)


def _column_width(column: Sequence[str]) -> float:
    return max([*map(_width, column[0].split()), *(min(_width(cell), _NAME_WIDTH) for cell in column[1:])])


def _width(words: str) -> float:
    """About how many points the words take in Computer Modern at footnote size."""
    return sum(3.1 if each in "fijlrt .,:-" else 6.8 if each in "mw=%<→" or each.isupper() else 4.5 for each in words)


def _plain(cell: str) -> str:
    text = "".join(_ESCAPES.get(letter) or _greek(letter) for letter in " ".join(cell.split()) if letter.isprintable())
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", text)


def _greek(letter: str) -> str:
    """The command for a Greek letter, which pdflatex does not read as text. Any other letter stays as it is."""
    if letter not in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ":
        return letter
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return f"$\\{name.title() if letter.isupper() else name}$"
