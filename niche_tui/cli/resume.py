"""`niche-tui resume`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from niche_tui.cli import options
from niche_tui.cli.user_code import printing_to_stderr
from niche_tui.common.errors import InputError
from niche_tui.common.user_code import code_wanted

if TYPE_CHECKING:
    from niche_tui.api.running import RunResult


def resume(
    file: Annotated[Path, Argument(metavar="FILE", help="The session to continue. It is not changed.")],
    at: Annotated[int | None, Option(metavar="GEN", help="Where to branch. The last generation by default.")] = None,
    treatment: options.Treatment = None,
    generations: Annotated[int | None, Option("-g", "--generations", metavar="N", help="The new total.")] = None,
    problem: options.Code = None,
    jobs: options.RunJobs = 1,
    speed: options.Speed = None,
    output: options.Output = None,
    headless: options.Headless = False,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Extend a session, or branch from one of its generations, as a new session."""
    from niche_tui.api.orders import branch_order
    from niche_tui.api.running import supply
    from niche_tui.cli import launch

    parent, pace = load_session(file), options.parse_speed(speed)
    with printing_to_stderr():
        supply(parent.header, problem, jobs)
    if headless or json or not options.has_terminal():
        launch.without_screen(
            partial(parent.branch, at, treatment, generations=generations, output=output or True), json
        )
    else:
        order = branch_order(parent.timeline, at, treatment, generations, output or True)
        if parent.header.outline.code and not problem:
            raise code_wanted(parent.header.outline.code)
        code = str(problem) if problem else None
        launch.on_screen(order, parent.timeline, pace, code, jobs, light=light, plain=plain)


def load_session(file: Path) -> "RunResult":
    from niche_tui.api.loading import load
    from niche_tui.api.running import RunResult

    if not isinstance(loaded := load(file), RunResult):
        raise InputError(f"{file} is a comparison. Open it with replay, and press enter on a seed to run that.")
    return loaded
