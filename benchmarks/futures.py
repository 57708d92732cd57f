"""Many futures through the command, from its start to its end."""

from functools import partial

from benchmarks.measuring import cost, interleaved, report

ROUNDS = 5
FUTURES = "compare stalled.json --at 120 -t raw -t shared --runs 30 --seed 1"


def _seconds(arguments: str) -> float:
    return cost(arguments).wall


def run() -> None:
    cost("run mux11 -t raw -g 400 --seed 9 --headless -o stalled.json")
    cost(FUTURES)  # so that nothing is left to compile
    seconds = interleaved({jobs: partial(_seconds, f"{FUTURES} --jobs {jobs}") for jobs in (2, 1)}, ROUNDS)
    report("30 futures each of `raw` and `shared`, from generation 120 of `mux11`", f"{seconds[2]:.1f} s", "5 s")
    report("The same on one core", f"{seconds[1]:.1f} s")
