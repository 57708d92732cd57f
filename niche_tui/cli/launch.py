"""Carrying out a run, on the screen or without it."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from niche_tui.cli.printing import print_summary
from niche_tui.cli.signals import stop_requests
from niche_tui.cli.user_code import printing_to_log, printing_to_stderr
from niche_tui.engine.messages import Order, Start
from niche_tui.sessions.timeline import Timeline

if TYPE_CHECKING:
    from niche_tui.api.running import RunResult
    from niche_tui.tui.engine_link import EngineLink


def without_screen(work: Callable[..., "RunResult"], as_json: bool) -> None:
    with stop_requests() as stop, printing_to_stderr():
        result = work(stop=stop)
    print_summary(result.header, result.ending, result.path, as_json)


@contextmanager
def screen_engine() -> Iterator["EngineLink"]:
    """The engine for a screen. What a user's code prints meanwhile, in any process that we start, goes to a log."""
    from niche_tui.tui.engine_link import EngineLink

    engine = EngineLink()
    with printing_to_log(engine.saved):
        yield engine


def on_screen(
    order: Order, parent: Timeline | None, speed: float | None, code: str | None, jobs: int, *, light: bool, plain: bool
) -> None:
    """`code` is the file of a problem in Python, as the user named it."""
    with screen_engine() as engine:
        if code or jobs > 1:
            engine.load(parent.header if parent is not None else cast(Start, order).header, code, jobs)
        feed = engine.open(order, parent)  # first, so that the engine loads while the screen does
        gc.disable()  # until `show`: loading the screen makes many objects, and no garbage

        from niche_tui.cli.screen import show
        from niche_tui.tui.monitor import MonitorScreen

        show(lambda: MonitorScreen(feed, speed), engine, light=light, plain=plain)
