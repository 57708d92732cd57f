"""`niche-tui compare`"""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from niche_tui.cli import options
from niche_tui.cli.signals import StoppedEarly, stop_requests
from niche_tui.cli.workers import NO_RUNS, Jobs, Scheduler, open_pool, wait_for
from niche_tui.text import plain as plain_text

if TYPE_CHECKING:
    from niche_tui.session.comparison.records import Comparison

Treatments = Annotated[
    list[str] | None,
    Option(
        "-t",
        "--treatment",
        metavar="NAME",
        help="Repeatable; the first is the baseline. Default: raw and shared.",
        autocompletion=options.treatment_names,
    ),
]
Populations = Annotated[list[int] | None, Option("-p", "--population", metavar="N", help="Repeatable.")]


def compare(
    problem: options.ProblemName,
    treatments: Treatments = None,
    populations: Populations = None,
    runs: Annotated[int, Option(metavar="N", help="Seeds for each treatment and population.")] = 30,
    generations: options.Generations = None,
    seed: Annotated[int | None, Option(metavar="N", help="The first seed. Drawn and shown if not given.")] = None,
    assignments: options.Assignments = None,
    full: Annotated[bool, Option("--full", help="Go on to the last generation after a run is solved.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    target: options.Target = None,
    ignore: options.Ignore = None,
    test: options.Test = None,
    no_header: options.NoHeader = False,
    kinds: options.Kinds = None,
    missing: options.Missing = None,
    output: options.Output = None,
    headless: options.Headless = False,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Run treatments and population sizes over many seeds, and test the differences."""
    from niche_tui.cli.problem_input import read_problem
    from niche_tui.experiments.conductor import Conductor
    from niche_tui.experiments.plan import crossed, most_jobs, plan
    from niche_tui.session.paths import check_output

    loaded = read_problem(problem, options.table_options(target, ignore, test, no_header, kinds, missing))
    chosen = options.chosen_settings(assignments, generations=generations, seed=seed)
    planned = plan(loaded, crossed(loaded, treatments, populations, runs, chosen), chosen, full)
    check_output(output)
    with closing(open_pool(jobs, scheduler, most_jobs(loaded, planned))) as pool, stop_requests() as stop:
        conductor = Conductor(planned, pool, output, stop)
        try:
            if headless or json or not options.has_terminal():
                wait_for(conductor)
            else:
                show_comparison(conductor.latest, light=light, plain=plain)
        finally:
            stop.set()
            comparison = conductor.finish()
    if not comparison.done:
        raise StoppedEarly(NO_RUNS)
    print_comparison(comparison, conductor.path, json)


def show_comparison(latest: Callable[[], "Comparison"], *, light: bool, plain: bool) -> None:
    from niche_tui.cli.screen import show
    from niche_tui.sources.engine_link import EngineLink
    from niche_tui.tui.comparison import ComparisonScreen

    show(lambda: ComparisonScreen(latest), EngineLink(), light=light, plain=plain)


def print_comparison(comparison: "Comparison", path: Path, as_json: bool) -> None:
    from niche_tui.cli.printing import print_json
    from niche_tui.cli.sheets import print_notes, print_table
    from niche_tui.session.comparison import results

    name, status, seed = comparison.outline.name, comparison.status, comparison.settings["seed"]
    if as_json:
        groups = results.results(comparison)
        print_json({"problem": name, "status": status, "seed": seed, "groups": groups, "comparison": str(path)})
        return
    title = f"{name}: {results.progress(comparison)}, {status}; {results.seed_span(comparison)}"
    print_table(title, *results.table(comparison))
    print_notes([*results.notes(comparison), *filter(None, [comparison.error])])
    print(f"Comparison saved: {plain_text(str(path))}")
