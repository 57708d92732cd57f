"""One group's runs, any of which opens in the monitor."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from niche_tui.charts.graphs import Graph, Role, Series
from niche_tui.common.errors import InputError
from niche_tui.common.text import percent
from niche_tui.comparisons import curves
from niche_tui.comparisons.records import Comparison, Group, Trial
from niche_tui.comparisons.results import Table, has_test_rows
from niche_tui.engine.messages import Start
from niche_tui.problems.files import problem_from
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.paths import check_output
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.comparison.following import FollowingScreen
from niche_tui.tui.comparison.panels import GraphPanel, TablePanel
from niche_tui.tui.drawing.canvas import Ink


class SeedsPanel(TablePanel):
    TITLE = "Seeds"
    GUIDE = "When each run was fitted and solved, or lost its first species, and its best error at the end."


class SeedsScreen(FollowingScreen):
    GUIDE = (
        "Enter runs the selected seed again in the monitor, and saves it as a session. It is the same run, frame for "
        "frame, as 'niche-tui run' gives with that seed. The charts show it over its group's median and middle half."
    )
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "Watch the selected seed in the monitor")]
    CSS = "SeedsScreen SeedsPanel { width: 40; max-width: 50%; } SeedsScreen SeedsPanel.-maximized { max-width: 100%; }"

    def __init__(self, latest: Callable[[], Comparison], number: int) -> None:
        super().__init__(latest)
        self._number = number
        self._seeds, self._graphs = SeedsPanel(), (GraphPanel(), GraphPanel())
        self._shown: Group | None = None
        self._backdrops: list[Graph] = []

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
        treatment = self.group.treatment, Ink(theme.colour_of(self.group.treatment), bold=True)
        return [name, Fact([treatment, (f", population {self.group.population:,}", theme.palette.text)]), *others]

    def hints(self) -> list[Hint]:
        return [Hint("↑↓", "choose", "turn(1)"), Hint("enter", "watch", "open"), Hint("f", "fill", "fill")]

    def fill_in(self) -> None:
        if self.group is not self._shown:
            self._list_seeds()
        trial, grid = self.trial, self.comparison.curve_generations
        own = (trial.best_error, trial.cover_variance) if trial else ([], [])
        for panel, graph, values in zip(self._graphs, self._backdrops, own, strict=True):
            x = np.minimum(grid[: len(values)], trial.generations if trial else 0).astype(float)
            median = graph.series[0]._replace(label="median", hue=Role.SECONDARY, style="dashed")
            line = Series("this run", x, np.array(values), self.group.treatment)
            graph = graph._replace(series=[median, line], y_label="this run, over the dashed median")
            panel.show(graph, () if trial else ["No run has finished yet."])

    def _list_seeds(self) -> None:
        """Runs may arrive out of order, and the selection stays on its seed."""
        group, before = self.group, self._shown.trials if self._shown else []
        if before:
            seeds = [trial.seed for trial in group.trials]
            chosen = before[self._seeds.selected].seed
            self._seeds.selected = seeds.index(chosen) if chosen in seeds else 0
        species, tested = self.comparison.of_species, has_test_rows(self.comparison)
        rows = []
        for trial in group.trials:
            figures = (trial.first_extinction, trial.surviving) if species else (trial.fitted_at, trial.solved_at)
            cells = ["-" if figure is None else f"{figure:,}" for figure in figures]
            cells = [percent(trial.test_accuracy or 0), cells[1]] if tested else cells
            rows.append([str(trial.seed), *cells, percent(trial.best_error[-1])])
        outcomes = ["1st loss", "left"] if species else ["accuracy" if tested else "fitted", "solved"]
        self._seeds.show(Table(["seed", *outcomes, "error"], rows))
        self._shown, self._backdrops = group, curves.graphs(self.comparison, [self._number])[1:]

    def action_open(self) -> None:
        from niche_tui.tui.monitor import MonitorScreen

        if not (trial := self.trial):
            return
        try:
            check_output(None)
            problem = problem_from(self.comparison.problem)
            header = header_for(problem, settle(problem, self.comparison.settings_of(self.group, trial.seed)))
        except InputError as error:
            self.niche_app.tell(f"Cannot run seed {trial.seed}. {error}", bad=True)
        else:
            self.app.push_screen(MonitorScreen(self.niche_app.engine.open(Start(header)), None))
