"""Where the journal and the downloaded data live, and how any file is written."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from .errors import InputError

StrPath = str | os.PathLike[str]


def cache_folder() -> Path:
    """The journal's folder: ``BENCH_CACHE``, or the user's cache folder."""
    return _folder("BENCH_CACHE", "journal")


def data_folder() -> Path:
    """The recorded datasets' folder: ``BENCH_DATA``, or the user's cache folder. It may be read-only."""
    return _folder("BENCH_DATA", "data")


def _folder(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or user_cache_path("causal-direction-bench") / name).expanduser()


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a draft beside `path`, which replaces `path` only once the block has finished."""
    target = Path(path).resolve()
    draft = _draft(target)
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: StrPath) -> None:
    """Refuse now a path that `atomic` would refuse after the work."""
    _draft(Path(path).resolve()).unlink()


def _draft(target: Path) -> Path:
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {target}: it is not a regular file.")
    draft = target.with_name(f".{secrets.token_hex(4)}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
    except OSError as error:
        raise _unwritable(target, error) from error
    return draft


def _unwritable(path: StrPath, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}.")
