"""Every group of a comparison."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid
from textual.geometry import Size

from niche_tui.common.text import plain
from niche_tui.comparisons import curves, wording
from niche_tui.comparisons.records import Comparison
from niche_tui.tui.bars import Hint
from niche_tui.tui.comparison.background import Background
from niche_tui.tui.comparison.following import FollowingScreen
from niche_tui.tui.comparison.panels import GraphPanel, TablePanel
from niche_tui.tui.comparison.seeds import SeedsScreen
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, wrapped
from niche_tui.tui.panel import Drawing

MOST_LINES = 6
TALL = 36  # rows, from which the charts stand in two
WAITING = "Waiting for the first run…"
CHARTS_GUIDE = (
    "The first chart shows how the runs came out; where a number is varied, against that number. Those by generation "
    "show each group's median, and the middle half of the selected group's runs. A run that stopped early keeps its "
    "last value; --full runs them all to the limit instead. Cover variance is high when a population has given up on "
    "some cases."
)


class ResultsPanel(TablePanel):
    TITLE = "Results"
    SPARE: ClassVar = {"size": 2, "fitted": 2, "left": 1, "length": 1, "wins": 1, "runs": 1}
    reminders: Sequence[str] = ()  # in place of the notes, on a low screen

    def legend(self) -> list[list[Span]]:
        low = self.screen.size.height < self.ROWS_FOR_NOTES
        return self.remarks(*self.reminders) if low else []


class Sentence(Drawing):
    """What futures came to, or until then what they are."""

    text, final = "", False

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(wrapped(self.text, width - 4, 2))

    def draw(self, canvas: Canvas) -> None:
        ink = Ink(canvas.palette.text, bold=True) if self.final else Ink(canvas.palette.muted)
        for y, line in enumerate(wrapped(self.text, canvas.width - 4, 2)):
            canvas.write(2, y, line, ink)


class ComparisonScreen(FollowingScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "List the selected row's runs")]
    GUIDE = (
        "Each row is a group of runs. Futures all start from one population, each with fresh luck. A run is fitted "
        "once an individual gets right all that selection sees, and solved once one is right on every case. Leaving "
        "keeps the runs that have finished."
    )
    DEFAULT_CSS = """
    ComparisonScreen {
        Sentence { height: auto; }
        ResultsPanel { max-height: 50%; }
        ResultsPanel.-maximized { min-height: 100%; max-height: 100%; }
        Grid { height: 1fr; }
    }
    """

    def __init__(self, latest: Callable[[], Comparison]) -> None:
        super().__init__(latest)
        self._graphs, self._results, self._sentence = [GraphPanel() for _ in range(4)], ResultsPanel(), Sentence()
        self._grid = Grid(*self._graphs)
        self._results.styles.height = "auto"
        self._tabled: Comparison | None = None

    def panels(self) -> ComposeResult:
        yield self._sentence
        yield self._grid
        yield self._results

    def guides(self) -> dict[str, str]:
        return {"Charts": CHARTS_GUIDE, "Results": "\n".join(map(plain, wording.notes(self.comparison)))}

    def hints(self) -> list[Hint]:
        return [
            Hint("↑↓", "choose", "turn(1)"),
            Hint("enter", "futures" if self.comparison.past else "runs", "open"),
            Hint("tab", "panel", "turn(1)"),
            Hint("f", "fill", "fill"),
            Hint("t", "theme", "app.swap_theme"),
        ]

    def on_resize(self) -> None:
        self.fill_in()

    def fill_in(self) -> None:
        comparison, hues = self.comparison, curves.hues(self.comparison)
        if comparison is not self._tabled:
            self._tabled = comparison
            self._results.show(wording.table(comparison), hues, wording.notes(comparison))
            self._results.reminders = wording.reminders(comparison)
            self._say()
        if not comparison.done:  # the runs decide which charts there are
            self._arrange(1)
            self._graphs[0].wait("Futures" if comparison.past else "Runs", comparison.error or WAITING)
            return
        sweep = curves.sweep_graph(comparison, self._results.selected)
        graphs = [*filter(None, [sweep]), *curves.group_graphs(comparison, self._shown(), hues)]
        count = self._arrange(len(graphs))
        for panel, graph in zip(self._graphs[:count], graphs, strict=False):
            panel.show(graph)

    def _say(self) -> None:
        comparison, sentence = self.comparison, self._sentence
        sentence.final = comparison.status != "running"
        sentence.text = wording.conclusion(comparison) if sentence.final else wording.premise(comparison)
        sentence.refresh(layout=True)

    def _arrange(self, wanted: int) -> int:
        """Makes room for as many of these charts as fit, and returns how many do."""
        tall = self.size.height >= TALL
        count = min(wanted, 4 if tall else 3 if self.size.width >= 100 else 2)
        rows = 2 if tall and count > 2 else 1
        styles = self._grid.styles
        styles.grid_size_rows, styles.grid_size_columns = rows, -(-count // rows)
        self._graphs[0].styles.row_span = 2 if (rows, count) == (2, 3) else 1
        for place, panel in enumerate(self._graphs):
            panel.display = place < count
        return count

    def _shown(self) -> list[int]:
        """The groups most like the selected one, which comes last so that it is drawn on top."""
        comparison, selected = self.comparison, self._results.selected
        levels, sweep = [group.levels() for group in comparison.groups], curves.sweep_of(comparison)
        others = [key for key in comparison.varied() if key != comparison.tested_level()]
        numbers = sorted(range(len(levels)), key=lambda number: abs(number - selected))
        peers = [n for n in numbers if all(levels[n].get(key) == levels[selected].get(key) for key in others)]
        return (peers if sweep or len(levels) > MOST_LINES else numbers)[: MOST_LINES + 2][::-1]

    def action_open(self) -> None:
        self.app.push_screen(SeedsScreen(self.latest, self._results.selected))


class StartedScreen(ComparisonScreen):
    """For a comparison that is started from another screen, and stops when this one is left."""

    def __init__(self, planned: Comparison, code: str | None = None) -> None:
        """As for `Background`."""
        self._work = Background(planned, code)
        super().__init__(self._work.latest)

    def on_mount(self) -> None:
        self.niche_app.engine.hold()  # the screen below sets its own pace again when it returns
        self.niche_app.comparisons.append(self._work)

    def on_unmount(self) -> None:
        self._work.stop()
