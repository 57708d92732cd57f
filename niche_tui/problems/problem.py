"""What every kind of problem file has, and what each must be able to say about itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from msgspec import Meta, Struct

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError
from niche_tui.common.records import MAX_GROUPS, Champion, Offers, Outline, Settings, Values
from niche_tui.common.spelling import option
from niche_tui.tables.options import Source

if TYPE_CHECKING:
    from niche_tui.problems.population import Population

Name = Annotated[str, Meta(min_length=1, max_length=200)]


class Case(NamedTuple):
    inputs: str
    answer: str


class Predictions(NamedTuple):
    names: list[str]  # of the table's columns
    rows: list[list[str]]  # as they were typed
    values: list[Any]  # one for each row
    notes: list[str]  # on how anything doubtful was read


class Scatter(NamedTuple):
    """A predicted number against the actual one, on some rows."""

    actual: Floats
    predicted: Floats


class Problem(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    """A subclass checks its own contents in `check`, and computes everything else on demand."""

    SETTINGS: ClassVar[type[Settings]] = Settings
    OFFERS: ClassVar[Offers] = Offers()
    INDIVIDUALS: ClassVar[str] = "individuals"
    SIZE_UNIT: ClassVar[str] = ""
    COSTLY: ClassVar[bool] = False  # whether evaluating may be slow, so that the past is not run again lightly
    IF_NOT_REPEATED: ClassVar[str] = "The file was edited, or made by another version of the engine."

    kind: str
    name: Name
    description: str = ""
    settings: dict[str, Any] = {}

    @classmethod
    def form_for(cls, contents: Mapping[str, Any]) -> type["Problem"]:
        """The class for these contents, if the kind has several."""
        return cls

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        """A file's contents, made to stand alone: independent of other files and of the order of keys."""
        return contents

    def check(self) -> None:
        """Raise InputError unless the contents make sense."""

    def offers(self) -> Offers:
        return self.OFFERS

    def minimised(self) -> bool:
        """Where there are no cases, whether less fitness is better."""
        return False

    def defaults(self) -> Values:
        """Settings, such as the treatments' own, that hold unless the file or the user gives others."""
        return {}

    def compared(self) -> list[str]:
        """The treatments that a comparison runs unless it is given others."""
        return ["raw", "shared" if self.offers().cases else "explicit"]

    def check_settings(self, settings: Any) -> None:
        """Raise InputError unless the problem can run with these."""

    def for_run(self, settings: Any) -> Self:
        """The problem as a run with these settings meets it: the seed decides which rows of a table are its cases."""
        return self

    def populate(self, settings: Any, rng: Rng) -> "Population[Any]":
        """Generation 0. Import its class here, since the screen's process has no use for it."""
        raise NotImplementedError

    def supply(self, code: Any, jobs: int = 1) -> None:
        """Take the user's own code, which a session names but never holds. None keeps what it has.

        It then evaluates on `jobs` cores.
        """
        given = option("jobs" if code is None else "problem")
        raise InputError(f"{given} is for a problem written in Python, and {self.name} is not one.")

    def code_file(self) -> str:
        """The name of that code, if it needs any."""
        return ""

    def parcel(self) -> bytes:
        """What a worker needs beyond the problem's contents. It may hold code, so it is never saved."""
        return b""

    def receive(self, parcel: bytes) -> None:
        """In a worker: take what `parcel` gave."""

    def reading(self) -> str:
        """How the user's data was read, which must never pass unseen."""
        return ""

    def predict(self, champion: Champion, source: Source) -> Predictions:
        """Apply a run's best answer to the rows of a table."""
        raise InputError(f"{self.name} was not learnt from a table, so its session has nothing to apply to one.")

    def scatters(self, champion: Champion) -> tuple[Scatter, Scatter] | None:
        """A best answer on the cases and on some held-out rows, if it predicts a number."""
        return None

    def case_count(self) -> int:
        """A kind with cases gives this and `case`."""
        return 0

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
        if not self.offers().cases:
            return {}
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
            offers=self.offers(),
            size_unit=self.SIZE_UNIT,
            reading=self.reading(),
            code=self.code_file(),
            minimised=self.minimised(),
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
