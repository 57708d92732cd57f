"""The home screen's keys."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.worker import get_current_worker

from niche_tui.catalogue import Entry, glance
from niche_tui.common.errors import InputError
from niche_tui.common.records import MOST_SIDE_BY_SIDE
from niche_tui.engine.messages import Start, Warm
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.paths import check_output, saved_sessions
from niche_tui.treatments.treatment import suited
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.drawing.canvas import Ink, Span
from niche_tui.tui.home.lists import ProblemList, SessionList
from niche_tui.tui.list_panel import ListPanel
from niche_tui.tui.monitor import MonitorScreen
from niche_tui.tui.opening import screen_for_files


class HomeScreen(BaseScreen):
    AUTO_FOCUS = "ProblemList"
    GUIDE = "niche-tui shows evolution keeping or losing its diversity. If you are new to it, start with two-niche."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Start the selected problem, or replay the selected session"),
        Binding("s", "set_up", "Start the selected problem with other settings"),
        Binding("m", "compare", "Many runs: compare treatments on the selected problem"),
        Binding("h", "theory", "Horn and Goldberg's theory of two niches"),
        Binding("space", "mark", "Mark a session, to open several side by side"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._problems, self._sessions = ProblemList(), SessionList()

    def panels(self) -> ComposeResult:
        yield self._problems
        yield self._sessions

    def facts(self) -> list[Fact]:
        palette = self.niche_app.chart_theme.palette
        logo: list[Span] = [(glyph, palette.series[number]) for number, glyph in enumerate("▇▅▃")]
        return [
            Fact([*logo, (" niche-tui", Ink(palette.text, bold=True))]),
            Fact([("Watch evolution keep or lose its diversity.", palette.muted)], 1),
        ]

    def hints(self) -> list[Hint]:
        return [
            Hint("↑↓", "choose", "turn(1)"),
            Hint("enter", "replay" if self._sessions.has_focus else "start", "open"),
            Hint("s", "set up", "set_up"),
            Hint("m", "compare", "compare"),
            Hint("h", "theory", "theory"),
            Hint("space", "mark", "mark"),
            Hint("t", "theme", "app.swap_theme"),
            Hint("^p", "commands", "app.command_palette"),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        on_sessions = self.focused is self._sessions
        allowed = {
            "set_up": not on_sessions,
            "compare": not on_sessions,
            "mark": on_sessions and bool(self._sessions.entries),
        }
        return allowed.get(action, super().check_action(action, parameters))

    def on_mount(self) -> None:
        problem = self._problems.problems[0]
        self.set_timer(0.2, lambda: self.niche_app.engine.send(Warm(header_for(problem, settle(problem)))))

    def on_screen_resume(self) -> None:
        self._list_sessions()
        self.set_timer(0.5, self._list_sessions)  # by when a run that was just left has been saved

    def _list_sessions(self) -> None:
        def read() -> None:
            entries = []
            for path in saved_sessions():
                entries.append(glance(path))
                if get_current_worker().is_cancelled:
                    return
                if len(entries) > len(self._sessions.entries):
                    self.app.call_later(self._listed, entries[:])
            self.app.call_later(self._listed, entries)

        self.run_worker(read, thread=True, exclusive=True)

    def _listed(self, entries: list[Entry]) -> None:
        self._sessions.entries = entries
        self._sessions.refresh()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_list_panel_overshot(self, event: ListPanel.Overshot) -> None:
        self.set_focus(self._sessions if event.step > 0 and self._sessions.entries else self._problems)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and isinstance(event.widget, ListPanel):
            self.action_open()

    def action_open(self) -> None:
        sessions = self._sessions
        try:
            if self.focused is not sessions:
                self._start(self._problems.problems[self._problems.selected], {})
            elif sessions.entries:
                paths = sessions.marked or [sessions.entries[min(sessions.selected, sessions.count() - 1)].path]
                sessions.marked = []
                self.app.push_screen(screen_for_files(paths))
        except InputError as error:
            self.niche_app.tell(str(error), bad=True)

    def action_mark(self) -> None:
        sessions = self._sessions
        if (path := sessions.entries[min(sessions.selected, sessions.count() - 1)].path) in sessions.marked:
            sessions.marked.remove(path)
        elif len(sessions.marked) < MOST_SIDE_BY_SIDE:
            sessions.marked.append(path)
        sessions.refresh()

    def action_set_up(self) -> None:
        from niche_tui.tui.dialogs.form import Form

        problem = self._problems.problems[self._problems.selected]
        defaults = settle(problem)
        values = {key: getattr(defaults, key) for key in ("treatment", "population", "generations")} | {"seed": None}
        self.app.push_screen(
            Form(f"Start {problem.name}", problem.description, problem.offers(), values, partial(self._start, problem))
        )

    def action_compare(self) -> None:
        from niche_tui.comparisons.plan import USUAL_RUNS
        from niche_tui.tui.dialogs.form import Form

        problem = self._problems.problems[self._problems.selected]
        defaults = settle(problem)
        values = {"treatments": ", ".join(problem.compared()), "population": defaults.population}
        values |= {"generations": defaults.generations, "runs": USUAL_RUNS, "seed": None, "vary": None}
        note = f"Treatments: {', '.join(suited(problem.offers()))}. Vary a setting like this: tournament_size=2,5,10"
        self.app.push_screen(
            Form(f"Compare on {problem.name}", note, problem.offers(), values, partial(self._compare, problem))
        )

    def _compare(self, problem: Problem, typed: Mapping[str, str]) -> None:
        from niche_tui.comparisons.plan import USUAL_RUNS, Design, plan_runs, read_sweep
        from niche_tui.tui.comparison import StartedScreen

        chosen = {key: text for key, text in typed.items() if text}
        treatments, runs, vary = (chosen.pop(key, "") for key in ("treatments", "runs", "vary"))
        if runs and not runs.isdecimal():
            raise InputError(f"The number of runs must be a whole number, not '{runs}'.")
        names = treatments.replace(",", " ").split()
        design = Design(names, (), int(runs or USUAL_RUNS), chosen, read_sweep([vary] if vary else []))
        with warnings.catch_warnings(record=True, action="always") as idle:
            planned = plan_runs(problem, design)
        if idle:
            raise InputError(str(idle[0].message))
        self.app.call_later(self.app.push_screen, StartedScreen(planned))  # once the form has closed

    def action_theory(self) -> None:
        from niche_tui.tui.theory import TheoryScreen

        self.app.push_screen(TheoryScreen())

    def _start(self, problem: Problem, chosen: Mapping[str, object]) -> None:
        check_output(None)
        feed = self.niche_app.engine.open(Start(header_for(problem, settle(problem, chosen))))
        self.app.call_later(self.app.push_screen, MonitorScreen(feed, None))  # once the form, if any, has closed
