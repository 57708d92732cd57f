"""The panels that only some runs have: the best formula, and an outside loop's own figures."""

from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.charts import session as charts
from niche_tui.charts.graphs import Graph, value_at
from niche_tui.common.text import figure, r2_text
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, span_width, wrapped
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.monitor.charts import ChartPanel
from niche_tui.tui.time_panel import TimePanel

CHART_ROWS = 5  # a metric with fewer gets one row


class FormulaPanel(TimePanel):
    TITLE = "Best formula"
    GUIDE = (
        "The run's best formula up to the cursor, in the table's own names and units. A much shorter one wins if it "
        "fits nearly as well. R² is the share of the target's variance that it explains, and RMSE its root mean "
        "squared error, in the target's units. The held-out rows play no part in any choice. f shows all of it."
    )

    def legend(self) -> list[list[Span]]:
        found = self.scene.timeline.champion_at(self.scene.cursor)
        return self.remarks(f"gen {found[0]:,}" if found else "")

    def draw_scene(self, canvas: Canvas) -> None:
        found, palette = self.scene.timeline.champion_at(self.scene.cursor), canvas.palette
        if not found or not (fit := found[1].fit):
            return
        rows = [("held out", fit.test_r2, fit.test_rmse), ("training", fit.training_r2, fit.training_rmse)]
        lines: list[list[Span]] = [
            [
                (f"{name} R² ", palette.muted),
                (f"{'-' if r2 is None else r2_text(r2):<5}", Ink(palette.text, bold=True)),
                (" RMSE ", palette.muted),
                (figure(rmse), palette.text),
            ]
            for name, r2, rmse in rows
            if rmse is not None
        ]
        if max(map(span_width, lines)) > canvas.width:
            lines = [line[:2] for line in lines]
        text = wrapped(found[1].text, canvas.width, max(canvas.height - len(lines), 1))
        lines += [[(line, palette.text)] for line in text]
        for name, words in found[1].formula.where.items() if found[1].formula else ():
            lines += [[(line, palette.muted)] for line in wrapped(f"{name} is {words}", canvas.width, 2)]
        for y, line in enumerate(lines[: canvas.height]):
            canvas.write_spans(0, y, line)


class MetricsPanel(ChartPanel):
    TITLE = "Metrics"
    GUIDE = "The figures that the recorded program gave as metrics=, each on a scale of its own."

    def legend(self) -> list[list[Span]]:
        hidden = len(self.scene.timeline.tally.metrics) - (self.size.height - 2)
        return self.remarks(f"{hidden} more: f fills" if hidden > 0 else "")

    def draw_scene(self, canvas: Canvas) -> None:
        graphs = charts.metrics(self.scene)[: canvas.height]
        height = canvas.height // max(len(graphs), 1)
        longest = max((cell_len(graph.title) for graph in graphs), default=0)
        for place, graph in enumerate(graphs):
            if height >= CHART_ROWS:
                self.draw_with_readout(canvas, graph, place * height, height)
            else:
                self._draw_row(canvas, graph, place * height, height, min(longest + 1, canvas.width // 3 + 1))

    def _draw_row(self, canvas: Canvas, graph: Graph, y: int, height: int, left: int) -> None:
        (series,) = graph.series
        value = graph.text(value_at(series, self.scene.cursor))
        canvas.write(0, y, series.label, canvas.theme.colour_of(series.hue), left - 1)
        canvas.write_right(canvas.width, y, value, Ink(canvas.palette.text, bold=True))
        area = Region(left, y, canvas.width - left - 9, height)
        ends = max(series.y.min(), graph.bottom), series.y.max()
        plot = Plot(canvas, area, graph.x_range, ends, self.now)
        plot.line(series.x, series.y, series.hue)
        self.mark_time(plot)
