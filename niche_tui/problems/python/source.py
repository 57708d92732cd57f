"""Where a problem's code comes from: a file, or an object of the caller's. Only a user's own request leads here."""

import hashlib
import importlib.abc
import importlib.util
import linecache
import os
import pickle
import sys
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from niche_tui.common.checking import named_path
from niche_tui.common.errors import InputError
from niche_tui.common.user_code import running
from niche_tui.problems.python.chance import seeded_globals
from niche_tui.problems.python.scripts import checked_script

MOST_BYTES = 10_000_000
_neighbours: set[str] = set()
"""The modules that the last file imported from its own folder."""


class Source(NamedTuple):
    path: str  # as the user gave it; empty for an object that has no file
    name: str  # for messages
    sha256: str
    load: Callable[[], Any]  # runs a file, and gives whatever has the functions
    pack: Callable[[], bytes]  # for `unpack` in a worker


def source_of(given: Any) -> Source:
    """Nothing is run yet, so the hash can be checked first."""
    if isinstance(given, str | os.PathLike):
        path = named_path(given)
        return _of_text(path, _read(path))
    file = getattr(given, "__file__", None) if isinstance(given, ModuleType) else None
    if file and Path(file).is_file():
        sha256 = hashlib.sha256(_read(Path(file))).hexdigest()
        return Source(file, Path(file).name, sha256, lambda: given, lambda: _pack_object(given))
    name = getattr(given, "__name__", type(given).__name__)
    functions = (getattr(given, key, None) for key in ("create", "mutate", "crossover", "hits", "errors", "fitness"))
    outline = repr([_outline(getattr(function, "__code__", None)) for function in functions])
    return Source("", name, hashlib.sha256(outline.encode()).hexdigest(), lambda: given, lambda: _pack_object(given))


def unpack(parcel: bytes) -> Source:
    """The parcel comes from the process that the user started, and never from a session."""
    path, text, neighbours, given = pickle.loads(parcel)
    if given is not None:
        return source_of(given)
    sys.meta_path.append(_Shipped(neighbours))
    return _of_text(path, text)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(text) > MOST_BYTES:
        raise InputError(f"{path} is too large. The limit is {MOST_BYTES // 10**6} MB.")
    return text


def _of_text(path: Path, text: bytes) -> Source:
    sha256, location = hashlib.sha256(text).hexdigest(), path.absolute()
    neighbours: dict[str, tuple[str, bytes]] = {}

    def load() -> ModuleType:
        module = _run_file(location, text, f"niche_tui_problem_{sha256[:12]}")
        neighbours.update({name: _file_of(sys.modules[name]) for name in _neighbours})
        return module

    return Source(str(path), path.name, sha256, load, lambda: pickle.dumps((location, text, neighbours, None)))


def _run_file(path: Path, text: bytes, name: str) -> ModuleType:
    """As `python FILE` would, but not as `__main__`, and with the random modules seeded so that it is repeatable."""
    code = checked_script(path, text)
    linecache.cache[str(path)] = (len(text), None, importlib.util.decode_source(text).splitlines(True), str(path))
    while _neighbours:  # another problem's helpers.py must not be taken for this one's
        sys.modules.pop(_neighbours.pop(), None)
    module = sys.modules[name] = ModuleType(name)
    module.__file__, folder = str(path), str(path.parent)
    arguments, known, working_folder = sys.argv, set(sys.modules), Path.cwd()
    sys.argv = [str(path)]
    sys.path.insert(0, folder)
    try:
        with running(path.name), seeded_globals(0), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A class named|Ephemeral", RuntimeWarning)  # DEAP's, on loading again
            exec(code, vars(module))
    finally:
        sys.argv = arguments
        os.chdir(working_folder)
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)  # last from now on, so that it hides no library of ours
    _neighbours.update(key for key in set(sys.modules) - known if _is_beside(sys.modules[key], key, path.parent))
    vars(module).update(__code__=code, __beside__=[sys.modules[key] for key in sorted(_neighbours)])
    return module


def _is_beside(module: ModuleType, name: str, folder: Path) -> bool:
    place = folder.joinpath(*name.split("."))
    return getattr(module, "__file__", None) in (f"{place}.py", str(place / "__init__.py"))


def _file_of(module: ModuleType) -> tuple[str, bytes]:
    return str(module.__file__), module.__loader__.get_data(module.__file__)  # type: ignore[union-attr]


class _Shipped(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """Finds a file's neighbours on a machine that has neither."""

    def __init__(self, files: dict[str, tuple[str, bytes]]) -> None:
        self._paths, self._texts = {name: path for name, (path, _) in files.items()}, dict(files.values())

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(name, self) if name in self._paths else None

    def get_filename(self, name: str) -> str:
        return self._paths[name]

    def get_data(self, path: str) -> bytes:
        return self._texts[path]


def _pack_object(given: Any) -> bytes:
    """By value, so that a worker needs no file and sees whatever the caller has changed in it."""
    import cloudpickle

    home = given if isinstance(given, ModuleType) else sys.modules.get(getattr(given, "__module__", ""))
    by_value = home is not None and sys.modules.get(home.__name__) is home and home.__name__ != "__main__"
    if by_value:
        cloudpickle.register_pickle_by_value(home)
    try:
        return bytes(cloudpickle.dumps((None, None, None, given)))
    except Exception as error:
        raise InputError(f"The problem cannot be sent to other processes ({error}). Give its file's path.") from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(home)


def _outline(code: object) -> object:
    """What a function does, apart from where it was written."""
    if isinstance(code, CodeType):
        return code.co_code, code.co_names, [_outline(constant) for constant in code.co_consts]
    return sorted(map(repr, code)) if isinstance(code, frozenset) else code
