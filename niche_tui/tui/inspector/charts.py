"""The inspector's charts over time."""

import numpy as np
from textual.geometry import Region

from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.chart import Chart, as_percent
from niche_tui.tui.drawing.scales import round_top
from niche_tui.tui.inspector.lists import InspectorPanel


class OverTime(InspectorPanel):
    def mark_time(self, chart: Chart) -> None:
        scene = self.subject.scene
        for mark in scene.marks(chart.look):
            chart.rule(mark.generation, "┊", mark.colour)
        chart.rule(scene.cursor, "│", chart.look.palette.text)


class SharePanel(OverTime):
    TITLE = "Share over time"
    GUIDE = (
        "The selected niche's share of the population. Up to the cursor the engine rebuilds it in full; after that, "
        "and for runs recorded by other programs, there are gaps wherever the niche was too small to be listed."
    )

    def draw(self, canvas: Canvas) -> None:
        scene, niche = self.subject.scene, self.inspector.niches.niche
        if not niche:
            return
        x, shares = scene.x, scene.follow(niche.id)
        if (inspection := self.subject.about(niche)) and inspection.history:
            later = x > scene.cursor
            x, shares = np.append(np.arange(scene.cursor + 1), x[later]), np.append(inspection.history, shares[later])
        chart = Chart(canvas, scene.view, (0, min(1, round_top(shares, floor=0.02))), y_format=as_percent)
        style = None if not scene.outline.offers.lasting_niches else scene.niche_styles(canvas.look).get(niche.id)
        chart.line(x, shares, canvas.palette.accent if style is None else canvas.look.series(style))
        self.mark_time(chart)


class BloatPanel(OverTime):
    TITLE = "Mean program"
    GUIDE = (
        "The mean size, in nodes of the derivation tree, and the mean depth. Growth that buys no accuracy is called "
        "bloat; McKay asked whether sharing changes it, and found the depths nearly the same."
    )

    def draw(self, canvas: Canvas) -> None:
        scene, palette, half = self.subject.scene, canvas.palette, canvas.height // 2
        figures = (
            ("size", palette.accent, Region(0, 0, canvas.width, half)),
            ("depth", palette.good, Region(0, half, canvas.width, canvas.height - half)),
        )
        for name, colour, area in figures:
            values = scene.samples[f"mean_{name}"]
            spans: list[Span] = [
                (f"{name} ", colour),
                (f"{getattr(scene.frame, f'mean_{name}') or 0:.1f}", Ink(colour, bold=True)),
            ]
            canvas.write_spans(0, area.y, spans)
            chart = Chart(canvas, scene.view, (0, round_top(values, floor=1)), area=area.shrink((1, 0, 0, 0)))
            chart.line(scene.x, values, colour)
            self.mark_time(chart)
