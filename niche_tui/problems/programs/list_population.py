"""Recursive list programs. A table and an interpreter give the same answers, and the problem's size picks one."""

import numpy as np

from niche_tui.common.arrays import Ints, pack
from niche_tui.common.compiled import Rng
from niche_tui.measures.hits import Hits
from niche_tui.problems.population import Cohort
from niche_tui.problems.programs.list_interpreter import ListInterpreter
from niche_tui.problems.programs.list_problem import ListsProblem
from niche_tui.problems.programs.list_table import ListTable
from niche_tui.problems.programs.problem import ProgramSettings
from niche_tui.problems.programs.trees import TreePopulation


class ListsPopulation(TreePopulation):
    def __init__(self, problem: ListsProblem, settings: ProgramSettings, rng: Rng) -> None:
        self._cases, self._checks = len(problem.cases), len(problem.checks)
        self._runner = ListTable(problem) if problem.states else ListInterpreter(problem)
        super().__init__(problem.parsed, settings, rng, self._runner.terminals)

    def run(self, roots: Ints, start: int, stop: int) -> Cohort:
        right = np.empty((len(roots), self._cases + self._checks), bool)
        self._runner.answer(self, roots, start, stop, right)
        return Cohort(roots, Hits(pack(right[:, : self._cases]), self._cases), {"checks": right[:, self._cases :]})

    @property
    def checks(self) -> Hits | None:
        return Hits.of(self.cohort.extras["checks"]) if self._checks else None
