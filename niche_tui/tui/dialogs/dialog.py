"""A box over the screen."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen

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
