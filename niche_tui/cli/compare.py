"""`niche-tui compare`"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from niche_tui.cli import options
from niche_tui.cli.signals import stop_requests
from niche_tui.common.text import plain as plain_text

if TYPE_CHECKING:
    from niche_tui.api.comparing import ComparisonResult
    from niche_tui.comparisons.records import Comparison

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
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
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
    from niche_tui.api import comparing

    loaded = options.read_problem(problem, options.table_options(target, ignore, test, no_header, kinds, missing))
    on_screen = not (headless or json) and options.has_terminal()
    with stop_requests() as stop:
        result = comparing.compare(
            loaded,
            treatments=treatments,
            populations=populations,
            runs=runs,
            full=full,
            jobs=jobs,
            scheduler=scheduler,
            output=output or True,
            progress=partial(show_comparison, light=light, plain=plain) if on_screen else None,
            stop=stop,
            **options.chosen_settings(assignments, generations=generations, seed=seed),
        )
    print_comparison(result, json)


def show_comparison(latest: Callable[[], "Comparison"], *, light: bool, plain: bool) -> None:
    from niche_tui.cli.screen import show
    from niche_tui.tui.comparison import ComparisonScreen
    from niche_tui.tui.engine_link import EngineLink

    show(lambda: ComparisonScreen(latest), EngineLink(), light=light, plain=plain)


def print_comparison(result: "ComparisonResult", as_json: bool) -> None:
    from niche_tui.cli.printing import print_json
    from niche_tui.cli.reports import print_notes, print_table
    from niche_tui.comparisons import results

    if as_json:
        print_json(result.summary)
        return
    comparison = result.comparison
    print_table(results.title(comparison), *results.table(comparison))
    print_notes([*results.notes(comparison), *filter(None, [comparison.error])])
    print(f"Comparison saved: {plain_text(str(result.path))}")
