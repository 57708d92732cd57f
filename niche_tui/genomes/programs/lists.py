"""Recursive list programs. A table and an interpreter give the same answers, and the problem's size picks one."""

import numpy as np

from niche_tui.arrays import pack
from niche_tui.compiled import Rng
from niche_tui.genomes.programs.list_interpreter import ListInterpreter
from niche_tui.genomes.programs.list_table import ListTable
from niche_tui.genomes.programs.trees import TreePopulation
from niche_tui.hits import Hits
from niche_tui.spec.lists import ListsProblem
from niche_tui.spec.programs import ProgramSettings


class ListsPopulation(TreePopulation):
    def __init__(self, problem: ListsProblem, settings: ProgramSettings, rng: Rng) -> None:
        self._cases, self._checks = len(problem.cases), len(problem.checks)
        self._runner = ListTable(problem) if problem.states else ListInterpreter(problem)
        super().__init__(problem, settings, rng, self._runner.terminals)

    def evaluate(self, start: int, stop: int) -> Hits:
        right = np.empty((len(self.roots), self._cases + self._checks), bool)
        self._runner.answer(self, start, stop, right)
        if self._checks:
            self.checks = Hits(pack(right[:, self._cases :]), self._checks)
        return Hits(pack(right[:, : self._cases]), self._cases)
