"""Classifier rules, in two forms: Horn and Goldberg's on a Boolean function, and ours on a user's table."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec import Meta, field

from niche_tui.common.arrays import Bools, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError
from niche_tui.common.records import MAX_GROUPS, Champion, Offers, Settings, Share
from niche_tui.problems.logic.function import MAX_INPUTS, BooleanFunction, Group
from niche_tui.problems.logic.truth_table import with_truth_table
from niche_tui.problems.problem import Case, Name, Predictions, Problem
from niche_tui.problems.tabular import HeldOut, TabularProblem
from niche_tui.tables.columns import Column, Table
from niche_tui.tables.new_rows import read_new_rows
from niche_tui.tables.options import Source
from niche_tui.tables.rule_lists import predictions
from niche_tui.tables.splitting import shuffled

if TYPE_CHECKING:
    from niche_tui.problems.population import Population

WATCHED = 2048
"""The most examples that the monitor measures niches on, so that a frame's cost does not grow with the table."""


class TernarySettings(Settings, frozen=True, kw_only=True):
    specified: Annotated[int, Meta(ge=1, le=MAX_INPUTS)] = 3  # how many of a rule's positions are not #
    crossover: Share = 0.02
    mutation: Share = 0.01


class TableSettings(Settings, frozen=True, kw_only=True):
    crossover: Share = 0.1
    mutation: Share = 0.3
    reseeding: Share = 0.02  # the share of new rules that are grown from an example which no rule covers
    # A less precise rule earns nothing. By default the training rows decide it.
    precision: Annotated[float, Meta(gt=0, le=1)] | None = None
    held_out: HeldOut = 0.3  # unless there is a test file
    balanced: bool = False  # every class weighs the same, however few rows it has


class RuleProblem(Problem, kw_only=True):
    OFFERS = Offers(lasting_niches=True, team=True)
    INDIVIDUALS = "rules"
    SIZE_UNIT = "condition"

    @classmethod
    def form_for(cls, contents: Mapping[str, Any]) -> type[Problem]:
        """A misspelt key counts too, so that the message can suggest the right one."""
        return TableProblem if get_close_matches("table", list(contents), cutoff=0.75) else TernaryProblem

    def examples(self) -> Table:
        raise NotImplementedError

    def rows(self) -> tuple[Ints, Ints, Ints]:
        """The training rows that pay a rule which gets them right, the other training rows, and the held-out ones."""
        raise NotImplementedError

    @cached_property
    def paying(self) -> Ints:
        """The paying rows, of which the first `case_count` are the problem's cases. Each part is in order of class."""
        rows = self.rows()[0]
        rows = rows[shuffled(len(rows), 0)]
        parts, classes = (rows[:WATCHED], rows[WATCHED:]), self.examples().classes
        return np.concatenate([part[np.lexsort((part, classes[part]))] for part in parts])

    @cached_property
    def repeated(self) -> Bools:
        """(held-out rows,) whether a training row has the same value in every column that is used."""
        training, _, held_out = self.rows()
        twins = self.examples().twins if len(held_out) else np.arange(self.examples().rows)
        return np.isin(twins[held_out], twins[training])

    def case_count(self) -> int:
        return min(len(self.paying), WATCHED)

    def case(self, index: int) -> Case:
        table, row = self.examples(), self.paying[index]
        return Case(table.row_text(row), table.target.categories[table.classes[row]])

    def predict(self, champion: Champion, source: Source) -> Predictions:
        if not champion.rules:
            raise InputError(
                "The session does not hold its rules as data, which format 1 did not. Run the table again."
            )
        table = self.examples()
        new = read_new_rows(source, table)
        classes = predictions(champion.rules, table, new.values)
        return Predictions(new.names, new.rows, [table.target.categories[kind] for kind in classes], new.notes)

    def bytes_per_individual(self, settings: Any) -> float:
        return 1000 + WATCHED + 2 * self.examples().rows


class TernaryProblem(RuleProblem, kw_only=True):
    """Only positive examples pay, and the default class is 0."""

    SETTINGS = TernarySettings

    inputs: list[Name]
    target: str = ""
    truth_table: str = ""
    outputs: str = ""
    groups: list[Group] = field(default_factory=list)

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        return with_truth_table(contents, folder)

    def check(self) -> None:
        if not self._function.answers.any():
            raise InputError("The target is never 1, so there is no example for a rule to cover.")

    def check_settings(self, settings: TernarySettings) -> None:
        if settings.specified > len(self.inputs):
            raise InputError(f"specified must be at most {len(self.inputs)}, the number of inputs.")

    def populate(self, settings: TernarySettings, rng: Rng) -> "Population":
        from niche_tui.problems.rules.ternary_population import TernaryPopulation

        return TernaryPopulation(self, settings, rng)

    @cached_property
    def _function(self) -> BooleanFunction:
        return BooleanFunction(self.inputs, self.target, self.outputs)

    @cached_property
    def _examples(self) -> Table:
        named = [*((name, self._function.columns[name]) for name in self.inputs), ("output", self._function.answers)]
        *columns, target = (Column.of(name, bits.astype(float), ["0", "1"]) for name, bits in named)
        return Table(columns, target, len(self._function.answers))

    def examples(self) -> Table:
        return self._examples

    def rows(self) -> tuple[Ints, Ints, Ints]:
        return np.flatnonzero(self._function.answers), np.flatnonzero(~self._function.answers), np.arange(0)

    def named_groups(self) -> Mapping[str, Ints]:
        return self._function.grouped(self.groups, self.paying[:WATCHED])


class TableProblem(TabularProblem, RuleProblem, kw_only=True):
    SETTINGS = TableSettings
    OFFERS = Offers(lasting_niches=True, team=True, held_out=True)
    KIND = "rules"
    TARGET = "category"

    def check(self) -> None:
        _ = self.examples().values, self.examples().classes

    def populate(self, settings: TableSettings, rng: Rng) -> "Population":
        from niche_tui.problems.rules.table_population import TablePopulation

        return TablePopulation(self, settings, rng)

    def rows(self) -> tuple[Ints, Ints, Ints]:
        return self.divided[0], np.arange(0), self.divided[1]

    def named_groups(self) -> Mapping[str, Ints]:
        """A lane for each class, the largest first."""
        table = self.examples()
        sizes, classes = np.bincount(table.classes[: table.rows]), table.classes[self.paying[:WATCHED]]
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        own = order if len(order) <= MAX_GROUPS else order[: MAX_GROUPS - 1]
        lanes = {table.target.categories[kind]: np.flatnonzero(classes == kind) for kind in own}
        if len(own) < len(order):
            lanes[f"{len(order) - len(own)} other classes"] = np.flatnonzero(~np.isin(classes, own))
        return lanes

    def remarks(self) -> tuple[str, str]:
        watched = f" (niches are measured on {WATCHED:,} of them)" if len(self.divided[0]) > WATCHED else ""
        return watched, f", of which {self.repeated.sum():,} also occur in training"
