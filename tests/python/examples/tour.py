"""The shortest tour of towns on a circle. It draws from `random`, and its operators work in place."""

import math
import random

TOWNS = [(math.cos(2 * math.pi * n / 12), math.sin(2 * math.pi * n / 12)) for n in range(12)]
goal = -24 * math.sin(math.pi / 12) - 1e-9


def create(rng):
    return random.sample(range(12), 12)


def mutate(tour, rng):
    start, stop = sorted(random.sample(range(13), 2))
    tour[start:stop] = reversed(tour[start:stop])
    return tour


def crossover(a, b, rng):
    a[6:] = [town for town in b if town not in a[:6]]
    b.clear()
    return a


def fitness(tour):
    return -sum(math.dist(TOWNS[a], TOWNS[b]) for a, b in zip(tour, tour[1:] + tour[:1], strict=True))
