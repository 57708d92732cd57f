"""The PROBLEM argument, with the options that describe a table."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from niche_tui.errors import InputError
from niche_tui.spec.tables.options import TableOptions
from niche_tui.text import plain

if TYPE_CHECKING:
    from niche_tui.spec.problem import Problem


def read_problem(name: str, options: TableOptions) -> "Problem":
    """A bundled problem, a problem file or a table. What was read from a table is reported on stderr."""
    from niche_tui.spec.files import bundled, load_problem
    from niche_tui.spec.rules import TableProblem

    path = Path(name)
    if path.suffix.lower() in (".json", ".jsonl"):
        raise InputError(f"{name} is not a problem or a table. If it is a session, use replay or resume.")
    if name.lower() in bundled() or path.suffix.lower() == ".toml" or not (path.suffix or os.path.lexists(path)):
        problem = load_problem(name)
        if options != TableOptions():
            raise InputError(
                f"--target, --ignore, --test, --no-header, --as and --missing describe a table, and {name} is not one."
            )
    else:
        problem = TableProblem.of_file(path, options)
    if isinstance(problem, TableProblem):
        print(plain(problem.account()), file=sys.stderr)
    return problem
