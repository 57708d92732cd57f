"""Formulas as trees, evaluated in single precision and scaled to the target."""

from typing import NamedTuple, Self

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.records import Champion
from niche_tui.measures.graded import LANES, GradedErrors
from niche_tui.measures.outcome import Verdict
from niche_tui.problems.formulas import kernels
from niche_tui.problems.formulas.answers import EXACT, Answers, Fitted
from niche_tui.problems.formulas.inputs import mean_and_deviation
from niche_tui.problems.formulas.outputs import free_rows, new_rows
from niche_tui.problems.formulas.problem import FormulaProblem, FormulaSettings
from niche_tui.problems.formulas.steps import infix
from niche_tui.problems.population import Cohort
from niche_tui.problems.programs.trees import TreePopulation

NODE_PRICE = 0.5  # over the number of cases: the share of its error that a formula must save for each node more


class Best(NamedTuple):
    """The run's best so far. A cost is an error with the price of the tree's size."""

    fitted: Fitted
    cost_on_cases: float
    cost: float


class FormulaPopulation(TreePopulation):
    """A node's entry in `outputs` is just the number of its row in `_values`, so clearing out moves no long rows."""

    keeps_champion = True

    def __init__(self, problem: FormulaProblem, settings: FormulaSettings, rng: Rng) -> None:
        self._rows, self._answers, self.most_nodes = problem.cases, Answers(problem), settings.max_size
        actual = problem.examples().numbers[problem.cases]
        mean, deviation = mean_and_deviation(actual)
        self._target = ((actual - mean) / deviation).astype(np.float32)
        # On few rows a long formula soon fits the noise, so there a node costs more.
        self._node_price = NODE_PRICE / len(self._rows)
        self._best = Best(Fitted(np.arange(0), 0.0, 0.0, 1.0), np.inf, np.inf)
        self._printed: tuple[Fitted, Champion] | None = None
        terminals = [problem.inputs.of_terminal(terminal, self._rows) for terminal in problem.terminals]
        with np.errstate(over="ignore"):
            self._values = new_rows(np.array(terminals), len(terminals))
        super().__init__(problem.parsed, settings, rng, np.arange(len(terminals), dtype=np.uint32)[:, None])

    def run(self, roots: Ints, start: int, stop: int) -> Cohort:
        holders = self._holders(stop)
        old, new = np.split(holders, [np.searchsorted(holders, start)])
        self._values, self.outputs[new, 0] = free_rows(self._values, self.outputs[old, 0], len(new))
        kernels.evaluate(self.nodes, self.rules, new, self.outputs, self._values)
        errors, means = np.empty((len(roots), len(self._rows)), np.float32), np.empty(len(roots))
        places, lanes = self.outputs[self.nodes["source"][roots], 0], np.empty(LANES, np.float32)
        kernels.score(places, self._values, self._target, np.ones_like(self._target), lanes, errors, means)
        self._crowded = 0  # rows that are freed in every generation are still in the processor's cache when reused
        return Cohort(roots, GradedErrors(errors), {"errors": means})

    def _holders(self, stop: int) -> Ints:
        """The nodes before `stop` that have an output of their own."""
        return np.flatnonzero(self.nodes["source"][:stop] == np.arange(stop))

    def copy(self, rng: Rng) -> Self:
        twin = super().copy(rng)
        holders = twin._holders(twin._top)
        twin._values = new_rows(self._values[twin.outputs[holders, 0]], len(holders))
        twin.outputs[holders, 0], twin._crowded = np.arange(len(holders)), 0
        return twin

    def adopt(self, cohort: Cohort) -> None:
        """A tree that promises to be the best so far is checked in double precision, on all the training rows."""
        super().adopt(cohort)
        prices = 1 + self._node_price * self.sizes()
        costs = np.maximum(cohort.extras["errors"], EXACT) * prices
        rival = int(costs.argmin())
        if costs[rival] < self._best.cost_on_cases:
            fitted = self._fitted(rival)
            if (cost := max(fitted.error, EXACT) * prices[rival]) < self._best.cost:
                self._best = Best(fitted, costs[rival], cost)

    def judge(self) -> Verdict:
        least = float(self.cohort.extras["errors"].min())
        if least == np.inf:
            least = float(self.results.errors.min())
        if least > EXACT:
            return Verdict(least)
        return Verdict(0.0, True, len(self.solutions()) > 0)

    def solutions(self) -> Ints:
        if self._best.fitted.error > EXACT:
            return np.arange(0)
        return np.flatnonzero(self.cohort.extras["errors"] <= EXACT)

    def champion(self, holder: Champion | None) -> Champion | None:
        if not self._printed or self._printed[0] is not self._best.fitted:
            self._printed = self._best.fitted, self._answers.champion(self._best.fitted)
        return None if holder and holder.text == self._printed[1].text else self._printed[1]

    def describe(self, individual: int) -> str:
        return infix(self._answers.formula(self._fitted(individual)))

    def predictions(self, individual: int) -> Floats:
        return self._answers.predictions(self._answers.formula(self._fitted(individual)), self._rows)

    def _fitted(self, individual: int) -> Fitted:
        root = int(self.roots[individual])
        stack, listed = np.empty((2, 3 * int(self.nodes["counts"][root, 0])), np.int64)
        length = kernels.list_tree(self.nodes, self.rules, root, self._fixed, stack, listed)
        return self._answers.fitted(listed[:length][::-1].copy())
