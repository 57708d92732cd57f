"""The app: the theme, the link to the engine, and the keys that work on every screen."""

import os
import signal
import termios
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from rich.console import RenderableType
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.theme import Theme as TextualTheme

from niche_tui.charts.theme import DARK, LIGHT, Palette, Theme
from niche_tui.common.errors import Failure
from niche_tui.common.text import plain as plain_text
from niche_tui.tui.engine_link import EngineLink, LiveFeed
from niche_tui.tui.panel import Drawing

if TYPE_CHECKING:
    from niche_tui.tui.comparison.background import Background

STOPPING = "Stopping…"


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
        self.comparisons: list[Background] = []  # those that were started from a screen
        self.watched: LiveFeed | None = None  # the last new run that the monitor showed
        self.chart_theme = Theme(LIGHT if light else DARK, braille=not plain, colour=not self.no_color)
        self._make_screen = make_screen
        for palette in (DARK, LIGHT):
            self.register_theme(_textual_theme(palette))
        self.theme = _textual_theme(self.chart_theme.palette).name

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

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        self.tell("Copied, if your terminal lets programs use the clipboard.")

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

    async def action_quit(self) -> None:
        """Textual takes a fifth of a second to leave and paints nothing meanwhile, so this writes to the terminal."""
        if self._driver:
            self._driver.write(f"\x1b[{self.size.height};1H\x1b[0m\x1b[2K{STOPPING}")
            self._driver.flush()
        self.exit()

    def action_suspend_process(self) -> None:
        """Textual's own stops only this process, and so hangs under `make run` or `uv run`."""
        with self.suspend():
            _stop_until_foreground()

    def action_swap_theme(self) -> None:
        self._use_theme(replace(self.chart_theme, palette=LIGHT if self.chart_theme.palette.dark else DARK))

    def action_swap_charts(self) -> None:
        self._use_theme(replace(self.chart_theme, braille=not self.chart_theme.braille))

    def _use_theme(self, theme: Theme) -> None:
        self.chart_theme, self.theme = theme, _textual_theme(theme.palette).name
        for screen in self.screen_stack:
            screen.query(Drawing).refresh()


def _stop_until_foreground() -> None:
    """Stop the whole job, as the terminal would. After `bg` it stops again, since the screen needs the terminal."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGTSTP, signal.SIGCONT)}
    os.killpg(0, signal.SIGTSTP)
    with suppress(termios.error):  # the terminal may have closed meanwhile
        termios.tcdrain(0)  # this stops a job that is in the background
    for number, handler in before.items():
        signal.signal(number, handler)


def _textual_theme(palette: Palette) -> TextualTheme:
    return TextualTheme(
        name="niche-dark" if palette.dark else "niche-light",
        dark=palette.dark,
        primary=palette.muted,
        secondary=palette.muted,
        accent=palette.text,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        success=palette.good,
        warning=palette.theory,
        error=palette.bad,
        variables={"muted": palette.muted, "faint": palette.faint},
    )
