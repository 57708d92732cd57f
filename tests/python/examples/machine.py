"""A program for a machine with one register, judged by tests."""

STEPS = {
    "inc": lambda x: x + 1,
    "dec": lambda x: x - 1,
    "double": lambda x: 2 * x,
    "abs": abs,
    "half": lambda x: x // 2,
}
TESTS = [(x, 2 * abs(x - 1) + 1) for x in range(-8, 9)]
cases = [f"f({x})" for x, _ in TESTS]
groups = {"negative": cases[:8], "others": range(8, 17)}


def create(rng):
    return tuple(rng.choice(list(STEPS), rng.integers(1, 4)).tolist())


def mutate(program, rng):
    place = rng.integers(len(program) + 1)
    return (program[:place] + create(rng)[:1] + program[place + rng.integers(2) :])[:10]


def hits(program):
    for x, wanted in TESTS:
        for step in program:
            x = STEPS[step](x)
        yield x == wanted


def describe(program):
    return " ".join(program)
