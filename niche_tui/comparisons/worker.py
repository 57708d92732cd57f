"""A comparison in a process of its own, `python -m niche_tui.comparisons.worker`, for the screen.

One line of JSON comes in on stdin, and the comparison as it grows goes out on stdout. When stdin closes it keeps the
finished runs and exits, so it never outlives the screen.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

import msgspec
from msgspec.structs import replace

from niche_tui.common import registry
from niche_tui.common.errors import Failure
from niche_tui.common.processes import divert_printing
from niche_tui.common.spelling import as_flags
from niche_tui.comparisons.files import ComparisonFile, default_path_of
from niche_tui.comparisons.plan import most_jobs
from niche_tui.comparisons.pool import open_pool
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.runner import Runner
from niche_tui.problems.files import problem_from


class Job(msgspec.Struct):
    planned: Comparison
    code: str | None  # the file of a problem in Python, which the user has agreed to run
    additions: registry.Additions


class Update(msgspec.Struct):
    comparison: Comparison
    path: str | None = None


def serve() -> None:
    orders, updates = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    divert_printing()
    job, stop = msgspec.json.decode(orders.readline(), type=Job), threading.Event()
    registry.additions.update(job.additions)
    last = Update(job.planned)

    def await_closing() -> None:
        orders.read()
        stop.set()
        if not last.path:
            os._exit(0)  # there is nothing to save, and a user's code may never return

    def send(update: Update) -> None:
        nonlocal last
        last = update
        with suppress(BrokenPipeError):
            updates.write(msgspec.json.encode(update) + b"\n")
            updates.flush()

    threading.Thread(target=await_closing, daemon=True).start()
    try:
        _carry_out(job, stop, send)
    except Failure as failure:
        send(Update(replace(last.comparison, status="failed", error=str(failure)), last.path))


def _carry_out(job: Job, stop: threading.Event, send: Callable[[Update], None]) -> None:
    planned, problem = job.planned, problem_from(job.planned.problem)
    if job.code:
        problem.supply(job.code)
    parcel = problem.parcel()
    with closing(open_pool(None, None, most_jobs(problem, planned))) as pool:
        file = ComparisonFile(default_path_of(planned), planned, exact_name=False)
        send(Update(planned, str(file.path)))
        runner, sent = Runner(planned, pool, file, stop, parcel), planned
        while (latest := runner.latest()).status == "running":
            began = time.thread_time()
            if (latest.done, latest.outcome_p_values) != (sent.done, sent.outcome_p_values):
                send(Update(sent := latest, str(file.path)))
            time.sleep(0.1 + 20 * (time.thread_time() - began))
        send(Update(runner.finish(), str(file.path)))


if __name__ == "__main__":
    with as_flags():
        serve()
    sys.stdout.flush()
    os._exit(0)  # a user's code may have left threads running
