"""The PROBLEM argument, with the options that describe a table."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from niche_tui.spec.problem import Problem


def read_problem(
    name: str, target: str | None, ignore: list[str] | None, test: Path | None, no_header: bool
) -> "Problem":
    """A bundled problem, a problem file or a table. What was read from a table is reported on stderr."""
    from niche_tui.spec.files import load_problem

    return load_problem(name)
