"""What `run` and `compare` both take: a problem, how to read a table, and where to save."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from niche_tui.common.checking import named_path
from niche_tui.common.errors import InputError
from niche_tui.problems.files import open_problem
from niche_tui.problems.problem import Problem
from niche_tui.sessions.paths import check_output
from niche_tui.tables.options import TableOptions

Output = str | os.PathLike[str] | bool | None
"""A file's name; True for a new name in the sessions folder; or None for no file."""


def problem_and_settings(problem: Any, arguments: Mapping[str, Any]) -> tuple[Problem, dict[str, Any]]:
    """The arguments that describe a table are used to read it, and the others that were given are settings."""
    given = {key: value for key, value in arguments.items() if value is not None}
    table = {key: given.pop(key) for key in TableOptions.__dataclass_fields__ if key in given}
    if isinstance(problem, Problem) and not table:
        return problem, given
    for key in table.keys() & {"ignore", "missing"}:
        values = table[key] if isinstance(table[key], list | tuple | set) else [table[key]]
        table[key] = list(map(str, values))
    if not isinstance(kinds := table.get("kinds", {}), Mapping):
        raise InputError(f"kinds= needs a dict, such as {{'postcode': 'category'}}, not {kinds!r}.")
    table["kinds"] = {str(column): str(kind) for column, kind in kinds.items()}
    table["target"] = str(table.get("target", ""))
    return open_problem(problem, TableOptions(**table)), given


def checked_output(output: Output) -> Path | None:
    """The name asked for, if any, once it is known that the result can be saved."""
    path = None if output is None or isinstance(output, bool) else named_path(output)
    if output:
        check_output(path)
    return path
