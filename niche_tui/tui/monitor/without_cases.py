"""The monitor's panels for a problem with one fitness and no cases."""

from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.charts import session as charts
from niche_tui.charts.graphs import Role
from niche_tui.charts.history import Band
from niche_tui.charts.scene import Scene
from niche_tui.common.errors import InputError
from niche_tui.common.text import counted, figure, fitness_text, percent
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, wrapped
from niche_tui.tui.monitor.answer import answer_lines
from niche_tui.tui.monitor.charts import ChartPanel
from niche_tui.tui.monitor.now import SHORTEST_BAR, NowPanel, draw_bar, equilibrium_legend
from niche_tui.tui.time_panel import TimePanel


def show_landscape(canvas: Canvas, scene: Scene, area: Region, *, bare: bool) -> None:
    from niche_tui.tui.drawing.landscape import draw_landscape

    try:
        draw_landscape(canvas, scene.landscape, area, bare=bare)
    except InputError as error:
        canvas.write_wrapped(area.y, f"This session's landscape cannot be drawn. {error}", canvas.palette.bad)


class LandscapePanel(TimePanel):
    TITLE = "Landscape"
    GUIDE = (
        "Fitness at every place: the height of the curve, or on a map the strength of the colour. Dots are the "
        "population, and large dots are crowds. Each peak's basin has its colour while it is settled, and turns grey "
        "when it empties. Beside a peak is its share of the population and, in amber after ┃, the share that explicit "
        "sharing would give it. That is a prediction only on a curve, under explicit, with parents drawn in proportion "
        "to fitness. The bracket or the ring shows the radius to scale; [ and ] change it."
    )

    def legend(self) -> list[list[Span]]:
        if not len(self.scene.timeline):
            return []
        scene = self.scene
        items = equilibrium_legend(self)
        if scene.radius is not None and scene.outline.landscape and len(scene.outline.landscape.variables) == 2:
            items += self.remarks(f"◌ radius {figure(scene.radius)}")
        shown = len(scene.frame.points) // 2
        return items + self.remarks(
            f"{shown} of {scene.frame.population:,} shown" if shown < scene.frame.population else ""
        )

    def draw_scene(self, canvas: Canvas) -> None:
        show_landscape(canvas, self.scene, Region(0, 0, canvas.width, canvas.height), bare=False)


class RegionsPanel(NowPanel):
    GUIDE = (
        "The generation at the cursor: each niche's share, and the fitness of its best member. A cluster is everyone "
        "near one fit individual, and it keeps its number and colour for as long as its members' offspring stay "
        "together. On a landscape the niches are the peaks' basins. ✓ marks a peak that is held, by someone within 1% "
        "of the landscape's range of its height, and the amber ┃ is the share that explicit sharing would give."
    )

    def legend(self) -> list[list[Span]]:
        return self.remarks("✓ held" if self.scene.outline.landscape else "", "share, best fitness")

    def draw_scene(self, canvas: Canvas) -> None:
        scene, palette = self.scene, canvas.palette
        listed = {niche.id: niche for niche in scene.frame.niches}
        notes = wrapped(self._loners(), canvas.width, min(3, canvas.height - min(len(listed) + 1, 5)))
        bands = self._chosen(canvas.height - len(notes))
        if not scene.outline.has_equilibrium:
            bands = [band._replace(equilibrium=0) for band in bands]
        best = {name: fitness_text(niche.best_fitness) for name, niche in listed.items() if niche.share}
        # The widths come from the whole stream, so that the columns keep still as rows come and go.
        known = [*bands, *(band for band, _ in scene.stream)]
        figures = max([8, *map(len, best.values())]) + 1 if canvas.width >= 26 else 0
        left = 4 if scene.outline.landscape else 2
        room = canvas.width - left - 6 - figures
        in_full = max((cell_len(_caption(band, True)) for band in known), default=0) < room - 2 * SHORTEST_BAR
        name = min(max((cell_len(_caption(band, in_full)) for band in known), default=0) + 1, room)
        scale = max([0.1, *(band.equilibrium for band in bands), *(band.share for band in bands)])
        scale = max([scale, *(float(shares.max()) for _, shares in scene.stream)])
        for y, band in enumerate(bands):
            hue = scene.hue(band.id)
            colour = palette.muted if hue == Role.OTHERS else canvas.theme.colour_of(hue)
            canvas.write(0, y, self._key(band), colour)
            if band.id in listed and listed[band.id].held:
                canvas.write(2, y, "✓", palette.text)
            canvas.write(left, y, _caption(band, in_full), palette.text if band.id else palette.muted, name)
            draw_bar(canvas, left + name, y, room - name, band, scale, colour)
            canvas.write_right(canvas.width - figures, y, percent(band.share), Ink(palette.text, bold=True))
            if figures:
                canvas.write_right(canvas.width, y, best.get(band.id, ""), palette.muted)
        for y, note in enumerate(notes, canvas.height - len(notes)):
            canvas.write(0, y, note, palette.muted)

    def _loners(self) -> str:
        frame = self.scene.frame
        if self.scene.outline.landscape or sum(niche.share for niche in frame.niches) >= 0.5:
            return ""
        return (
            f"Most are alone or in small groups: {counted(frame.niche_count, 'cluster')} among {frame.population:,}, "
            f"at a mean distance of {figure(frame.mean_distance or 0)}."
        )


def _caption(band: Band, in_full: bool) -> str:
    """A niche's id, and its label where that says more."""
    if not band.id:
        return band.name
    return f"{band.id}: {band.name}" if in_full and band.name != band.id else band.id


class DistancePanel(ChartPanel):
    TITLE = "Mean distance"
    GUIDE = (
        "How far apart two individuals drawn at random are, from 0 for copies to 1 for as different as can be. It "
        "falls whenever selection narrows the search, so read it beside the fitness: a fall with no gain is a "
        "collapse. The dashed line is the radius, where the treatment has one."
    )

    def draw_scene(self, canvas: Canvas) -> None:
        self.draw_with_readout(canvas, charts.distance(self.scene), 0, canvas.height)


class NicheCountPanel(ChartPanel):
    TITLE = "Clusters"
    GUIDE = (
        "How many clusters there are, counting each individual that stands alone as one. The effective number is how "
        "many of equal size would be as varied, so it is near 1 when one cluster has nearly everyone."
    )

    def draw_scene(self, canvas: Canvas) -> None:
        self.draw_with_readout(canvas, charts.niche_counts(self.scene), 0, canvas.height)


class FitnessPanel(ChartPanel):
    TITLE = "Fitness"
    GUIDE = (
        "Each generation's best and median fitness, in the problem's own units and whatever the treatment. Below is "
        "the best individual so far."
    )

    def legend(self) -> list[list[Span]]:
        return self.remarks("less is better" if self.scene.outline.minimised else "", self.parent_remark())

    def draw_scene(self, canvas: Canvas) -> None:
        room = canvas.height // 3 if canvas.height >= 8 else 0
        lines = answer_lines(self.scene, canvas.palette, canvas.width, room)
        self.draw_with_readout(canvas, charts.fitness(self.scene), 0, canvas.height - len(lines))
        for y, line in enumerate(lines, canvas.height - len(lines)):
            canvas.write_spans(0, y, line)
