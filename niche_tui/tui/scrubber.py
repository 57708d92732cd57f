"""The timeline: the whole run as a bar, labelled by treatment."""

from textual.geometry import Size

from niche_tui.tui.drawing.canvas import Canvas, Ink
from niche_tui.tui.time_panel import Seeker

MILESTONE_GLYPHS = {"fitted": "◇", "solved": "◆", "extinct": "✕"}
GUIDE = (
    "The whole run, labelled by treatment. ● is the cursor, ┿ a change, ◇ fitted, ◆ solved and ✕ an "
    "extinction; [ ] enclose what the charts show when zoomed. Click or drag on it, or on any chart, to seek."
)


class Scrubber(Seeker):
    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return 2 if viewport.height >= 40 else 1

    def draw(self, canvas: Canvas) -> None:
        playhead, palette, scenes = self.timed.playhead, canvas.palette, self.timed.scenes
        seeds = {scene.timeline.settings.seed for scene in scenes}
        end = f" {playhead.limit:,}" + (f" · seed {seeds.pop()}" if len(seeds) == 1 and None not in seeds else "")
        start, width = 3, max(2, canvas.width - 4 - len(end))
        self.axis = start, width, (0, playhead.limit)
        canvas.write_spans(1, 0, [("0 ", palette.muted), ("─" * width, palette.faint), (end, palette.muted)])
        if not len(scenes[0].timeline):
            return
        if len(scenes) == 1:
            self._draw_one(canvas)
        else:
            canvas.write(start, 0, "━" * (self._column(playhead.head) + 1 - start), palette.muted)
        if playhead.zoomed:
            for generation, bracket, side in zip(playhead.view, "[]", (-1, 1), strict=True):
                canvas.write(self._column(generation) + side, 0, bracket, Ink(palette.text, bold=True))
        canvas.write(self._column(playhead.cursor), 0, "●", Ink(palette.text, bold=True))

    def _column(self, generation: int) -> int:
        start, width, (_, limit) = self.axis or (0, 1, (0, 1))
        return start + round(min(generation / limit, 1) * (width - 1))

    def _draw_one(self, canvas: Canvas) -> None:
        scene, theme = self.timed.scenes[0], canvas.theme
        timeline, marks = scene.timeline, scene.marks
        spells = [(0, timeline[0].treatment), *((e.generation, e.treatment) for e in timeline.events if e.treatment)]
        ends = [*(generation for generation, _ in spells[1:]), len(timeline) - 1]
        busy = {self._column(generation) for generation, _ in marks}
        busy |= {self._column(moment.generation) for moment in timeline.tally.outcome.milestones}
        busy |= {self._column(generation) + side for generation, side in zip(scene.view, (-1, 1), strict=True)}
        busy.add(self._column(scene.cursor))
        for (since, name), until in zip(spells, ends, strict=True):
            first, last, label = self._column(since), self._column(until), f" {name} "
            canvas.write(first, 0, "━" * (last + 1 - first), theme.palette.muted)
            places = range(first + 2, last - len(label) + 1)
            if clear := next((x for x in places if busy.isdisjoint(range(x, x + len(label)))), None):
                canvas.write(clear, 0, label, Ink(theme.palette.text, bold=True))
        for generation, _ in marks:
            canvas.write(self._column(generation), 0, "┿", theme.palette.text)
        free = 0
        for generation, kind, species in timeline.tally.outcome.milestones:
            x = self._column(generation)
            colour = theme.palette.bad if kind == "extinct" else theme.palette.muted
            if kind == "solved" and scene.frame.solved:
                colour = theme.palette.good
            canvas.write(x, 0, MILESTONE_GLYPHS[kind], colour)
            label = f"{species} {kind} at {generation:,}".strip()
            superseded = kind == "fitted" and timeline.summary().solved_at == generation
            if not superseded and free <= (x := min(max(x, min(free, x + 20)), canvas.width - len(label) - 1)):
                free = canvas.write(x, 1, label, colour) + 2
