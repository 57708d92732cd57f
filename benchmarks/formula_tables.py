"""Tables made from known formulas. `python -m benchmarks.formula_tables NAME ROWS` prints one."""

import math
import random
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Law(NamedTuple):
    ranges: list[tuple[float, float]]  # each input is drawn evenly from one
    target: Callable[[Sequence[float]], float]
    noise: float = 0.0  # the standard deviation of what is added to the target


def _reactance(x: Sequence[float]) -> float:
    return x[1] * x[2] - 1 / (x[1] * x[3])


CIRCUIT = [(0, 100), (40 * math.pi, 560 * math.pi), (0, 1), (1, 11.0)]
LAWS = {
    # Poli (2003)
    "poly10": Law(
        [(-1, 1)] * 10, lambda x: x[0] * x[1] + x[2] * x[3] + x[4] * x[5] + x[0] * x[6] * x[8] + x[2] * x[5] * x[9]
    ),
    # Friedman (1991), with noise of a third of the signal in the last two
    "friedman1": Law(
        [(0, 1)] * 10, lambda x: 10 * math.sin(math.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4], 1
    ),
    "friedman2": Law(CIRCUIT, lambda x: math.hypot(x[0], _reactance(x)), 125),
    "friedman3": Law(CIRCUIT, lambda x: math.atan2(_reactance(x), x[0]), 0.1),
    # Vladislavleva, Smits and den Hertog (2009)
    "ball5": Law([(0.05, 6.05)] * 5, lambda x: 10 / (5 + sum((value - 3) ** 2 for value in x))),
}


def table_text(name: str, rows: int) -> str:
    """As CSV. The inputs have two decimals, so a polynomial's target is exact."""
    law, chance = LAWS[name], random.Random(name)
    lines = [",".join([*(f"x{number + 1}" for number in range(len(law.ranges))), "y"])]
    for _ in range(rows):
        inputs = [round(chance.uniform(*ends), 2) + 0.0 for ends in law.ranges]
        target = round(law.target(inputs) + chance.gauss(0, law.noise), 6)
        lines.append(",".join(map(repr, [*inputs, target])))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(table_text(sys.argv[1], int(sys.argv[2])))
