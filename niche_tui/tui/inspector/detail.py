"""The selected niche or case, in words."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from niche_tui.common.records import Niche
from niche_tui.common.text import counted, percent
from niche_tui.engine.messages import Inspection
from niche_tui.tui.drawing.canvas import Canvas, Span, wrapped
from niche_tui.tui.inspector.lists import InspectorPanel
from niche_tui.tui.program_layout import highlighted, laid_out

LABEL_WIDTH = 16


class DetailPanel(InspectorPanel):
    TITLE = "Detail"
    GUIDE = (
        "Raw fitness is the weight of the cases that a niche gets right. Shared fitness splits that weight among "
        "all who get it right. Both are on the full list of cases, and are also given against the population's mean: "
        "above 1, the niche would grow under that treatment. Select this panel to scroll a long program."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "roll(-1)"),
        Binding("down,j", "roll(1)"),
        Binding("pageup", "roll(-10)"),
        Binding("pagedown", "roll(10)"),
    ]

    first = 0
    _hidden = 0

    def legend(self) -> list[list[Span]]:
        return [[(f"{counted(self._hidden, 'more line')} below", self.niche_app.look.palette.muted)]] * (
            self._hidden > 0
        )

    def draw(self, canvas: Canvas) -> None:
        subject, niche, palette = self.subject, self.inspector.niches.niche, canvas.palette
        facts, program = {}, None
        if self.inspector.on_cases and subject.inspection:
            facts = self._case_facts(subject.inspection)
        elif niche:
            facts, program = self._niche_facts(niche), (about := subject.about(niche)) and about.member
        lines: list[list[Span]] = [
            [(f"{'' if row else label:<{LABEL_WIDTH}}", palette.muted), (line, palette.text)]
            for label, text in facts.items()
            for row, line in enumerate(wrapped(text, canvas.width - LABEL_WIDTH, 200))
        ]
        if program and not subject.scene.outline.species:
            lines += [highlighted(line, palette) for line in laid_out(program, canvas.width)]
        self.first = max(0, min(self.first, len(lines) - canvas.height))
        self._hidden = len(lines) - self.first - canvas.height
        for y, line in enumerate(lines[self.first : self.first + canvas.height]):
            canvas.write_spans(0, y, line)

    def _niche_facts(self, niche: Niche) -> dict[str, str]:
        subject = self.subject
        size = round(niche.share * subject.scene.frame.population)
        facts = {"niche": f"{niche.label or niche.id}, {counted(size, 'member')}"}
        if not (about := subject.about(niche)) or not subject.inspection:
            return facts | {"": subject.lack}
        solved, lanes = subject.solves(about), subject.feed.problem.lanes()
        facts["raw fitness"] = _against(about.raw_fitness, subject.inspection.mean_raw_fitness)
        facts["shared fitness"] = _against(about.shared_fitness, subject.inspection.mean_shared_fitness)
        facts["solves"] = f"{solved.sum():,} of {counted(len(solved), 'case')}"
        wrong = {name: int((~solved[cases]).sum()) for name, cases in lanes.items()}
        if missed := [
            f"{count:,} of {name}" if len(lanes[name]) > 1 else name for name, count in wrong.items() if count
        ]:
            facts["misses"] = ", ".join(missed)
        if about.member and not subject.scene.outline.species:
            unit = subject.scene.outline.size_unit
            facts["smallest member"] = f"{counted(about.size or 0, unit)}; y copies"
        return facts

    def _case_facts(self, inspection: Inspection) -> dict[str, str]:
        subject, cases = self.subject, self.inspector.cases
        index = int(cases.order[min(cases.selected, cases.count() - 1)])
        case, scene = subject.feed.problem.case(index), subject.scene
        solvers = [n for n in scene.frame.niches if (about := subject.about(n)) and subject.solves(about)[index]]
        species = bool(scene.outline.species)
        return {
            "case": f"{index + 1:,} of {len(inspection.cover):,}",
            **({"resource": case.inputs} if species else {"inputs": case.inputs, "expected answer": case.answer}),
            "cover": f"{percent(inspection.cover[index])}, "
            f"and {percent(inspection.equilibrium_cover[index])} at equilibrium",
            "group": ", ".join(name for name, members in subject.feed.problem.lanes().items() if index in members),
            "solved by": ", ".join(map(scene.niche_name, solvers)) or "none of the listed niches",
        }

    def action_roll(self, lines: int) -> None:
        self.first += lines
        self.refresh()

    def on_mouse_scroll_up(self) -> None:
        self.action_roll(-2)

    def on_mouse_scroll_down(self) -> None:
        self.action_roll(2)


def _against(fitness: float | None, mean: float) -> str:
    if fitness is None:
        return "none: it has no members"
    return f"{fitness:.4g}" + (f" ({fitness / mean:.2f} × the mean)" if mean else "")
