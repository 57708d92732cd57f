"""How cost grows with the job, and a sweep of every problem, treatment and other way in."""

import random
import sys
from pathlib import Path

from benchmarks.measuring import Cost, cost, interleaved, report
from niche_tui.problems.bundle import bundled
from niche_tui.problems.files import open_problem
from niche_tui.tables.options import TableOptions
from niche_tui.treatments.treatment import suited

LOGGING = """
import sys, numpy as np
from niche_tui import Recorder
form, (size, cases, generations) = sys.argv[1], map(int, sys.argv[2:])
rng = np.random.default_rng(1)
pool = rng.random((size, cases))
if form != "errors":
    pool = pool < (3 / cases if form == "specialists" else rng.random(cases))
with Recorder("sessions/outside.json") as recorder:
    for _ in range(generations):
        rows = pool if form == "specialists" else pool[rng.integers(size, size=size)]
        recorder.log(**{"errors" if form == "errors" else "hits": rows})
"""
LOGGED = [
    ("hits", 20, 20, 2000, ""),
    ("hits", 500, 200, 200, ""),
    ("hits", 20_000, 1000, 20, ""),
    ("errors", 500, 200, 200, ""),
    ("errors", 20_000, 500, 10, ""),
    ("specialists", 1000, 1000, 20, "100 ms"),  # each is right on about three cases
    ("specialists", 3000, 3000, 20, "100 ms"),
]
BARE_NUMBA = """
import os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numba
numba.njit(cache=True)(lambda number: number + 1)(1)
"""


def _least_runs() -> None:
    Path("bare.py").write_text(BARE_NUMBA)
    Path("least.py").write_text("create = lambda rng: rng.random()\nmutate = lambda x, rng: x / 2\nfitness = float")
    trials = {
        "bare": lambda: cost("bare.py", [sys.executable]).wall,
        "`mux6`": lambda: cost("run mux6 -p 20 -g 1").wall,
        "a problem in Python": lambda: cost("run least.py -p 20 -g 1").wall,
    }
    interleaved(trials, 1)  # compile
    wait = interleaved(trials, 9)
    bare = wait.pop("bare")
    for name, seconds in wait.items():
        times = f"{seconds:.2f} s, {seconds / bare:.2f} times a script that calls one cached numba function"
        report(f"the least run of {name}", times, "1.2 times")


def _parity(inputs: int) -> str:
    names = [f"x{number}" for number in range(inputs)]
    grammar = f"B = ['T', 'and B B', 'or B B', 'nand B B', 'nor B B']\nT = {names}"
    text = f"kind = 'boolean'\ninputs = {names}\ntarget = 'xor {' '.join(names)}'\n[grammar]\n{grammar}"
    Path(f"parity{inputs}.toml").write_text(text)
    return f"parity{inputs}.toml"


def random_table(rows: int) -> str:
    """Six categories and six numbers, three of which decide the class, with 5% of the labels wrong."""
    rng = random.Random(rows)
    with Path(f"table{rows}.csv").open("w") as file:  # a row at a time: children inherit this process's peak memory
        print(*(f"column{number}" for number in range(12)), "class", sep=",", file=file)
        for _ in range(rows):
            kinds, sizes = rng.choices("abcd", k=6), [round(rng.gauss(), 2) for _ in range(6)]
            label = (kinds[0] == "a" or (sizes[0] > 0.5 and kinds[1] != "b")) != (rng.random() < 0.05)
            print(*kinds, *sizes, "yes" if label else "no", sep=",", file=file)
    return f"table{rows}.csv"


def _best(arguments: str) -> Cost:
    """The least of three, for runs so short that noise would swamp them."""
    return min(cost(arguments) for _ in range(3))


def _growth() -> None:
    """Start-up is the least run of the same problem, since each kind loads its own libraries and kernels."""
    for what, small, large in [
        ("population 2,000 to 20,000", "mux11 -g 300 -p 2000", "mux11 -g 300 -p 20000"),
        ("the same under `lexicase`", "mux11 -g 200 -t lexicase -p 2000", "mux11 -g 200 -t lexicase -p 20000"),
        ("the same under `explicit`", "mux11 -g 30 -t explicit -p 2000", "mux11 -g 30 -t explicit -p 20000"),
        ("species, 100,000 to 1,000,000", "five-niche -g 400 -p 100000", "five-niche -g 400 -p 1000000"),
        ("programs on lists, 2,000 to 20,000", "member -g 200 -p 2000", "member -g 200 -p 20000"),
        ("rules, 5,000 to 50,000", "seedlings -g 100 -p 5000", "seedlings -g 100 -p 50000"),
        ("formulas, 2,000 to 20,000", "poly10 -g 60 -p 2000", "poly10 -g 60 -p 20000"),
        ("a Python problem, 500 to 5,000", "maxsat -g 50 -p 500", "maxsat -g 50 -p 5000"),
        ("a landscape on a line, 2,000 to 20,000", "peaks -g 400 -p 2000", "peaks -g 400 -p 20000"),
        ("a landscape, 2,000 to 20,000", "himmelblau -g 200 -p 2000", "himmelblau -g 200 -p 20000"),
        ("with `crowding`", "himmelblau -g 400 -t crowding -p 2000", "himmelblau -g 400 -t crowding -p 20000"),
        ("cases 1,024 to 8,192 (parity)", f"{_parity(10)} -g 300", f"{_parity(13)} -g 300"),
        ("rows 10,000 to 100,000", random_table(10_000), random_table(100_000)),
        ("generations 5,000 to 50,000", "mux6 -g 5000", "mux6 -g 50000"),
    ]:
        base = _best(f"run {small.split()[0]} -p 20 -g 1")
        a, b = _best(f"run {small} --seed 11"), cost(f"run {large} --seed 11")
        net = (b.cpu - base.cpu) / (a.cpu - base.cpu)
        times = f"{a.cpu:.1f} to {b.cpu:.1f} s, {b.cpu / a.cpu:.1f} times ({net:.1f} without start-up)"
        report(what, f"{times}; {a.megabytes:.0f} to {b.megabytes:.0f} MB", "12 times")


def frames() -> None:
    """The cost of one frame, up to where very many niches coexist."""
    for population in (500, 5000):
        command = f"run {_parity(14)} -p {population} --seed 11 -g"
        idle, busy = _best(f"{command} 1").cpu, cost(f"{command} 11").cpu
        report(f"a frame of 14-input parity, population {population:,}", f"{(busy - idle) / 10:.2f} s", "0.5 s")
    logger = [sys.executable, "-c", LOGGING]
    for form, size, cases, generations, goal in LOGGED:
        cost(f"{form} {size} {cases} 1", logger)  # compile
        full, least = (cost(f"{form} {size} {cases} {n}", logger) for n in (generations + 1, 1))
        cpu, wall = (full.cpu - least.cpu) / generations * 1000, (full.wall - least.wall) / generations * 1000
        report(f"`Recorder.log`, {form}, {size:,} by {cases:,}", f"{cpu:.1f} ms, {wall:.1f} by the clock", goal)


def _treatments_for(name: str) -> list[str]:
    return suited(open_problem(name, TableOptions()).offers())


def run() -> None:
    for problem in bundled():
        for treatment in _treatments_for(problem):
            cost(f"run {problem} -t {treatment} -g 3")  # compile
    base = _best("run mux11 -p 20 -g 1")
    report("start-up", f"{base.cpu:.1f} s, {base.megabytes:.0f} MB")
    _least_runs()
    _growth()
    for arguments in "mux11 -p 20 -g 2000", "mux11 -p 100000 -g 20", f"{_parity(16)} -g 20":
        spent = cost(f"run {arguments} --seed 11")
        report(f"`run {arguments}`", f"{spent.cpu:.1f} s, {spent.megabytes:.0f} MB")
    for problem in bundled():
        seconds = [cost(f"run {problem} -t {treatment} --seed 11").cpu for treatment in _treatments_for(problem)]
        report(f"`run {problem}`, each treatment", f"{min(seconds):.1f} to {max(seconds):.1f} s")
    cost("run mux6 -g 20000 -o exported.json")
    for arguments in (
        "export exported.json -o exported.csv",
        "export exported.json -o exported.png",
        "resume exported.json -g 20001",
        "theory -p 1000",
        "reproduce horn",
    ):
        report(
            f"`{arguments.replace('exported', 'x')}`" + ", 20,000 frames" * ("json" in arguments),
            f"{cost(arguments).cpu:.1f} s",
        )
