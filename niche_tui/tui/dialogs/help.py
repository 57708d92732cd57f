"""The help for a screen: what it shows, and its keys."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from niche_tui.tui.dialogs.dialog import Dialog


class HelpScreen(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "close")]

    def __init__(self, introduction: str, guides: dict[str, str], keys: list[tuple[str, str]]) -> None:
        super().__init__("Help", "↑↓ scroll · esc close")
        self._box.can_focus = True
        self._sections = {"What you are looking at": introduction} | guides
        self._keys = [*keys, ("^p", "Search all of these by name")]

    def contents(self) -> ComposeResult:
        for title, text in self._sections.items():
            if text:
                yield Static(Content.assemble("\n", (title, "bold $accent"), "\n", text))
        yield Static(Content.assemble("\n", ("Keys", "bold $accent")))
        table = Table.grid(padding=(0, 2))
        for key, description in self._keys:
            table.add_row(Text(key, "bold"), Text(description))
        yield Static(table)
