"""Every group of a comparison."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid

from niche_tui.comparisons import curves, results
from niche_tui.comparisons.records import Comparison
from niche_tui.tui.bars import Hint
from niche_tui.tui.comparison.following import FollowingScreen
from niche_tui.tui.comparison.panels import GraphPanel, TablePanel
from niche_tui.tui.comparison.seeds import SeedsScreen
from niche_tui.tui.drawing.canvas import Span

MOST_LINES = 6


class OutcomePanel(GraphPanel):
    GUIDE = "The share of finished runs that had solved the problem by each generation, or had lost no species."


class ErrorPanel(GraphPanel):
    GUIDE = (
        "Each line is a group's median, and the band holds the middle half of the selected group's runs. A run that "
        "stopped early keeps its last value; --full runs them all to the limit instead."
    )


class VariancePanel(GraphPanel):
    GUIDE = "How unevenly the population covers the cases. It is high when the population has given up on some."


class ResultsPanel(TablePanel):
    TITLE = "Results"
    GUIDE = (
        "A run is fitted once an individual gets right all that selection sees, and solved once one is right on every "
        "case. Brackets hold the 95% Wilson interval. The median counts every run, so it lies past the limit unless "
        "more than half were solved. p is a log-rank test of those times against the first treatment's, with unsolved "
        "runs censored; it is not corrected for the number of rows. For species, the event is the first extinction."
    )
    reminders: Sequence[str] = ()  # in place of the notes, on a low screen

    def legend(self) -> list[list[Span]]:
        low = self.screen.size.height < self.ROWS_FOR_NOTES
        return self.remarks(*self.reminders) if low else []


class ComparisonScreen(FollowingScreen):
    GUIDE = "Many runs of each treatment, on the same seeds. Quitting keeps the runs that have finished."
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "List the selected row's seeds")]
    VERTICAL_BREAKPOINTS = [(0, "-low"), (36, "-tall")]  # noqa: RUF012 - Textual declares it
    DEFAULT_CSS = """
    ComparisonScreen {
        ResultsPanel { max-height: 50%; }
        ResultsPanel.-maximized { min-height: 100%; max-height: 100%; }
        Grid { height: 1fr; grid-size: 3 1; grid-columns: 4fr 3fr 3fr; }
        &.-tall Grid { grid-size: 2 2; grid-columns: 1fr; }
        &.-tall OutcomePanel { row-span: 2; }
    }
    """

    def __init__(self, latest: Callable[[], Comparison]) -> None:
        super().__init__(latest)
        self._graphs, self._results = (OutcomePanel(), ErrorPanel(), VariancePanel()), ResultsPanel()
        self._results.styles.height = "auto"

    def panels(self) -> ComposeResult:
        yield Grid(*self._graphs)
        yield self._results

    def hints(self) -> list[Hint]:
        return [
            Hint("↑↓", "choose", "turn(1)"),
            Hint("enter", "seeds", "open"),
            Hint("tab", "panel", "turn(1)"),
            Hint("f", "fill", "fill"),
            Hint("t", "theme", "app.swap_theme"),
        ]

    def fill_in(self) -> None:
        comparison = self.comparison
        hues = [curves.hue(comparison, number) for number in range(len(comparison.groups))]
        self._results.show(results.table(comparison), hues, results.notes(comparison))
        self._results.reminders = [
            "(95% interval)",
            f"p: log-rank against {comparison.treatments[0]}" if len(comparison.treatments) > 1 else "",
            "" if comparison.full else "in the curves, a run that stopped early holds its last values",
        ]
        for panel, graph in zip(self._graphs, curves.graphs(comparison, self._shown()), strict=True):
            panel.show(graph)
        if not comparison.done:
            starting = "Waiting for the first run…", "The first start ever compiles the engine."
            self._graphs[0].waiting = [comparison.error] if comparison.error else starting

    def _shown(self) -> list[int]:
        """The groups most like the selected one, which comes last so that it is drawn on top."""
        groups, selected = self.comparison.groups, self._results.selected
        own = groups[selected]

        def remoteness(number: int) -> tuple[bool, bool, int]:
            other = groups[number]
            return other.population != own.population, other.treatment != own.treatment, abs(number - selected)

        peers = sum(group.population == own.population for group in groups)
        count = peers if len(groups) > MOST_LINES and peers > 1 else MOST_LINES
        return sorted(range(len(groups)), key=remoteness)[:count][::-1]

    def action_open(self) -> None:
        self.app.push_screen(SeedsScreen(self.latest, self._results.selected))
