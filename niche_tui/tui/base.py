"""What every full screen has: a head line, panels, a key bar, help, and a way back."""

from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widget import Widget

from niche_tui.tui.app import NicheApp
from niche_tui.tui.bars import Fact, HeadLine, Hint, KeyBar
from niche_tui.tui.panel import Drawing, Panel


class BaseScreen(Screen[None]):
    """A subclass gives `panels`, `facts` and `hints`, and calls `redraw` when its data changes. A binding with a
    description appears in the help and in the command palette."""

    GUIDE = ""
    AUTO_FOCUS: ClassVar[str | None] = ""
    ALLOW_IN_MAXIMIZED_VIEW = "HeadLine, #foot, .-textual-system"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "turn(1)", "Select the next panel"),
        Binding("shift+tab", "turn(-1)", show=False),
        Binding("f", "fill", "Fill the screen with the selected panel, or show them all"),
        Binding("escape", "back", "Back to the screen before, or from a branch to its parent"),
        Binding("question_mark", "help", "Help"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._hint_labels: list[str] = []

    @property
    def niche_app(self) -> NicheApp:
        return cast(NicheApp, self.app)

    def panels(self) -> ComposeResult:
        raise NotImplementedError

    def foot(self) -> ComposeResult:
        """Anything between the panels and the key bar."""
        yield from ()

    def facts(self) -> list[Fact]:
        return []

    def hints(self) -> list[Hint]:
        """The most useful first."""
        return []

    def guides(self) -> dict[str, str]:
        """The help screen's sections, by title."""
        return {panel.TITLE: panel.GUIDE for panel in self.query(Panel)}

    def compose(self) -> ComposeResult:
        yield HeadLine(self.facts)
        yield from self.panels()
        with Vertical(id="foot"):
            yield from self.foot()
            yield KeyBar(self._all_hints)

    def _all_hints(self) -> list[Hint]:
        hints = [hint for hint in self.hints() if self.check_action(hint.action.partition("(")[0], ())]
        if self.maximized or self.check_action("back", ()):
            hints.append(Hint("esc", "back", "fill" if self.maximized else "back", kept=True))
        return [*hints, Hint("?", "help", "help", kept=True), Hint("q", "quit", "app.quit", kept=True)]

    def redraw(self) -> None:
        labels = [hint.label for hint in self._all_hints()]
        for drawing in self.query(Drawing):
            drawing.refresh(layout=isinstance(drawing, KeyBar) and labels != self._hint_labels)
        self._hint_labels = labels

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "back" or self is not self.app.screen_stack[0]

    def bind_key(self, key: str, action: str, description: str) -> None:
        """For a key that is known only when the screen opens. Textual offers this for an app, but not a screen."""
        self._bindings.bind(key, action, description)

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_turn(self, step: int) -> None:
        panels: list[Widget] = [
            panel for panel in self.query(Panel) if all(node.display for node in panel.ancestors_with_self)
        ]
        place = panels.index(self.focused) + step if self.focused in panels else min(step, 0)
        panel = panels[place % len(panels)]
        if self.maximized:
            self.maximize(panel, container=False)
        self.set_focus(panel)
        self.redraw()

    def action_fill(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            panel = self.focused or self.query(Panel).first()
            self.set_focus(panel)
            self.maximize(panel, container=False)
        self.redraw()

    def action_help(self) -> None:
        """Live runs wait while it is read."""
        from niche_tui.tui.dialogs.help import HelpScreen

        keys, release = list(self.niche_app.keys_of(self).values()), self.niche_app.engine.hold()
        self.app.push_screen(HelpScreen(self.GUIDE, self.guides(), keys), lambda _: release())
