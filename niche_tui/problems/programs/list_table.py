"""Running list programs on small problems, from a table.

A program can only take its arguments apart, so it has few *states*: pairs of x and a value for y. Each node keeps
its outcome in every state. Only what depends on a recursive call is left to work out for each whole program, and
there each state's result is remembered, or 20 nested calls would allow exponential work.
"""

import numpy as np

from niche_tui.common.arrays import Ints, Records
from niche_tui.common.compiled import at, kernel, signed
from niche_tui.problems.programs.grammar import MAX_DEPTH
from niche_tui.problems.programs.list_problem import SIGNATURES, ListsProblem
from niche_tui.problems.programs.trees import TreePopulation

MOST_NESTED_CALLS = 20
# Outcomes. UNDECIDED is an `if` whose condition makes a call. From STATE on they name a state: as a list's outcome
# its value, and as a truth's outcome a call with those arguments.
ERROR, FALSE, TRUE, UNDECIDED, STATE = range(5)
MEMORY = np.dtype([("owner", "i4"), ("result", "i2"), ("nesting", "i2")])
IF, ATOM, EQ, MEMBER, FIRST, REST = range(len(SIGNATURES))


class ListTable:
    def __init__(self, problem: ListsProblem) -> None:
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
        self._questions = np.array(
            [(code[c.x, tuple(c.y)], TRUE if c.answer else FALSE) for c in (*problem.cases, *problem.checks)]
        )
        self._memory = np.empty(width, MEMORY)
        self._pending = np.empty(width * (MAX_DEPTH + 1), np.int64)
        self.terminals = terminals.view(np.uint64)

    def answer(self, trees: TreePopulation, roots: Ints, start: int, stop: int, right: Ints) -> None:
        """Work out the new nodes, from `start` to `stop`, and then which questions each program gets `right`."""
        outcomes = trees.outputs.view(np.int16)
        _evaluate(trees.nodes, trees.rules, self._unary, start, stop, outcomes)
        _answer(trees.nodes, roots, outcomes, self._questions, self._memory, self._pending, right)


@kernel
def _evaluate(nodes: Records, rules: Records, unary: Ints, start: int, stop: int, outcomes: Ints) -> None:
    for node in range(start, stop):
        operator, out = rules[nodes[node].rule].operator, outcomes[node]
        a = outcomes[nodes[nodes[node].children[0]].source]
        b = outcomes[nodes[nodes[node].children[1]].source]
        c = outcomes[nodes[nodes[node].children[2]].source]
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
    nodes: Records, roots: Ints, outcomes: Ints, questions: Ints, memory: Records, pending: Ints, right: Ints
) -> None:
    """`questions` are (state, answer) pairs. `memory` holds each state's result, for the program that owns it."""
    for slot in range(len(memory)):
        memory[slot].owner = -1
    for i in range(len(roots)):
        root = signed(nodes[at(roots[i])].source)
        for question in range(len(questions)):
            state = questions[question, 0]
            outcome = signed(outcomes[at(root), at(state)])
            if outcome >= UNDECIDED:
                known = memory[at(state)]
                if known.owner != i:
                    _call(nodes, root, outcomes, state, i, memory, pending)
                outcome = known.result if known.nesting <= MOST_NESTED_CALLS else ERROR
            right[i, question] = outcome == questions[question, 1]


@kernel
def _call(nodes: Records, root: int, outcomes: Ints, state: int, program: int, memory: Records, pending: Ints) -> None:
    """Run the program in one state. `pending` is a stack of `if`s that await their conditions, and of ~callers."""
    outcome, top = state, 0
    while True:
        if outcome >= STATE:
            callee = memory[at(outcome)]
            if callee.owner == program:
                memory[at(state)].nesting = max(memory[at(state)].nesting, callee.nesting + 1)
                outcome = callee.result
                continue
            pending[at(top)], top, state, node = ~state, top + 1, outcome, root
            # Until it returns, a call to this state is an endless loop.
            callee.owner, callee.result, callee.nesting = program, ERROR, 0
        else:
            top -= 1
            while pending[at(top)] < 0:
                memory[at(state)].result = outcome
                if top == 0:
                    return
                nesting, state, top = memory[at(state)].nesting + 1, ~pending[at(top)], top - 1
                memory[at(state)].nesting = max(memory[at(state)].nesting, nesting)
            if outcome == ERROR:
                continue
            node = nodes[nodes[at(pending[at(top)])].children[at(1 + (outcome == FALSE))]].source
        while outcomes[at(node), at(state)] == UNDECIDED:
            pending[at(top)], top = node, top + 1
            node = nodes[nodes[at(node)].children[0]].source
        outcome = outcomes[at(node), at(state)]
