"""Tables, notes and charts, printed in the shell."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Column, Table

from niche_tui.charts.graphs import Graph
from niche_tui.common.text import plain

if TYPE_CHECKING:
    from niche_tui.tui.drawing.canvas import Canvas

CHART_ROWS, WIDEST_CHART = 14, 100


def console() -> Console:
    """One that takes users' text as text. Control characters are still the caller's to remove, with `plain`."""
    return Console(markup=False, highlight=False, emoji=False)


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is text, and the rest are figures."""
    columns = [Column(text, justify="right" if place else "left") for place, text in enumerate(headings)]
    table = Table(*columns, box=None, pad_edge=False, header_style="cyan")
    for row in rows:
        table.add_row(*map(plain, row))
    shell = console()
    shell.width = 1000  # a figure is never cut short, and a row is one line for grep
    shell.print(plain(title), style="bold")
    shell.print(table)


def print_notes(notes: Iterable[str]) -> None:
    shell = console()
    for note in notes:
        shell.print(plain(note), style="dim", soft_wrap=not shell.is_terminal)


def print_graph(graph: Graph, *, light: bool, plain: bool) -> None:
    from niche_tui.tui.drawing.graph import draw_graph

    canvas = shell_canvas(CHART_ROWS, light=light, plain=plain)
    draw_graph(canvas, graph)
    console().print(graph.title, style="bold")
    print_notes([f"{graph.y_label}, by {graph.x_label}"])
    print_canvas(canvas)


def shell_canvas(rows: int, *, light: bool, plain: bool) -> "Canvas":
    from niche_tui.charts.theme import DARK, LIGHT, Theme
    from niche_tui.tui.drawing.canvas import Canvas

    shell = console()
    theme = Theme(LIGHT if light else DARK, braille=not plain, colour=bool(shell.color_system) and not shell.no_color)
    return Canvas(min(shell.width, WIDEST_CHART), rows, theme)


def print_canvas(canvas: "Canvas") -> None:
    shell = console()
    for row in canvas.rows():
        segments = [_encodable(_unbacked(segment, canvas.palette.background), shell.encoding) for segment in row]
        shell.print(Segments([*segments, Segment.line()]))


def _encodable(segment: Segment, encoding: str) -> Segment:
    """A glyph that the output's encoding lacks becomes a question mark, so that the chart keeps its shape."""
    return Segment(segment.text.encode(encoding, "replace").decode(encoding), segment.style)


def _unbacked(segment: Segment, background: str) -> Segment:
    """The shell keeps its own background, except under a tint."""
    style = segment.style
    if style and style.bgcolor and style.bgcolor.name == background:
        return Segment(segment.text, Style(color=style.color))
    return segment
