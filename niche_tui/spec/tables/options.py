"""What a user can say about a table."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

KINDS = ("number", "category", "date")


@dataclass(frozen=True)
class TableOptions:
    """Columns are given by name, or by number from 1."""

    target: str = ""
    ignore: Sequence[str] = ()
    test: Path | None = None
    no_header: bool = False
    kinds: Mapping[str, str] = field(default_factory=dict)  # for some columns, one of KINDS
    missing: Sequence[str] | None = None  # replaces the usual words for a missing value


def as_option(column: str, kind: str) -> str:
    """What to type to have a column read as this kind."""
    return f"--as {shlex.quote(f'{column}={kind}')}"
