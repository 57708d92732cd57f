"""Boolean programs, evaluated on 64 cases a word."""

from functools import cache

import numpy as np

from niche_tui.common.arrays import Ints, Records, Words, pack
from niche_tui.common.compiled import Rng, at, kernel
from niche_tui.measures.hits import Hits
from niche_tui.problems.logic.expression import ARITIES, GATES
from niche_tui.problems.population import Cohort
from niche_tui.problems.programs.boolean_problem import BooleanProblem
from niche_tui.problems.programs.problem import ProgramSettings
from niche_tui.problems.programs.trees import TreePopulation


class BooleanPopulation(TreePopulation):
    def __init__(self, problem: BooleanProblem, settings: ProgramSettings, rng: Rng) -> None:
        self._cases = problem.case_count()
        self._wrong_answers, self._in_use = pack(~problem.answers), pack(np.ones(self._cases, bool))
        grammar = problem.parsed
        self._gates = np.array([_polynomial(grammar.operators[p.operator]) for p in grammar.productions])
        super().__init__(grammar, settings, rng, pack(np.array([problem.columns[t] for t in grammar.terminals])))

    def run(self, roots: Ints, start: int, stop: int) -> Cohort:
        rows = np.empty((len(roots), self.outputs.shape[1]), np.uint64)
        _evaluate(self.nodes, self._gates, start, stop, self.outputs)
        _compare(self.nodes, roots, self.outputs, self._wrong_answers, self._in_use, rows)
        return Cohort(roots, Hits(rows, self._cases))


@cache
def _polynomial(gate: str) -> Words:
    """The gate as an exclusive-or of the terms 1, a, b, ab, c, ac, bc and abc: a mask for each, all ones if present.

    One formula then serves every gate, and the kernel has no branch to mispredict.
    """
    terms = np.arange(8)
    masks = GATES[gate](*((terms >> bit & 1).astype(bool) for bit in range(ARITIES[gate])))
    for bit in (1, 2, 4):
        masks = masks ^ (masks[terms & ~bit] & (terms & bit > 0))
    return np.where(masks, ~np.uint64(0), np.uint64(0))


@kernel
def _evaluate(nodes: Records, gates: Words, start: int, stop: int, outputs: Words) -> None:
    # Told that there is just one word, the compiler drops the set-up of a vector loop, which costs more than the word.
    if outputs.shape[1] == 1:
        _evaluate_words(nodes, gates, start, stop, outputs, 1)
    else:
        _evaluate_words(nodes, gates, start, stop, outputs, outputs.shape[1])


@kernel
def _evaluate_words(nodes: Records, gates: Words, start: int, stop: int, outputs: Words, words: int) -> None:
    for number in range(at(start), at(stop)):
        node = nodes[number]
        if words > 1 and node.source != number:  # for one word, needless work is cheaper than a wrong guess
            continue
        gate, children = gates[node.rule], node.children
        k, ka, kb, kab, kc, kac, kbc, kabc = gate[0], gate[1], gate[2], gate[3], gate[4], gate[5], gate[6], gate[7]
        first, second, third = nodes[children[0]].source, nodes[children[1]].source, nodes[children[2]].source
        for word in range(words):
            a, b, c = outputs[first, word], outputs[second, word], outputs[third, word]
            outputs[number, word] = k ^ ka & a ^ (kb ^ kab & a) & b ^ (kc ^ kac & a ^ (kbc ^ kabc & a) & b) & c


@kernel
def _compare(nodes: Records, roots: Ints, outputs: Words, wrong_answers: Words, in_use: Words, rows: Words) -> None:
    for i in range(len(roots)):
        output = outputs[nodes[at(roots[i])].source]
        for word in range(rows.shape[1]):
            rows[i, word] = (output[word] ^ wrong_answers[word]) & in_use[word]
