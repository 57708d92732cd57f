"""Recursive list programs.

A program can only take its arguments apart, so it has few *states*: pairs of x and a value for y. Each node keeps
its outcome in every state. Only what depends on a recursive call is left to work out for each whole program, and
there each state's result is remembered, or 20 nested calls would allow exponential work.
"""

import numpy as np

from niche_tui.arrays import Ints, pack
from niche_tui.compiled import Rng, kernel
from niche_tui.genomes.tree_kernels import CHILD, OPERATOR, RULE, SOURCE
from niche_tui.genomes.trees import TreePopulation
from niche_tui.hits import Hits
from niche_tui.spec.grammar import MAX_DEPTH
from niche_tui.spec.lists import SIGNATURES, ListsProblem
from niche_tui.spec.programs import ProgramSettings

MOST_NESTED_CALLS = 20
# Outcomes. UNDECIDED is an `if` whose condition makes a call. From STATE on they name a state: as a list's outcome
# its value, and as a truth's outcome a call with those arguments.
ERROR, FALSE, TRUE, UNDECIDED, STATE = range(5)
IF, ATOM, EQ, MEMBER, FIRST, REST = range(len(SIGNATURES))


class ListsPopulation(TreePopulation):
    def __init__(self, problem: ListsProblem, settings: ProgramSettings, rng: Rng) -> None:
        code = {state: STATE + number for number, state in enumerate(problem.states)}
        width = -(-(STATE + len(code)) // 4) * 4  # whole words
        terminals = np.zeros((5, width), np.int16)
        terminals[2], terminals[3:] = TRUE, FALSE
        self._unary = np.full((len(SIGNATURES), width), ERROR, np.int16)  # [operator, argument] -> outcome
        for (x, value), state in code.items():
            terminals[:2, state] = code[x, x], state
            self._unary[ATOM, state] = TRUE if isinstance(value, int) or not value else FALSE
            if isinstance(value, tuple):
                self._unary[FIRST, state] = code[x, value[0]] if value else state
                self._unary[REST, state] = code[x, value[1:]]
        self._cases = len(problem.cases)
        self._questions = np.array(
            [(code[c.x, tuple(c.y)], TRUE if c.answer else FALSE) for c in (*problem.cases, *problem.checks)]
        )
        self._memory = np.empty((3, width), np.int64)
        self._pending = np.empty((width * (MAX_DEPTH + 1), 2), np.int64)
        super().__init__(problem, settings, rng, terminals.view(np.uint64))

    def evaluate(self, start: int, stop: int) -> Hits:
        outcomes = self.outputs.view(np.int16)
        right = np.empty((len(self.roots), len(self._questions)), bool)
        _evaluate(self.nodes, self.rules, self._unary, start, stop, outcomes)
        _answer(self.nodes, self.roots, outcomes, self._questions, self._memory, self._pending, right)
        if checks := len(self._questions) - self._cases:
            self.checks = Hits(pack(right[:, self._cases :]), checks)
        return Hits(pack(right[:, : self._cases]), self._cases)


@kernel
def _evaluate(nodes: Ints, rules: Ints, unary: Ints, start: int, stop: int, outcomes: Ints) -> None:
    for node in range(start, stop):
        operator, out = rules[nodes[node, RULE], OPERATOR], outcomes[node]
        a = outcomes[nodes[nodes[node, CHILD], SOURCE]]
        b = outcomes[nodes[nodes[node, CHILD + 1], SOURCE]]
        c = outcomes[nodes[nodes[node, CHILD + 2], SOURCE]]
        if operator == IF:
            for state in range(len(out)):
                test, then, otherwise = a[state], b[state], c[state]
                out[state] = then if test == TRUE else otherwise if test == FALSE else np.int16(min(test, UNDECIDED))
        elif operator == EQ:
            for state in range(len(out)):
                out[state] = (FALSE + (a[state] == b[state])) * ((a[state] != ERROR) & (b[state] != ERROR))
        elif operator == MEMBER:
            for state in range(len(out)):
                out[state] = b[state]
        elif operator >= 0:
            for state in range(len(out)):
                out[state] = unary[np.uint64(operator), np.uint16(a[state])]


@kernel
def _answer(
    nodes: Ints, roots: Ints, outcomes: Ints, questions: Ints, memory: Ints, pending: Ints, right: Ints
) -> None:
    """For each state, `memory` holds whose result it has, that result, and how deep its calls nest."""
    owner, result, nesting = memory[0], memory[1], memory[2]
    for slot in range(len(owner)):
        owner[slot] = -1
    for i in range(len(roots)):
        root = nodes[roots[i], SOURCE]
        for question in range(len(questions)):
            state, answer = np.uint64(questions[question, 0]), questions[question, 1]
            outcome = outcomes[np.uint64(root), state]
            if outcome >= UNDECIDED:
                if owner[state] != i:
                    _call(nodes, root, outcomes, questions[question, 0], i, memory, pending)
                outcome = result[state] if nesting[state] <= MOST_NESTED_CALLS else ERROR
            right[i, question] = outcome == answer


@kernel
def _call(nodes: Ints, root: int, outcomes: Ints, state: int, program: int, memory: Ints, pending: Ints) -> None:
    """Run the program in one state. A row of `pending` is an `if` that awaits its condition, or (-1, the caller)."""
    owner, result, nesting = memory[0], memory[1], memory[2]
    outcome, top = state, 0
    while True:
        if outcome >= STATE and owner[outcome] != program:
            pending[top, 0], pending[top, 1], top = -1, state, top + 1
            state, node = outcome, root
            # Until it returns, a call to this state is an endless loop.
            owner[state], result[state], nesting[state] = program, ERROR, 0
        elif outcome >= STATE:
            nesting[state], outcome = max(nesting[state], nesting[outcome] + 1), result[outcome]
            continue
        else:
            top -= 1
            if pending[top, 0] < 0:
                result[state] = outcome
                if top == 0:
                    return
                outcome, state = state, pending[top, 1]
                continue
            if outcome == ERROR:
                continue
            node = nodes[nodes[pending[top, 0], CHILD + 1 + (outcome == FALSE)], SOURCE]
        while outcomes[node, state] == UNDECIDED:
            pending[top, 0], top = node, top + 1
            node = nodes[nodes[node, CHILD], SOURCE]
        outcome = outcomes[node, state]
