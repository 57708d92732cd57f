"""Choosing the treatment for a branch."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static

from niche_tui.treatments import TREATMENTS
from niche_tui.tui.dialogs.dialog import Dialog


class BranchDialog(Dialog):
    def __init__(self, generation: int, current: str, keys: dict[str, str], chosen: Callable[[str], None]) -> None:
        super().__init__(f"Branch at generation {generation:,}", "number or enter branch · esc cancel")
        self._current, self._chosen = current, chosen
        self._names, self._keys = list(keys), list(keys.values())

    def contents(self) -> ComposeResult:
        choices = OptionList(
            *(
                Content.assemble((f" {key:1}  {name}", "bold"), " (as now)" if name == self._current else "")
                for key, name in zip(self._keys, self._names, strict=True)
            ),
            compact=True,
        )
        choices.highlighted = self._names.index(self._current) if self._current in self._names else 0
        yield choices
        yield Static(id="note", markup=False)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.query_one("#note", Static).update("\n" + TREATMENTS[self._names[event.option_index]].SUMMARY)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._keys:
            event.stop()
            self._choose(self._keys.index(event.key))

    def _choose(self, index: int) -> None:
        if self.is_active:
            self.dismiss()
            self._chosen(self._names[index])
