"""Asking before a session's code is run, and showing where a user's code failed."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from niche_tui.common.errors import Failure
from niche_tui.common.records import Header
from niche_tui.common.text import plain
from niche_tui.engine.messages import Report
from niche_tui.tui.app import NicheApp
from niche_tui.tui.dialogs.dialog import Dialog
from niche_tui.tui.engine_link import failure_of


class Notice(Dialog):
    def __init__(self, title: str, lines: list[str], keys: str = "esc close") -> None:
        super().__init__(title, keys)
        self._lines = lines

    def contents(self) -> ComposeResult:
        yield Static("\n".join(map(plain, self._lines)), markup=False)


class Consent(Notice):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "close")]

    def __init__(self, file: Path, agreed: Callable[[], None]) -> None:
        lines = ["This session's problem is written in Python. Going on runs", "", f"  {file.absolute()}", ""]
        super().__init__("Run this file?", [*lines, "Agree only if you trust that file."], "y run it · esc cancel")
        self._agreed = agreed

    def action_agree(self) -> None:
        if self.is_active:
            self.dismiss()
            self._agreed()


def with_code(app: NicheApp, header: Header, then: Callable[[], object]) -> None:
    """Call `then` once the engine has whatever code this problem needs, which takes the user's consent."""
    file = header.outline.code

    def loaded(report: Report) -> None:
        if report.error:
            show_failure(app, failure_of(report))
        else:
            then()

    if not app.engine.lacks_code(header):
        then()
    elif not file.lower().endswith(".py"):
        app.tell(f"{file} was an object in a Python program, so only that program can continue this.", bad=True)
    elif not Path(file).is_file():
        app.tell(f"This needs {file}, which is not here. Give its path to resume with --problem.", bad=True)
    else:
        app.push_screen(Consent(Path(file), lambda: app.engine.load(header, file, then=loaded)))


def show_failure(app: NicheApp, failure: Failure) -> None:
    if failure.details:
        app.push_screen(Notice("Your code failed", [str(failure), "", *failure.details]))
    else:
        app.tell(str(failure), bad=True)
