"""From a tree to the answer that a user reads. All that is reported comes from the formula as it is printed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.records import LARGEST_ERROR, Champion, Fit, Formula
from niche_tui.problems.formulas import kernels
from niche_tui.problems.formulas.inputs import Terminal, mean_and_deviation
from niche_tui.problems.formulas.problem import FormulaProblem
from niche_tui.problems.formulas.steps import PRIMITIVES, Steps, evaluate, infix, names_in
from niche_tui.problems.formulas.tidying import tidied

DIGITS = (3, 4, 5, 7, 10, 13, 15)  # a formula's constants get the fewest of these that will do
ROUNDING_COST = 1e-3  # the share of its error that rounding them may add
EXACT = 1e-10  # an error that is no more than the rounding of single precision


class Fitted(NamedTuple):
    """A tree with its best straight line to the standardised target, in double precision on all the training rows."""

    program: Ints  # in postfix order: a primitive's number, or the complement (~) of a terminal's
    slope: float
    intercept: float
    error: float  # 1 - R²


class Answers:
    def __init__(self, problem: FormulaProblem) -> None:
        self._problem = problem
        self._training, self._held_out = problem.divided
        targets = problem.examples().numbers[self._training]
        self._mean, self._deviation = mean_and_deviation(targets)
        self._target = (targets - self._mean) / self._deviation
        self._terminal = lru_cache(64)(lambda n: problem.inputs.of_terminal(problem.terminals[n], self._training))

    def fitted(self, program: Ints) -> Fitted:
        leaves, renumbered = program < 0, program.copy()
        used, places = np.unique(~program[leaves], return_inverse=True)
        renumbered[leaves] = ~places
        height = np.cumsum(np.where(leaves, 1, np.where(program <= kernels.DIVIDE, -1, 0))).max()
        stack = np.empty((height + 1, len(self._training)))
        kernels.run_listed(renumbered, np.array([self._terminal(n) for n in used.tolist()]), stack)
        with np.errstate(all="ignore"):
            centre = stack[0].mean()
            output = stack[0] - centre
            spread = (output * output).mean()
            if not 1e-20 * centre * centre < spread < np.inf:
                return Fitted(program, 0.0, 0.0, 1.0)
        slope = float((output * self._target).mean() / spread)
        return Fitted(program, slope, float(-slope * centre), float(np.square(slope * output - self._target).mean()))

    def predictions(self, steps: Steps, rows: Ints) -> Floats:
        return evaluate(steps, {name: self._problem.inputs.values(name, rows) for name in names_in(steps)}, len(rows))

    def formula(self, fitted: Fitted) -> Steps:
        """The shortest form found that predicts the cases as the tree does, in the table's own units."""
        literal, rows = self._literal(fitted), self._problem.cases
        exact = self.predictions(literal, rows)
        allowed = ROUNDING_COST * max(fitted.error, EXACT)

        def will_do(steps: Steps) -> bool:
            with np.errstate(all="ignore"):
                return bool(np.square((self.predictions(steps, rows) - exact) / self._deviation).mean() <= allowed)

        for form in sorted((tidied(literal, multiply_out) for multiply_out in (False, True)), key=len):
            for digits in DIGITS:
                if will_do(rounded := _rounded(form, digits)):
                    # Rounding can leave a factor of 1, like terms, or a constant term of next to nothing.
                    again = (_rounded(tidied(rounded, False, constant), digits) for constant in (False, True))
                    return next((steps for steps in again if len(steps) < len(rounded) and will_do(steps)), rounded)
        return literal

    def champion(self, fitted: Fitted) -> Champion:
        steps, inputs = self.formula(fitted), self._problem.inputs
        meanings = {name: inputs.meaning(name) for name in names_in(steps)}
        where = {name: words for name, words in meanings.items() if words != name}
        formula = Formula(steps, {name: inputs.named[name] for name in meanings}, where)
        error, rmse = self._errors(steps, self._training)
        assert error is not None, "the problem refuses a target that does not vary"
        fit, check_error = Fit(training_r2=round(1 - error, 11), training_rmse=rmse), None
        if len(self._held_out):
            check_error, fit.test_rmse = self._errors(steps, self._held_out)
            fit.test_r2, fit.test_rows = (
                None if check_error is None else round(1 - check_error, 11),
                len(self._held_out),
            )
        return Champion(infix(steps), error, len(steps), check_error, formula=formula, fit=fit)

    def _errors(self, steps: Steps, rows: Ints) -> tuple[float | None, float]:
        """1 - R², if the rows' targets vary, and the root mean squared error."""
        targets = self._problem.examples().numbers[rows]
        with np.errstate(all="ignore"):
            squares = np.square((self.predictions(steps, rows) - targets) / self._deviation).mean()
            squares = np.where(squares < 1e-26, 0, squares)  # the rounding of double precision
            variance = np.square(mean_and_deviation(targets)[1] / self._deviation)
            figures = np.fmin([squares / variance, np.sqrt(squares) * self._deviation], LARGEST_ERROR)
        error, rmse = (float(f"{figure:.11g}") for figure in figures)
        return error if variance else None, rmse

    def _literal(self, fitted: Fitted) -> Steps:
        if not fitted.slope:
            return [self._mean]
        steps: Steps = []
        primitives = list(PRIMITIVES.values())
        for step in fitted.program.tolist():
            steps += _terminal_steps(self._problem.terminals[~step]) if step < 0 else primitives[step][1]
        return [*steps, fitted.slope * self._deviation, "*", fitted.intercept * self._deviation + self._mean, "+"]


def _terminal_steps(terminal: Terminal) -> Steps:
    if not terminal.name:
        return [terminal.centre]
    steps: Steps = [terminal.name]
    if terminal.centre:
        steps += [terminal.centre, "-"]
    return steps if terminal.scale == 1 else [*steps, terminal.scale, "/"]


def _rounded(steps: Steps, digits: int) -> Steps:
    return [step if isinstance(step, str) else float(f"{step:.{digits}g}") for step in steps]
