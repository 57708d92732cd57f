"""Running the product from tests: in this process, or as the real command."""

import json
import subprocess
import sys
from pathlib import Path

from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.messages import Resume, Start
from niche_tui.engine.opening import branch, start
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.reading import read_session
from niche_tui.treatments.treatment import suited

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "niche_tui"]


def evolution(problem, **settings):
    loaded = load_problem(problem)
    return Evolution(loaded, settle(loaded, {"seed": 1} | settings))


def suited_pairs(problems):
    """Each problem with each treatment that suits it."""
    return [(problem, treatment) for problem in problems for treatment in suited(load_problem(problem).offers())]


def start_order(problem, plan=(), output=None, **settings):
    loaded = load_problem(problem)
    return Start(header_for(loaded, settle(loaded, {"seed": 1} | settings)), list(plan), output)


def opened(order):
    if isinstance(order, Start):
        return start(order)
    opening = branch(read_session(Path(order.source)), order, Checkpoints())
    while True:
        try:
            next(opening)
        except StopIteration as done:
            return done.value


def carry_out(order):
    run = opened(order)
    while not run.done:
        run.advance()
    run.finish()
    return run.journal.path


def record(problem, plan=(), **settings):
    """The path of a finished session."""
    return carry_out(start_order(problem, plan, **settings))


def resume(path, **how):
    return carry_out(Resume(str(path), **how))


def stored(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(Path(path).read_text(), parse_constant=refuse)


def share(frame, niche, figure="share"):
    return next(entry[figure] for entry in frame["niches"] if entry["id"] == niche)


def shell(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
