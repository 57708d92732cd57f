"""A small form of settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, cast, get_args

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Input, Label, Static

from niche_tui.common.errors import InputError
from niche_tui.common.records import Offers, Selection, Settings
from niche_tui.common.text import plain
from niche_tui.treatments.treatment import suited
from niche_tui.tui.dialogs.dialog import Dialog


class Choice(Static, can_focus=True):
    """One of a few words, turned with the arrow keys or a click."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("left", "turn(-1)"), Binding("right,space", "turn(1)")]

    class Turned(Message):
        pass

    def __init__(self, choices: Sequence[str], value: str, name: str) -> None:
        super().__init__(name=name, markup=False)
        self._choices, self.value = choices, value
        self.action_turn(0)

    def action_turn(self, step: int) -> None:
        self.value = self._choices[(self._choices.index(self.value) + step) % len(self._choices)]
        self.update(f"‹ {self.value} ›")
        self.post_message(self.Turned())

    def on_click(self) -> None:
        self.action_turn(1)


class Form(Dialog):
    """`accept` gets what was changed, as typed. If it raises InputError, the form stays open and shows why."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept"),
        Binding("down", "app.focus_next", priority=True),
        Binding("up", "app.focus_previous", priority=True),
    ]

    def __init__(
        self,
        title: str,
        note: str,
        offers: Offers,
        values: Mapping[str, object],
        accept: Callable[[dict[str, str]], None],
    ) -> None:
        super().__init__(title, "↑↓ move · ←→ choose · enter accept · esc cancel")
        self._note, self._accept = note, accept
        self._choices = {"treatment": suited(offers), "selection": list(get_args(Selection))}
        self._shown = {key: f"{v:.6g}" if isinstance(v, float) else str(v or "") for key, v in values.items()}
        self._fields: dict[str, Choice | Input] = {}

    def contents(self) -> ComposeResult:
        for key, text in self._shown.items():
            if key in self._choices:
                self._fields[key] = Choice(self._choices[key], text, key)
            else:
                self._fields[key] = Input(text, "any" if key == "seed" else "", name=key, max_length=80, compact=True)
            yield Horizontal(Label(key.replace("_", " ")), self._fields[key], id=key, classes="field")
        yield Static(plain(self._note), id="note", markup=False)

    def on_choice_turned(self) -> None:
        """Only tournaments have a size."""
        for row in self.query("#tournament_size"):
            row.display = Settings(selection=cast(Selection, self._fields["selection"].value)).in_tournaments

    def on_mount(self) -> None:
        self.on_choice_turned()

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        typed = {key: field.value.strip() for key, field in self._fields.items() if self.query_one(f"#{key}").display}
        try:
            if self.is_active:
                self._accept({key: text for key, text in typed.items() if text != self._shown[key]})
        except InputError as error:
            self.query_one("#note", Static).add_class("-bad").update(plain(str(error)))
        else:
            self.action_close()
