"""Horn and Goldberg's model of two niches, with its settings on keys."""

import threading
from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from niche_tui.charts.graphs import Graph
from niche_tui.common.errors import InputError
from niche_tui.common.records import Offers
from niche_tui.papers.questions import USUAL, Question, checked_question
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.comparison.panels import GraphPanel
from niche_tui.tui.drawing.canvas import Canvas, Ink
from niche_tui.tui.nudging import STEPS, TWO_NICHE_KEYS, next_step
from niche_tui.tui.panel import Panel


class TimesPanel(GraphPanel):
    GUIDE = (
        "How soon two species reach their shares, and how long both then last, at each population size. Sharing works "
        "where the first is far below the second."
    )


class AnswersPanel(Panel):
    TITLE = "The model's answers"
    GUIDE = (
        "The fitness ratio is A's resources over B's, and the overlap is the share of A's that B uses too. Extinction "
        "times are means, from an even split: most runs lose a species sooner."
    )
    answers: Mapping[str, str] = {}

    def draw(self, canvas: Canvas) -> None:
        for y, (name, value) in enumerate(self.answers.items()):
            canvas.write(0, y, name, canvas.palette.muted)
            canvas.write(21, y, value, canvas.palette.text)


class TheoryScreen(BaseScreen):
    GUIDE = "What Horn and Goldberg's model predicts for two species under shared fitness and proportionate selection."
    CSS = "TheoryScreen AnswersPanel { height: 8; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        *TWO_NICHE_KEYS,
        Binding("right", "nudge('population', 1)", "Raise the population"),
        Binding("left", "nudge('population', -1)", "Lower the population"),
        Binding("s", "settings", "Type the settings"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._question, self._times, self._answers = USUAL, TimesPanel(), AnswersPanel()
        self._times.TITLE, self._times.waiting = "Extinction and convergence times", ["Working it out…"]
        self._solving = threading.Lock()

    def panels(self) -> ComposeResult:
        yield self._times
        yield self._answers

    def facts(self) -> list[Fact]:
        palette, question = self.niche_app.chart_theme.palette, self._question
        figures = {
            "ratio": f"{question.fitness_ratio:.3g}",
            "overlap": f"{question.overlap:.3g}",
            "population": f"{question.population:,}",
        }
        return [
            Fact([("Theory of two niches", Ink(palette.text, bold=True))], 1),
            *(Fact([(f"{name} ", palette.muted), (text, palette.text)]) for name, text in figures.items()),
        ]

    def hints(self) -> list[Hint]:
        return [
            Hint("[ ]", "ratio", "nudge('fitness_ratio', 1)"),
            Hint(", .", "overlap", "nudge('overlap', 1)"),
            Hint("←→", "population", "nudge('population', 1)"),
            Hint("s", "settings", "settings"),
        ]

    def on_mount(self) -> None:
        self._ask({})

    def action_nudge(self, key: str, direction: int) -> None:
        try:
            self._ask({key: next_step(STEPS[key], getattr(self._question, key), direction)})
        except InputError as error:
            self.niche_app.tell(str(error), seconds=5)

    def action_settings(self) -> None:
        from niche_tui.tui.dialogs.form import Form

        note = "Generations: how long both niches should last, to size a population."
        self.app.push_screen(Form("Two niches", note, Offers(), self._question._asdict(), self._ask))

    def _ask(self, changes: Mapping[str, object]) -> None:
        """The model is solved on a thread, since that loads scipy and can take a second.

        Threads cannot be cancelled, so they take turns, and one whose question is out of date by then does nothing.
        """
        question = self._question = checked_question(self._question._asdict() | dict(changes))

        def answer() -> None:
            from niche_tui.papers import sizing

            with self._solving:
                if question == self._question:
                    forecast = sizing.forecast(question)
                    self.app.call_later(self._show, question, sizing.graph_of(forecast), sizing.in_words(forecast))

        self.run_worker(answer, thread=True)
        self.redraw()

    def _show(self, question: Question, graph: Graph, answers: Mapping[str, str]) -> None:
        if question == self._question:
            self._times.show(graph)
            self._answers.answers = answers
            self.redraw()
