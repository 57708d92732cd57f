"""The inspector's lists of niches and of cases."""

import re
from typing import TYPE_CHECKING, cast

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.records import Niche
from niche_tui.common.text import percent
from niche_tui.tui.drawing.canvas import Canvas, Span
from niche_tui.tui.inspector.subject import Subject
from niche_tui.tui.list_panel import ListPanel
from niche_tui.tui.panel import Panel

if TYPE_CHECKING:
    from niche_tui.tui.inspector.screen import InspectorScreen


class InspectorPanel(Panel):
    @property
    def inspector(self) -> "InspectorScreen":
        return cast("InspectorScreen", self.screen)

    @property
    def subject(self) -> Subject:
        return self.inspector.subject


class NicheList(InspectorPanel, ListPanel):
    TITLE = "Niches"
    GUIDE = "The largest niches, observed or at equilibrium, with both shares."

    @property
    def niche(self) -> Niche | None:
        niches = self.subject.scene.frame.niches
        return niches[min(self.selected, len(niches) - 1)] if niches else None

    def legend(self) -> list[list[Span]]:
        return [[("share, equilibrium", self.niche_app.look.palette.muted)]]

    def count(self) -> int:
        return len(self.subject.scene.frame.niches)

    def draw_row(self, row: Canvas, index: int) -> None:
        niche = self.subject.scene.frame.niches[index]
        row.write(0, 0, niche.label or niche.id, row.palette.text, row.width - 13)
        row.write_right(row.width - 6, 0, percent(niche.share), row.palette.text)
        row.write_right(row.width, 0, percent(niche.equilibrium), row.palette.muted)


class CaseList(InspectorPanel, ListPanel):
    TITLE = "Cases"
    GUIDE = "Every case with its cover, marked ✓ if the selected niche gets it right and ✕ if not."

    by_cover = False

    @property
    def order(self) -> Ints:
        cover = self.subject.inspection.cover if self.subject.inspection else []
        return np.argsort(cover, kind="stable") if self.by_cover else np.arange(len(cover))

    def legend(self) -> list[list[Span]]:
        return [[("least cover first" if self.by_cover else "cover", self.niche_app.look.palette.muted)]]

    def count(self) -> int:
        return len(self.subject.inspection.cover) if self.subject.inspection else 0

    def when_empty(self) -> str:
        return self.subject.lack

    def draw(self, canvas: Canvas) -> None:
        niche = self.subject.about(self.inspector.niches.niche)
        self._order, self._solved = self.order, self.subject.solves(niche) if niche else None
        super().draw(canvas)

    def draw_row(self, row: Canvas, index: int) -> None:
        subject, palette, case = self.subject, row.palette, int(self._order[index])
        if self._solved is not None:
            row.write(0, 0, *(("✓", palette.good) if self._solved[case] else ("✕", palette.bad)))
        inputs = subject.feed.problem.case(case).inputs
        if len(inputs) > row.width - 9:  # the values alone, and bits run together
            inputs = re.sub(r"[^\s=]+=", "", inputs)
            inputs = inputs.replace(" ", "") if re.fullmatch(r"[01]( [01])*", inputs) else inputs
        row.write(2, 0, inputs, palette.text, row.width - 9)
        row.write_right(
            row.width, 0, percent(subject.inspection.cover[case]) if subject.inspection else "", palette.muted
        )
