"""`niche-tui reproduce`"""

import sys
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

from niche_tui.cli import options
from niche_tui.cli.export import report_saved
from niche_tui.cli.signals import stop_requests
from niche_tui.common.errors import InputError, StoppedEarly, unknown

if TYPE_CHECKING:
    from msgspec import Struct

    from niche_tui.charts.graphs import Graph
    from niche_tui.comparisons.pool import Pool
    from niche_tui.papers.horn import Point
    from niche_tui.papers.mckay import Row

MOST_RUNS = 5000
LARGEST_SEED = 2**52


class Section(NamedTuple):
    graph: "Graph"
    title: str
    headings: list[str]
    rows: list[list[str]]


class Findings(NamedTuple):
    title: str
    records: Sequence["Struct"]
    sections: list[Section]
    notes: list[str]
    saved: Sequence[str] = ()


def reproduce(
    paper: Annotated[str, Argument(metavar="mckay|horn", help="McKay 2000, or Horn and Goldberg 1996.")],
    runs: Annotated[int | None, Option(metavar="N", help="Runs for each figure. Default: McKay's own, or 200.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The first seed.")] = 1,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Also write .svg, .png, .pdf or .csv.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Rerun a paper's experiments, and print its results beside ours."""
    from niche_tui.cli.printing import print_json
    from niche_tui.cli.reports import print_graph, print_notes, print_table
    from niche_tui.comparisons.pool import open_pool
    from niche_tui.export.files import check_export, write_export
    from niche_tui.export.tidy import of_records

    papers = {"mckay": _mckay, "horn": _horn}
    if paper.lower() not in papers:
        raise unknown("paper", paper, papers)
    if runs is not None and not 2 <= runs <= MOST_RUNS:
        raise InputError(f"--runs must be from 2 to {MOST_RUNS:,}, not {runs}.")
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(f"--seed must be from 0 to {LARGEST_SEED:,}, not {seed}.")
    if output:
        check_export(output)
    with closing(open_pool(jobs, scheduler, sys.maxsize)) as pool, stop_requests() as stop:
        found = papers[paper.lower()](pool, runs, seed, stop)
    status = "stopped" if stop.is_set() else "finished"
    if json:
        print_json({"paper": paper.lower(), "status": status, "results": found.records, "comparisons": found.saved})
    else:
        for section in found.sections:
            print_graph(section.graph, light=light, plain=plain)
            print_table(section.title, section.headings, section.rows)
            print()
        print_notes(found.notes)
        if stop.is_set():
            print_notes(["Stopped early: these are the runs that had finished."])
        for path in found.saved:
            print(f"Comparison saved: {path}")
    if output:
        write_export(output, found.title, [section.graph for section in found.sections], of_records(found.records))
        report_saved(output)


def _mckay(pool: "Pool", runs: int | None, seed: int, stop: threading.Event) -> Findings:
    from niche_tui.api.comparing import carry_out
    from niche_tui.papers import mckay

    comparisons, saved = {}, list[str]()
    for plan in mckay.plans(runs, seed):
        try:
            result = carry_out(plan, pool, True, None, stop)
        except StoppedEarly:
            if not saved:
                raise
            break
        comparisons[plan.outline.name] = result.comparison
        saved.append(str(result.path))
        if stop.is_set():
            break
    rows, sections = mckay.rows(comparisons, runs), []
    headings = ["treatment", "size", "runs", "McKay, fitted", "ours, fitted", "ours, solved", "at first fit"]
    for number, graph in mckay.graphs(comparisons, rows).items():
        cells = [_mckay_cells(row) for row in rows if row.table == number]
        sections.append(Section(graph, f"Table {number}, in percent of runs", headings, cells))
    notes = [
        "Fitted: right on all that selection sees, which is McKay's criterion. Solved: right on every case.",
        "At first fit: already solved in the generation where he would have stopped.",
        "In brackets: 95% Wilson intervals; those on his figures are ours.",
    ]
    return Findings("McKay (2000), reproduced", rows, sections, notes, saved)


def _mckay_cells(row: "Row") -> list[str]:
    from niche_tui.comparisons.wording import bracketed

    shares = (
        (row.paper_percent / 100, row.paper_interval),
        (row.fitted / row.runs, row.fitted_interval),
        (row.solved / row.runs, row.solved_interval),
    )
    figures = [f"{share * 100:.0f} {bracketed(interval)}" for share, interval in shares]
    first = f"{row.first_fit_solved / row.runs * 100:.0f}"
    return [row.treatment, f"{row.population:,}", f"{row.runs:,}", *figures, first]


def _horn(pool: "Pool", runs: int | None, seed: int, stop: threading.Event) -> Findings:
    from niche_tui.common.progress import Progress
    from niche_tui.papers import horn

    calls = list(horn.simulations(runs or horn.RUNS, seed))
    outcomes = {}
    with Progress("two-niche", len(calls)) as bar:
        for setup, outcome in pool.gather(calls, stop):
            outcomes[setup] = outcome
            bar.reach(len(outcomes))
    if stop.is_set():
        raise StoppedEarly("Stopped before the simulations had finished.")
    points, sections = horn.points(outcomes), []
    for figure, graph in enumerate(horn.graphs(points), 3):
        own = [point for point in points if point.figure == figure and point.generation in (None, 1, 2, 3, 5, 10)]
        theories = {4: ["generation", "equation 16"], 5: ["equation 18"]}.get(figure, ["exact", "equation 14"])
        headings = ["overlap", "population", *theories, "simulated", "95% interval"]
        title = f"Figure {figure}, with {own[0].runs:,} runs for each ○"
        sections.append(Section(graph, title, headings, list(map(_horn_cells, own))))
    notes = [
        "The fitness ratio is 2 throughout. Extinction times are means, in generations, from an even split.",
        f"They are simulated only where the exact mean is under {horn.LONGEST_SIMULATED} generations.",
    ]
    return Findings("Horn and Goldberg (1996), reproduced; circles are simulated", points, sections, notes)


def _horn_cells(point: "Point") -> list[str]:
    form = {4: ".1%", 5: ".2f"}.get(point.figure, ",.1f")
    figures = [f"{value:{form}}" for value in (point.theory, point.approximation, point.simulated) if value is not None]
    when = [] if point.generation is None else [str(point.generation)]
    return [
        f"{point.overlap:.3g}",
        str(point.population),
        *when,
        *figures,
        f"{point.low:{form}} to {point.high:{form}}",
    ]
