"""`niche-tui run`"""

from functools import partial

from niche_tui.cli import options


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
    switch: options.Switches = None,
    jobs: options.RunJobs = 1,
    speed: options.Speed = None,
    output: options.Output = None,
    headless: options.Headless = False,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Evolve a problem live, and save the session."""
    from niche_tui.api.orders import order_for
    from niche_tui.cli import launch
    from niche_tui.comparisons.schedules import read_switches

    loaded = options.read_problem(problem, options.table_options(target, ignore, test, no_header, kinds, missing))
    chosen = options.chosen_settings(
        assignments, treatment=treatment, population=population, generations=generations, seed=seed
    )
    switches, pace = read_switches(switch or []), options.parse_speed(speed)
    if headless or json or not options.has_terminal():
        from niche_tui.api import running

        launch.without_screen(
            partial(running.run, loaded, switches=switches, output=output or True, jobs=jobs, **chosen), json
        )
    else:
        order = order_for(loaded, switches, output or True, chosen)
        if jobs != 1:
            loaded.supply(None, jobs)  # so that a refusal comes before the screen
        launch.on_screen(order, None, pace, problem if loaded.code_file() else None, jobs, light=light, plain=plain)
