"""The monitor's charts over time."""

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.charts import session as charts
from niche_tui.charts.graphs import Graph
from niche_tui.common.text import percent
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.chart import Chart
from niche_tui.tui.drawing.graph import draw_labelled_lines, draw_lines, draw_stream, readout
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.monitor.answer import answer_lines
from niche_tui.tui.monitor.now import group_marks
from niche_tui.tui.time_panel import TimePanel


class ChartPanel(TimePanel):
    def draw_with_readout(self, canvas: Canvas, graph: Graph, top: int, height: int) -> None:
        """Any graph of lines, under a row that gives its values at the cursor."""
        canvas.write_spans(0, top, readout(canvas.theme, graph, self.scene.cursor, canvas.width))
        if height > 2:
            self.mark_time(draw_lines(canvas, graph, self.now, Region(0, top + 1, canvas.width, height - 1)))

    def parent_remark(self) -> str:
        return f"grey: parent, {self.scene.parent.treatments()}" if self.scene.parent else ""


class NichesPanel(ChartPanel):
    TITLE = "Niche proportions"
    GUIDE = (
        "The whole population over time, with a band for each guild, rule, species, peak or cluster. "
        "A guild is everyone who has "
        "mastered the same groups of cases, and those who have mastered more lie higher. One wide band is a stall, a "
        "succession of bands is progress, and green is the solution. Edges are smoothed a little. "
        "A band may hold many behaviours or one, so the "
        "dots along the top show variety: how much two individuals differ, against how much they did at the start. "
        "For rules and species, the column on the right is the equilibrium: the shares that sharing would give. Two "
        "or three species get a line each. Theory is amber: the dashed equilibrium, the beaded path expected from the "
        "last change, and the band in which chance should keep a species 95% of the time. ▾ marks a change."
    )

    def legend(self) -> list[list[Span]]:
        if not len(self.scene.timeline):
            return []
        count = self.scene.frame.effective_niches
        figure = f"{count:.1f}" if count < 9.95 else f"{count:,.0f}"
        within = "holding " if self.scene.frame.guilds and self.size.width >= 34 else ""
        return self._keys() + self.remarks(f"{within}{figure} effective niches")

    def _keys(self) -> list[list[Span]]:
        scene, theory = self.scene, self.theme.palette.theory
        if not scene.outline.has_equilibrium:
            return self.remarks("clusters, by distance" if self.size.width > 58 else "clusters")
        if not scene.outline.offers.lasting_niches:
            if not scene.frame.guilds:
                return self.remarks("the largest niches, by rank")
            if scene.outline.has_formula:
                return self.remarks("guilds, by range of the target" if self.size.width > 58 else "by target range")
            if scene.frame.graded:
                wide = self.size.width > 58
                return self.remarks("guilds, relative to each generation" if wide else "relative guilds")
            return self.remarks("guilds, by what they have mastered" if self.size.width > 58 else "guilds")
        if not 0 < len(scene.outline.species) <= charts.MOST_LINES:
            return [[(f"{scene.aim_in_full if self.size.width > 44 else scene.aim} ▾", theory)]]
        items: list[list[Span]] = [[("╌╌ equilibrium", theory)]]
        if not np.isnan(scene.samples["expected"]).all():
            items.append([("•• expected path", theory)])
        if not np.isnan(scene.samples["sd"]).all():
            items.append([("░ 95% of runs", theory)])
        return self.remarks(self.parent_remark()) + items

    def draw_scene(self, canvas: Canvas) -> None:
        graph, cursor = charts.niches(self.scene), self.scene.cursor
        top = 1 if (graph.marks or graph.ribbon) and canvas.height >= 7 else 0
        if top and graph.ribbon:
            canvas.write(0, 0, graph.ribbon.label, canvas.palette.muted)
        area = Region(0, top, canvas.width, canvas.height - top)
        if graph.form == "stream":
            plot = draw_stream(canvas, graph, cursor, self.now, area, bare=False)
        else:
            plot = draw_labelled_lines(canvas, graph, cursor, self.now, area)
        self.mark_time(plot)
        if top and isinstance(plot, Chart):
            plot.label_marks(0, graph.marks, canvas.width)


class VariancePanel(ChartPanel):
    TITLE = "Cover variance"
    GUIDE = (
        "A case's cover is the share of the population that gets it right. This is how much cover differs from case "
        "to case, from 0 to 0.25. The dashed line is what it would be at sharing's equilibrium, and the shaded gap is "
        "what sharing would change: a wide gap means that the population crowds onto some cases and gives up on "
        "others. Low variance alone is not diversity, since a random population and a solved one both have it, so "
        "read it beside the effective niches: the number of equally large niches that would be as varied."
    )

    def legend(self) -> list[list[Span]]:
        """Where the row of figures has no room for words."""
        return [[(f"╌ {self.scene.aim}", self.theme.palette.theory)]] if self.size.width < 32 else []

    def draw_scene(self, canvas: Canvas) -> None:
        self.draw_with_readout(canvas, charts.cover_variance(self.scene), 0, canvas.height)


class ErrorPanel(ChartPanel):
    TITLE = "Error"
    GUIDE = (
        "Error is the share of all cases that an individual gets wrong, whatever the treatment. Rules and species are "
        "judged as a team: by the rule set's errors, or the resources that nobody uses. Below is the best answer so "
        "far. A run is fitted when an individual gets right all that selection sees, which may be only a sample, and "
        "solved only when one is right on every case, including check cases that selection never sees. "
        "Graded errors are in the problem's own units, which for a formula is 1 - R², and beside the best is the "
        "median, since one wild individual can make the mean."
    )

    _crowded_out = False  # the answer has left no row for the figures

    def legend(self) -> list[list[Span]]:
        items = self.remarks(self.parent_remark())
        if self._crowded_out:
            items.insert(0, readout(self.theme, charts.error(self.scene), self.scene.cursor, self.size.width - 12))
        return items

    def draw_scene(self, canvas: Canvas) -> None:
        """Rules are short enough to read, so they come before the chart. A program gets what the chart leaves."""
        scene = self.scene
        if scene.outline.has_formula:  # which has a panel of its own
            room = 0
        elif scene.outline.has_rules:
            room = canvas.height if canvas.height < 14 else canvas.height - 6
        else:
            room = canvas.height // 3 if canvas.height >= 12 else canvas.height // 8
        lines = answer_lines(scene, canvas.palette, canvas.width, room)
        top = canvas.height - len(lines)
        self._crowded_out = not top
        if top:
            self.draw_with_readout(canvas, charts.error(scene), 0, top)
        for y, line in enumerate(lines, top if top > 2 else min(top, 1)):
            canvas.write_spans(0, y, line)


class CoverPanel(TimePanel):
    TITLE = "Cover by case"
    GUIDE = (
        "A lane for each group of cases, showing over time the share of the population that gets them right. A lane "
        "brightens on the way from chance to mastery, so one that stays dim is being ignored. Each rule covers few "
        "cases by design, so for rules a full lane is the cover that sharing would give. The figures are the cover at "
        "the cursor and, in amber, at equilibrium. A case that nobody gets right is lost. With graded errors, cover "
        "is the mean reward, and rewards are relative to the generation's median error: it shows which cases are hard "
        "now, and does not rise as the run improves. The guilds' skills are relative too."
    )

    def legend(self) -> list[list[Span]]:
        palette, hidden = self.theme.palette, len(self.scene.outline.groups) - (self.size.height - 2)
        items = self.remarks(f"{hidden} more: f fills" if hidden > 0 else "")
        if len(self.scene.timeline) and self.scene.frame.graded:
            items += self.remarks("relative to the generation")
        words = self.scene.aim_in_full if self.size.width > 44 else self.scene.aim
        return [*items, [("now  ", palette.text), (words, palette.theory)]] if self.size.width >= 32 else items

    def draw_scene(self, canvas: Canvas) -> None:
        graph, frame, palette = charts.cover(self.scene), self.scene.frame, canvas.palette
        lanes = graph.series[: canvas.height]
        height = canvas.height // max(len(lanes), 1)
        room = max(canvas.width // 3 + 1, min(canvas.width - 9, 9))
        names = self._names(room)
        left = min(max(map(cell_len, names), default=0), room) + 1
        figures = 10 if canvas.width >= 28 else 5
        for place, lane in enumerate(lanes):
            y = (place + 1) * height - 1
            area = Region(left, place * height, canvas.width - left - figures, height)
            # The range runs past 1 so that a full lane leaves a gap below the next.
            plot = Plot(canvas, area, graph.x_range, (0, 8 / 7), self.now)
            plot.lane(lane.x, lane.y, lane.y if lane.brightness is None else lane.brightness)
            self.mark_time(plot)
            now, resting = frame.cover[place], frame.equilibrium_cover[place]
            canvas.write(0, y, names[place], palette.muted, left - 1)
            colour = palette.bad if now == 0 else palette.text
            canvas.write_right(canvas.width - figures + 5, y, _figure(now), Ink(colour, bold=True))
            if figures > 5:
                canvas.write_right(canvas.width, y, _figure(resting), palette.theory)

    def _names(self, room: int) -> list[str]:
        """Where they are too long, a first word that they all share is dropped. They bear their marks from Now."""
        groups = self.scene.outline.groups
        names = groups
        if max(map(cell_len, groups), default=0) > room:
            names = [name.removeprefix(charts.shared_word(groups)) for name in groups]
        marks = group_marks(groups)
        if self.scene.frame.guilds and not all(map(str.endswith, groups, marks)):
            return [f"{mark} {name}" for mark, name in zip(marks, names, strict=True)]
        return names


def _figure(share: float | None) -> str:
    """At most four characters."""
    if share is None:
        return "-"
    if len(text := percent(share)) <= 4:
        return text
    return ">99%" if share > 0.5 else "<1%"
