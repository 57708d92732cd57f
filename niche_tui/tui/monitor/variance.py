"""Cover variance and effective niches."""

import numpy as np
from textual.geometry import Region

from niche_tui.common.arrays import Floats
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.chart import Chart, EdgeLabel
from niche_tui.tui.drawing.scales import round_top
from niche_tui.tui.time_panel import TimePanel


class VariancePanel(TimePanel):
    TITLE = "Cover variance"
    GUIDE = (
        "A case's cover is the share of the population that gets it right. This is how much cover differs from case "
        "to case, from 0 to 0.25; the dashed line is what it would be at equilibrium. Well above that line, the "
        "population is crowding onto some cases and giving up on others. Low variance alone is not diversity, since "
        "a random population and a solved one both have it, so read it beside the effective niches: the number of "
        "equally large niches that would be as varied as this population."
    )

    def legend(self) -> list[list[Span]]:
        palette = self.niche_app.look.palette
        if not len(self.scene.timeline) or self._roomy:
            return []
        words = "effective niches" if self.size.width >= 28 else "eff. niches"
        return [[(f"{_niches(self.scene.frame.effective_niches)} {words}", palette.muted)]]

    @property
    def _roomy(self) -> bool:
        return self.size.height >= 20

    def draw_scene(self, canvas: Canvas) -> None:
        scene, frame, palette = self.scene, self.scene.frame, canvas.palette
        split = canvas.height * 3 // 5 if self._roomy else canvas.height
        observed: Span = (f"{frame.cover_variance:.4f}", Ink(palette.accent, bold=True))
        resting = f"{frame.equilibrium_cover_variance:.4f}"
        label = " equilibrium " if canvas.width >= 29 else " "
        canvas.write_spans(0, 0, [observed, ("  ╌╌", palette.series[1]), (label + resting, palette.muted)])
        level = scene.samples["equilibrium_cover_variance"]
        chart = self._chart(canvas, Region(0, 1, canvas.width, split - 1), "cover_variance", level, 0.01)
        chart.line(scene.x, level, palette.series[1], "dashed")
        chart.line(scene.x, scene.samples["cover_variance"], palette.accent)
        chart.label_edge([EdgeLabel(frame.equilibrium_cover_variance, [("◂", palette.series[1])])])
        self.mark_time(chart)
        if self._roomy:
            count = _niches(frame.effective_niches), Ink(palette.good, bold=True)
            canvas.write_spans(0, split, [count, (f" effective niches, of {frame.niche_count:,}", palette.muted)])
            area = Region(0, split + 1, canvas.width, canvas.height - split - 1)
            chart = self._chart(canvas, area, "effective_niches", np.zeros(1), 2)
            chart.line(scene.x, scene.samples["effective_niches"], palette.good)
            self.mark_time(chart)

    def _chart(self, canvas: Canvas, area: Region, figure: str, also: Floats, floor: float) -> Chart:
        """Axes that hold the figure and `also`, with the parent's trace already on them."""
        parent = self.scene.parent
        top = round_top(self.scene.samples[figure], also, *([parent.samples[figure]] if parent else []), floor=floor)
        chart = self.chart(canvas, top, area=area, margin=2)
        self.trace_parent(chart, figure)
        return chart


def _niches(effective: float) -> str:
    return f"{effective:.1f}" if effective < 9.95 else f"{effective:,.0f}"
