"""Finding and reading problem files."""

import inspect
import os
import tomllib
from typing import Any

from niche_tui.common.checking import checked, named_path
from niche_tui.common.errors import InputError, unknown
from niche_tui.common.spelling import option
from niche_tui.problems import KINDS
from niche_tui.problems.bundle import bundled
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import settle
from niche_tui.tables.options import Source, TableOptions


def open_problem(source: Source, table: TableOptions) -> Problem:
    """A bundled problem, a problem file, a problem in Python or a table."""
    if isinstance(source, str | os.PathLike):
        name, path = str(source), named_path(source)
        suffix = path.suffix.lower()
        if suffix in (".json", ".jsonl"):
            raise InputError(f"{name} is not a problem or a table. If it is a session, replay, resume or load it.")
        if name.lower() in bundled() or suffix in (".toml", ".py") or not (suffix or os.path.lexists(path)):
            problem = load_problem(name)
            _refuse_table_options(table, name)
            return problem
    elif _has_functions(source):
        _refuse_table_options(table, "a problem in Python")
        return _in_python(source)
    from niche_tui.problems.tabular import open_table

    return open_table(source, table)


def load_problem(name: str) -> Problem:
    """A bundled problem by name, or a problem file by path."""
    path = bundled().get(name.lower(), named_path(name))
    if path.suffix.lower() == ".py":
        return _in_python(path)
    if path.suffix.lower() != ".toml":
        raise InputError(
            f"{unknown('problem', name, bundled())} Or give the path of a .py file, a .toml file or a table."
        )
    try:
        contents = {"name": path.stem} | _parsed(path.read_text(encoding="utf-8-sig"))
        if isinstance(kind := contents.get("kind"), str):
            contents["kind"] = kind.lower()
        problem = problem_from(_kind(contents).complete(contents, path.parent))
        settle(problem, {"population": 2})  # so that a fault in the file's settings is reported as the file's
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return problem


def problem_from(contents: dict[str, Any]) -> Problem:
    """A checked problem from contents that stand alone, such as those stored in a session."""
    problem = checked(contents, _kind(contents))
    problem.check()
    problem.lanes()
    return problem


def _has_functions(source: object) -> bool:
    """A DataFrame's columns are attributes too."""
    names = ("create", "mutate", "hits", "errors", "fitness", "toolbox", "register")
    return not hasattr(source, "columns") and (inspect.ismodule(source) or any(hasattr(source, n) for n in names))


def _in_python(given: object) -> Problem:
    from niche_tui.problems.python.problem import PythonProblem

    problem = PythonProblem.of(given)
    try:
        settle(problem, {"population": 2})
    except InputError as error:
        raise InputError(f"In the settings of {problem.name}: {error}") from None
    return problem


def _refuse_table_options(table: TableOptions, name: str) -> None:
    for key, value in vars(table).items():
        if value is not None and (key == "test" or value):
            advice = " A problem file takes such options as keys." if name.lower().endswith(".toml") else ""
            raise InputError(f"{option(key)} describes a table, and {name} is not one.{advice}")


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a number of endless digits is no TOMLDecodeError
        raise InputError(f"This is not valid TOML: {error}.") from None


def _kind(contents: dict[str, Any]) -> type[Problem]:
    if "kind" not in contents:
        raise InputError(f'The key kind is missing. Start with kind = "...", one of: {", ".join(KINDS)}.')
    if (kind := str(contents["kind"])) not in KINDS:
        raise unknown("kind", kind, KINDS)
    return KINDS[kind].form_for(contents)
