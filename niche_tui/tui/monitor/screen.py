"""The monitor's keys, which steer, branch and restart its run."""

from collections.abc import Mapping
from typing import ClassVar

import msgspec
from textual.binding import Binding, BindingType

from niche_tui.common.errors import Failure, InputError
from niche_tui.common.records import Values
from niche_tui.common.text import plain
from niche_tui.engine.messages import Order, Start, Step, Warm
from niche_tui.engine.resuming import order_from_key
from niche_tui.sessions.descent import objection
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import WithinRadius
from niche_tui.tui import scrubber
from niche_tui.tui.bars import Fact, Hint, key_ranges
from niche_tui.tui.dialogs.user_code import show_failure, with_code
from niche_tui.tui.drawing.canvas import Ink
from niche_tui.tui.engine_link import LiveFeed
from niche_tui.tui.feeds import Feed
from niche_tui.tui.monitor.layout import MonitorLayout
from niche_tui.tui.monitor.story import run_facts
from niche_tui.tui.nudging import STEPS, TWO_NICHE_KEYS, next_step
from niche_tui.tui.playhead import Playhead
from niche_tui.tui.treatment_keys import treatment_keys

ALL_TREATMENTS_WIDTH = 110  # the columns from which the footer names every treatment
WITHOUT_CASES = (
    "Each individual has one fitness. Under raw, the fittest take over, and the population gathers in one place. The "
    "other treatments make an individual compete mostly with those near it, so that several niches can live side by "
    "side. Switch the treatment with the number keys and watch what happens."
)


class MonitorScreen(MonitorLayout):
    GUIDE = (
        "A population is judged on a list of cases. Individuals that get exactly the same cases right form a niche. "
        "Raw fitness rewards whoever gets most right, so one niche tends to take over. Sharing splits each case's "
        "reward among all who get it right, so a rare skill pays well and several niches can live side by side. "
        "Switch the treatment with the number keys and watch what happens."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "take_advice", "Make the change of setting that the narrator offers"),
        *TWO_NICHE_KEYS,
        Binding("right_square_bracket", "nudge('radius', 1)", "Widen the radius", key_display="]"),
        Binding("left_square_bracket", "nudge('radius', -1)", "Narrow the radius", key_display="["),
        Binding("s", "settings", "Change settings from the next generation on"),
        Binding("b", "branch", "Branch: continue from the cursor under another treatment", priority=True),
        Binding("v", "race", "Race every treatment from the cursor"),
        Binding("m", "futures", "Many futures: how often each treatment succeeds from the cursor"),
        Binding("e", "extend", "Extend a run that has ended"),
        Binding("i", "inspect", "Inspect niches and cases at the cursor"),
        Binding("a", "ancestry", "Trace the ancestry of the best individual at the cursor"),
        Binding("r", "restart(False)", "Restart from generation 0, with the first settings and the same seed"),
        Binding("R", "restart(True)", "Restart with a new seed"),
    ]

    def __init__(self, feed: Feed, speed: float | None, *, borrowed: bool = False) -> None:
        """Leaving the screen stops its run, unless that is `borrowed` from the screen below."""
        super().__init__(feed, speed)
        self._borrowed = feed if borrowed else None
        self._coming: LiveFeed | None = None  # a branch or restart, shown once it has a new frame
        self._parents: list[Playhead] = []  # where each branch was made, to go back to
        self._pending: Values = {}
        self._reported: Failure | None = None
        if not self._outline.offers.cases:
            self.GUIDE = WITHOUT_CASES
        self._keys = treatment_keys(self._outline)
        for name, key in self._keys.items():
            if key:
                self.bind_key(key, f"switch({name!r})", f"Switch to {name}. {TREATMENTS[name].SUMMARY}")

    def guides(self) -> dict[str, str]:
        outline = self.feed.timeline.header.outline
        return (
            {plain(outline.name): plain(f"{outline.description} {outline.reading}".strip())}
            | super().guides()
            | {"Timeline": scrubber.GUIDE}
        )

    def on_mount(self) -> None:
        if not (isinstance(self.feed, LiveFeed) or self._outline.outside or self._outline.code):
            self.set_timer(0.5, lambda: self.niche_app.engine.send(Warm(self.feed.timeline.header)))

    def on_screen_resume(self) -> None:
        if isinstance(self.feed, LiveFeed):
            self.niche_app.watched = self.feed

    def on_unmount(self) -> None:
        self._release(self.feed, self._coming, *self.playhead.companions)

    def _release(self, *feeds: Feed | None) -> None:
        for feed in feeds:
            if feed and feed is not self._borrowed:
                feed.stop()

    def facts(self) -> list[Fact]:
        theme, position = self.niche_app.chart_theme, self.position()
        if self.feed.failure:
            position[1] = Fact([("■ failed: " + str(self.feed.failure), Ink(theme.palette.bad, bold=True))])
            return position
        if self._coming:
            position[1] = Fact([("rebuilding…", theme.palette.text)])
        return run_facts(self.scenes[0], position, self._pending, theme)

    def _switches(self) -> list[Hint]:
        """A narrow screen names the first two treatments, the one in force and the one advised. Help has the others."""
        timeline = self.feed.timeline
        current = self._pending.get("treatment", timeline.tally.last and timeline.tally.last.treatment)
        if not self.feed.steerable:
            current = self.scenes[0].frame.treatment if len(timeline) else None
        switches = [Hint(key, name, f"switch({name!r})", name == current) for name, key in self._keys.items() if key]
        advised = self.scenes[0].note.advice if len(self.scenes[0].timeline) else None
        others = [hint for hint in switches[2:] if hint.label not in (current, advised)]
        if self.size.width >= ALL_TREATMENTS_WIDTH or len(others) < 2 or not self.check_action("switch", ()):
            return switches
        named = [hint for hint in switches if hint not in others]
        return [*named, Hint(key_ranges(hint.key for hint in others), "others", "help")]

    def hints(self) -> list[Hint]:
        *playing, step, speed = super().hints()
        in_the_past = self.playhead.cursor < self.playhead.head and not self.playhead.following
        return [
            *self._switches(),
            *playing,
            speed if self.playhead.playing else step._replace(label=step.label.ljust(len(speed.label))),
            Hint("b", "branch", "branch"),
            Hint("v", "race", "race"),
            Hint("m", "futures", "futures"),
            Hint("i", "inspect", "inspect"),
            Hint("a", "ancestry", "ancestry"),
            Hint("s", "settings", "settings"),
            *([Hint("[]", "radius", "nudge('radius', 1)")] if "radius" in self._nudged() else []),
            Hint("e", "extend", "extend"),
            *([Hint("n p", "events", "event(1)")] if in_the_past else []),
            Hint("f", "fill", "fill"),
            Hint("r", "restart", "restart(False)"),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        timeline = self.feed.timeline
        ours = not timeline.header.outline.outside and len(timeline) > 0
        nudged = self._nudged() & set(parameters) if parameters else self._nudged()
        allowed = {
            "switch": self.feed.steerable or (ours and not self.feed.live),
            "take_advice": self.feed.steerable and ours and bool(self._advised()),
            "nudge": self.feed.steerable and ours and bool(nudged),
            "settings": self.feed.steerable and ours,
            "branch": ours,
            "race": ours,
            "futures": ours,
            "restart": ours,
            "extend": ours and not self.feed.live,
            "inspect": len(timeline) > 0,
            "ancestry": ours and not objection(timeline.header.outline),
            "back": bool(self._parents) or super().check_action("back", ()),
        }
        return allowed.get(action, super().check_action(action, parameters))

    def _nudged(self) -> set[str]:
        """The settings that have keys of their own here."""
        if "fitness_ratio" in self._outline.tunable:
            return {"fitness_ratio", "overlap"}
        return {"radius"} & set(self._own_settings())

    def _own_settings(self) -> list[str]:
        """Those of the treatment in force. A landscape's theory follows the radius under any treatment."""
        settings = self._settings() | self._pending
        treatment = TREATMENTS.get(str(settings.get("treatment")))
        keys = ["radius"] if self._outline.landscape else []
        if treatment:
            keys += [key for key in treatment.__struct_fields__ if key not in (*keys, *treatment.WHILE_CHOSEN)]
        return [key for key in keys if key == "radius" or settings.get(key) is not None]

    def polled(self) -> None:
        feed, coming = self.feed, self._coming
        if coming and coming.under_way:
            self._show(coming)
        elif coming and coming.failure:
            self._coming = None
            show_failure(self.niche_app, coming.failure)
            self.redraw()
        elif feed.failure is not self._reported and feed.failure:
            self._reported = feed.failure
            if len(feed.timeline):
                show_failure(self.niche_app, feed.failure)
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

    def _advised(self) -> Values:
        scene = self.scenes[0]
        return (scene.note.setting or {}) if len(scene.timeline) else {}

    def action_switch(self, treatment: str) -> None:
        """A run that has ended branches from the cursor instead."""
        if self.feed.steerable:
            self._steer({"treatment": treatment})
        else:
            self._open(order_from_key(self.feed.timeline, self.playhead.cursor, treatment))

    def _change_settings(self, typed: Mapping[str, object]) -> None:
        """Raises InputError if the problem does not allow them."""
        from niche_tui.problems.settings import settle

        settings = settle(self.feed.problem, {**self._settings(), **self._pending, **typed})
        if typed and self.feed.steerable:
            self._steer({key: getattr(settings, key) for key in typed})
            self.niche_app.engine.send(Step())  # so that the overlay moves now, even in a pause

    def action_take_advice(self) -> None:
        self._try_settings(self._advised())

    def action_nudge(self, key: str, direction: int) -> None:
        settings = self._settings() | self._pending
        value = float(settings[key] or 0)
        if (
            key == "radius"
            and not value
            and issubclass(treatment := TREATMENTS[str(settings["treatment"])], WithinRadius)
        ):
            value = treatment.RADIUS_ON_HITS
        if (step := next_step(STEPS[key], value, direction)) != value:
            self._try_settings({key: step})

    def _try_settings(self, changes: Values) -> None:
        try:
            self._change_settings(changes)
        except InputError as error:
            self.niche_app.tell(str(error), seconds=5)

    def action_settings(self) -> None:
        from niche_tui.tui.dialogs.form import Form

        values = {
            key: (self._settings() | self._pending).get(key) for key in [*self._outline.tunable, *self._own_settings()]
        }
        note = "The change is recorded, like a switch."
        self.app.push_screen(Form("Change settings", note, self._outline.offers, values, self._change_settings))

    def action_branch(self) -> None:
        from niche_tui.tui.dialogs.branch import BranchDialog

        timeline, at = self.feed.timeline, self.playhead.cursor
        self.app.push_screen(
            BranchDialog(
                at, timeline[at].treatment, self._keys, lambda name: self._open(order_from_key(timeline, at, name))
            )
        )

    def action_extend(self) -> None:
        self._open(order_from_key(self.feed.timeline, self.playhead.head, None))

    def action_restart(self, reseed: bool) -> None:
        header = self.feed.timeline.header
        settings = header.settings | ({"seed": None} if reseed else {})  # the engine draws one
        plan = self.feed.order.plan if isinstance(self.feed, LiveFeed) and isinstance(self.feed.order, Start) else []
        self._open(Start(msgspec.structs.replace(header, settings=settings, parent=None), plan))

    def action_race(self) -> None:
        with_code(self.niche_app, self.feed.timeline.header, self._race)

    def _race(self) -> None:
        from niche_tui.tui.race import RaceScreen

        timeline, at, engine = self.feed.timeline, self.playhead.cursor, self.niche_app.engine
        entrants = {name: key for name, key in self._keys.items() if key}
        feeds: list[Feed] = [engine.open(order_from_key(timeline, at, name), timeline) for name in entrants]
        self.app.push_screen(RaceScreen(feeds, self.playhead.speed, entrants))

    def action_futures(self) -> None:
        with_code(self.niche_app, self.feed.timeline.header, self._run_futures)

    def _run_futures(self) -> None:
        from niche_tui.comparisons.futures import plan_futures
        from niche_tui.comparisons.plan import Design
        from niche_tui.tui.comparison import StartedScreen

        timeline, at = self.feed.timeline, self.playhead.cursor
        design = Design(chosen={"generations": order_from_key(timeline, at, None).generations})
        try:
            planned = plan_futures(self.feed.problem, timeline, [at], design)
            self.app.push_screen(StartedScreen(planned, self.niche_app.engine.code_file(timeline.header)))
        except InputError as error:
            self.niche_app.tell(str(error), bad=True)

    def action_inspect(self) -> None:
        from niche_tui.tui.inspector.screen import InspectorScreen

        self.app.push_screen(InspectorScreen(self.feed, self.playhead.cursor))

    def action_ancestry(self) -> None:
        from niche_tui.tui.ancestry import AncestryScreen

        timeline, at = self.feed.timeline, self.playhead.cursor
        with_code(self.niche_app, timeline.header, lambda: self.app.push_screen(AncestryScreen(timeline, at)))

    def _open(self, order: Order) -> None:
        with_code(self.niche_app, self.feed.timeline.header, lambda: self._send(order))

    def _send(self, order: Order) -> None:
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
