"""A box over the screen, and the help that is shown in one."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from niche_tui.common.text import plain


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close"), Binding("q", "app.quit")]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self._box = VerticalScroll(id="box", can_focus=False)
        self._box.border_title, self._box.border_subtitle = Content(plain(title)), Content(keys)

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self._box:
            yield from self.contents()

    def action_close(self) -> None:
        if self.is_active:  # keys can arrive faster than the screen closes
            self.dismiss()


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
