"""Reading and saving comparisons."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from niche_tui.common.errors import Failure, InputError
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.significance import completed
from niche_tui.sessions.locks import WriterLock, is_running, writer_of
from niche_tui.sessions.migration import upgraded
from niche_tui.sessions.paths import claim, default_path, finished_path, partial_path, written_whole
from niche_tui.sessions.reading import UNENDED, decode_document, explained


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
        stored = decode_document(path, data, Comparison)
    comparison = upgraded(stored)
    if stored.format == 1 and comparison.outline.offers.held_out:  # tables were split and learnt differently then
        comparison = msgspec.structs.replace(comparison, repeatable=False)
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
    path, seen, comparison = _located(name), (0, True), completed(comparison)

    def latest() -> Comparison:
        nonlocal comparison, seen
        with suppress(OSError, InputError):
            if comparison.status not in ("running", "interrupted"):
                return comparison
            if seen != (now := (path.stat().st_mtime_ns, _has_writer(path))):
                seen = now
                newer = read_comparison(path)
                if newer and (newer.settings, newer.planned) == (comparison.settings, comparison.planned):
                    comparison = completed(newer)
        return comparison

    return latest


def default_path_of(comparison: Comparison) -> Path:
    return default_path(comparison.outline.name, "futures" if comparison.past else "compare")


class ComparisonFile:
    """Claims a name at once, and then only ever replaces its own file, whole."""

    def __init__(self, wanted: Path, comparison: Comparison, *, exact_name: bool) -> None:
        """A taken name is refused if `exact_name`, and otherwise gets a suffix."""
        self.path, file = claim(wanted, exact_name=exact_name, as_journal=False)
        file.close()
        self._location, self._lock = self.path.absolute(), WriterLock(self.path)
        try:
            self.save(comparison)
        except Failure:
            self.discard()
            raise

    def save(self, comparison: Comparison) -> None:
        try:
            if not self._location.parent.is_dir():  # it has been deleted in mid-run
                self._location.parent.mkdir(parents=True)
                self._lock = WriterLock(self._location)
            _replace(self._location, comparison)
        except OSError as error:
            raise Failure(f"Cannot write {self.path}: {error.strerror}.") from None
        if not self.path.exists():  # the working folder went too
            self.path = self._location
        if comparison.status != "running":
            self._lock.release()

    def discard(self) -> None:
        self._location.unlink(missing_ok=True)
        self._lock.release()


def finish_abandoned_comparison(path: Path) -> None:
    """After its writer has been ended on request. It keeps the runs that were saved, and goes if there are none."""
    comparison = read_comparison(path)
    if comparison is None or comparison.status not in UNENDED:
        return
    with suppress(OSError):  # then it still opens, as interrupted
        partial_path(path).unlink(missing_ok=True)
        if comparison.done:
            _replace(path, msgspec.structs.replace(comparison, status="stopped"))
        else:
            path.unlink()
        WriterLock(path).release()


def _replace(path: Path, comparison: Comparison) -> None:
    with written_whole(path, overwrite=True) as file:
        file.write(msgspec.json.encode(comparison) + b"\n")


def _located(name: Path) -> Path:
    return name if name.exists() else finished_path(name)


def _has_writer(path: Path) -> bool:
    return is_running(writer_of(path), path.stat().st_mtime)
