"""One group's runs, any of which opens in the monitor."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from niche_tui.charts.graphs import Graph, Role, Series
from niche_tui.common.arrays import Floats
from niche_tui.common.errors import InputError
from niche_tui.comparisons import curves, wording
from niche_tui.comparisons.futures import order_to_repeat
from niche_tui.comparisons.records import Comparison, Group, Trial
from niche_tui.engine.messages import Start
from niche_tui.sessions.paths import check_output
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.comparison.following import FollowingScreen
from niche_tui.tui.comparison.panels import GraphPanel, TablePanel
from niche_tui.tui.dialogs.user_code import with_code
from niche_tui.tui.drawing.canvas import Ink, shorten


class SeedsPanel(TablePanel):
    TITLE = "Runs"
    GUIDE = "How each run came out. A dash means that it never got there."
    SPARE: ClassVar = {"fitted": 1}


class SeedsScreen(FollowingScreen):
    GUIDE = (
        "Enter runs the selected one again in the monitor, frame for frame, and saves it as a session. A recorded run "
        "is replayed from its file. The charts show it over its group's median and middle half."
    )
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "Watch the selected run in the monitor")]
    CSS = "SeedsScreen SeedsPanel { width: 44; max-width: 50%; } SeedsScreen SeedsPanel.-maximized { max-width: 100%; }"

    def __init__(self, latest: Callable[[], Comparison], number: int) -> None:
        super().__init__(latest)
        self._number = number
        self._seeds, self._graphs = SeedsPanel(), (GraphPanel(), GraphPanel())
        self._shown: Group | None = None
        self._quartiles: dict[str, Floats] = {}

    @property
    def group(self) -> Group:
        return self.comparison.groups[self._number]

    @property
    def trial(self) -> Trial | None:
        return self.group.trials[self._seeds.selected] if self.group.trials else None

    def panels(self) -> ComposeResult:
        yield Horizontal(self._seeds, Vertical(*self._graphs), classes="row")

    def facts(self) -> list[Fact]:
        theme, (name, *others) = self.niche_app.chart_theme, super().facts()
        label = wording.label(self.group.levels(), dict.fromkeys(["treatment", *self.comparison.varied(), "at"]))
        colour = theme.colour_of(curves.hues(self.comparison)[self._number])
        return [name, Fact([(shorten(label, 48), Ink(colour, bold=True))]), *others]

    def hints(self) -> list[Hint]:
        return [Hint("↑↓", "choose", "turn(1)"), Hint("enter", "watch", "open"), Hint("f", "fill", "fill")]

    def fill_in(self) -> None:
        if self.group is not self._shown:
            self._list_seeds()
        comparison, trial = self.comparison, self.trial
        grid = np.array(comparison.curve_generations, float)
        for panel, trace in zip(self._graphs, curves.traces(comparison), strict=False):
            low, middle, high = self._quartiles[trace.name]
            series = [Series("median", grid, middle, Role.SECONDARY, "dashed", (low, high))]
            if trial:
                values = np.array(trace.of(trial), float)
                x = np.minimum(grid[: len(values)], trial.generations)
                series.append(Series("this run", x, values, curves.hues(comparison)[self._number]))
            graph = Graph(trace.title, "generation", "this run, over the dashed median", series)
            panel.show(curves.scaled(comparison, trace, graph), () if trial else ["No run has finished yet."])

    def _list_seeds(self) -> None:
        """Runs may arrive out of order, and the selection stays on its seed."""
        group, before = self.group, self._shown.trials if self._shown else []
        if before:
            seeds = [trial.seed for trial in group.trials]
            chosen = before[self._seeds.selected].seed
            self._seeds.selected = seeds.index(chosen) if chosen in seeds else 0
        self._seeds.show(wording.table_of_runs(self.comparison, group))
        self._shown, self._quartiles = group, curves.curves(self.comparison, group).quartiles

    def action_open(self) -> None:
        from niche_tui.tui.opening import screen_for_files

        app, trial = self.niche_app, self.trial
        try:
            if trial and trial.session:
                app.push_screen(screen_for_files([Path(trial.session)]))
            elif self.comparison.recorded:
                raise InputError("It was never saved as a session.")
            elif trial:
                check_output(None)
                order = order_to_repeat(self.comparison, self.group, trial.seed)
                with_code(app, order.header, partial(self._watch, order))
        except InputError as error:
            app.tell(f"Cannot open that run. {error}", bad=True)

    def _watch(self, order: Start) -> None:
        from niche_tui.tui.monitor import MonitorScreen

        self.app.push_screen(MonitorScreen(self.niche_app.engine.open(order), None))
