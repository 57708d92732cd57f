"""Several runs side by side: a race of the treatments, or saved sessions."""

from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.containers import Grid
from textual.geometry import Region

from niche_tui.charts import session as charts
from niche_tui.charts.graphs import Graph, Hue, Series
from niche_tui.charts.history import History
from niche_tui.charts.scene import Scene
from niche_tui.charts.theme import symbol
from niche_tui.common.text import fitness_text, plain
from niche_tui.tui.bars import Fact, Hint, key_ranges
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, shorten, span_width
from niche_tui.tui.drawing.chart import Chart
from niche_tui.tui.drawing.graph import draw_labelled_lines, draw_lines, draw_stream
from niche_tui.tui.feeds import Feed
from niche_tui.tui.monitor import MonitorScreen
from niche_tui.tui.monitor.story import outcome_so_far
from niche_tui.tui.monitor.without_cases import show_landscape
from niche_tui.tui.scrubber import Scrubber
from niche_tui.tui.time_panel import TimePanel
from niche_tui.tui.timed import TimedScreen


class Entrant(NamedTuple):
    key: str
    name: str
    hue: Hue


def _saved_entrants(feeds: list[Feed]) -> list[Entrant]:
    """They go by their last treatments, if those differ on one problem, and otherwise by their files."""
    timelines = [feed.timeline for feed in feeds]
    last = [timeline.tally.last.treatment if timeline.tally.last else "" for timeline in timelines]
    if all(last) and len(set(last)) == len(last) and len({t.header.outline.name for t in timelines}) == 1:
        return [Entrant(str(number), name, name) for number, name in enumerate(last, 1)]
    return [Entrant(str(n), t.path.stem if t.path else last[n - 1], n - 1) for n, t in enumerate(timelines, 1)]


def common_past(scenes: list[Scene]) -> int | None:
    """The generation at which they all left one parent, if they did."""
    links = {scene.timeline.header.parent for scene in scenes}
    return link.generation if len(links) == 1 and (link := links.pop()) else None


def _solved_at(scene: Scene) -> int | None:
    """Only for a run that still has its solution at the cursor."""
    return scene.timeline.tally.outcome.solved_at if len(scene.timeline) and scene.frame.solved else None


def _draw_with_marks(canvas: Canvas, graph: Graph, now: float | None) -> Chart:
    """Lines that end on one row have their marks side by side, so that none is left out or pushed from its value."""
    trial = draw_lines(Canvas(canvas.width, canvas.height, canvas.theme), graph)
    ending: dict[int, list[Series]] = {}
    for series in graph.series:
        if series.label and len(values := series.y[np.isfinite(series.y)]):
            ending.setdefault(min(max(trial.row(values[-1]), 0), trial.area.height - 1), []).append(series)
    marks: dict[int, list[Span]] = {}
    for row, lines in ending.items():
        numbered = 3 * len(lines) <= canvas.width // 3
        marks[row] = [
            (f"{symbol(line.hue)}{line.label} " if numbered else symbol(line.hue), canvas.theme.colour_of(line.hue))
            for line in lines
        ]
    chart = draw_lines(canvas, graph, now, margin=max(map(span_width, marks.values()), default=0) + 1)
    for row, spans in marks.items():
        canvas.write_spans(chart.area.right + 1, chart.area.y + row, spans)
    return chart


class EntrantPanel(TimePanel):
    TITLE = "Each run"
    GUIDE = (
        "A run's niche proportions or landscape, as in the monitor, with its verdict at the cursor. "
        "A band has the same colour in "
        "every run, and the dots along the top are variety. ★ marks whoever solved first and still has the solution, "
        "unless it was found before the race. A run that has ended keeps its last figures. "
        "Press a run's number to open it."
    )

    def __init__(self, place: int, entrant: Entrant) -> None:
        super().__init__()
        self._place, self._entrant = place, entrant

    @property
    def scene(self) -> Scene:
        return self.timed.scenes[self._place]

    def heading(self) -> list[Span]:
        key, name, hue = self._entrant
        text = f"{key} {symbol(hue)} {shorten(name, max(10, self.size.width // 2))}"
        spans: list[Span] = [(text, Ink(self.theme.colour_of(hue), bold=True))]
        solved = [moment for moment in map(_solved_at, self.timed.scenes) if moment is not None]
        start = common_past(self.timed.scenes)
        if solved and _solved_at(self.scene) == min(solved) and (start is None or min(solved) > start):
            spans.append((" ★", self.theme.palette.good))
        return spans

    def legend(self) -> list[list[Span]]:
        scene, palette = self.scene, self.theme.palette
        if not len(scene.timeline):
            return []
        items: list[list[Span]] = []
        if scene.timeline.tally.outcome.as_of(scene.cursor).milestones:
            items.append([outcome_so_far(scene, self.theme)])
        if scene.cursor < self.timed.playhead.cursor and scene.timeline.status != "running":
            items.append([(f"ended at {scene.cursor:,}", palette.muted)])
        return items

    def draw_scene(self, canvas: Canvas) -> None:
        scene, note = self.scene, self.scene.note
        free = canvas.width - canvas.write(0, 0, note.verdict, Ink(canvas.theme.tone(note.tone), bold=True))
        word, figure = "error", scene.error_text(scene.frame.best_error)
        if not scene.outline.offers.cases:
            word, figure = "best", fitness_text(scene.frame.best_fitness)
        error = f"{word} {figure}" if len(word) + 1 + len(figure) < free else figure
        if not scene.outline.species and not scene.outline.landscape and len(error) < free:
            canvas.write_right(canvas.width, 0, error, canvas.palette.text)
        area = Region(0, 1, canvas.width, canvas.height - 1)
        if scene.outline.landscape:
            show_landscape(canvas, scene, area, bare=True)
            return
        self.mark_time(draw_stream(canvas, charts.stream(scene), scene.cursor, self.now, area, bare=True))


class BestErrorsPanel(TimePanel):
    TITLE = "Best error"
    GUIDE = (
        "Each run's best error or fitness, or on a landscape the peaks that it holds, ending in its mark. The grey "
        "line is the past that they share."
    )

    def __init__(self, entrants: list[Entrant]) -> None:
        super().__init__()
        self._entrants = entrants

    def heading(self) -> list[Span]:
        return [(charts.raced_figure(self.scene.outline)[0], Ink(self.theme.palette.text, bold=True))]

    def legend(self) -> list[list[Span]]:
        pairs = zip(self.timed.scenes, self._entrants, strict=True)
        unlike = [entrant.key for scene, entrant in pairs if not self._has_figure(scene)]
        return self.remarks(f"not measured in run {', '.join(unlike)}") if unlike else []

    def _has_figure(self, scene: Scene) -> bool:
        """Runs of different problems may be judged by different figures. The chart is of the first one's."""
        return charts.raced_figure(scene.outline)[1] == charts.raced_figure(self.scene.outline)[1]

    def draw_scene(self, canvas: Canvas) -> None:
        scenes = self.timed.scenes
        named = canvas.width >= 50 and canvas.height >= 2 * len(scenes)
        runs = [
            (scene, f"{key} {name}" if named else key, hue)
            for scene, (key, name, hue) in zip(scenes, self._entrants, strict=True)
            if len(scene.timeline) and self._has_figure(scene)
        ]
        draw = draw_labelled_lines if named else _draw_with_marks
        self.mark_time(draw(canvas, charts.best_errors(runs, common_past(scenes)), now=self.now))

    def changes(self) -> list[int]:
        start = common_past(self.timed.scenes)
        return [] if start is None else [start]


class RaceScreen(TimedScreen):
    GUIDE = (
        "Several runs under one cursor. In a race they all start from the very same population, at the dotted line, "
        "so every difference comes from the treatment and from chance. One race is an anecdote: 'niche-tui compare' "
        "repeats it over many seeds."
    )

    def __init__(self, feeds: list[Feed], speed: float | None, keys: dict[str, str] | None = None) -> None:
        """In a race, `keys` has each feed's treatment and its key."""
        super().__init__(feeds, speed)
        self._entrants = [Entrant(key, name, name) for name, key in keys.items()] if keys else _saved_entrants(feeds)
        for place, entrant in enumerate(self._entrants):
            self.bind_key(entrant.key, f"open({place})", f"Open {plain(entrant.name)} in the monitor")
        self.playhead.origin = common_past(self.scenes) or 0
        # A band has the same colour in every run of a problem, and in the run that they branched from.
        self._hues = History.of(feeds[0].parent or feeds[0].timeline).hues

    def panels(self) -> ComposeResult:
        """The chart of errors takes what the runs leave of the grid's last row."""
        count = len(self._entrants)
        columns = 2 if count <= 3 else 3
        errors = BestErrorsPanel(self._entrants)
        errors.styles.column_span = columns - count % columns
        grid = Grid(*(EntrantPanel(place, entrant) for place, entrant in enumerate(self._entrants)), errors)
        grid.styles.grid_size_columns, grid.styles.grid_size_rows = columns, count // columns + 1
        yield grid

    def foot(self) -> ComposeResult:
        yield Scrubber()

    def redraw(self) -> None:
        first = self.playhead.feeds[0].timeline.header.outline
        for feed in self.playhead.feeds:
            if feed.timeline.header.outline == first:
                History.of(feed.timeline).hues = self._hues
        super().redraw()

    def on_unmount(self) -> None:
        for feed in self.playhead.feeds:
            feed.stop()

    def polled(self) -> None:
        for feed in self.playhead.feeds:
            if feed.failure:
                self.niche_app.give_up(feed.failure)
                return

    def facts(self) -> list[Fact]:
        palette, headers = self.niche_app.chart_theme.palette, [feed.timeline.header for feed in self.playhead.feeds]
        names = " · ".join(dict.fromkeys(header.outline.name for header in headers))
        start = common_past(self.scenes)
        what = "side by side" if start is None else f"race from generation {start:,}"
        return [
            Fact([(shorten(names, 30), Ink(palette.text, bold=True))], 3),
            Fact([(what, palette.text)], 1),
            *self.position(),
        ]

    def hints(self) -> list[Hint]:
        return [
            *super().hints(),
            Hint(key_ranges([entrant.key for entrant in self._entrants]), "open", "open(0)"),
            Hint("n", "next event", "event(1)"),
            Hint("f", "fill", "fill"),
            Hint("z x", "zoom", "zoom(0.5)"),
        ]

    def action_open(self, place: int) -> None:
        monitor = MonitorScreen(self.playhead.feeds[place], self.playhead.speed, borrowed=True)
        if not self.playhead.following:
            monitor.playhead.seek(self.playhead.cursor)
        monitor.playhead.playing = self.playhead.playing
        self.app.push_screen(monitor)
