"""The app: the look, the link to the engine, and the keys that work on every screen."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rich.console import RenderableType
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.theme import Theme

from niche_tui.charts.look import DARK, LIGHT, Look, Palette
from niche_tui.common.errors import Failure
from niche_tui.common.text import plain as plain_text
from niche_tui.tui.engine_link import EngineLink, LiveFeed
from niche_tui.tui.job_control import stop_until_foreground


class NicheApp(App[None]):
    TITLE = "niche-tui"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False  # dragging moves the cursor
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "swap_theme", "Light or dark theme"),
        Binding("c", "swap_charts", "Charts with or without braille"),
        Binding("q", "quit", "Quit; every run is saved"),
        Binding("ctrl+c", "quit", priority=True, system=True),
        Binding("ctrl+z", "suspend_process", priority=True, system=True),
    ]

    def __init__(
        self, make_screen: Callable[[], Screen[None]], engine: EngineLink, *, light: bool = False, plain: bool = False
    ) -> None:
        super().__init__()
        self.engine = engine
        self.failure: Failure | None = None
        self.watched: LiveFeed | None = None  # the last new run that the monitor showed
        self.look = Look(LIGHT if light else DARK, braille=not plain, colour=not self.no_color)
        self._make_screen = make_screen
        for palette in (DARK, LIGHT):
            self.register_theme(_theme(palette))
        self.theme = _theme(self.look.palette).name

    def get_default_screen(self) -> Screen[None]:
        return self._make_screen()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The command palette offers every key of the screen below it."""
        for action, (keys, description) in self.keys_of(screen).items():
            if action != "command_palette":
                namespace = screen if hasattr(screen, "action_" + action.partition("(")[0]) else self
                yield SystemCommand(description, keys, partial(self.run_action, action, namespace))

    def keys_of(self, screen: Screen[Any]) -> dict[str, tuple[str, str]]:
        """Each action that the screen offers now, with its keys and what it does."""
        offered: dict[str, tuple[str, str]] = {}
        for node, binding, enabled, _ in screen.active_bindings.values():
            if enabled and node in (screen, self) and binding.show and binding.description and not binding.system:
                offered.setdefault(binding.action, (self.get_key_display(binding), binding.description))
        return offered

    def tell(self, message: str, *, bad: bool = False, seconds: float = 3) -> None:
        self.clear_notifications()
        severity: SeverityLevel = "error" if bad else "information"
        self.notify(plain_text(message), severity=severity, markup=False, timeout=8 if bad else seconds)

    def give_up(self, failure: Failure) -> None:
        """Leave a screen that has nothing to show. If it is the only one, the shell gets the message."""
        if len(self.screen_stack) > 1:
            self.pop_screen()
            self.tell(str(failure), bad=True)
        else:
            self.failure = failure
            self.exit()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual reports a crash of its input thread this way, and would leave the exit status at 0."""
        self._return_code = 1
        super().panic(*renderables)

    def action_suspend_process(self) -> None:
        """Textual's own stops only this process, and so hangs under `make run` or `uv run`."""
        with self.suspend():
            stop_until_foreground()

    def action_swap_theme(self) -> None:
        self._wear(replace(self.look, palette=LIGHT if self.look.palette.dark else DARK))

    def action_swap_charts(self) -> None:
        self._wear(replace(self.look, braille=not self.look.braille))

    def _wear(self, look: Look) -> None:
        self.look, self.theme = look, _theme(look.palette).name
        for screen in self.screen_stack:
            screen.query("Drawing").refresh()


def _theme(palette: Palette) -> Theme:
    return Theme(
        name="niche-dark" if palette.dark else "niche-light",
        dark=palette.dark,
        primary=palette.accent,
        secondary=palette.series[2],
        accent=palette.accent,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        success=palette.good,
        warning=palette.series[1],
        error=palette.bad,
        variables={"muted": palette.muted, "faint": palette.faint},
    )
