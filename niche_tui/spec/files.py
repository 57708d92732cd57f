"""Finding and reading problem files."""

import tomllib
from pathlib import Path
from typing import Any

from niche_tui.errors import InputError, unknown
from niche_tui.spec.boolean import BooleanProblem
from niche_tui.spec.checking import checked
from niche_tui.spec.lists import ListsProblem
from niche_tui.spec.problem import Problem
from niche_tui.spec.rules import TableProblem, TernaryProblem
from niche_tui.spec.settings import settle
from niche_tui.spec.species import SpeciesProblem

KINDS: dict[str, type[Problem]] = {
    "species": SpeciesProblem,
    "boolean": BooleanProblem,
    "lists": ListsProblem,
    "rules": TernaryProblem,  # or, with a table, TableProblem
}


def bundled() -> dict[str, Path]:
    """The problem files that ship with the package: inside it when installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "problems" if (package / "problems").is_dir() else package.parent / "problems"
    return {path.stem: path for path in sorted(folder.glob("*.toml"), key=lambda path: (len(path.stem), path.stem))}


def load_problem(name: str) -> Problem:
    """A bundled problem by name, or a problem file by path."""
    path = bundled().get(name.lower(), Path(name))
    if path.suffix.lower() != ".toml":
        raise InputError(f"{unknown('problem', name, bundled())} Or give the path of a .toml problem file or a table.")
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
    return TableProblem if kind == "rules" and "table" in contents else KINDS[kind]
