"""The yardstick: multiplexer GP on DEAP, tuned for speed, with McKay's population, tournaments and depth limit.

A program's output on all cases is one big integer, and trees are never deep-copied or compiled.
"""

import random
import time
from collections.abc import Callable
from typing import Any

from deap import base, creator, gp, tools

POPULATION = 500
MAX_HEIGHT = 9
ARITIES = {"and_": 2, "or_": 2, "not_": 1, "if_": 3}


class Multiplexer:
    def __init__(self, address_bits: int) -> None:
        inputs = address_bits + 2**address_bits
        self.cases = 2**inputs
        self.everything = 2**self.cases - 1
        self.primitives = gp.PrimitiveSet("multiplexer", inputs)
        for name, arity in ARITIES.items():
            self.primitives.addPrimitive(None, arity, name=name)
        self.columns = {f"ARG{bit}": self._column(lambda case, bit=bit: case >> bit) for bit in range(inputs)}
        self.answers = self._column(lambda case: case >> address_bits + (case & 2**address_bits - 1))

    def _column(self, lowest_bit_of: Callable[..., int]) -> int:
        return int("".join(str(lowest_bit_of(case) & 1) for case in range(self.cases)), 2)

    def mistakes(self, tree: Any) -> int:
        """A bit for each case that the program gets wrong."""
        values: list[int] = []
        columns, everything = self.columns, self.everything
        for node in reversed(tree):
            if not (arity := node.arity):
                values.append(columns[node.name])
            elif arity == 1:
                values[-1] ^= everything
            elif arity == 3:
                test, then = values.pop(), values.pop()
                values[-1] ^= test & (then ^ values[-1])
            elif node.name == "or_":
                first = values.pop()
                values[-1] |= first
            else:
                first = values.pop()
                values[-1] &= first
        return values[0] ^ self.answers


def _fits(tree: Any) -> bool:
    """Quicker than DEAP's `height`. The last two bits of `owed` count the arguments still owed at the deepest level."""
    owed, too_deep = 1, 4**MAX_HEIGHT
    for node in tree:
        if arity := node.arity:
            if owed >= too_deep:
                return False
            owed = owed * 4 + arity
        else:
            owed -= 1
            while owed and not owed & 3:
                owed = (owed >> 2) - 1
    return True


def microseconds_per_individual(
    address_bits: int, *, lexicase: bool = False, generations: int = 100, seed: int = 1
) -> float:
    problem, name = Multiplexer(address_bits), f"Program{address_bits}{lexicase}"
    if not hasattr(creator, name):
        creator.create(f"{name}Fitness", base.Fitness, weights=(-1.0,) * (problem.cases if lexicase else 1))
        creator.create(name, gp.PrimitiveTree, fitness=getattr(creator, f"{name}Fitness"))
    program = getattr(creator, name)

    def regrow(pset: Any, type_: Any) -> Any:
        return gp.genGrow(pset, 0, 4)

    random.seed(seed)
    started = time.process_time()
    population = [program(gp.genHalfAndHalf(problem.primitives, 1, 7)) for _ in range(POPULATION)]
    for generation in range(generations):
        if generation:
            parents = (
                tools.selLexicase(population, POPULATION)
                if lexicase
                else tools.selTournament(population, POPULATION, 5)
            )
            population = [program(parent) for parent in parents]
            for one, other in zip(population[::2], population[1::2], strict=True):
                if random.random() < 0.9:
                    gp.cxOnePointLeafBiased(one, other, 0.1)
                else:
                    gp.mutUniform(one, regrow, problem.primitives)
                    gp.mutUniform(other, regrow, problem.primitives)
            population = [c if _fits(c) else program(p) for c, p in zip(population, parents, strict=True)]
        for tree in population:
            wrong = problem.mistakes(tree)
            tree.fitness.values = tuple(map(int, f"{wrong:0{problem.cases}b}")) if lexicase else (wrong.bit_count(),)
    return (time.process_time() - started) * 1e6 / (generations * POPULATION)
