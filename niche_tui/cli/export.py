"""`niche-tui export`"""

import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from niche_tui.errors import Failure, InputError, unknown
from niche_tui.text import plain

if TYPE_CHECKING:
    from niche_tui.experiments.tidy import Rows
    from niche_tui.graphs import Graph

FORMATS = (".csv", ".svg", ".png", ".pdf")
TABLE_HELP = (
    "For CSV. A session: frames (the default), niches or cover. A comparison: runs (the default), groups or curves."
)


def export(
    file: Annotated[Path, Argument(metavar="FILE", help="A session or a comparison.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="OUT", help=".csv, .svg, .png or .pdf. Never overwrites.")
    ],
    table: Annotated[str | None, Option(metavar="NAME", help=TABLE_HELP)] = None,
) -> None:
    """Turn a session or a comparison into tidy CSV, or into a figure."""
    from niche_tui.experiments import session_graphs, tidy
    from niche_tui.session.comparison import curves, results
    from niche_tui.session.comparison.files import read_comparison
    from niche_tui.session.reading import read_session

    as_table = check_export(output) == ".csv"
    if table and not as_table:
        raise InputError("--table chooses what goes into a .csv file, and a figure shows all its panels.")
    if (comparison := read_comparison(file)) and comparison.done:
        tables = tidy.of_comparison(comparison)
        title = f"{comparison.outline.name}: {results.progress(comparison)}, {results.seed_span(comparison)}"
        graphs = partial(curves.graphs, comparison)
    elif not comparison and len(timeline := read_session(file)):
        tables = tidy.of_session(timeline)
        title, graphs = session_graphs.title(timeline), partial(session_graphs.graphs, timeline)
    else:
        raise InputError(f"{file} holds no results yet.")
    if (name := (table or next(iter(tables))).lower()) not in tables:
        raise unknown("table", name, tables)
    write_export(output, title, [] if as_table else graphs(), tables[name])


def check_export(path: Path) -> str:
    """Refuse, before any work starts, a file that could not be written. Returns its format."""
    from niche_tui.session.paths import check_output

    if (ending := path.suffix.lower()) not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in one of: {', '.join(FORMATS)}.")
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.")
    check_output(path)
    if ending != ".csv" and not find_spec("matplotlib"):
        raise Failure("A figure needs matplotlib. Install it with: pip install matplotlib")
    return ending


def write_export(path: Path, title: str, graphs: Sequence["Graph"], rows: "Rows") -> None:
    """The rows or the graphs, as the name's ending asks."""
    from niche_tui.experiments.tidy import write_csv

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
        try:
            with file:
                if path.suffix.lower() == ".csv":
                    write_csv(file, rows)
                else:
                    from niche_tui.experiments.figures import write_figure
                    from niche_tui.tui.drawing.graph import colour_of
                    from niche_tui.tui.drawing.look import LIGHT, Look

                    write_figure(file, path.suffix[1:].lower(), title, graphs, partial(colour_of, Look(LIGHT)))
        except BaseException:
            path.unlink()  # half a file would only block its name
            raise
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    print(f"Saved: {plain(str(path))}", file=sys.stderr)
