"""Where sessions are kept, and the two names that each goes by."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from io import BufferedRandom
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from niche_tui.common.errors import InputError
from niche_tui.common.spelling import option

FOLDER = Path("sessions")
claim_listeners: list[Callable[[Path], None]] = []
"""Each hears the absolute, finished name of every session or comparison that this process starts."""


def default_path(problem: str, treatment: str) -> Path:
    name = re.sub(r"[^\w-]+", "-", f"{problem[:40]}-{treatment}").strip("-")
    return FOLDER / f"{name}-{datetime.now():%Y%m%d-%H%M%S}.json"


def finished_path(path: Path) -> Path:
    """The name ending in .json, from that name, its journal's, or one with no such ending."""
    if path.suffix == ".jsonl":
        return path.with_suffix(".json")
    return path if path.suffix.lower() == ".json" else Path(f"{path}.json")


def journal_path(path: Path) -> Path:
    return finished_path(path).with_suffix(".jsonl")


def partial_path(path: Path) -> Path:
    """Where the finished session is while it is being written."""
    return path.with_suffix(".partial")


@contextmanager
def written_whole(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes this name only once all of it is on the disk. Otherwise OSError is raised."""
    partial = partial_path(path)
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite and os.path.lexists(path):
            raise FileExistsError(0, "another file has taken that name")
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        raise


def shown_path(absolute: Path) -> Path:
    """From the working folder, if it lies within that."""
    with suppress(ValueError, OSError):
        return absolute.relative_to(Path.cwd())
    return absolute


def taken(path: Path) -> InputError:
    return InputError(f"{path} already exists, and a session is never overwritten. Choose another name.")


def existing_path(path: Path) -> Path | None:
    """Whichever of a session's two names is there."""
    return next((name for name in (finished_path(path), journal_path(path)) if os.path.lexists(name)), None)


def claim(wanted: Path, *, exact_name: bool, as_journal: bool) -> tuple[Path, BufferedRandom]:
    """Create a file under one of a session's two names, while the other is free. Returns the finished name.

    If the wanted one is taken then, unless `exact_name`, NAME-2 is tried, and so on. A finished run drops its journal
    last, so creating before looking is safe.
    """
    wanted = finished_path(wanted)
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
        for path in chain([wanted], () if exact_name else numbered):
            own, other = (journal_path(path), path) if as_journal else (path, journal_path(path))
            with suppress(FileExistsError):
                file = own.open("x+b")
                if not os.path.lexists(other):
                    for listener in claim_listeners:
                        listener(path.absolute())
                    return path, file
                file.close()
                own.unlink()
    except OSError as error:
        raise InputError(f"Cannot save as {wanted}: {error.strerror}.") from None
    raise taken(wanted)


def check_output(path: Path | None) -> None:
    """Refuse, before any work starts, a name that is taken or a folder that cannot be written. None is the default."""
    if path and os.path.isdir(path):  # noqa: PTH112 - unlike Path's, these never raise
        raise InputError(f"{path} is a folder. Give a file name, such as {path / 'run.json'}.")
    for name in (finished_path(path), journal_path(path)) if path else ():
        if os.path.lexists(name):
            raise taken(name)
    folder = path.parent if path else FOLDER
    nearest = next(parent for parent in (folder, *folder.parents) if os.path.lexists(parent))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK | os.X_OK):  # noqa: PTH112
        raise InputError(
            f"Cannot save in {folder}: {nearest.absolute()} is not a writable folder. "
            f"Choose one with {option('output')}."
        )


def saved_sessions() -> list[Path]:
    """Files in the default folder, newest first."""
    found = []
    for path in (*FOLDER.glob("*.json"), *FOLDER.glob("*.jsonl")):
        try:
            found.append((path.stat().st_mtime, path))
        except OSError:  # a journal whose run has just ended
            continue
    return [path for _, path in sorted(found, reverse=True)]
