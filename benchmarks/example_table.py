"""Make the bundled example table: python benchmarks/example_table.py > problems/seedlings.csv

The seedlings are invented. Their fate follows five rules, but for one in 33, so that there is noise to see through.
"""

import random
from collections.abc import Iterator


def fate(soil: str, light: str, water: int, temperature: float) -> str:
    if soil == "clay" and water > 300:
        return "rots"
    if light == "shade" and water > 400 and temperature < 17:
        return "rots"
    if temperature <= 7:
        return "wilts"
    if soil == "sand" and light == "sun" and water <= 400:
        return "wilts"
    if water <= 200 and temperature > 20:
        return "wilts"
    return "thrives"


def lines(count: int = 400) -> Iterator[str]:
    draw = random.Random(1).random

    def pick(*choices: str) -> str:
        return choices[int(draw() * len(choices))]

    yield "id,soil,light,pot,water_ml,temperature,outcome"
    for number in range(1, count + 1):
        soil, light, pot = pick("clay", "loam", "sand"), pick("shade", "sun"), pick("peat", "plastic", "tin")
        water, temperature = 50 * (1 + int(draw() * 12)), round(4 + 26 * draw(), 1)
        outcome = pick("rots", "wilts", "thrives") if draw() < 0.045 else fate(soil, light, water, temperature)
        yield f"{number},{soil},{light},{'' if draw() < 0.05 else pot},{water},{temperature},{outcome}"


if __name__ == "__main__":
    print(*lines(), sep="\n")
