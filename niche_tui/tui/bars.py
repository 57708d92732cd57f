"""The lines above and below every screen."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from textual import events
from textual.geometry import Size

from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, span_width
from niche_tui.tui.panel import Drawing


class Fact(NamedTuple):
    spans: list[Span]
    expendable: int = 0  # the highest go first when the line is short


class Hint(NamedTuple):
    key: str
    label: str
    action: str
    lit: bool = False  # it is the one in force
    kept: bool = False  # however little room there is


def key_ranges(digits: Iterable[str]) -> str:
    """Such as "2 4-8"."""
    runs: list[list[str]] = []
    for digit in digits:
        if runs and int(digit) == int(runs[-1][-1]) + 1:
            runs[-1].append(digit)
        else:
            runs.append([digit])
    return " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in runs)


class HeadLine(Drawing):
    def __init__(self, facts: Callable[[], list[Fact]]) -> None:
        super().__init__()
        self._facts = facts

    def draw(self, canvas: Canvas) -> None:
        facts, surface = self._facts(), canvas.palette.surface
        while (spare := canvas.width - 2 - sum(span_width(fact.spans) for fact in facts)) < 2 * (len(facts) - 1):
            if not (least := max(facts, key=lambda fact: fact.expendable)).expendable:
                break
            facts.remove(least)
        x, gap = 1, max(1, min(4, spare // max(1, len(facts) - 1)))
        canvas.write(0, 0, " " * canvas.width, Ink(surface, surface))
        for fact in facts:
            for text, given in fact.spans:
                ink = Ink(given) if isinstance(given, str) else given
                x = canvas.write(x, 0, text, ink._replace(background=ink.background or surface))
            x += gap


class KeyBar(Drawing):
    """As many hints as fit on two rows, the last giving way first. Each can be clicked."""

    def __init__(self, hints: Callable[[], list[Hint]]) -> None:
        super().__init__()
        self._hints = hints

    def _placed(self, width: int, rows: int) -> list[tuple[int, int, Hint]]:
        hints = self._hints()
        while True:
            placed, x, y = [], 1, 0
            for hint in hints:
                if x + _width(hint) > width:
                    x, y = 1, y + 1
                placed.append((x, y, hint))
                x += _width(hint) + 2
            spare = [hint for hint in hints if not hint.kept]
            if y < rows or not spare:
                return placed
            hints.remove(spare[-1])

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._placed(width, 2 if viewport.height >= 16 else 1)[-1][1] + 1

    def draw(self, canvas: Canvas) -> None:
        palette = canvas.palette
        for x, y, hint in self._placed(canvas.width, canvas.height):
            if hint.lit:
                text = f" {hint.key} {hint.label} " if canvas.theme.colour else f"[{hint.key} {hint.label}]"
                canvas.write(x - 1, y, text, Ink(palette.background, palette.text, bold=True))
            else:
                canvas.write_spans(x, y, [(hint.key, Ink(palette.text, bold=True)), (f" {hint.label}", palette.muted)])

    async def on_click(self, event: events.Click) -> None:
        for x, y, hint in self._placed(*self.size):
            if y == event.y and x <= event.x < x + _width(hint):
                await self.screen.run_action(hint.action)


def _width(hint: Hint) -> int:
    return len(hint.key) + 1 + len(hint.label)
