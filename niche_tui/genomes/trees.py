"""Grammar-guided genetic programming on derivation trees (Whigham; McKay's settings), for any grammar."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from niche_tui.arrays import Ints, Words
from niche_tui.compiled import Rng, below, kernel
from niche_tui.genomes import tree_kernels
from niche_tui.genomes.population import Population, Verdict
from niche_tui.genomes.tree_kernels import ARGUMENT, CHILD, COUNT, HEIGHT, RULE, SIZE, SOURCE
from niche_tui.hits import Hits
from niche_tui.records import Champion, Frame
from niche_tui.spec.grammar import MAX_DEPTH, MAX_NODES, Grammar
from niche_tui.spec.programs import ProgramProblem, ProgramSettings


class TreePopulation(Population):
    """A subclass gives the primitives their meaning. It keeps each node's output in that node's row of `outputs`."""

    checks: Hits | None = None  # on cases that selection never sees

    def __init__(self, problem: ProgramProblem, settings: ProgramSettings, rng: Rng, terminals: Words) -> None:
        self.grammar = problem.parsed
        self.rules, self._options = _tables(self.grammar, settings.initial_depth)
        self._settings, self._rng = settings, rng
        self._case_order = np.arange(problem.case_count())
        self._stack, self._paths = np.empty((MAX_NODES, 5), np.int64), np.empty((2, MAX_DEPTH, 2), np.int64)
        self._fixed = self._top = 1 + len(terminals)
        self.nodes = np.zeros((self._top, COUNT + len(self.grammar.symbols)), np.int32)
        self.nodes[:, SOURCE] = np.arange(self._top)
        self.outputs = np.concatenate([np.zeros_like(terminals[:1]), terminals])
        self._crowded = 0
        self._fill(tree_kernels.plant, self.grammar.least_depth[0], last=(self._stack,))

    @abstractmethod
    def evaluate(self, start: int, stop: int) -> Hits:
        """Compute the outputs of the new nodes, from `start` to `stop`, and then the hits of `roots`."""

    def breed(self, parents: Ints) -> None:
        stock = self.roots[parents]
        if self._top > self._crowded:
            self._top = tree_kernels.compact(
                self.nodes, self.outputs, self._fixed, stock, np.zeros(self._top, np.int32)
            )
            # Small outputs are cheap to keep, so they wait longer for a clearing out.
            self._crowded = 2 * self._top + 2**21 // (self.nodes[0].nbytes + self.outputs[0].nbytes)
        settings = self._settings
        self._fill(tree_kernels.breed, stock, settings.crossover, settings.max_depth, last=(self._stack, self._paths))

    def _fill(self, make: Callable[..., tuple[int, int]], *how: object, last: tuple[Ints, ...]) -> None:
        """Make a generation of roots with `plant` or `breed`, enlarging the pool whenever they run short."""
        start, done = self._top, 0
        self.roots: Ints = np.empty(self._settings.population, np.int64)
        while done < len(self.roots):
            self.nodes = _enlarged(self.nodes, self._top, self._top + 2 * MAX_NODES)
            self._top, done = make(
                self.nodes, self.rules, self._options, *how, self._top, self.roots, done, self._rng, *last
            )
        self.outputs = _enlarged(self.outputs, start, self._top)
        self.hits = self.seen = self.evaluate(start, self._top)
        if 0 < (sample := self._settings.sample) < self.hits.cases:
            _shuffle_front(self._case_order, sample, self._rng)
            self.seen = self.hits.on_cases(self._case_order[:sample])

    def judge(self) -> Verdict:
        fewest = int(self.hits.misses.min())
        solved = fewest == 0 and (self.checks is None or not (self.hits.misses + self.checks.misses).all())
        fitted = fewest == 0 or (self.seen is not self.hits and not self.seen.misses.all())
        return Verdict(fewest / self.hits.cases, fitted, solved)

    def sizes(self) -> Ints:
        return np.asarray(self.nodes[self.roots, SIZE])

    def champion(self, holder: Champion | None) -> Champion | None:
        """Least error wins, then least check error, then the smaller program."""
        rivals = np.flatnonzero(self.hits.misses == self.hits.misses.min())
        checks = self.checks.errors[rivals] if self.checks else np.zeros(len(rivals))
        sizes = self.nodes[self.roots[rivals], SIZE]
        best = np.lexsort((sizes, checks))[0]
        error, check_error, size = float(self.hits.errors[rivals[best]]), float(checks[best]), int(sizes[best])
        if holder and (holder.error, holder.check_error or 0, holder.size) <= (error, check_error, size):
            return None
        return Champion(self.describe(rivals[best]), error, size, check_error if self.checks else None)

    def annotate(self, frame: Frame) -> None:
        depth, size = self.nodes[self.roots, HEIGHT : SIZE + 1].mean(axis=0).round(2).tolist()
        frame.mean_size, frame.mean_depth = size, depth

    def describe(self, individual: int) -> str:
        return self._text(self.roots[individual])

    def _text(self, node: int) -> str:
        node = int(self.nodes[node, SOURCE])
        if node < self._fixed:
            return self.grammar.terminals[node - 1]
        production = self.grammar.productions[self.nodes[node, RULE]]
        children = self.nodes[node, CHILD : CHILD + len(production.arguments)]
        return f"({self.grammar.operators[production.operator]} {' '.join(map(self._text, children))})"


def _tables(grammar: Grammar, deepest: int) -> tuple[Ints, Ints]:
    rules = np.zeros((len(grammar.productions), ARGUMENT + 3), np.int64)
    for row, (symbol, operator, arguments) in zip(rules, grammar.productions, strict=True):
        row[: ARGUMENT + len(arguments)] = symbol, operator, *arguments
    options = np.zeros((2, deepest + 1, len(grammar.symbols), 1 + len(rules)), np.int64)
    listed = grammar.options(deepest)
    for full, depth, symbol in np.ndindex(options.shape[:3]):
        choices = listed[full][depth][symbol]
        options[full, depth, symbol, : 1 + len(choices)] = len(choices), *choices
    return rules, options


def _enlarged(array: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    if len(array) >= needed:
        return array
    larger = np.empty_like(array, shape=(needed + needed // 2, array.shape[1]))
    larger[:used] = array[:used]
    return larger


@kernel
def _shuffle_front(order: Ints, count: int, rng: Rng) -> None:
    for place in range(count):
        drawn = place + below(rng, len(order) - place)
        order[place], order[drawn] = order[drawn], order[place]
