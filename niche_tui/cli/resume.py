"""`niche-tui resume`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from niche_tui.cli import options
from niche_tui.errors import InputError


def resume(
    file: Annotated[Path, Argument(metavar="FILE", help="The session to continue. It is not changed.")],
    at: Annotated[int | None, Option(metavar="GEN", help="Where to branch. The last generation by default.")] = None,
    treatment: options.Treatment = None,
    generations: Annotated[int | None, Option("-g", "--generations", metavar="N", help="The new total.")] = None,
    speed: options.Speed = None,
    output: options.Output = None,
    headless: options.Headless = False,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Extend a session, or branch from one of its generations, as a new session."""
    from niche_tui.cli.launch import launch
    from niche_tui.messages import Resume
    from niche_tui.session.comparison.files import read_comparison
    from niche_tui.session.reading import read_session
    from niche_tui.session.resuming import resume_point
    from niche_tui.spec.settings import check_treatment

    if read_comparison(file):
        raise InputError(f"{file} is a comparison. Open it with replay, and press enter on a seed to run that.")
    parent = read_session(file)
    at, generations = resume_point(parent, at, generations)
    order = Resume(
        str(file), at, treatment and check_treatment(treatment), generations, str(output) if output else None
    )
    launch(order, parent, options.parse_speed(speed), headless=headless, json=json, light=light, plain=plain)
