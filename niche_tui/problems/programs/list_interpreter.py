"""Running list programs on large problems, a question at a time. Nodes keep nothing.

Within a question a value is a small number: a tail of the list is the position where it starts, and the numbers follow
from X on. Each call's result is remembered, or 20 nested calls would allow exponential work.
"""

import numpy as np

from niche_tui.common.arrays import Ints, Records
from niche_tui.common.compiled import at, kernel, signed
from niche_tui.problems.programs.grammar import MAX_DEPTH
from niche_tui.problems.programs.list_problem import MOST_ITEMS, TERMINALS, ListsProblem
from niche_tui.problems.programs.list_table import ATOM, EQ, ERROR, FALSE, FIRST, IF, MOST_NESTED_CALLS, TRUE
from niche_tui.problems.programs.trees import TreePopulation

X, NO_VALUE = MOST_ITEMS + 1, -1
X_NODE, TRUE_NODE, LAST_TERMINAL = 1 + list(TERMINALS).index("x"), 1 + list(TERMINALS).index("true"), len(TERMINALS)
QUESTION = np.dtype([("items", "u1", MOST_ITEMS), ("length", "u1"), ("answer", "u1")])
MEMORY = np.dtype([("owner", "i8"), ("result", "i4"), ("nesting", "i4")], align=True)


class ListInterpreter:
    def __init__(self, problem: ListsProblem) -> None:
        self._questions = np.zeros(len(problem.cases) + len(problem.checks), QUESTION)
        for question, case in zip(self._questions, (*problem.cases, *problem.checks), strict=True):
            values = {number: X + place for place, number in enumerate(dict.fromkeys([case.x, *case.y]))}
            question["items"][: len(case.y)] = [values[number] for number in case.y]
            question["length"], question["answer"] = len(case.y), TRUE if case.answer else FALSE
        self._pending = np.empty((MOST_NESTED_CALLS + 1) * (MAX_DEPTH + 1), np.int64)
        self.terminals = np.zeros((len(TERMINALS), 1), np.uint64)

    def answer(self, trees: TreePopulation, roots: Ints, start: int, stop: int, right: Ints) -> None:
        """Work out which questions each program gets `right`."""
        memory = np.zeros(X + 1 + MOST_ITEMS, MEMORY)
        _answer(trees.nodes, trees.rules, roots, self._questions, memory, self._pending, right)


@kernel
def _answer(
    nodes: Records, rules: Records, roots: Ints, questions: Records, memory: Records, pending: Ints, right: Ints
) -> None:
    turn = signed(0)
    for i in range(len(roots)):
        root = signed(nodes[at(roots[i])].source)
        for number in range(len(questions)):
            turn += 1
            outcome = _run(nodes, rules, root, questions[number], turn, memory, pending)
            right[i, number] = outcome == questions[number].answer


@kernel
def _run(
    nodes: Records, rules: Records, root: int, question: Records, turn: int, memory: Records, pending: Ints
) -> int:
    """Run a program on one question. An error anywhere spoils the answer, so it ends the run.

    `pending` is a stack of `if`s that await their conditions, and of ~callers. `memory[y]` is the call with that y, if
    this `turn` owns it. Until a call returns its result is an error, since to repeat it is an endless loop.
    """
    node, y, depth, top = root, signed(0), 0, 0
    memory[0].owner, memory[0].result, memory[0].nesting = turn, ERROR, 0
    while True:
        while node > LAST_TERMINAL and rules[nodes[at(node)].rule].operator == IF:
            pending[at(top)], top = node, top + 1
            node = _child(nodes, node, signed(0))
        if node <= LAST_TERMINAL:
            outcome = TRUE if node == TRUE_NODE else FALSE
        else:
            operator = rules[nodes[at(node)].rule].operator
            first = last = _value(nodes, rules, _child(nodes, node, signed(0)), question, y)
            if operator != ATOM:
                last = _value(nodes, rules, _child(nodes, node, signed(1)), question, y)
            if first == NO_VALUE or last == NO_VALUE:
                return ERROR
            if operator == ATOM:
                outcome = TRUE if first >= question.length else FALSE
            elif operator == EQ:
                outcome = TRUE if first == last else FALSE
            else:
                callee = memory[at(last)]
                if callee.owner != turn:
                    if depth == MOST_NESTED_CALLS:
                        return ERROR
                    callee.owner, callee.result, callee.nesting = turn, ERROR, 0
                    pending[at(top)], top = ~y, top + 1
                    node, y, depth = root, last, depth + 1
                    continue
                if callee.result == ERROR or depth + 1 + callee.nesting > MOST_NESTED_CALLS:
                    return ERROR
                outcome = callee.result
                memory[at(y)].nesting = max(memory[at(y)].nesting, callee.nesting + 1)
        while top > 0 and pending[at(top - 1)] < 0:
            callee, top = memory[at(y)], top - 1
            y, depth = ~pending[at(top)], depth - 1
            callee.result = outcome
            memory[at(y)].nesting = max(memory[at(y)].nesting, callee.nesting + 1)
        if top == 0:
            return outcome
        top -= 1
        node = _child(nodes, pending[at(top)], signed(1 if outcome == TRUE else 2))


@kernel
def _value(nodes: Records, rules: Records, node: int, question: Records, y: int) -> int:
    """A list expression is a chain of `first` and `rest` that ends in x or y."""
    firsts, links = 0, 0  # a bit for each link, the innermost lowest
    while node > LAST_TERMINAL:
        firsts, links = 2 * firsts + (rules[nodes[at(node)].rule].operator == FIRST), links + 1
        node = _child(nodes, node, signed(0))
    value = X if node == X_NODE else y
    for link in range(links):
        if value >= X:
            return NO_VALUE
        if value < question.length:  # the empty list is its own first and rest
            value = signed(question.items[at(value)]) if firsts >> link & 1 else value + 1
    return value


@kernel
def _child(nodes: Records, node: int, slot: int) -> int:
    return signed(nodes[nodes[at(node)].children[at(slot)]].source)
