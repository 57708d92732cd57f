"""What every kind of problem file has, and what each must be able to say about itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from msgspec import Meta, Struct

from niche_tui.arrays import Ints
from niche_tui.errors import InputError
from niche_tui.records import MAX_GROUPS, Outline, Settings

Name = Annotated[str, Meta(min_length=1, max_length=200)]


class Case(NamedTuple):
    inputs: str
    answer: str


class Problem(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    """A subclass checks its own contents in `check`, and computes everything else on demand."""

    SETTINGS: ClassVar[type[Settings]] = Settings
    INDIVIDUALS: ClassVar[Literal["species", "rules", "programs"]]

    kind: str
    name: Name
    description: str = ""
    settings: dict[str, Any] = {}

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        """A file's contents, made to stand alone: independent of other files and of the order of keys."""
        return contents

    def check(self) -> None:
        """Raise InputError unless the contents make sense."""

    def check_settings(self, settings: Any) -> None:
        """Raise InputError unless the problem can run with these."""

    def for_run(self, settings: Any) -> Self:
        """The problem as a run with these settings meets it: the seed decides which rows of a table are its cases."""
        return self

    def case_count(self) -> int:
        raise NotImplementedError

    def case(self, index: int) -> Case:
        raise NotImplementedError

    def named_groups(self) -> Mapping[str, Ints]:
        return {}

    def species(self) -> list[str]:
        return []

    def tunable(self) -> list[str]:
        return ["selection", "tournament_size"]

    def bytes_per_individual(self, settings: Any) -> float:
        """An estimate of the engine's memory."""
        return 200 + self.case_count()

    def lanes(self) -> Mapping[str, Ints]:
        """The cases in each lane of the cover panel."""
        groups = self.named_groups() or case_bins(self.case_count())
        if len(groups) > MAX_GROUPS:
            raise InputError(f"There are {len(groups)} groups of cases; the most is {MAX_GROUPS}.")
        return groups

    def outline(self) -> Outline:
        return Outline(
            name=self.name,
            kind=self.kind,
            individuals=self.INDIVIDUALS,
            cases=self.case_count(),
            groups=list(self.lanes()),
            description=self.description,
            species=self.species(),
            tunable=self.tunable(),
        )


def case_bins(cases: int) -> dict[str, Ints]:
    """Up to eight runs of consecutive cases, numbered from 1."""
    bins = np.array_split(np.arange(cases), min(cases, 8))
    return {f"case {b[0] + 1}" if len(b) == 1 else f"cases {b[0] + 1}-{b[-1] + 1}": b for b in bins}


def refuse_repeats(what: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"The {what} '{name}' is named twice.")
        seen.add(name)
