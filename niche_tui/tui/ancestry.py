"""The screen that shows where the best individual came from."""

from typing import ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from niche_tui.charts.ancestry import Descent
from niche_tui.common.text import counted
from niche_tui.engine.messages import Report, Trace
from niche_tui.sessions.descent import mate_text, score_name, score_text
from niche_tui.sessions.timeline import Timeline
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, shorten, wrapped
from niche_tui.tui.drawing.chart import Chart
from niche_tui.tui.drawing.graph import draw_lines, readout
from niche_tui.tui.drawing.muller import draw_descent, legend, step_mark
from niche_tui.tui.list_panel import ListPanel
from niche_tui.tui.panel import Drawing, Panel

WIDE, TALL = 120, 30  # the columns that the line's error needs, and the rows that the whole summary does
BAR_WIDTH = 30


def _owner(drawing: Drawing) -> "AncestryScreen":
    return cast(AncestryScreen, drawing.screen)


class MullerPanel(Panel):
    TITLE = "Clades"
    GUIDE = (
        "A Muller plot. A clade is a family: it begins with a child whose guild, rule, peak or cluster is not its "
        "first parent's, and it is drawn inside the clade that it came from, as thick as its share of the population. "
        "Those that never reach 5% count as part of their parent. The bold line is the best individual's line of "
        "descent, and the clades on its way are bright. Below are its steps, the stretches when it was worse than the "
        "median and, if there is room, its skill in each group of cases."
    )
    _chart: Chart | None = None

    def legend(self) -> list[list[Span]]:
        descent = _owner(self).descent
        return legend(self.theme, descent) if descent else []

    def draw(self, canvas: Canvas) -> None:
        screen, palette = _owner(self), canvas.palette
        if screen.descent:
            self._chart = draw_descent(canvas, screen.descent, screen.cursor)
        elif screen.error:
            canvas.write_centred([(line, palette.bad) for line in wrapped(screen.error, canvas.width, canvas.height)])
        else:
            done = BAR_WIDTH * screen.reached // max(screen.at, 1)
            canvas.write_centred(
                [
                    ("Running the history again, to see who descends from whom…", palette.text),
                    ("━" * done + "┈" * (BAR_WIDTH - done), palette.muted),
                    (f"generation {screen.reached:,} of {screen.at:,}", palette.muted),
                ]
            )

    def on_click(self, event: events.Click) -> None:
        screen, chart = _owner(self), self._chart
        if screen.descent and chart:
            column = event.x - self.INSET[0] - chart.area.x
            gaps = [abs(chart.column(step.ancestor.generation) - column) for step in screen.descent.steps]
            screen.steps.select(gaps.index(min(gaps)))


class Summary(Drawing):
    """The whole story, until a later step is chosen. Then that step in full, since its row may be cut short."""

    def draw(self, canvas: Canvas) -> None:
        descent, chosen, width = _owner(self).descent, _owner(self).steps.selected, canvas.width - 2
        if not descent:
            return
        sentences = list(descent.notes)
        if chosen:
            ancestor, _, text = descent.steps[chosen]
            sentences = [f"In generation {ancestor.generation:,} it {text}.", mate_text(ancestor, descent.outline)]
        while len(sentences) > 2 and len(wrapped(" ".join(sentences), width, canvas.height + 1)) > canvas.height:
            sentences.pop()
        for y, line in enumerate(wrapped(" ".join(sentences), width, canvas.height)):
            canvas.write(1, y, line, canvas.palette.text)


class StepList(ListPanel):
    TITLE = "Line of descent"
    GUIDE = (
        "What happened to the line, which goes back through first parents: those that each child began as a copy of. "
        "A group of cases is gained by mutation, from a second parent that had it, or by a crossover of two parents "
        "that both lacked it. A figure in red was worse than the population's median. Raw fitness tends to discard "
        "such individuals, yet this one led to the best. These are the stepping stones that sharing protects."
    )
    HEADING_ROWS = 1

    def count(self) -> int:
        descent = _owner(self).descent
        return len(descent.steps) if descent else 0

    def legend(self) -> list[list[Span]]:
        return self.remarks(f"step {self.selected + 1:,} of {self.count():,}" if self.count() else "")

    def draw_heading(self, row: Canvas) -> None:
        name = score_name(_owner(self).timeline.header.outline)
        for end, text in zip(self._columns(), ("gen", name, "median"), strict=True):
            row.write_right(end, 0, text, row.palette.muted)

    def draw_row(self, row: Canvas, index: int) -> None:
        descent, palette = _owner(self).descent, row.palette
        assert descent
        (ancestor, kind, text), (first, second, third) = descent.steps[index], self._columns()
        score = score_text(descent.outline, ancestor.error, ancestor.fitness)
        median = score_text(descent.outline, ancestor.median_error, ancestor.median_fitness)
        row.write_right(first, 0, f"{ancestor.generation:,}", palette.text)
        row.write_right(second, 0, score, palette.bad if ancestor.worse_than_median else palette.text)
        row.write_right(third, 0, median, palette.muted)
        row.write_spans(third + 2, 0, [step_mark(row.theme, kind), (f" {text}", palette.text)])

    def _columns(self) -> tuple[int, int, int]:
        """Where each of the figures ends."""
        screen = _owner(self)
        offers = screen.timeline.header.outline.offers
        first, width = max(3, len(f"{screen.at:,}")), 7 if offers.cases and not offers.graded else 9
        return first, first + width, first + 2 * width


class ScorePanel(Panel):
    TITLE = "Against the median"
    GUIDE = "The line's error or fitness in each generation, beside the population's median."

    def legend(self) -> list[list[Span]]:
        screen = _owner(self)
        if not screen.descent:
            return []
        return [readout(self.theme, screen.descent.scores, screen.cursor, self.size.width - 6)]

    def draw(self, canvas: Canvas) -> None:
        screen = _owner(self)
        if screen.descent:
            draw_lines(canvas, screen.descent.scores).rule(screen.cursor, "│", canvas.palette.muted)


class AncestryScreen(BaseScreen):
    AUTO_FOCUS = "StepList"
    GUIDE = (
        "Where the best individual at the cursor came from. Frames do not store parents, so the engine runs the "
        "history again and notes them. A live run goes on meanwhile."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,down", "step(1)", "Go to the line's next step"),
        Binding("left,up", "step(-1)", "Go to the step before"),
        Binding("y", "copy", "Copy the best individual"),
        Binding("a", "back", show=False),
    ]

    def __init__(self, timeline: Timeline, at: int) -> None:
        super().__init__()
        self.timeline, self.at, self.steps = timeline, at, StepList()
        self.descent: Descent | None = None
        self.reached, self.error, self._ticket = 0, "", 0

    @property
    def cursor(self) -> int:
        return self.descent.steps[self.steps.selected].ancestor.generation if self.descent else 0

    def panels(self) -> ComposeResult:
        yield MullerPanel()
        yield Summary()
        yield Horizontal(self.steps, ScorePanel(), id="below")

    def facts(self) -> list[Fact]:
        palette, outline = self.niche_app.chart_theme.palette, self.timeline.header.outline
        strong = Ink(palette.text, bold=True)
        whom = "one rule" if outline.has_rules else "the best"
        facts = [
            Fact([(shorten(outline.name, 24), strong)], 1),
            Fact([(f"ancestry of {whom} in gen ", palette.muted), (f"{self.at:,}", strong)]),
        ]
        if self.descent:
            best, clades = self.descent.ancestry.ancestors[-1], len(self.descent.ancestry.clades) - 1
            score = score_text(outline, best.error, best.fitness)
            rest = " of cases to the others" if outline.offers.team else ""
            facts.append(Fact([(f"{score_name(outline)} ", palette.muted), (score, strong), (rest, palette.muted)], 2))
            facts.append(Fact([(counted(clades, "large clade"), palette.muted)], 3))
        return facts

    def hints(self) -> list[Hint]:
        return [
            Hint("←→", "step", "step(1)"),
            Hint("tab", "panel", "turn(1)"),
            Hint("f", "fill", "fill"),
            Hint("y", "copy best", "copy"),
        ]

    def on_mount(self) -> None:
        """The monitor below keeps polling the engine, and so delivers the answers."""
        self._ticket = self.niche_app.engine.ask(Trace(str(self.timeline.path), self.at), self._answered)

    def on_unmount(self) -> None:
        self.niche_app.engine.drop(self._ticket)

    def on_resize(self) -> None:
        width, height = self.size
        self.query_one(ScorePanel).display = width >= WIDE
        self.query_one("#below").styles.height = max(6, height * 2 // 7)
        self.query_one(Summary).styles.height = 3 if width < WIDE and height >= TALL else 2

    def on_list_panel_moved(self) -> None:
        self.redraw()

    def _answered(self, report: Report) -> None:
        self.reached, self.error = max(self.reached, report.traced), report.error or self.error
        if report.ancestry:
            self.descent = Descent(self.timeline, report.ancestry)
        self.redraw()

    def action_step(self, steps: int) -> None:
        self.steps.select(self.steps.selected + steps)

    def action_copy(self) -> None:
        if self.descent:
            self.niche_app.copy(self.descent.ancestry.best)
