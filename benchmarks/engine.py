"""CPU time for each individual bred and judged, against the DEAP yardstick."""

import subprocess
import sys
from functools import partial

from benchmarks.deap_baseline import microseconds_per_individual
from benchmarks.measuring import cost, interleaved, report

POPULATIONS = {"mux6": 500, "mux11": 500, "member": 1000}
IN_TURN = """
import contextlib, io, sys, time
from niche_tui.cli.main import main
ends = []
for command in sys.argv[1:]:
    sys.argv[1:] = command.split()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            main()
    except SystemExit as end:
        assert not end.code, end
    ends.append(time.process_time())
print(ends[-1] - ends[0])
"""


def _yardstick(address_bits: int) -> float:
    return (microseconds_per_individual(address_bits, seed=1) + microseconds_per_individual(address_bits, seed=2)) / 2


def _compare(problem: str, treatment: str, runs: int) -> float:
    """Start-up is taken out by subtracting the same command with one run."""
    command = f"compare {problem} -t {treatment} -g 100 --full --jobs 1 --json --runs"
    return (cost(f"{command} {runs + 1}").cpu - cost(f"{command} 1").cpu) * 1e6 / (runs * 101 * POPULATIONS[problem])


def _recorded(problem: str, generations: int) -> float:
    """Early generations, whose equilibria are the hard ones: a long run would be mostly solved frames.

    The noise of a start-up would swamp such short runs, so they share a process and the first is not counted.
    """
    commands = [f"run {problem} --headless -g {generations} --seed {seed}" for seed in range(11)]
    seconds = float(subprocess.run([sys.executable, "-c", IN_TURN, *commands], capture_output=True, check=True).stdout)
    return seconds * 1e6 / (10 * (generations + 1) * POPULATIONS[problem])


def run() -> None:
    cost("run member --switch 1:lexicase -g 30"), cost("run mux11 --switch 1:lexicase -g 30")  # compile
    trials = {
        "deap mux6": partial(_yardstick, 2),
        "mux6": partial(_compare, "mux6", "shared", 600),
        "mux6 lexicase": partial(_compare, "mux6", "lexicase", 300),
        "mux6 recorded": partial(_recorded, "mux6", 100),
        "member": partial(_compare, "member", "shared", 80),
        "deap mux11": partial(_yardstick, 3),
        "mux11": partial(_compare, "mux11", "shared", 400),
        "mux11 lexicase": partial(_compare, "mux11", "lexicase", 200),
        "mux11 recorded": partial(_recorded, "mux11", 400),
    }
    time = interleaved(trials, 5)
    for name, goal, recorded_goal in (("mux6", 100, 50), ("mux11", 75, 25)):
        deap, ours, lexicase, recorded = (
            time[key] for key in (f"deap {name}", name, f"{name} lexicase", f"{name} recorded")
        )
        report(f"DEAP yardstick, `{name}`", f"{deap:.1f} µs")
        report(
            f"`compare --full`, `{name}`, `shared`", f"{ours:.3f} µs, {deap / ours:.0f} times as fast", f"{goal} times"
        )
        report("the same under `lexicase`", f"{lexicase:.2f} µs, {lexicase / ours:.1f} times the cost", "2.5 times")
        report(
            f"`run --headless`, `{name}`",
            f"{recorded:.1f} µs, {deap / recorded:.0f} times as fast",
            f"{recorded_goal} times",
        )
    report(
        "`compare --full`, `member`",
        f"{time['member']:.2f} µs, {time['member'] / time['mux6']:.1f} times `mux6`",
        "6 times",
    )
    slow = microseconds_per_individual(2, lexicase=True, generations=3)
    report(
        "DEAP's `selLexicase`, `mux6`, 3 generations",
        f"{slow:,.0f} µs, {slow / time['mux6 lexicase']:,.0f} times ours",
    )

    def wall(jobs: int) -> float:
        return cost(f"compare mux11 -t shared -g 100 --full --json --runs 800 --jobs {jobs}").wall

    walls = interleaved({jobs: partial(wall, jobs) for jobs in (1, 2)}, 3)
    report("`compare` on two cores, start-up included", f"{walls[1] / walls[2]:.2f} times one core", "1.8 times")
