"""MAX-SAT: set 80 variables so that each of 340 clauses has a true literal."""

import numpy as np

instance = np.random.RandomState(1)
VARIABLES = instance.randint(80, size=(340, 3))
SIGNS = instance.rand(340, 3) < 0.5
SIGNS[:, 0] ^= ~((instance.rand(80) < 0.5)[VARIABLES] == SIGNS).any(axis=1)  # so that one assignment satisfies all

groups = {f"block {n + 1}": clauses for n, clauses in enumerate(np.array_split(range(340), 8))}
settings = {"generations": 200}


def create(rng):
    return rng.random(80) < 0.5


def mutate(bits, rng):
    return bits ^ (rng.random(80) < 1 / 80)


def crossover(a, b, rng):
    return np.where(rng.random(80) < 0.5, a, b)


def hits(bits):
    return (bits[VARIABLES] == SIGNS).any(axis=1)


def describe(bits):
    return "".join("1" if bit else "0" for bit in bits)
