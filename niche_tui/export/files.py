"""Writing an export, in the format that its name asks for."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from niche_tui.charts.graphs import Graph
from niche_tui.common.errors import Failure, InputError, MissingLibrary
from niche_tui.export.tidy import Rows, write_csv
from niche_tui.sessions.paths import check_output

FORMATS = (".csv", ".svg", ".png", ".pdf", ".gif")


def check_export(path: Path) -> str:
    """Refuse, before any work starts, a file that could not be written. Returns its format."""
    if (ending := path.suffix.lower()) not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in one of: {', '.join(FORMATS)}.")
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.")
    check_output(path)
    if ending != ".csv":
        need_matplotlib()
    return ending


def need_matplotlib() -> None:
    if not find_spec("matplotlib"):
        raise MissingLibrary("A figure", "matplotlib")


def write_export(
    path: Path, title: str, graphs: Sequence[Graph], rows: Rows, landscape_at: Callable[[int], Graph] | None = None
) -> None:
    """The rows or the graphs, as the name's ending asks. An animation asks for a landscape at each generation."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
        try:
            with file:
                if path.suffix.lower() == ".csv":
                    write_csv(file, rows)
                elif path.suffix.lower() == ".gif":
                    from niche_tui.export.animation import write_animation

                    write_animation(file, title, graphs, landscape_at)
                else:
                    from niche_tui.export.figures import write_figure

                    write_figure(file, path.suffix[1:].lower(), title, graphs)
        except BaseException:
            path.unlink()  # half a file would only block its name
            raise
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
