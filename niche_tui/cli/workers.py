"""Choosing where many runs are done, and waiting for them."""

import time
from typing import TYPE_CHECKING, Annotated

from typer import Option

from niche_tui.errors import InputError

if TYPE_CHECKING:
    from niche_tui.experiments.conductor import Conductor
    from niche_tui.experiments.pool import Pool

NO_RUNS = "Stopped before any run had finished, so nothing was saved."
Jobs = Annotated[int | None, Option(metavar="N", help="Worker processes, at most one a core. All cores by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")]


def open_pool(jobs: int | None, scheduler: str | None, most: int) -> "Pool":
    from niche_tui.experiments.pool import LocalPool, cores

    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}. Leave it out to use all {cores()} cores.")
    if scheduler is None:
        return LocalPool(min(jobs or most, most, cores()))
    if jobs is not None:
        raise InputError("--jobs counts this machine's processes, so it cannot go with --scheduler. Give one of them.")

    from niche_tui.experiments.cluster import ClusterPool

    return ClusterPool(scheduler)


def wait_for(conductor: "Conductor") -> None:
    from niche_tui.cli.printing import progress_bar
    from niche_tui.text import plain

    with progress_bar() as bar:
        task = bar.add_task("Starting (the first run ever also compiles)", total=conductor.latest().planned)
        while (comparison := conductor.latest()).status == "running":
            if comparison.done:
                bar.update(task, description=plain(comparison.outline.name), completed=comparison.done)
            time.sleep(0.05)
