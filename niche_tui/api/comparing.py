"""Many runs, from Python."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from niche_tui.api.arguments import Output, checked_output, problem_and_settings, whole_number
from niche_tui.api.result import Result
from niche_tui.charts.graphs import Graph
from niche_tui.common.errors import InputError, StoppedEarly
from niche_tui.common.progress import Progress
from niche_tui.comparisons import curves, results
from niche_tui.comparisons.files import ComparisonFile
from niche_tui.comparisons.plan import crossed, most_jobs, plan
from niche_tui.comparisons.pool import Pool, open_pool
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.runner import Runner
from niche_tui.export import tidy
from niche_tui.problems.settings import settle, warn_of_idle
from niche_tui.sessions.paths import check_output, default_path

Watcher = Callable[[Callable[[], Comparison]], None]
"""Shows a comparison while it grows, given a function for its latest state. The work stops when it returns."""


def compare(
    problem: Any,
    *,
    treatments: str | Iterable[str] | None = None,
    populations: int | Iterable[int] | None = None,
    runs: int = 30,
    full: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: Output = None,
    progress: bool | Watcher | None = None,
    stop: threading.Event | None = None,
    **settings: Any,
) -> "ComparisonResult":
    """Run every treatment at every population size on `runs` seeds, counting up from `seed`.

    The first treatment is the baseline. `full` goes on after a run is solved. The work is spread over `jobs`
    processes, by default one a core, or over the workers of a Dask `scheduler`. The rest is as for `run`.
    """
    loaded, chosen = problem_and_settings(problem, settings)
    names = [str(name) for name in _listed(treatments)]
    sizes = [whole_number("populations", size) for size in _listed(populations)]
    planned = plan(loaded, crossed(loaded, names, sizes, whole_number("runs", runs), chosen), chosen, bool(full))
    warn_of_idle(settle(loaded, planned.settings), loaded.offers(), chosen, planned.treatments)
    checked_output(output)
    jobs = None if jobs is None else whole_number("jobs", jobs)
    with closing(open_pool(jobs, scheduler, most_jobs(loaded, planned))) as pool:
        return carry_out(planned, pool, output, progress, stop or threading.Event())


def carry_out(
    planned: Comparison, pool: Pool, output: Output, progress: bool | Watcher | None, stop: threading.Event
) -> "ComparisonResult":
    file = None
    if output:
        wanted = default_path(planned.outline.name, "compare") if isinstance(output, bool) else Path(output)
        file = ComparisonFile(wanted, planned, exact_name=output is not True)
    runner = Runner(planned, pool, file, stop)
    try:
        if callable(progress):
            progress(runner.latest)
            stop.set()
        else:
            _wait(runner, progress)
    except BaseException:
        stop.set()
        raise
    finally:
        comparison = runner.finish()
    if not comparison.done:
        raise StoppedEarly("Stopped before any run had finished, so nothing was saved.")
    return ComparisonResult(comparison, file.path if file else None)


def _wait(runner: Runner, shown: bool | None) -> None:
    with Progress("Starting (the first run ever also compiles)", runner.latest().planned, shown) as bar:
        while (comparison := runner.latest()).status == "running":
            bar.reach(comparison.done, comparison.outline.name if comparison.done else None)
            time.sleep(0.02)


def _listed(values: Any) -> list[Any]:
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


class ComparisonResult(Result):
    def __init__(self, comparison: Comparison, path: Path | None) -> None:
        self.comparison, self.path = comparison, path

    def __repr__(self) -> str:
        headings, rows = results.table(self.comparison)
        widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths)) for row in [headings, *rows])
        return "\n".join([results.title(self.comparison), *lines])

    @property
    def summary(self) -> dict[str, Any]:
        comparison = self.comparison
        return {
            "problem": comparison.outline.name,
            "status": comparison.status,
            "seed": comparison.settings["seed"],
            "groups": msgspec.json.decode(msgspec.json.encode(results.results(comparison))),
            "comparison": str(self.path) if self.path else None,
        }

    def save(self, output: str | os.PathLike[str]) -> Path:
        """Write it as a file, which the screen can open. No file is overwritten."""
        check_output(Path(output))
        status = "stopped" if self.comparison.status == "running" else self.comparison.status
        file = ComparisonFile(Path(output), msgspec.structs.replace(self.comparison, status=status), exact_name=True)
        self.path = file.path
        return file.path

    def _tables(self) -> dict[str, tidy.Rows]:
        if not self.comparison.done:
            raise InputError(f"{self.path} holds no results yet.")
        return tidy.of_comparison(self.comparison)

    def _figure(self) -> tuple[str, Sequence[Graph]]:
        return results.title(self.comparison), curves.graphs(self.comparison)
