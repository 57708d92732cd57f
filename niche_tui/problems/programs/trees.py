"""Grammar-guided genetic programming on derivation trees (Whigham; McKay's settings), for any grammar."""

from abc import abstractmethod
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import MAX_MEMORY, Ints, Records
from niche_tui.common.compiled import Rng, kernel
from niche_tui.common.errors import Failure
from niche_tui.common.records import Champion, Frame
from niche_tui.measures.hits import Hits
from niche_tui.measures.outcome import Verdict
from niche_tui.problems.population import NOBODY, Brood, Cohort, Population, parent_pairs
from niche_tui.problems.programs.grammar import MAX_NODES, Grammar
from niche_tui.problems.programs.kernels import ORDER, RULE, WALK, choose_cuts, compact, graft, grow, node_type
from niche_tui.problems.programs.problem import ProgramSettings
from niche_tui.treatments.treatment import Mating


class TreePopulation(Population):
    """A genome is the number of its root node. A subclass gives the primitives their meaning, and keeps each node's
    output in that node's row of `outputs`."""

    most_nodes = MAX_NODES  # in a child

    def __init__(self, grammar: Grammar, settings: ProgramSettings, rng: Rng, terminals: NDArray[Any]) -> None:
        super().__init__(settings, rng)
        self.grammar = grammar
        self.rules, self._options = _tables(self.grammar, settings.initial_depth)
        self._make_scratch(settings.population)
        self._fixed = self._top = self._evaluated = 1 + len(terminals)
        self.nodes = np.zeros(self._top, node_type(len(self.grammar.symbols)))
        self.nodes["source"] = np.arange(self._top)
        self.outputs = np.concatenate([np.zeros_like(terminals[:1]), terminals])
        self._crowded = 0
        # Ramped half-and-half.
        depths, turn = (
            np.arange(self.grammar.least_depth[0], settings.initial_depth + 1),
            np.arange(settings.population),
        )
        self._orders["depth"], self._orders["full"] = depths[turn // 2 % len(depths)], turn % 2
        roots = np.empty(settings.population, np.int32)
        self._grow(roots)
        self.adopt(self.evaluate(roots))

    def _make_scratch(self, size: int) -> None:
        self._stack, self._lists = np.empty((MAX_NODES, 5), np.int32), np.empty((2, size), np.int32)
        self._walks, self._trails = np.empty((2, size), WALK), np.empty((2, self.settings.max_depth, size), np.int32)
        self._orders = np.zeros(size, ORDER)

    @abstractmethod
    def run(self, roots: Ints, start: int, stop: int) -> Cohort:
        """Compute the outputs of the new nodes, from `start` to `stop`, and then the results of these programs."""

    @property
    def roots(self) -> Ints:
        return self.cohort.genomes

    @property
    def checks(self) -> Hits | None:
        """On cases that selection never sees."""
        return None

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        """Each child is its parent with one subtree replaced. By default its mate is the parent before."""
        crowded, all_needed = self._top > self._crowded, keep_parents or mating.mates is not None
        if crowded and all_needed:
            self._compact(self.roots)
        roots = self.roots[mating.parents]
        if crowded and not all_needed:
            self._compact(roots)
        if len(roots) != len(self._orders):
            self._make_scratch(len(roots))
        donors, shift = (roots, 1) if mating.mates is None else (self.roots[mating.mates], 0)
        subtrees, work = np.empty_like(roots), (self._walks, self._trails, self._lists, self._orders)
        choose_cuts(self.nodes, self.rules, roots, donors, shift, self.settings.crossover, self.rng, *work, subtrees)
        self._grow(subtrees)
        self.nodes = _enlarged(self.nodes, self._top, self._top + self._trails[0].size)
        self._top = graft(
            self.nodes, self.rules, self._walks[0], self._trails[0], subtrees, roots, self.most_nodes, self._top
        )

        def parents() -> Ints:
            mates = np.roll(mating.parents, 1) if mating.mates is None else mating.mates
            return parent_pairs(mating.parents, np.where((self._orders["depth"] == 0) & (subtrees >= 0), mates, NOBODY))

        return Brood(roots, parents)

    def _compact(self, living: Ints) -> None:
        """Clear out the nodes that these roots do not reach, and renumber them in place."""
        self._top = compact(self.nodes, self.outputs, self._fixed, living, *np.zeros((2, self._top), np.int32))
        self._evaluated = self._top
        # Small outputs are cheap to keep, so they wait longer for a clearing out.
        self._crowded = 2 * self._top + 2**21 // (self.nodes.itemsize + self.outputs[0].nbytes)

    def _grow(self, grown: Ints) -> None:
        done = 0
        while done < len(grown):
            self.nodes = _enlarged(self.nodes, self._top, self._top + MAX_NODES)
            tables = self.nodes, self.rules, self._options, self._orders
            done, self._top = grow(*tables, grown, done, self._top, self.rng, self._stack)

    def evaluate(self, genomes: Ints) -> Cohort:
        start, self._evaluated = self._evaluated, self._top
        self.outputs = _enlarged(self.outputs, start, self._top)
        return self.run(genomes, start, self._top)

    def copy(self, rng: Rng) -> Self:
        twin = super().copy(rng)
        twin.cohort = self.cohort._replace(genomes=self.roots.copy())
        twin.nodes, twin.outputs = self.nodes[: self._top].copy(), self.outputs[: self._top].copy()
        twin._compact(twin.roots)
        twin.nodes, twin.outputs = twin.nodes[: twin._top].copy(), twin.outputs[: twin._top].copy()
        twin._make_scratch(0)
        return twin

    def judge(self) -> Verdict:
        fewest = self.results.misses.item(self.results.misses.argmin())  # several times as fast as `min`
        solved = fewest == 0 and (self.checks is None or len(self.solutions()) > 0)
        fitted = fewest == 0 or (self.seen is not self.results and not self.seen.misses.all())
        return Verdict(fewest / self.results.cases, fitted, solved)

    def solutions(self) -> Ints:
        checks = self.checks
        return super().solutions() if checks is None else np.flatnonzero(self.results.misses + checks.misses == 0)

    def sizes(self) -> Ints:
        return np.asarray(self.nodes["counts"][self.roots, 0])

    def champion(self, holder: Champion | None) -> Champion | None:
        """Least error wins, then least check error, then the smaller program."""
        checks, sizes = self.checks, self.sizes()
        best = _least(self.results.misses, checks.misses if checks else self.results.misses, sizes)
        error, size = float(self.results.errors[best]), int(sizes[best])
        check_error = float(checks.errors[best]) if checks else 0.0
        if holder and (holder.error, holder.check_error or 0, holder.size) <= (error, check_error, size):
            return None
        return Champion(self.describe(best), error, size, check_error if checks else None)

    def annotate(self, frame: Frame) -> None:
        size, depth = _total_size_and_depth(self.nodes, self.roots)
        frame.mean_size, frame.mean_depth = round(size / len(self.roots), 2), round(depth / len(self.roots), 2)

    def describe(self, individual: int) -> str:
        return self._text(self.roots[individual], self.nodes["source"], self.nodes["rule"], self.nodes["children"])

    def _text(self, node: int, sources: Ints, rules: Ints, children: Ints) -> str:
        """The nodes' fields come apart, since numpy is slow to read those of one record."""
        node = int(sources[node])
        if node < self._fixed:
            return self.grammar.terminals[node - 1]
        production = self.grammar.productions[rules[node]]
        arguments = children[node].tolist()[: len(production.arguments)]
        texts = [self._text(argument, sources, rules, children) for argument in arguments]
        return f"({self.grammar.operators[production.operator]} {' '.join(texts)})"


@kernel
def _least(first: Ints, second: Ints, third: Ints) -> int:
    """The earliest place with the least of `first`; where that ties, of `second`; and then of `third`."""
    best = 0
    for i in range(len(first)):
        if (first[i], second[i], third[i]) < (first[best], second[best], third[best]):
            best = i
    return best


@kernel
def _total_size_and_depth(nodes: Records, roots: Ints) -> tuple[int, int]:
    size = depth = 0
    for root in roots:
        size += nodes[root].counts[0]
        depth += nodes[root].height
    return size, depth


@lru_cache(maxsize=8)
def _tables(grammar: Grammar, deepest: int) -> tuple[Records, Ints]:
    rules = np.array([(p.symbol, p.operator, (*p.arguments, 0, 0)[:3]) for p in grammar.productions], RULE)
    options = np.zeros((2, deepest + 1, len(grammar.symbols), 1 + len(rules)), np.int32)
    listed = grammar.options(deepest)
    for full, depth, symbol in np.ndindex(options.shape[:3]):
        choices = listed[full][depth][symbol]
        options[full, depth, symbol, : 1 + len(choices)] = len(choices), *choices
    return rules, options


def check_room(size: int) -> None:
    """In bytes. No estimate made before the run can foresee bloat."""
    if size > MAX_MEMORY:
        raise Failure(
            f"The programs have outgrown the limit of {MAX_MEMORY / 1e9:.0f} GB. Lower max_depth or the population."
        )


def _enlarged(array: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    if len(array) >= needed:
        return array
    check_room(needed * array.strides[0])
    larger = np.empty_like(array, shape=(2 * needed, *array.shape[1:]))
    larger[:used] = array[:used]
    return larger
