"""Programs that compute a Boolean function of a few inputs."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import field

from niche_tui.common.arrays import Bools, Ints
from niche_tui.common.compiled import Rng
from niche_tui.problems.logic.expression import ARITIES
from niche_tui.problems.logic.function import CONSTANTS, BooleanFunction, Group
from niche_tui.problems.logic.truth_table import with_truth_table
from niche_tui.problems.problem import Case, Name
from niche_tui.problems.programs.problem import ProgramProblem, ProgramSettings

if TYPE_CHECKING:
    from niche_tui.problems.population import Population


class BooleanProblem(ProgramProblem, kw_only=True):
    inputs: list[Name]
    target: str = ""
    truth_table: str = ""
    outputs: str = ""
    groups: list[Group] = field(default_factory=list)

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        return super().complete(with_truth_table(contents, folder), folder)

    def check(self) -> None:
        _ = self.function, self.parsed

    def populate(self, settings: ProgramSettings, rng: Rng) -> "Population":
        from niche_tui.problems.programs.boolean_population import BooleanPopulation

        return BooleanPopulation(self, settings, rng)

    def primitives(self) -> dict[str, int]:
        return ARITIES

    def terminals(self) -> list[str]:
        return [*self.inputs, *CONSTANTS]

    @cached_property
    def function(self) -> BooleanFunction:
        return BooleanFunction(self.inputs, self.target, self.outputs)

    @property
    def columns(self) -> dict[str, Bools]:
        """Each terminal's value on every case."""
        return self.function.columns

    @property
    def answers(self) -> Bools:
        return self.function.answers

    def case_count(self) -> int:
        return 1 << len(self.inputs)

    def bytes_per_node(self) -> int:
        return max(8, self.case_count() // 8)

    def case(self, index: int) -> Case:
        return self.function.case(index)

    def named_groups(self) -> Mapping[str, Ints]:
        return self.function.grouped(self.groups)
