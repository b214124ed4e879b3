"""Finding the files that the user must put into the data folder."""

from pathlib import Path

from bench import InputError, data_folder


def found(folder: str, pattern: str, origin: str) -> list[Path]:
    """The files that match `pattern`, anywhere under `folder`. `origin` is a sentence on where to get them."""
    if paths := sorted(path for path in (data_folder() / folder).rglob(pattern) if not path.name.startswith(".")):
        return paths
    raise InputError(f"There is no {pattern} in {data_folder() / folder}. {origin}")


def beside(path: Path, name: str) -> Path:
    """The file `name` in the folder of `path`."""
    if not path.with_name(name).is_file():
        raise InputError(f"{path} needs {name} beside it.")
    return path.with_name(name)
