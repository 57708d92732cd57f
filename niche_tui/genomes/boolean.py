"""Boolean programs, evaluated on 64 cases a word."""

import numpy as np

from niche_tui.arrays import Ints, Words, pack
from niche_tui.compiled import Rng, kernel
from niche_tui.genomes.tree_kernels import CHILD, RULE, SOURCE
from niche_tui.genomes.trees import TreePopulation
from niche_tui.hits import Hits
from niche_tui.spec.boolean import BooleanProblem
from niche_tui.spec.expression import ARITIES, GATES
from niche_tui.spec.programs import ProgramSettings


class BooleanPopulation(TreePopulation):
    def __init__(self, problem: BooleanProblem, settings: ProgramSettings, rng: Rng) -> None:
        self._cases = problem.case_count()
        self._wrong_answers, self._in_use = pack(~problem.answers), pack(np.ones(self._cases, bool))
        grammar = problem.parsed
        self._gates = np.array([_polynomial(grammar.operators[p.operator]) for p in grammar.productions])
        super().__init__(problem, settings, rng, pack(np.array([problem.columns[t] for t in grammar.terminals])))

    def evaluate(self, start: int, stop: int) -> Hits:
        rows = np.empty((len(self.roots), self.outputs.shape[1]), np.uint64)
        _evaluate(self.nodes, self._gates, start, stop, self.outputs)
        _compare(self.nodes, self.roots, self.outputs, self._wrong_answers, self._in_use, rows)
        return Hits(rows, self._cases)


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
def _evaluate(nodes: Ints, gates: Words, start: int, stop: int, outputs: Words) -> None:
    for node in range(np.uint64(start), np.uint64(stop)):
        if nodes[node, SOURCE] != np.int64(node):
            continue
        gate = gates[np.uint64(nodes[node, RULE])]
        k, ka, kb, kab, kc, kac, kbc, kabc = gate[0], gate[1], gate[2], gate[3], gate[4], gate[5], gate[6], gate[7]
        first = outputs[np.uint64(nodes[np.uint64(nodes[node, CHILD]), SOURCE])]
        second = outputs[np.uint64(nodes[np.uint64(nodes[node, CHILD + 1]), SOURCE])]
        third = outputs[np.uint64(nodes[np.uint64(nodes[node, CHILD + 2]), SOURCE])]
        for word in range(outputs.shape[1]):
            a, b, c = first[word], second[word], third[word]
            outputs[node, word] = k ^ ka & a ^ (kb ^ kab & a) & b ^ (kc ^ kac & a ^ (kbc ^ kabc & a) & b) & c


@kernel
def _compare(nodes: Ints, roots: Ints, outputs: Words, wrong_answers: Words, in_use: Words, rows: Words) -> None:
    for i in range(len(roots)):
        output = outputs[nodes[roots[i], SOURCE]]
        for word in range(rows.shape[1]):
            rows[i, word] = (output[word] ^ wrong_answers[word]) & in_use[word]
