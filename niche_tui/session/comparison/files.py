"""Reading and saving comparisons."""

import codecs
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import msgspec

from niche_tui.errors import Failure, InputError
from niche_tui.session.comparison.records import Comparison
from niche_tui.session.locks import hold, is_held
from niche_tui.session.paths import finished_path, journal_path, names_to_try, taken
from niche_tui.session.reading import decode_document, explained


class _Kind(msgspec.Struct):
    kind: Any = None


def read_comparison(name: Path) -> Comparison | None:
    """None if the file does not claim to be a comparison, which leaves it to the reader of sessions."""
    try:
        if not (path := _located(name)).is_file():  # a pipe reads only once
            return None
        writing = _has_writer(path)  # asked first, so that its last save is not missed
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        if msgspec.json.decode(data, type=_Kind).kind != "comparison":
            return None
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None
    with explained(path):
        comparison = decode_document(path, data, Comparison)
    if fault := comparison.fault():
        raise InputError(f"{path} is damaged: {fault}.")
    if comparison.status == "running" and not writing:
        return msgspec.structs.replace(comparison, status="interrupted")
    return comparison


def lone_comparison(names: list[Path]) -> Comparison | None:
    """None if they are all sessions."""
    for name in names:
        if comparison := read_comparison(name):
            if len(names) > 1:
                raise InputError(f"{name} is a comparison, which opens alone. Only sessions go side by side.")
            return comparison
    return None


def follow(name: Path, comparison: Comparison) -> Callable[[], Comparison]:
    """A function that gives the comparison as it was last saved, for one that another process is still running."""
    path, seen = _located(name), (0, True)

    def latest() -> Comparison:
        nonlocal comparison, seen
        with suppress(OSError, InputError):
            if comparison.status == "running" and seen != (seen := (path.stat().st_mtime_ns, _has_writer(path))):
                newer = read_comparison(path)
                if newer and (newer.settings, newer.planned) == (comparison.settings, comparison.planned):
                    comparison = newer
        return comparison

    return latest


class ComparisonFile:
    """Claims a name at once, and then only ever replaces its own file, whole."""

    def __init__(self, wanted: Path, comparison: Comparison, *, exact_name: bool) -> None:
        """A taken name is refused if `exact_name`, and otherwise gets a suffix."""
        self._lock = ExitStack()
        try:
            self.path = _claim(finished_path(wanted), exact_name)
        except OSError as error:
            raise InputError(f"Cannot save as {wanted}: {error.strerror}.") from None
        try:
            self.save(comparison)
        except Failure:
            self.path.unlink()
            raise

    def save(self, comparison: Comparison) -> None:
        partial = self.path.with_name(f".comparison-{os.getpid()}-{id(self):x}.partial")
        try:
            with ExitStack() as lock:
                hold(file := lock.enter_context(partial.open("w+b")))
                file.write(msgspec.json.encode(comparison) + b"\n")
                file.flush()
                os.fsync(file.fileno())
                partial.replace(self.path)
                self._lock.close()
                if comparison.status == "running":
                    self._lock = lock.pop_all()
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            raise Failure(f"Cannot write {self.path}: {error.strerror}.") from None


def _located(name: Path) -> Path:
    return name if name.exists() else finished_path(name)


def _has_writer(path: Path) -> bool:
    """A file that has been replaced since it was opened here has lost its lock, but not its writer."""
    with path.open("rb") as file:
        return is_held(file) or not os.path.samestat(os.fstat(file.fileno()), path.stat())


def _claim(wanted: Path, exact_name: bool) -> Path:
    for path in names_to_try(wanted, exact_name):
        if not os.path.lexists(journal_path(path)):
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                return path
    raise taken(wanted)
