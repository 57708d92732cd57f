"""`niche-tui export`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from niche_tui.common.text import plain

TABLE_HELP = (
    "For CSV. A session: frames (the default), niches, guilds or cover. "
    "A comparison: runs (the default), groups or curves."
)


def export(
    file: Annotated[Path, Argument(metavar="FILE", help="A session or a comparison.")],
    output: Annotated[
        Path,
        Option(
            "-o", "--output", metavar="OUT", help=".csv, .svg, .png, .pdf, or .gif for an animation. Never overwrites."
        ),
    ],
    table: Annotated[str | None, Option(metavar="NAME", help=TABLE_HELP)] = None,
) -> None:
    """Turn a session or a comparison into tidy CSV, or into a figure."""
    from niche_tui.api.loading import load

    load(file).export(output, table)
    report_saved(output)


def report_saved(path: Path) -> None:
    print(f"Saved: {plain(str(path))}", file=sys.stderr)
