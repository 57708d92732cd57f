"""The inspector's layout and keys."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from niche_tui.engine.messages import Inspect, Report
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.dialogs.user_code import with_code
from niche_tui.tui.drawing.canvas import Ink
from niche_tui.tui.feeds import Feed
from niche_tui.tui.inspector.panels import BloatPanel, CaseList, DetailPanel, NicheList, SharePanel
from niche_tui.tui.inspector.scatter import BestScatter, NicheScatter
from niche_tui.tui.inspector.subject import Subject
from niche_tui.tui.inspector.without_cases import NeighboursPanel, RegionDetail, RegionList
from niche_tui.tui.monitor.story import run_facts


class InspectorScreen(BaseScreen):
    AUTO_FOCUS = "NicheList"
    GUIDE = (
        "One generation, close up. Frames store only a summary, so the engine rebuilds the population by running its "
        "history again. A live run goes on meanwhile."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "Inspect the next generation"),
        Binding("left", "step(-1)", "Inspect the previous generation"),
        Binding("y", "copy", "Copy the selected niche's smallest or best member"),
        Binding("l", "load", "Run the problem's code, for what the session does not store"),
        Binding("o", "order", "Order the cases by cover, or as the problem lists them"),
        Binding("i", "back", show=False),
    ]

    def __init__(self, feed: Feed, generation: int) -> None:
        super().__init__()
        self.subject = Subject(feed, generation)
        self.niches, self.cases, self._detail = (
            NicheList(self.subject),
            CaseList(self.subject),
            DetailPanel(self.subject),
        )
        self._has_cases = self.subject.scene.outline.offers.cases
        if not self._has_cases:
            self.niches, self._detail = RegionList(self.subject), RegionDetail(self.subject)
        self._ticket = 0
        self.set_class(self.subject.scene.outline.has_rules, "-rules")

    def panels(self) -> ComposeResult:
        with Horizontal(classes="row"):
            yield Vertical(self.niches, self.cases if self._has_cases else NeighboursPanel(self.subject), id="lists")
            with Vertical(id="details"):
                yield self._detail
                with Horizontal(id="charts"):
                    if self.subject.scene.outline.has_formula:  # whose niches last too briefly to have a history
                        yield NicheScatter(self.subject)
                        yield BestScatter(self.subject)
                    else:
                        yield SharePanel(self.subject)
                    if self.subject.scene.frame.mean_depth is not None:
                        yield BloatPanel(self.subject)

    def facts(self) -> list[Fact]:
        theme = self.niche_app.chart_theme
        where = Fact(
            [
                ("inspecting gen ", theme.palette.muted),
                (f"{self.subject.scene.cursor:,}", Ink(theme.palette.text, bold=True)),
            ]
        )
        return run_facts(self.subject.scene, [where], {}, theme)

    def hints(self) -> list[Hint]:
        return [
            Hint("↑↓", "choose", "turn(1)"),
            Hint("tab", "panel", "turn(1)"),
            Hint("←→", "generation", "step(1)"),
            Hint("o", "order", "order") if self.subject.on_cases else Hint("y", "copy", "copy"),
            Hint("f", "fill", "fill"),
        ]

    def on_mount(self) -> None:
        self._ask()

    def on_resize(self) -> None:
        """Beside the plots of a formula, the mean program needs a wide screen."""
        if self.subject.scene.outline.has_formula:
            self.query_one(BloatPanel).display = self.size.width >= 180
            self.query_one("#charts").styles.height = "3fr"

    def on_unmount(self) -> None:
        self.niche_app.engine.drop(self._ticket)

    def _ask(self) -> None:
        """The monitor below keeps polling the engine, and so delivers the answers. The first may lack the histories."""
        subject, engine = self.subject, self.niche_app.engine
        engine.drop(self._ticket)
        if subject.scene.outline.outside:
            subject.lack = "An outside program's session does not store this."
        elif engine.lacks_code(subject.feed.timeline.header):
            subject.lack = f"Press l to run {subject.scene.outline.code} for this."
        else:
            subject.lack = "Asking the engine…"
            self._ticket = engine.ask(Inspect(str(subject.feed.timeline.path), subject.scene.cursor), self._answered)
        self.redraw()

    def _answered(self, report: Report) -> None:
        if report.progress:
            self.subject.lack = f"Evaluated {report.progress[0]:,} of {report.progress[1]:,}…"
        else:
            self.subject.inspection, self.subject.lack = report.inspection, report.error or ""
        self.redraw()

    def on_list_panel_moved(self) -> None:
        self.subject.niche_row, self.subject.case_row = self.niches.selected, self.cases.selected
        self._detail.first = 0
        self.redraw()

    def on_descendant_focus(self) -> None:
        if self.focused in (self.niches, self.cases):
            self.subject.on_cases = self.focused is self.cases
        self.redraw()

    def action_step(self, generations: int) -> None:
        chosen, generation = self.subject.niche, self.subject.scene.cursor + generations
        if 0 <= generation < len(self.subject.feed.timeline):
            self.subject.move_to(generation)
            ids = [niche.id for niche in self.subject.scene.frame.niches]
            self.niches.selected = self.subject.niche_row = ids.index(chosen.id) if chosen and chosen.id in ids else 0
            self._ask()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "order":
            return self._has_cases and not self.subject.scene.outline.outside
        if action == "copy":
            return bool(self.subject.member)
        if action == "load":
            return self.niche_app.engine.lacks_code(self.subject.feed.timeline.header)
        return super().check_action(action, parameters)

    def action_load(self) -> None:
        with_code(self.niche_app, self.subject.feed.timeline.header, self._ask)

    def action_order(self) -> None:
        self.subject.by_cover = not self.subject.by_cover
        self.cases.select(0)

    def action_copy(self) -> None:
        self.niche_app.copy(self.subject.member)
