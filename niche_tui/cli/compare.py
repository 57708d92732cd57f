"""`niche-tui compare`"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from niche_tui.cli import options
from niche_tui.cli.signals import acknowledge, stop_requests
from niche_tui.cli.user_code import printing_to_stderr
from niche_tui.common.errors import InputError
from niche_tui.common.text import plain as plain_text

if TYPE_CHECKING:
    from niche_tui.api.comparing import ComparisonResult
    from niche_tui.comparisons.records import Comparison
    from niche_tui.tui.engine_link import EngineLink

Treatments = Annotated[
    list[str] | None,
    Option(
        "-t",
        "--treatment",
        metavar="NAME",
        help="Repeatable; the first is the baseline. Default: the problem's pair, mostly raw and shared.",
        autocompletion=options.treatment_names,
    ),
]
Populations = Annotated[list[int] | None, Option("-p", "--population", metavar="N", help="Repeatable.")]
Sources = Annotated[
    list[str],
    Argument(
        metavar="PROBLEM|SESSION",
        help="A problem, as for run; one session, with --at; or several recorded sessions.",
        autocompletion=options.problem_names,
    ),
]
Vary = Annotated[
    list[str] | None,
    Option(metavar="KEY=A,B,...", help="A group for each value of a setting, or of switch. Repeat it for a grid."),
]
Starts = Annotated[list[int] | None, Option(metavar="GEN", help="Run a session's futures from there. Repeatable.")]
Metric = Annotated[str | None, Option(metavar="NAME", help="Judge recorded sessions by this figure of their frames.")]


def compare(
    sources: Sources,
    treatments: Treatments = None,
    populations: Populations = None,
    runs: Annotated[int | None, Option(metavar="N", help="Runs in each group. Default: 30.")] = None,
    vary: Vary = None,
    switch: options.Switches = None,
    at: Starts = None,
    metric: Metric = None,
    problem: options.Code = None,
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
    """Compare many new runs, many futures of a session, or recorded sessions, and test the differences."""
    from niche_tui.api import comparing
    from niche_tui.cli.launch import screen_engine
    from niche_tui.comparisons.plan import read_sweep
    from niche_tui.comparisons.schedules import read_switches

    table = options.table_options(target, ignore, test, no_header, kinds, missing)
    source: object = sources if len(sources) > 1 else sources[0]
    if len(sources) == 1 and not at and not comparing.is_session(source):
        source = options.read_problem(sources[0], table)
    elif table != options.table_options(None, None, None, False, None, None):
        raise InputError("A session holds its own table, so the options that describe one do not apply.")
    on_screen = not (headless or json) and options.has_terminal()
    with stop_requests() as stop, screen_engine() if on_screen else printing_to_stderr() as engine:
        result = comparing.compare(
            source,
            treatments=treatments or None,
            populations=populations or None,
            runs=runs,
            vary=read_sweep(vary) if vary else None,
            switches=read_switches(switch) if switch else None,
            at=at or None,
            metric=metric,
            problem=problem,
            full=full,
            jobs=jobs,
            scheduler=scheduler,
            output=output or True,
            progress=partial(_watch_comparison, engine=engine, light=light, plain=plain) if engine else None,
            stop=stop,
            **options.chosen_settings(assignments, generations=generations, seed=seed),
        )
    print_comparison(result, json)


def show_comparison(latest: Callable[[], "Comparison"], engine: "EngineLink", *, light: bool, plain: bool) -> None:
    from niche_tui.cli.screen import show
    from niche_tui.tui.comparison import ComparisonScreen

    show(lambda: ComparisonScreen(latest), engine, light=light, plain=plain)


def _watch_comparison(latest: Callable[[], "Comparison"], engine: "EngineLink", *, light: bool, plain: bool) -> None:
    show_comparison(latest, engine, light=light, plain=plain)
    if latest().status == "running":
        acknowledge()


def print_comparison(result: "ComparisonResult", as_json: bool) -> None:
    from niche_tui.cli.printing import print_json
    from niche_tui.cli.reports import print_notes, print_table
    from niche_tui.comparisons import wording

    if as_json:
        print_json(result.summary)
        return
    comparison = result.comparison
    print_table(wording.title(comparison), *wording.table(comparison))
    if conclusion := wording.conclusion(comparison):
        print(plain_text(conclusion))
    print_notes([*wording.notes(comparison), *filter(None, [comparison.error])])
    print(f"Comparison saved: {plain_text(str(result.path))}")
