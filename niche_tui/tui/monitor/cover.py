"""Cover by group of cases, a lane each."""

from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.common.text import percent
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.time_panel import TimePanel


class CoverPanel(TimePanel):
    TITLE = "Cover by case"
    GUIDE = (
        "A lane for each group of cases, showing over time the share of the population that gets them right: tall and "
        "blue is nearly everyone, low and orange nearly nobody. The figures are the cover at the cursor and at "
        "equilibrium. On yes-or-no cases guessing gives 50%, so a lane that stays there is being ignored. A case "
        "that nobody gets right is lost, and the top line counts those."
    )

    @property
    def _stretched(self) -> bool:
        """Each rule covers few cases by design, so their covers are small and would be flat on a straight scale."""
        return self.scene.outline.has_rules

    def legend(self) -> list[list[Span]]:
        hidden = len(self.scene.outline.groups) - (self.size.height - 2)
        items = [
            *["√ scale"] * self._stretched,
            "now, equilibrium",
            *([f"{hidden} more: f fills"] if hidden > 0 else []),
        ]
        return [[(item, self.niche_app.look.palette.muted)] for item in reversed(items)]

    def draw_scene(self, canvas: Canvas) -> None:
        scene, frame, look, palette = self.scene, self.scene.frame, canvas.look, canvas.palette
        names = scene.outline.groups[: canvas.height]
        height = canvas.height // max(len(names), 1)
        names = _abbreviated(names, canvas.width // 3 + 1 if canvas.width >= 36 else 8)
        left = min(max(map(cell_len, names), default=0), canvas.width // 3 + 1) + 1
        power = 0.5 if self._stretched else 1
        stacked = height > 2 and canvas.width < 50
        figures = 6 if stacked else 10
        for lane, name in enumerate(names):
            y = lane * height
            # The range runs past 1 so that a full lane leaves a gap below the next.
            area = Region(left, y, canvas.width - left - figures, height)
            plot = Plot(canvas, area, scene.view, (0, 8 / 7), self.now)
            canvas.write(left, y + height - 1, "▁" * plot.area.width, palette.surface if look.colour else palette.faint)
            plot.shaded(scene.x, scene.samples["cover"][:, lane] ** power, look.heat)
            if height > 3:
                plot.line(scene.x, scene.samples["equilibrium_cover"][:, lane] ** power, palette.text, "dashed")
            self.mark_time(plot)
            row, (now, resting) = y + height - 1 - stacked, (frame.cover[lane], frame.equilibrium_cover[lane])
            canvas.write(0, y + height - 1, name, palette.muted, left - 1)
            canvas.write_right(canvas.width - (0 if stacked else 5), row, _figure(now), Ink(palette.text, bold=True))
            canvas.write_right(canvas.width, y + height - 1, _figure(resting), palette.muted)


def _figure(share: float | None) -> str:
    """At most four characters."""
    if share is None:
        return "-"
    return text if len(text := percent(share)) <= 4 else ">99%" if share > 0.5 else "<1%"


def _abbreviated(names: list[str], room: int) -> list[str]:
    """Where names are too long, a first word that they all share is cut to four letters, or else dropped."""
    first = names[0].partition(" ")[0] + " " if names else ""
    if len(names) < 2 or max(map(cell_len, names)) <= room or not all(name.startswith(first) for name in names):
        return names
    rests = [name.removeprefix(first) for name in names]
    return [f"{first[:4]} {rest}" for rest in rests] if max(map(cell_len, rests)) + 5 <= room else rests
