"""Niche proportions over time."""

import numpy as np
from rich.cells import cell_len

from niche_tui.common.arrays import Floats
from niche_tui.common.text import percent
from niche_tui.tui.drawing.canvas import Canvas, Span, shorten
from niche_tui.tui.drawing.chart import Chart, EdgeLabel, as_percent
from niche_tui.tui.drawing.scales import round_top
from niche_tui.tui.time_panel import TimePanel

RANKS = 8


class NichesPanel(TimePanel):
    TITLE = "Niche proportions"
    GUIDE = (
        "Species and rules get a line each, which breaks off where a rule is too rare to be listed. "
        "Its dashed line, and the ◂ at the edge, mark the equilibrium: the share at "
        "which sharing would hold it. The dotted line is the path that theory expects under the current treatment, "
        "from the last change. Two species under shared also get a band of two standard deviations, in which chance "
        "keeps them 95% of the time. Programs have hundreds of short-lived niches, so the eight largest of each "
        "generation are stacked by rank: a thick bottom band means that one behaviour is taking over. On a branch, "
        "the grey trace is the parent run."
    )

    def legend(self) -> list[list[Span]]:
        scene, muted = self.scene, self.niche_app.look.palette.muted
        if not len(scene.timeline):
            return []
        items = ["╌╌ equilibrium"] if scene.outline.offers.lasting_niches else ["the 8 largest, by rank"]
        items += ["··· expected"] * (not np.isnan(scene.samples["expected"]).all())
        items += ["band ±2 sd"] * (not np.isnan(scene.samples["sd"]).all())
        items += [f"grey: parent, {scene.parent.frame.treatment}"] if scene.parent else []
        return [[(item, muted)] for item in items]

    def draw_scene(self, canvas: Canvas) -> None:
        by_rank = not self.scene.outline.offers.lasting_niches
        self.mark_time(self._stack(canvas) if by_rank else self._lines(canvas), labelled=True)

    def _stack(self, canvas: Canvas) -> Chart:
        scene, look, parent = self.scene, canvas.look, self.scene.parent
        shares = np.nan_to_num(scene.samples["share"][:, :RANKS])
        others = np.nansum(parent.samples["share"][:, :RANKS], axis=1) if parent else np.zeros(1)
        top = min(1.0, round_top(shares.sum(axis=1), others, floor=0.1))
        chart = self.chart(canvas, top, y_format=as_percent, grounded=True)
        chart.stack(scene.x, list(shares.T), [look.rank(rank) for rank in range(RANKS)])
        if parent:
            chart.line(parent.x, others, look.palette.muted)
        return chart

    def _lines(self, canvas: Canvas) -> Chart:
        scene, look, x = self.scene, canvas.look, self.scene.x
        styles = scene.niche_styles(look)
        niches = scene.followed
        shares = {niche.id: scene.follow(niche.id) for niche in niches}
        resting = {niche.id: scene.follow(niche.id, "equilibrium") for niche in niches}
        traces = [(scene.parent.x, scene.parent.follow(niche.id)) for niche in niches] if scene.parent else []
        # A rule's equilibrium can spike for a generation, and would flatten the lines if it set the scale.
        levels = np.array([niche.equilibrium for niche in niches])
        top = min(1.0, round_top(*shares.values(), levels, *(y for _, y in traces), floor=0.1))
        names = {niche.id: scene.niche_name(niche) for niche in niches}
        if any(cell_len(name) > canvas.width // 4 for name in names.values()):
            rules = scene.outline.has_rules  # whose names in Now bear the same symbols
            names = {
                n: look.symbol(styles[n]) if rules else shorten(text, canvas.width // 4) for n, text in names.items()
            }
        longest = max(map(cell_len, names.values()), default=0)
        chart = self.chart(canvas, top, y_format=as_percent, margin=longest + (9 if canvas.width > 60 else 3))

        spread = 2 * scene.samples["sd"]
        for name, level in resting.items() if not np.isnan(spread).all() else ():
            chart.band(x, level - spread, level + spread, look.series(styles[name]))
        for trace in traces:
            chart.line(*trace, look.parent, "solid" if look.colour else "dotted")
        for name, level in resting.items():
            chart.line(*self._to_the_edge(level), look.fade(look.series(styles[name]), 0.3), "dashed")
            chart.line(x, scene.follow(name, "expected"), look.palette.text, "dotted")
        for name in reversed(shares):
            chart.line(x, shares[name], look.series(styles[name]), marker=styles[name])
            # While it is still on its way, the expected path is beaded over the line that would hide it.
            path = scene.follow(name, "expected")
            moving = np.append(np.abs(np.diff(path)) > top / 500, False)
            chart.line(x, np.where(moving, path, np.nan), look.palette.text, "beaded")

        labels = []
        for niche in niches:
            pointer = look.key(styles[niche.id], "◂")
            value = f" {percent(niche.equilibrium)}" if canvas.width > 60 and niche in scene.frame.niches else ""
            spans = [(f"{pointer} {names[niche.id]}", look.series(styles[niche.id])), (value, look.palette.muted)]
            labels.append(EdgeLabel(niche.equilibrium, spans))
        chart.label_edge(labels)
        return chart

    def _to_the_edge(self, level: Floats) -> tuple[Floats, Floats]:
        """The latest equilibrium runs on ahead, to its label."""
        return np.append(self.scene.x, self.scene.view[1]), np.append(level, level[-1:])
