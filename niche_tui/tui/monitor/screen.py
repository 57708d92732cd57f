"""The monitor's layout, and the keys that steer, branch and restart its run."""

from typing import ClassVar

import msgspec
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from niche_tui.common.errors import Failure
from niche_tui.common.records import Values
from niche_tui.common.text import plain
from niche_tui.engine.messages import Order, Start, Step, Warm
from niche_tui.engine.resuming import order_from_key
from niche_tui.treatments import TREATMENTS
from niche_tui.tui import scrubber
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.drawing.canvas import Ink
from niche_tui.tui.engine_link import LiveFeed
from niche_tui.tui.feeds import Feed
from niche_tui.tui.monitor.cover import CoverPanel
from niche_tui.tui.monitor.error import ErrorPanel
from niche_tui.tui.monitor.facts import run_facts
from niche_tui.tui.monitor.niches import NichesPanel
from niche_tui.tui.monitor.now import NowPanel
from niche_tui.tui.monitor.variance import VariancePanel
from niche_tui.tui.playhead import Playhead
from niche_tui.tui.timed import TimedScreen


class MonitorScreen(TimedScreen):
    GUIDE = (
        "A population is judged on a list of cases. Individuals that get exactly the same cases right form a niche. "
        "Raw fitness rewards whoever gets most right, so one niche tends to take over. Sharing splits each case's "
        "reward among all who get it right, so a rare skill pays well and several niches can live side by side. "
        "Switch the treatment with the number keys and watch what happens."
    )
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012 - Textual declares it per instance
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(n), f"switch('{name}')", f"Switch to {name}. {TREATMENTS[name].SUMMARY}")
            for n, name in enumerate(TREATMENTS, 1)
        ),
        Binding("s", "settings", "Change settings from the next generation on"),
        Binding("b", "branch", "Branch: continue from the cursor under another treatment", priority=True),
        Binding("v", "race", "Race every treatment from the cursor"),
        Binding("e", "extend", "Extend a run that has ended"),
        Binding("i", "inspect", "Inspect niches and cases at the cursor"),
        Binding("r", "restart(False)", "Restart from generation 0, with the first settings and the same seed"),
        Binding("R", "restart(True)", "Restart with a new seed"),
    ]

    def __init__(self, feed: Feed, speed: float | None, *, borrowed: bool = False) -> None:
        """Leaving the screen stops its run, unless that is `borrowed` from the screen below."""
        super().__init__([feed], speed)
        self._borrowed = feed if borrowed else None
        self._coming: LiveFeed | None = None  # a branch or restart, shown once it has a new frame
        self._parents: list[Playhead] = []  # where each branch was made, to go back to
        self._pending: Values = {}
        self._reported: Failure | None = None
        self.set_class(feed.timeline.header.outline.has_rules, "-rules")

    @property
    def feed(self) -> Feed:
        return self.playhead.feeds[0]

    def panels(self) -> ComposeResult:
        yield Horizontal(NichesPanel(), NowPanel(), classes="row")
        yield Horizontal(VariancePanel(), CoverPanel(), ErrorPanel(), classes="row", id="lower")

    def foot(self) -> ComposeResult:
        yield scrubber.Scrubber()

    def guides(self) -> dict[str, str]:
        outline = self.feed.timeline.header.outline
        return (
            {plain(outline.name): plain(f"{outline.description} {outline.reading}".strip())}
            | super().guides()
            | {"Timeline": scrubber.GUIDE}
        )

    def on_mount(self) -> None:
        if reading := self.feed.timeline.header.outline.reading:  # it must never pass unseen
            self.niche_app.tell(reading, seconds=6)
        if not isinstance(self.feed, LiveFeed) and not self.feed.timeline.header.outline.outside:
            self.set_timer(0.5, lambda: self.niche_app.engine.send(Warm(self.feed.timeline.header)))

    def on_screen_resume(self) -> None:
        if isinstance(self.feed, LiveFeed):
            self.niche_app.watched = self.feed

    def on_resize(self) -> None:
        """The lower row takes about half, but a height that the lanes of cover divide."""
        lanes, half = max(1, len(self.feed.timeline.header.outline.groups)), (self.size.height - 4) / 2
        fitted = lanes * round((half - 2) / lanes) + 2
        self.query_one("#lower").styles.height = fitted if abs(fitted - half) <= half / 4 else "1fr"

    def on_unmount(self) -> None:
        self._release(self.feed, self._coming, *self.playhead.companions)

    def _release(self, *feeds: Feed | None) -> None:
        for feed in feeds:
            if feed and feed is not self._borrowed:
                feed.stop()

    def facts(self) -> list[Fact]:
        look, position = self.niche_app.look, self.position()
        if self.feed.failure:
            position[1] = Fact([("■ failed: " + str(self.feed.failure), Ink(look.palette.bad, bold=True))])
            return position
        if self._coming:
            position[1] = Fact([("rebuilding…", look.palette.series[1])])
        return run_facts(self.scenes[0], position, self._pending, look)

    def hints(self) -> list[Hint]:
        timeline, look = self.feed.timeline, self.niche_app.look
        current = self._pending.get("treatment", timeline.tally.last and timeline.tally.last.treatment)
        switches = [
            Hint(str(number), name, f"switch('{name}')", look.treatment(name) if name == current else None)
            for number, name in enumerate(TREATMENTS, 1)
        ]
        return [
            *switches,
            *super().hints(),
            Hint("b", "branch", "branch"),
            Hint("v", "race", "race"),
            Hint("i", "inspect", "inspect"),
            Hint("e", "extend", "extend"),
            Hint("f", "fill", "fill"),
            Hint("s", "settings", "settings"),
            Hint("r", "restart", "restart(False)"),
            Hint("n", "next event", "event(1)"),
            Hint("z x", "zoom", "zoom(0.5)"),
            Hint("t", "theme", "app.swap_theme"),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        timeline = self.feed.timeline
        ours = not timeline.header.outline.outside and len(timeline) > 0
        allowed = {
            "switch": self.feed.steerable,
            "settings": self.feed.steerable and ours,
            "branch": ours,
            "race": ours,
            "restart": ours,
            "extend": ours and not self.feed.live,
            "inspect": len(timeline) > 0,
            "back": bool(self._parents) or super().check_action("back", ()),
        }
        return allowed.get(action, super().check_action(action, parameters))

    def polled(self) -> None:
        feed, coming = self.feed, self._coming
        if coming and coming.under_way:
            self._show(coming)
        elif coming and coming.failure:
            self._coming = None
            self.niche_app.tell(str(coming.failure), bad=True)
            self.redraw()
        elif feed.failure is not self._reported and feed.failure:
            self._reported = feed.failure
            if len(feed.timeline):
                self.niche_app.tell(str(feed.failure), bad=True)
            else:
                self.niche_app.give_up(feed.failure)
        if self._pending and (not feed.live or self._pending.items() <= self._settings().items()):
            self._pending = {}

    def _settings(self) -> Values:
        return self.feed.timeline.settings_at(len(self.feed.timeline))

    def _steer(self, changes: Values) -> None:
        self._pending |= changes
        self.feed.steer(changes)
        self.redraw()

    def action_switch(self, treatment: str) -> None:
        self._steer({"treatment": treatment})

    def action_settings(self) -> None:
        from niche_tui.problems.settings import settle
        from niche_tui.tui.dialogs.form import Form

        def accept(typed: dict[str, str]) -> None:
            settings = settle(self.feed.problem, self._settings() | self._pending | typed)
            if typed and self.feed.steerable:
                self._steer({key: getattr(settings, key) for key in typed})
                self.niche_app.engine.send(Step())  # so that the overlay moves now, even in a pause

        values = {key: (self._settings() | self._pending).get(key) for key in self.feed.timeline.header.outline.tunable}
        self.app.push_screen(Form("Change settings", "The change is recorded, like a switch.", values, accept))

    def action_branch(self) -> None:
        from niche_tui.tui.dialogs.branch import BranchDialog

        timeline, at = self.feed.timeline, self.playhead.cursor
        self.app.push_screen(
            BranchDialog(at, timeline[at].treatment, lambda name: self._open(order_from_key(timeline, at, name)))
        )

    def action_extend(self) -> None:
        self._open(order_from_key(self.feed.timeline, self.playhead.head, None))

    def action_restart(self, reseed: bool) -> None:
        header = self.feed.timeline.header
        settings = header.settings | ({"seed": None} if reseed else {})  # the engine draws one
        plan = self.feed.order.plan if isinstance(self.feed, LiveFeed) and isinstance(self.feed.order, Start) else []
        self._open(Start(msgspec.structs.replace(header, settings=settings, parent=None), plan))

    def action_race(self) -> None:
        from niche_tui.tui.race import RaceScreen

        timeline, at, engine = self.feed.timeline, self.playhead.cursor, self.niche_app.engine
        feeds: list[Feed] = [engine.open(order_from_key(timeline, at, name), timeline) for name in TREATMENTS]
        self.app.push_screen(RaceScreen(feeds, self.playhead.speed))

    def action_inspect(self) -> None:
        from niche_tui.tui.inspector.screen import InspectorScreen

        self.app.push_screen(InspectorScreen(self.feed, self.playhead.cursor))

    def _open(self, order: Order) -> None:
        self._release(self._coming)
        self._coming = self.niche_app.engine.open(order, None if isinstance(order, Start) else self.feed.timeline)
        self.redraw()

    def _show(self, feed: LiveFeed) -> None:
        """A branch's parent runs on beside it, so that its trace has a future to compare with."""
        before, playhead = self.playhead, Playhead(self.niche_app.engine, [feed], self.playhead.speed)
        self._release(*before.companions, *(() if feed.parent else before.feeds))
        self._parents = [*self._parents, before] if feed.parent else []
        playhead.companions, playhead.cursor = before.feeds if feed.parent else [], playhead.head
        self._watch(playhead)

    def action_back(self) -> None:
        if self._parents:
            self._release(self.feed, self._coming)
            self._watch(self._parents.pop())
        else:
            super().action_back()

    def _watch(self, playhead: Playhead) -> None:
        self.playhead, self._coming, self._pending = playhead, None, {}
        playhead.set_pace()
        self.on_screen_resume()
        self.redraw()
