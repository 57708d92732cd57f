"""Where sessions are kept, and the two names that each goes by."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import Path

from niche_tui.errors import InputError

FOLDER = Path("sessions")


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


def taken(path: Path) -> InputError:
    return InputError(f"{path} already exists, and a session is never overwritten. Choose another name.")


def names_to_try(wanted: Path, exact_name: bool) -> Iterator[Path]:
    """The wanted name, in a folder that is made if need be; then, unless `exact_name`, NAME-2, NAME-3 and so on."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    yield wanted
    if not exact_name:
        yield from (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))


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
        raise InputError(f"Cannot save in {folder}: {nearest.absolute()} is not a writable folder. Choose one with -o.")


def saved_sessions() -> list[Path]:
    """Files in the default folder, newest first."""
    found = []
    for path in (*FOLDER.glob("*.json"), *FOLDER.glob("*.jsonl")):
        try:
            found.append((path.stat().st_mtime, path))
        except OSError:  # a journal whose run has just ended
            continue
    return [path for _, path in sorted(found, reverse=True)]
