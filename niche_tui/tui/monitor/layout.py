"""Which panels the monitor has for a problem, and their sizes."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from niche_tui.common.records import MAX_NICHES
from niche_tui.tui.feeds import Feed
from niche_tui.tui.monitor.charts import CoverPanel, ErrorPanel, NichesPanel, VariancePanel
from niche_tui.tui.monitor.figures import FormulaPanel, MetricsPanel
from niche_tui.tui.monitor.now import NowPanel
from niche_tui.tui.monitor.pay import PayPanel
from niche_tui.tui.monitor.story import Story
from niche_tui.tui.monitor.without_cases import (
    DistancePanel,
    FitnessPanel,
    LandscapePanel,
    NicheCountPanel,
    RegionsPanel,
)
from niche_tui.tui.scrubber import Scrubber
from niche_tui.tui.timed import TimedScreen


class MonitorLayout(TimedScreen):
    def __init__(self, feed: Feed, speed: float | None) -> None:
        super().__init__([feed], speed)
        self._outline = feed.timeline.header.outline
        self._metrics = 0  # how many the layout has room for

    @property
    def feed(self) -> Feed:
        return self.playhead.feeds[0]

    def foot(self) -> ComposeResult:
        yield Scrubber()

    def panels(self) -> ComposeResult:
        """Two columns. The panels that follow the first in each are sized in `on_resize`."""
        if not self._outline.offers.cases:
            yield from self._panels_without_cases()
            return
        left: list[Widget]
        right: list[Widget]
        if self._shows_pay:
            self.add_class("-species")
            left, right = [PayPanel(id="below")], [VariancePanel(), ErrorPanel(), CoverPanel()]
        elif self._outline.has_rules:
            self.add_class("-rules")
            left, right = [Horizontal(VariancePanel(), CoverPanel(), id="below")], [ErrorPanel()]
        else:
            left, right = [Horizontal(VariancePanel(), ErrorPanel(), id="below")], [CoverPanel()]
            if self._outline.has_formula or self._outline.outside:
                right.insert(0, FormulaPanel(id="extra") if self._outline.has_formula else MetricsPanel(id="extra"))
        yield Story()
        with Horizontal(classes="row"):
            yield Vertical(NichesPanel(), *left, id="left")
            yield Vertical(NowPanel(), *right, id="right")

    def _panels_without_cases(self) -> ComposeResult:
        """A profile needs the screen's width, and a map its height."""
        landscape = self._outline.landscape
        yield Story()
        if not landscape:
            left = Vertical(NichesPanel(), Horizontal(DistancePanel(), NicheCountPanel(), id="below"), id="left")
            yield Horizontal(left, Vertical(RegionsPanel(), FitnessPanel(), id="right"), classes="row")
            return
        details = Horizontal(FitnessPanel(), DistancePanel(), id="details")
        if len(landscape.variables) == 1:
            self.add_class("-profile")
            yield LandscapePanel()
            yield Horizontal(NichesPanel(), RegionsPanel(), details, id="below")
        else:
            right = Vertical(RegionsPanel(), NichesPanel(), details, id="right")
            yield Horizontal(LandscapePanel(), right, classes="row")

    def _fit_without_cases(self, rows: int) -> None:
        landscape, width, now = self._outline.landscape, self.size.width, self.query_one(RegionsPanel)
        if not landscape:
            self.query_one("#below").styles.height = rows * 2 // 5
            now.styles.height = min(max(rows * 2 // 5, 7), MAX_NICHES + 3)
            return
        listed = min(len(landscape.peaks), MAX_NICHES + 1) + 2
        if len(landscape.variables) == 1:
            self.query_one("#below").styles.height = min(max(rows // 3, listed), rows * 2 // 5)
            self.query_one("#details").display = width >= 140
        else:
            self.query_one(LandscapePanel).styles.width = min(2 * rows + 4, width * 3 // 5)
            now.styles.height = min(listed, rows * 2 // 5)
            self.query_one("#details").display = rows >= 26

    @property
    def _shows_pay(self) -> bool:
        """It needs every species' share."""
        return 0 < len(self._outline.species) <= MAX_NICHES

    def on_resize(self) -> None:
        outline = self._outline
        rows, lanes = self.size.height - (6 if self.size.height < 30 else 7), max(1, len(outline.groups))
        if not outline.offers.cases:
            self._fit_without_cases(rows)
            return
        cover, below = self.query_one(CoverPanel), rows * 2 // 5
        if self._shows_pay:
            below = min(max(outline.cases, len(outline.species)) + 3, rows * 5 // 9)
            now = len(outline.species) + (5 if len(outline.species) == 2 else 2)
            self.query_one(NowPanel).styles.height = min(now, rows // 2)
            cover.styles.height = lanes * max(1, min((rows - now - 28) // lanes, 4)) + 2
            cover.display = rows - now - lanes - 2 >= 12  # the users of each resource are in the pay table too
        elif outline.has_rules:
            below = min(max(below, lanes + 2), rows * 5 // 9)
            self.query_one(NowPanel).styles.height = min(max(rows * 2 // 5, 6), MAX_NICHES + 3)
        else:
            extra = self._size_extra(rows)
            lane = max(1, min((rows - extra - MAX_NICHES - 4) // lanes, (rows * 3 // 5 - 2) // lanes, 4))
            cover.styles.height = min(lanes * lane + 2, rows * 3 // 5, rows - extra - 5)
            cover.display = not outline.has_formula or rows - extra - lanes >= 10
        self.query_one("#below").styles.height = below

    def _size_extra(self, rows: int) -> int:
        """The rows that the formula or the metrics take, if there are any."""
        self._metrics, height = len(self.feed.timeline.tally.metrics), 0
        if self._outline.has_formula:
            height = max(rows // 3, 9)
        elif self._metrics:
            height = 2 + (min(self._metrics, 2) if rows < 30 else min(self._metrics * 6, rows // 3 - 2))
        for panel in self.query("#extra"):
            panel.styles.height, panel.display = height, height > 0
        return height

    def redraw(self) -> None:
        if len(self.feed.timeline.tally.metrics) != self._metrics and self.query("#extra"):
            self.on_resize()
        super().redraw()
