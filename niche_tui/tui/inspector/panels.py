"""The inspector's lists of niches and cases, the selected one in words, and its charts."""

import re
from typing import ClassVar

import numpy as np
from textual.binding import Binding, BindingType
from textual.geometry import Region

from niche_tui.charts.graphs import Graph, Role, Series
from niche_tui.charts.session import tightest_name
from niche_tui.common.records import Niche
from niche_tui.common.text import counted, figure, percent
from niche_tui.engine.messages import Inspection, NicheDetails
from niche_tui.tui.drawing.canvas import Canvas, Span, wrapped
from niche_tui.tui.drawing.graph import draw_lines, readout
from niche_tui.tui.inspector.subject import Subject
from niche_tui.tui.list_panel import ListPanel
from niche_tui.tui.panel import Panel
from niche_tui.tui.program_layout import highlighted, is_program, laid_out

LABEL_WIDTH = 16


class InspectorPanel(Panel):
    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self.subject = subject


class NicheList(InspectorPanel, ListPanel):
    TITLE = "Niches"
    GUIDE = (
        "The largest niches, observed or at equilibrium, with both shares. A niche is everyone with exactly the same "
        "results, so one guild holds many. One that has mastered a group of cases bears its guild's name and colour."
    )

    def legend(self) -> list[list[Span]]:
        aim = "≈ equilibrium" if self.subject.scene.frame.approximate else "equilibrium"
        return [[("now  ", self.theme.palette.text), (aim, self.theme.palette.theory)]]

    def count(self) -> int:
        return len(self.subject.scene.frame.niches)

    def draw_row(self, row: Canvas, index: int) -> None:
        niche = self.subject.scene.frame.niches[index]
        about, name = self.subject.about(niche), niche.label or niche.id
        if about and about.member and self.subject.scene.outline.has_formula:
            name = about.member
        scene, colour = self.subject.scene, row.palette.text
        if about and about.guild:
            name = about.guild
            if (hue := scene.hue(name)) != Role.OTHERS:
                colour = row.theme.colour_of(hue)
            if row.width < 40:
                name = tightest_name(name, scene.outline.groups)
        row.write(0, 0, name, colour, row.width - 13)
        row.write_right(row.width - 6, 0, percent(niche.share), row.palette.text)
        row.write_right(row.width, 0, percent(niche.equilibrium), row.palette.theory)


class CaseList(InspectorPanel, ListPanel):
    TITLE = "Cases"
    GUIDE = (
        "Every case with its cover, marked ✓ if the selected niche gets it right and ✕ if not. Graded errors have no "
        "such marks, and their cover is relative to the generation. An outside loop's session names only lost cases."
    )

    def legend(self) -> list[list[Span]]:
        frame = self.subject.scene.frame
        if frame.lost:
            part = f"{len(frame.lost)} of " if len(frame.lost) < frame.lost_cases else ""
            return [[(f"{part}{frame.lost_cases:,} lost", self.theme.palette.bad)]]
        cover = "relative cover" if frame.graded else "cover"
        return self.remarks("least cover first" if self.subject.by_cover else cover)

    def count(self) -> int:
        if lost := self.subject.scene.frame.lost:
            return len(lost)
        return len(self.subject.inspection.cover) if self.subject.inspection else 0

    def when_empty(self) -> str:
        scene = self.subject.scene
        return "No case is lost." if scene.outline.outside and not scene.frame.lost_cases else self.subject.lack

    def draw(self, canvas: Canvas) -> None:
        niche = None if self.subject.scene.frame.graded else self.subject.about(self.subject.niche)
        self._order, self._solved = self.subject.case_order, self.subject.solves(niche) if niche else None
        super().draw(canvas)

    def draw_row(self, row: Canvas, index: int) -> None:
        subject, palette = self.subject, row.palette
        if lost := subject.scene.frame.lost:
            row.write_spans(0, 0, [("✕ ", palette.bad), (lost[index], palette.text)])
            return
        case = int(self._order[index])
        if self._solved is not None:
            row.write(0, 0, *(("✓", palette.text) if self._solved[case] else ("✕", palette.bad)))
        row.write(2, 0, self._caption(case, row.width - 9), palette.text, row.width - 9)
        row.write_right(
            row.width, 0, percent(subject.inspection.cover[case]) if subject.inspection else "", palette.muted
        )

    def _caption(self, index: int, room: int) -> str:
        """Its inputs, or their values alone. Where the first case's would be cut, each has its number and answer."""
        first, case = self.subject.feed.problem.case(0), self.subject.feed.problem.case(index)
        if len(case.inputs) <= room:
            return case.inputs
        if len(_values_alone(first.inputs)) > room and case.answer:
            return f"#{index + 1} → {case.answer}"
        return _values_alone(case.inputs)


def _values_alone(inputs: str) -> str:
    """Bits run together."""
    values = re.sub(r"[^\s=]+=", "", inputs)
    return values.replace(" ", "") if re.fullmatch(r"[01]( [01])*", values) else values


class DetailPanel(InspectorPanel):
    TITLE = "Detail"
    GUIDE = (
        "Raw fitness is the weight of the cases that a niche gets right. Shared fitness splits that weight among "
        "all who get it right. Both are on the full list of cases, and are also given against the population's mean: "
        "above 1, the niche would grow under that treatment. The weights add up to 1, or for species to a point for "
        "each individual, as in Who gets paid. A program's size counts the nodes of its derivation tree, which are "
        "more than its symbols. Select this panel to lay out and scroll a long program."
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
        return self.remarks(f"{counted(self._hidden, 'more line')} below" if self._hidden > 0 else "")

    def draw(self, canvas: Canvas) -> None:
        subject, niche, palette = self.subject, self.subject.niche, canvas.palette
        facts, program = {}, ""
        if subject.on_cases and subject.inspection:
            facts = self._case_facts(subject.inspection)
        elif niche:
            facts, program = self._niche_facts(niche), subject.member
        lines: list[list[Span]] = [
            [(f"{'' if row else label:<{LABEL_WIDTH}}", palette.muted), (line, palette.text)]
            for label, text in facts.items()
            for row, line in enumerate(wrapped(text, canvas.width - LABEL_WIDTH, 200))
        ]
        if program:
            texts = laid_out(program, canvas.width)
            if len(lines) + len(texts) > canvas.height and not self.has_focus:
                texts = wrapped(program, canvas.width, len(texts))
            for text in texts:
                lines.append(highlighted(text, palette) if is_program(program) else [(text, palette.text)])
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
        if about.guild:
            facts["in the guild"] = about.guild
        points = subject.scene.frame.population if subject.scene.outline.species else 1
        if about.error is None:
            facts["raw fitness"] = _against(about.raw_fitness, subject.inspection.mean_raw_fitness, points)
        else:
            scene = subject.scene
            median = scene.error_text(scene.frame.median_error or 0)
            facts["error"] = f"{scene.error_text(about.error)} (the median is {median})"
        facts["shared fitness"] = _against(about.shared_fitness, subject.inspection.mean_shared_fitness, points)
        facts |= self._hit_facts(about) if about.error is None else self._worst_group(about)
        if subject.member:
            size_text = f" ({counted(about.size, subject.scene.outline.size_unit)})" if about.size else ""
            facts["smallest member"] = f"below{size_text}"
        return facts

    def _hit_facts(self, about: NicheDetails) -> dict[str, str]:
        solved, lanes = self.subject.solves(about), self.subject.feed.problem.lanes()
        facts = {"solves": f"{solved.sum():,} of {counted(len(solved), 'case')}"}
        wrong = {name: int((~solved[cases]).sum()) for name, cases in lanes.items()}
        if missed := [
            f"{count:,} of {name}" if len(lanes[name]) > 1 else name for name, count in wrong.items() if count
        ]:
            facts["misses"] = ", ".join(missed)
        return facts

    def _worst_group(self, about: NicheDetails) -> dict[str, str]:
        errors = np.array([np.inf if error is None else error for error in about.errors])
        means = {name: errors[cases].mean() for name, cases in self.subject.feed.problem.lanes().items() if len(cases)}
        worst = max(means, key=means.__getitem__)
        label = "worst targets" if self.subject.scene.outline.has_formula else "worst group"
        return {label: f"{worst}, error {figure(means[worst])}"}

    def _results_on(self, case: int) -> dict[str, str]:
        subject, frame = self.subject, self.subject.scene.frame
        if not frame.graded:
            solvers = [n for n in frame.niches if (about := subject.about(n)) and subject.solves(about)[case]]
            return {"solved by": ", ".join(n.label or n.id for n in solvers) or "none of the listed niches"}
        if not (about := subject.about(subject.niche)):
            return {}
        columns = {"niche predicts": about.predicted, "niche's error": about.errors}
        values = {name: column[case] for name, column in columns.items() if column}
        return {name: "nothing finite" if value is None else f"{value:.6g}" for name, value in values.items()}

    def _case_facts(self, inspection: Inspection) -> dict[str, str]:
        subject = self.subject
        index = int(subject.case_order[min(subject.case_row, len(inspection.cover) - 1)])
        case, scene = subject.feed.problem.case(index), subject.scene
        species, about = bool(scene.outline.species), "about " if scene.frame.approximate else ""
        return {
            "case": f"{index + 1:,} of {len(inspection.cover):,}",
            **({"resource": case.inputs} if species else {"inputs": case.inputs, "expected answer": case.answer}),
            "cover": f"{percent(inspection.cover[index])}, "
            f"and {about}{percent(inspection.equilibrium_cover[index])} at equilibrium",
            "group": ", ".join(name for name, members in subject.feed.problem.lanes().items() if index in members),
            **self._results_on(index),
        }

    def action_roll(self, lines: int) -> None:
        self.first += lines
        self.refresh()

    def on_mouse_scroll_up(self) -> None:
        self.action_roll(-2)

    def on_mouse_scroll_down(self) -> None:
        self.action_roll(2)


def _against(fitness: float | None, mean: float, points: int) -> str:
    """`points` is what all the cases are worth together."""
    if fitness is None:
        return "none: it has no members"
    return f"{fitness * points:.4g}" + (f" ({fitness / mean:.2f} × the mean)" if mean else "")


class OverTime(InspectorPanel):
    def draw_series(self, canvas: Canvas, series: Series, top: int, height: int, *, shares: bool = False) -> None:
        scene = self.subject.scene
        graph = Graph("", "", "", [series], "percent" if shares else "number", span=scene.view)
        canvas.write_spans(0, top, readout(canvas.theme, graph, scene.cursor, canvas.width))
        chart = draw_lines(canvas, graph, area=Region(0, top + 1, canvas.width, height - 1))
        chart.rule(scene.cursor, "│", canvas.palette.text)
        for generation, _ in scene.marks:
            chart.rule(generation, "┊", canvas.palette.muted)


class SharePanel(OverTime):
    TITLE = "Share over time"
    GUIDE = (
        "The selected niche's share of the population. Up to the cursor the engine rebuilds it in full, which may "
        "take a moment. Until then, after the cursor, and for runs recorded by other programs, there are gaps wherever "
        "the niche was too small to be listed."
    )

    def draw(self, canvas: Canvas) -> None:
        scene, niche = self.subject.scene, self.subject.niche
        if not niche:
            return
        x, shares = scene.x, scene.follow(niche.id)
        if (details := self.subject.about(niche)) and details.history:
            later = x > scene.cursor
            x, shares = np.append(np.arange(scene.cursor + 1), x[later]), np.append(details.history, shares[later])
        hue = scene.history.hues.get(niche.id, Role.OBSERVED)
        self.draw_series(canvas, Series("share", x, shares, hue), 0, canvas.height, shares=True)


class BloatPanel(OverTime):
    TITLE = "Mean program"
    GUIDE = (
        "The mean size, in nodes of the derivation tree, and the mean depth. Growth that buys no accuracy is called "
        "bloat; McKay asked whether sharing changes it, and found the depths nearly the same."
    )

    def draw(self, canvas: Canvas) -> None:
        scene, half = self.subject.scene, canvas.height // 2
        for name, top, height in (("size", 0, half), ("depth", half, canvas.height - half)):
            self.draw_series(canvas, Series(name, scene.x, scene.samples[f"mean_{name}"], Role.OBSERVED), top, height)
