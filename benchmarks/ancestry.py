"""Tracing ancestry through the command, from its start to its end."""

from functools import partial

from benchmarks.measuring import cost, interleaved, report

ROUNDS = 5


def _seconds(arguments: str) -> float:
    return cost(arguments).wall


def run() -> None:
    for treatment in ("raw", "shared"):
        cost(f"run mux11 -t {treatment} -g 400 --seed 1 --headless -o {treatment}.json")
    cost("ancestry raw.json")  # so that nothing is left to compile
    trials = {name: partial(_seconds, f"ancestry {name}.json") for name in ("raw", "shared")}
    for treatment, seconds in interleaved(trials, ROUNDS).items():
        report(f"The ancestry of 400 generations of `mux11` under `{treatment}`", f"{seconds:.2f} s", "2 s")
