"""Write docs/api.md from the docstrings of all that `bench` exports. Run by `nox -s reference`."""

import inspect
from pathlib import Path

import bench

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
SECTIONS = {
    "Your own data": "infer discover",
    "Running": "run pairs",
    "The cube": "load save merge trials links grid",
    "Scores and reports": "leaderboard comparisons confusion shortcuts write_report",
    "Figures": " ".join(f"figures.{name}" for name in bench.figures.__all__),
    "Answers and records": "Verdict Graph Pair Network",
    "Plugins": "Method GraphMethod Program Synthetic Recorded Distortion Between checks data_folder atomic",
    "Errors": "InputError BenchWarning",
}
INTRODUCTION = """\
# API reference

`nox -s reference` writes this page from the docstrings. Besides these names, `bench.hookimpl` marks a plugin's hooks,
`bench.Array` is the type of a float64 array, and `bench.Record` is a `Pair` or a `Network`.
"""


def entry(name, thing, level="###"):
    try:
        signature = inspect.signature(thing)
        slots = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
        call = str(inspect.Signature(slots))
    except (TypeError, ValueError):
        call = ""
    text = f"{level} `{name}`\n\n```text\n{name}{call}\n\n{inspect.getdoc(thing)}\n```\n"
    members = vars(thing).items() if inspect.isclass(thing) else ()
    public = [
        (key, each)
        for key, each in members
        if key[0] != "_" and (inspect.isfunction(each) or isinstance(each, property))
    ]
    return "\n".join([text, *(entry(f"{name}.{key}", each, "####") for key, each in public)])


def reference():
    parts = [INTRODUCTION]
    for title, names in SECTIONS.items():
        parts += [f"## {title}\n", *(entry(f"bench.{name}", eval(f"bench.{name}")) for name in names.split())]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
