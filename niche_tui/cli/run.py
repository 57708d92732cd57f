"""`niche-tui run`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from niche_tui.cli import options
from niche_tui.cli.problem_input import read_problem
from niche_tui.errors import InputError

if TYPE_CHECKING:
    from niche_tui.records import Event

Switches = Annotated[list[str] | None, Option(metavar="GEN:TREATMENT", help="Switch treatment there. Repeatable.")]


def run(
    problem: options.ProblemName = "mux11",
    target: options.Target = None,
    ignore: options.Ignore = None,
    test: options.Test = None,
    no_header: options.NoHeader = False,
    kinds: options.Kinds = None,
    missing: options.Missing = None,
    treatment: options.Treatment = None,
    population: options.Population = None,
    generations: options.Generations = None,
    seed: options.Seed = None,
    assignments: options.Assignments = None,
    switch: Switches = None,
    speed: options.Speed = None,
    output: options.Output = None,
    headless: options.Headless = False,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Evolve a problem live, and save the session."""
    from niche_tui.cli.launch import launch
    from niche_tui.messages import Start
    from niche_tui.spec.settings import header_for, settle

    loaded = read_problem(problem, options.table_options(target, ignore, test, no_header, kinds, missing))
    chosen = options.chosen_settings(
        assignments, treatment=treatment, population=population, generations=generations, seed=seed
    )
    settings = settle(loaded, chosen)
    plan = _plan(switch or [], settings.generations)
    order = Start(header_for(loaded, settings), plan, str(output) if output else None)
    launch(order, None, options.parse_speed(speed), headless=headless, json=json, light=light, plain=plain)


def _plan(switches: list[str], generations: int) -> list["Event"]:
    from niche_tui.records import Event
    from niche_tui.spec.settings import check_treatment

    plan: dict[int, str] = {}
    for switch in switches:
        when, colon, name = (part.strip() for part in switch.partition(":"))
        if not colon or not when.isdecimal():
            raise InputError(f"--switch needs GEN:TREATMENT, such as 50:raw, not '{switch}'.")
        if len(when) > 20 or int(when) > generations:
            raise InputError(f"--switch {switch} comes after the end. Choose a generation from 0 to {generations:,}.")
        if plan.setdefault(int(when), check_treatment(name)) != name.lower():
            raise InputError(f"--switch names two treatments for generation {when}: {plan[int(when)]} and {name}.")
    return [Event(generation, name) for generation, name in sorted(plan.items())]
