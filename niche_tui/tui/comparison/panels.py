"""The two kinds of panel that show a comparison."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual.geometry import Size

from niche_tui.charts.graphs import Graph, Hue
from niche_tui.comparisons.wording import Table
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, shorten, wrapped
from niche_tui.tui.drawing.graph import draw_graph, key_of
from niche_tui.tui.list_panel import ListPanel
from niche_tui.tui.panel import Panel


class GraphPanel(Panel):
    graph: Graph | None = None
    waiting: Sequence[str] = ()  # lines to show instead

    def show(self, graph: Graph, waiting: Sequence[str] = ()) -> None:
        self.graph, self.waiting, self.TITLE = graph, waiting, graph.title

    def wait(self, title: str, reason: str) -> None:
        self.graph, self.waiting, self.TITLE = None, [reason], title

    def legend(self) -> list[list[Span]]:
        if not self.graph:
            return []
        whole = f"{self.graph.y_label}, by {self.graph.x_label}"
        return [[(whole if len(whole) + 5 < self.size.width else self.graph.y_label, self.theme.palette.muted)]]

    def draw(self, canvas: Canvas) -> None:
        if self.waiting:
            lines = wrapped("\n".join(self.waiting), canvas.width, canvas.height)
            canvas.write_centred([(line, canvas.palette.muted) for line in lines])
        elif self.graph:
            draw_graph(canvas, self.graph)


class TablePanel(ListPanel):
    """Headings, rows to choose from, and notes if there is room. The first column is text, and the rest figures."""

    HEADING_ROWS = 1
    ROWS_FOR_NOTES = 30
    SPARE: ClassVar[Mapping[str, int]] = {}
    """The columns that give way on a narrow screen, in order, each to keep this gap between the others."""
    LONGEST_NAME = 32

    table = Table([], [])
    hues: Sequence[Hue] = ()  # of each row's line, if the rows have lines
    notes: Sequence[str] = ()
    _widths: Sequence[int] = ()

    def show(self, table: Table, hues: Sequence[Hue] = (), notes: Sequence[str] = ()) -> None:
        table = table._replace(rows=[[shorten(name, self.LONGEST_NAME), *cells] for name, *cells in table.rows])
        self.table, self.hues, self.notes = table, hues, notes
        self._widths = [max(map(cell_len, column)) for column in zip(table.headings, *table.rows, strict=True)]

    def count(self) -> int:
        return len(self.table.rows)

    def _note_lines(self, width: int) -> list[str]:
        roomy = self.screen.size.height >= self.ROWS_FOR_NOTES
        return wrapped("\n".join(self.notes), width - 2, 100) if roomy else []

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self.count() + 3 + len(self._note_lines(width - 2 * self.INSET[0]))

    def draw(self, canvas: Canvas) -> None:
        notes = self._note_lines(canvas.width)
        notes = notes if canvas.height > self.count() + len(notes) else []
        rows = Canvas(canvas.width, canvas.height - len(notes), canvas.theme)
        super().draw(rows)
        canvas.paste(0, 0, rows)
        for y, line in enumerate(notes, rows.height):
            canvas.write(2, y, line, canvas.palette.muted)

    def draw_heading(self, row: Canvas) -> None:
        self._write_cells(row, self.table.headings, Ink(row.palette.muted))

    def draw_row(self, row: Canvas, index: int) -> None:
        row.write_spans(0, 0, [key_of(row.theme, hue) for hue in self.hues[index : index + 1]])
        self._write_cells(row, self.table.rows[index], Ink(row.palette.text))

    def _write_cells(self, canvas: Canvas, cells: list[str], ink: Ink) -> None:
        x = 2 if self.hues else 0
        widths, headings = dict(enumerate(self._widths)), self.table.headings
        for heading, least_gap in self.SPARE.items():
            if x + sum(widths.values()) + least_gap * (len(widths) - 1) > canvas.width and heading in headings:
                place = headings.index(heading)
                if heading != "size" or len({row[place] for row in self.table.rows}) == 1:
                    del widths[place]
        gap = max(1, min(5, (canvas.width - x - sum(widths.values())) // max(1, len(widths) - 1)))
        for place, width in widths.items():
            cell = cells[place]
            canvas.write(x + width - cell_len(cell) if place else x, 0, cell, ink)
            x += width + gap
