"""The inspector's panels for a problem with one fitness and no cases."""

from niche_tui.charts.graphs import Role
from niche_tui.common.records import Niche
from niche_tui.common.text import counted, figure, fitness_text, percent
from niche_tui.tui.drawing.canvas import Canvas, Span
from niche_tui.tui.inspector.panels import DetailPanel, InspectorPanel, NicheList

NAME_WIDTH = 12


class RegionList(NicheList):
    GUIDE = "The largest clusters or peaks, each with its share and the fitness of its best member."

    def legend(self) -> list[list[Span]]:
        return self.remarks("share, best fitness")

    def when_empty(self) -> str:
        return "Everyone is alone or in a pair, so there is no cluster to list."

    def draw_row(self, row: Canvas, index: int) -> None:
        niches = self.subject.scene.frame.niches
        niche, end = niches[index], row.width - max(len(fitness_text(each.best_fitness)) for each in niches) - 1
        row.write(0, 0, niche.id, row.palette.text, end - 6)
        row.write_right(end, 0, percent(niche.share), row.palette.text)
        row.write_right(row.width, 0, fitness_text(niche.best_fitness), row.palette.muted)


class NeighboursPanel(InspectorPanel):
    TITLE = "Distance to"
    GUIDE = "How far the selected niche's best member is from each other niche's, nearest first."

    def draw(self, canvas: Canvas) -> None:
        subject, palette = self.subject, canvas.palette
        about = subject.about(subject.niche)
        if not about or not about.distances:
            canvas.write_wrapped(0, subject.lack or "There are no two niches to compare.", palette.muted)
            return
        room, furthest = canvas.width - NAME_WIDTH - 7, max(about.distances.values())
        for y, (name, distance) in enumerate(sorted(about.distances.items(), key=lambda entry: entry[1])):
            canvas.write(0, y, name, palette.text, NAME_WIDTH)
            length = round(room * distance / furthest) if furthest else 0
            colour = canvas.theme.colour_of(subject.scene.history.hues.get(name, Role.UNSKILLED))
            canvas.write(NAME_WIDTH + 1, y, "■" * length, colour)
            canvas.write_right(canvas.width, y, figure(distance), palette.text)


class RegionDetail(DetailPanel):
    GUIDE = (
        "The selected niche's fitness, in the problem's own units; its spread, which is the mean distance between two "
        "of its members; and its best member. Select this panel to scroll a long one."
    )

    def _niche_facts(self, niche: Niche) -> dict[str, str]:
        frame, landscape = self.subject.scene.frame, self.subject.scene.outline.landscape
        facts = {"niche": f"{niche.id}, {counted(round(niche.share * frame.population), 'member')}"}
        if landscape:
            facts["summit"] = f"{niche.label}, {'held' if niche.held else 'not held'}"
            facts["equilibrium"] = f"{percent(niche.equilibrium)}, {self.subject.scene.standing}"
        if not niche.share:
            return facts
        facts["best fitness"] = f"{fitness_text(niche.best_fitness)} (of all, {fitness_text(frame.best_fitness)})"
        if not (about := self.subject.about(niche)):
            return facts | {"": self.subject.lack}
        return facts | {
            "median fitness": f"{fitness_text(about.median_fitness)} (of all, {fitness_text(frame.median_fitness)})",
            "spread": f"{figure(about.spread)} (of all, {figure(frame.mean_distance or 0)})",
            "best member": "below",
        }
