"""Bare `niche-tui`."""

from typing import Annotated

from typer import Context, Exit, Option

from niche_tui.cli import listing, options
from niche_tui.common.spelling import as_flags


def home(
    context: Context,
    light: options.Light = False,
    plain: options.Plain = False,
    version: Annotated[bool, Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Watch evolution keep or lose its diversity, beside what theory predicts. With no command: the home screen."""
    context.with_resource(as_flags())
    if version:
        from importlib import metadata

        print("niche-tui", metadata.version("niche-tui"))
        raise Exit
    if context.invoked_subcommand:
        # Given before a command, these count as given to it.
        chosen = {name: True for name, given in (("light", light), ("plain", plain)) if given}
        context.default_map = {context.invoked_subcommand: chosen}
    elif not options.has_terminal():
        listing.listing()
    else:
        from niche_tui.cli.launch import screen_engine
        from niche_tui.cli.screen import show
        from niche_tui.tui.home import HomeScreen

        with screen_engine() as engine:
            show(HomeScreen, engine, light=light, plain=plain)
