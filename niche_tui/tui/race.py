"""Several runs side by side: a race of the treatments, or saved sessions."""

from typing import ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid

from niche_tui.charts.look import Look
from niche_tui.common.text import percent
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, shorten
from niche_tui.tui.drawing.chart import EdgeLabel, as_number, as_percent
from niche_tui.tui.drawing.scales import round_top
from niche_tui.tui.feeds import Feed
from niche_tui.tui.monitor import MonitorScreen
from niche_tui.tui.monitor.facts import outcome_so_far
from niche_tui.tui.scene import Scene
from niche_tui.tui.scrubber import Scrubber
from niche_tui.tui.time_panel import TimePanel
from niche_tui.tui.timed import TimedScreen

MOST_RUNS = 8


def entrants(scenes: list[Scene], look: Look) -> list[tuple[int, Scene, str, str]]:
    """Each run with its number, name and colour: its last treatment's, if no two share one, or else its file's."""
    started = [(number, scene) for number, scene in enumerate(scenes, 1) if len(scene.timeline)]
    last = {n: scene.timeline.tally.last.treatment for n, scene in started if scene.timeline.tally.last}
    if len(set(last.values())) == len(last) and len({scene.outline.name for _, scene in started}) == 1:
        return [(n, scene, last[n], look.treatment(last[n])) for n, scene in started]
    return [(n, s, s.timeline.path.stem if s.timeline.path else last[n], look.series(n - 1)) for n, s in started]


def common_past(scenes: list[Scene]) -> int | None:
    """The generation at which they all left one parent, if they did."""
    links = {scene.timeline.header.parent for scene in scenes}
    return link.generation if len(links) == 1 and (link := links.pop()) else None


class RaceChart(TimePanel):
    def __init__(self, title: str, figure: str, floor: float) -> None:
        super().__init__()
        self.TITLE, self._figure, self._floor = title, figure, floor

    def draw_scene(self, canvas: Canvas) -> None:
        runs, figure = entrants(self.timed.scenes, canvas.look), self._figure
        top = round_top(*(scene.samples[figure] for _, scene, _, _ in runs), floor=self._floor)
        margin = 5 + min(max(cell_len(name) for _, _, name, _ in runs), canvas.width // 4) if canvas.width > 60 else 4
        chart = self.chart(canvas, top, y_format=as_percent if figure == "best_error" else as_number, margin=margin)
        labels, start = [], common_past([scene for _, scene, _, _ in runs])
        for number, scene, name, colour in runs:
            own = scene.samples[scene.x >= (start or 0)]
            chart.line(own["generation"], own[figure], colour, marker=number - 1)
            key = f"{canvas.look.key(number - 1, '')}{number}"
            spans: list[Span] = [(key, Ink(colour, bold=True)), (f" {name}" * (margin > 4), colour)]
            labels.append(EdgeLabel(getattr(scene.frame, figure), spans))
        chart.label_edge(labels)
        if start is not None:
            past = runs[0][1].samples[runs[0][1].x <= start]
            chart.line(past["generation"], past[figure], canvas.palette.muted)
            chart.rule(start, "┊", canvas.palette.muted)
        self.mark_time(chart)


class Standings(TimePanel):
    TITLE = "Standings"
    GUIDE = (
        "Each run at the cursor: its best error, cover variance and effective niches, and what it has achieved. "
        "Whoever "
        "solved first stands on top, with a ★; species stand by how long they all survived. A run that has ended "
        "keeps its last figures. Press a run's number to open it."
    )

    def draw_scene(self, canvas: Canvas) -> None:
        palette, runs = canvas.palette, entrants(self.timed.scenes, canvas.look)
        runs.sort(key=lambda run: _standing(run[1]))
        left = 4 + min(max(cell_len(name) for _, _, name, _ in runs), canvas.width // 3)
        top = int(canvas.height > len(runs))
        ends = [left + 7, left + 17, left + 25]
        for end, title in zip(ends, ("error", "variance", "niches"), strict=True):
            canvas.write_right(end, top - 1, title, palette.muted)
        for y, (number, scene, name, colour) in enumerate(runs, top):
            frame, key = scene.frame, canvas.look.key(number - 1, "━")
            canvas.write(0, y, f"{number} {key} {shorten(name, left - 4)}", Ink(colour, bold=True))
            figures = percent(frame.best_error), f"{frame.cover_variance:.4f}", f"{frame.effective_niches:,.1f}"
            for end, figure in zip(ends, figures, strict=True):
                canvas.write_right(end, y, figure, palette.text)
            solved_first = _standing(scene)[0] == 0 and _standing(scene) == _standing(runs[0][1])
            ended = (
                f" · ended at {scene.cursor:,}"
                if scene.cursor < self.timed.playhead.cursor and scene.timeline.status != "running"
                else ""
            )
            spans = [
                ("★ " if solved_first else "  ", palette.series[1]),
                outcome_so_far(scene, canvas.look),
                (ended, palette.muted),
            ]
            canvas.write_spans(ends[-1] + 1, y, spans)


def _standing(scene: Scene) -> tuple[int, int]:
    """The solved, earliest first; then the rest; then those that lost a species, latest first."""
    for generation, kind, _ in scene.timeline.tally.outcome.milestones:
        if generation <= scene.cursor and kind != "fitted":
            return (0, generation) if kind == "solved" else (2, -generation)
    return 1, 0


class RaceScreen(TimedScreen):
    GUIDE = (
        "Several runs under one cursor. In a race they all start from the very same population, at the dotted line, "
        "so every difference comes from the treatment and from chance. One race is an anecdote: 'niche-tui compare' "
        "repeats it over many seeds."
    )
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012 - Textual declares it per instance
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(str(number), f"open({number})", f"Open run {number} in the monitor")
        for number in range(1, MOST_RUNS + 1)
    ]

    def panels(self) -> ComposeResult:
        yield Grid(
            RaceChart("Best error", "best_error", 0.05),
            RaceChart("Cover variance", "cover_variance", 0.01),
            RaceChart("Effective niches", "effective_niches", 2),
            id="charts",
        )
        standings = Standings()
        standings.styles.height = len(self.playhead.feeds) + 3
        yield standings

    def foot(self) -> ComposeResult:
        yield Scrubber()

    def on_unmount(self) -> None:
        for feed in self.playhead.feeds:
            feed.stop()

    def polled(self) -> None:
        for feed in self.playhead.feeds:
            if feed.failure:
                self.niche_app.give_up(feed.failure)
                return

    def facts(self) -> list[Fact]:
        palette, headers = self.niche_app.look.palette, [feed.timeline.header for feed in self.playhead.feeds]
        names = " · ".join(dict.fromkeys(header.outline.name for header in headers))
        start = common_past(self.scenes)
        what = "side by side" if start is None else f"race from generation {start:,}"
        return [
            Fact([(shorten(names, 30), Ink(palette.text, bold=True))], 2),
            Fact([(what, palette.accent)], 1),
            *self.position(),
        ]

    def hints(self) -> list[Hint]:
        return [
            *super().hints(),
            Hint(f"1-{len(self.playhead.feeds)}", "open", "open(1)"),
            Hint("n", "next event", "event(1)"),
            Hint("f", "fill", "fill"),
            Hint("z x", "zoom", "zoom(0.5)"),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "open" and parameters:
            return parameters[0] in range(1, len(self.playhead.feeds) + 1)
        return super().check_action(action, parameters)

    def action_open(self, number: int) -> None:
        feed: Feed = self.playhead.feeds[number - 1]
        monitor = MonitorScreen(feed, self.playhead.speed, borrowed=True)
        if not self.playhead.following:
            monitor.playhead.seek(self.playhead.cursor)
        monitor.playhead.playing = self.playhead.playing
        self.app.push_screen(monitor)
