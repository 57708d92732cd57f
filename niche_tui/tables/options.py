"""What a user can say about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from niche_tui.common.spelling import option

Source = Any
"""The path of a file, or a pandas DataFrame."""
KINDS = ("number", "category", "date")


@dataclass(frozen=True)
class TableOptions:
    """Columns are given by name, or by number from 1."""

    target: str = ""
    ignore: Sequence[str] = ()
    test: Source = None
    no_header: bool = False
    kinds: Mapping[str, str] = field(default_factory=dict)  # for some columns, one of KINDS
    missing: Sequence[str] | None = None  # replaces the usual words for a missing value


def as_option(column: str, kind: str) -> str:
    """What to type to have a column read as this kind."""
    return option("kinds", {column: kind})
