"""`niche-tui replay`"""

import gc
from pathlib import Path
from typing import Annotated

from typer import Argument

from niche_tui.cli import options
from niche_tui.cli.compare import print_comparison, show_comparison
from niche_tui.common.errors import InputError


def replay(
    files: Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="The latest by default.")] = None,
    speed: options.Speed = None,
    json: options.Json = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Open a session or a comparison, follow one that is being written, or show several sessions side by side."""
    from niche_tui.cli.launch import screen_engine
    from niche_tui.common.records import MOST_SIDE_BY_SIDE
    from niche_tui.comparisons.files import follow, lone_comparison
    from niche_tui.sessions.paths import FOLDER, saved_sessions
    from niche_tui.sessions.reading import SessionReader

    pace = options.parse_speed(speed)
    files = files or saved_sessions()[:1]
    if not files:
        raise InputError(f"There is no session in {FOLDER}/. Name a file, or make one with 'niche-tui run'.")
    if len(files) > MOST_SIDE_BY_SIDE:
        raise InputError(f"At most {MOST_SIDE_BY_SIDE} sessions can be shown side by side, not {len(files)}.")
    if comparison := lone_comparison(files):
        if json or not options.has_terminal():
            from niche_tui.api.comparing import ComparisonResult

            print_comparison(ComparisonResult(comparison, files[0]), json)
        else:
            with screen_engine() as engine:
                show_comparison(follow(files[0], comparison), engine, light=light, plain=plain)
        return
    readers = [SessionReader(file) for file in files]
    if json or not options.has_terminal():
        from niche_tui.cli.printing import print_summary

        for reader in readers:
            print_summary(reader.timeline.header, reader.timeline.summary(), reader.path, json)
        return
    gc.disable()  # until `show`, as for a run

    from niche_tui.cli.screen import show
    from niche_tui.tui.feeds import FileFeed
    from niche_tui.tui.opening import screen_for

    with screen_engine() as engine:
        show(lambda: screen_for([FileFeed(reader) for reader in readers], pace), engine, light=light, plain=plain)
