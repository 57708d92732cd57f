"""Many runs, from Python."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from inspect import signature
from pathlib import Path
from typing import Any

import msgspec

from niche_tui.api.arguments import Output, checked_output, problem_and_settings
from niche_tui.api.result import Result
from niche_tui.api.running import RunResult
from niche_tui.charts.graphs import Graph
from niche_tui.common.checking import named_path, whole_number
from niche_tui.common.errors import InputError, StoppedEarly
from niche_tui.common.progress import Progress
from niche_tui.common.records import MAX_GENERATIONS, Settings
from niche_tui.common.spelling import option
from niche_tui.comparisons import curves, wording
from niche_tui.comparisons.files import ComparisonFile, default_path_of, read_comparison
from niche_tui.comparisons.futures import plan_futures
from niche_tui.comparisons.plan import USUAL_RUNS, Design, most_jobs, plan_runs
from niche_tui.comparisons.pool import Pool, open_pool
from niche_tui.comparisons.recorded import compare_recorded
from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.results import results
from niche_tui.comparisons.runner import Runner
from niche_tui.comparisons.schedules import SWITCH, schedule_text
from niche_tui.comparisons.significance import completed
from niche_tui.engine.resuming import resume_point
from niche_tui.export import tidy
from niche_tui.problems.files import problem_from
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import checked_settings
from niche_tui.sessions.paths import check_output, existing_path, finished_path
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.timeline import Timeline

Watcher = Callable[[Callable[[], Comparison]], None]
"""Shows a comparison while it grows, given a function for its latest state. The work stops when it returns."""


def compare(
    source: Any,
    /,
    *,
    treatments: str | Iterable[str] | None = None,
    populations: int | Iterable[int] | None = None,
    runs: int | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    switches: Mapping[int, str] | None = None,
    at: int | Iterable[int] | None = None,
    metric: str | None = None,
    problem: Any = None,
    full: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: Output = None,
    progress: bool | Watcher | None = None,
    stop: threading.Event | None = None,
    **settings: Any,
) -> "ComparisonResult":
    """Compare new runs of a problem, futures of a run or session from the generations `at`, or a list of sessions.

    Every treatment runs at every population size and every combination of the values in `vary`, on `runs` seeds (30
    by default) that count up from `seed`. The first treatment is the baseline. `full` goes on after a run is solved.
    The work is spread over `jobs` processes, by default one a core, or over the workers of a Dask `scheduler`.
    `problem` is the Python code that a session names. A list of sessions is judged by `metric`, if that is given, and
    up to `generations`. The rest is as for `run`.
    """
    checked_output(output)
    if isinstance(source, list | tuple | set | Iterator):
        for_new_runs = {"treatments": treatments, "populations": populations, "runs": runs, "vary": vary, "at": at}
        for_new_runs |= {"switches": switches, "problem": problem, "scheduler": scheduler, "full": full or None}
        return _of_recorded(list(source), metric, for_new_runs | settings, output, progress)
    if metric is not None:
        raise InputError(f"{option('metric')} is for two or more recorded sessions.")
    design = Design(
        treatments=[str(name) for name in _listed(treatments)],
        populations=[whole_number("populations", size) for size in _listed(populations)],
        runs=USUAL_RUNS if runs is None else whole_number("runs", runs),
        vary=_sweep(vary),
        switches=switches or {},
        full=bool(full),
    )
    if at is not None or is_session(source):
        loaded, planned = _futures(source, _listed(at), problem, design, settings)
    elif problem is not None:
        raise InputError(f"{option('problem')} gives the code of a session, so it goes with {option('at')}.")
    else:
        loaded, chosen = problem_and_settings(source, settings)
        planned = plan_runs(loaded, design._replace(chosen=chosen))
    parcel, jobs = loaded.parcel(), None if jobs is None else whole_number("jobs", jobs)
    with closing(open_pool(jobs, scheduler, most_jobs(loaded, planned))) as pool:
        return carry_out(planned, pool, output, progress, stop or threading.Event(), parcel)


def is_session(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return named_path(source).suffix.lower() in (".json", ".jsonl")
    return isinstance(source, RunResult)


def _sweep(vary: Any) -> dict[str, list[Any]]:
    """A schedule may be a dict, as for `switches`."""
    if not isinstance(vary or {}, Mapping):
        raise InputError(f"vary= needs a dict, such as {{'radius': [0.1, 0.2]}}, not {vary!r}.")
    sweep: dict[str, list[Any]] = {}
    for key, values in (vary or {}).items():
        listed = [values] if isinstance(values, Mapping) else _listed(values)
        if key in (SWITCH, "switches"):
            sweep[SWITCH] = [value if isinstance(value, str) else _as_schedule(value) for value in listed]
        else:
            sweep[str(key)] = listed
    return sweep


def _as_schedule(switches: Any) -> str:
    if not isinstance(switches or {}, Mapping):
        raise InputError(f"A schedule in vary= is a dict, such as {{100: 'shared'}}, or None; not {switches!r}.")
    return schedule_text({whole_number("switches", when): name for when, name in (switches or {}).items()})


def _futures(
    source: Any, starts: list[Any], code: Any, design: Design, settings: Mapping[str, Any]
) -> tuple[Problem, Comparison]:
    if not is_session(source) and not (isinstance(source, str | os.PathLike) and existing_path(named_path(source))):
        raise InputError(
            f"{option('at')} starts futures from a session, and this is none. "
            f"To switch treatment in new runs, use {option('switches')}."
        )
    if (session := _timeline(source)) is None:
        raise InputError(f"{source} is a comparison already. Replay or load it.")
    if not starts:
        raise InputError(
            f"One session is not a comparison. Give {option('at')} with a generation of {session.name} to run many "
            "futures from there, or give several sessions."
        )
    starts = [resume_point(session, whole_number("at", at), MAX_GENERATIONS + 1)[0] for at in starts]
    loaded = problem_from(session.header.problem)
    chosen = {key: value for key, value in settings.items() if value is not None}
    planned = plan_futures(loaded, session, starts, design._replace(chosen=chosen))
    if code is not None:
        loaded.supply(code)
    return loaded, planned


def _timeline(source: Any) -> Timeline | None:
    """None for a comparison."""
    if isinstance(source, RunResult):
        return source.timeline
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A session is a file's name or the result of a run, not {type(source).__name__}.")
    path = named_path(source)
    try:
        return read_session(path)
    except InputError:
        if read_comparison(path):
            return None
        raise


def _of_recorded(
    sources: list[Any], metric: str | None, others: dict[str, Any], output: Output, progress: bool | Watcher | None
) -> "ComparisonResult":
    limit = others.pop("generations", None)
    for key, value in others.items():
        if value is not None:
            name = option(key) if key in signature(compare).parameters else key
            raise InputError(f"Recorded sessions are compared as they stand, so {name} does not apply. Leave it out.")
    if limit is not None:
        limit = checked_settings(Settings, {"generations": limit}).generations
    files = {
        finished_path(named_path(each)).resolve() if isinstance(each, str | os.PathLike) else id(each): each
        for each in sources
    }

    def sessions() -> Iterator[Timeline]:
        with Progress("Reading", len(files), False if callable(progress) else progress) as bar:
            for number, source in enumerate(files.values(), 1):
                if (session := _timeline(source)) is None:
                    warnings.warn(f"{source} is a comparison and not a run, so it is left out.", stacklevel=2)
                else:
                    yield session
                bar.reach(number)

    comparison = compare_recorded(sessions(), None if metric is None else str(metric), limit)
    file = _file_for(comparison, output)
    if callable(progress):
        progress(lambda: comparison)
    return ComparisonResult(comparison, file.path if file else None)


def _file_for(comparison: Comparison, output: Output) -> ComparisonFile | None:
    if not output:
        return None
    wanted = default_path_of(comparison) if isinstance(output, bool) else named_path(output)
    return ComparisonFile(wanted, comparison, exact_name=output is not True)


def carry_out(
    planned: Comparison,
    pool: Pool,
    output: Output,
    progress: bool | Watcher | None,
    stop: threading.Event,
    parcel: bytes = b"",
) -> "ComparisonResult":
    file = _file_for(planned, output)
    runner = Runner(planned, pool, file, stop, parcel)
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
        self.comparison, self.path = completed(comparison), path

    def __repr__(self) -> str:
        headings, rows = wording.table(self.comparison)
        widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths)) for row in [headings, *rows])
        return "\n".join(filter(None, [wording.title(self.comparison), *lines, wording.conclusion(self.comparison)]))

    @property
    def summary(self) -> dict[str, Any]:
        comparison = self.comparison
        return {
            "problem": comparison.outline.name,
            "status": comparison.status,
            "seed": comparison.settings["seed"],
            "groups": msgspec.json.decode(msgspec.json.encode(results(comparison))),
            "conclusion": wording.conclusion(comparison) or None,
            "comparison": str(self.path) if self.path else None,
        }

    def save(self, output: str | os.PathLike[str]) -> Path:
        """Write it as a file, which the screen can open. No file is overwritten."""
        path = named_path(output)
        check_output(path)
        status = "stopped" if self.comparison.status == "running" else self.comparison.status
        file = ComparisonFile(path, msgspec.structs.replace(self.comparison, status=status), exact_name=True)
        self.path = file.path
        return file.path

    def _tables(self) -> dict[str, tidy.Rows]:
        if not self.comparison.done:
            raise InputError(f"{self.path} holds no results yet.")
        return tidy.of_comparison(self.comparison)

    def _figure(self) -> tuple[str, Sequence[Graph]]:
        return wording.title(self.comparison), curves.graphs(self.comparison)
