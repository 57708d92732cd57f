"""Driving the app with Textual's pilot."""

import asyncio
import functools
import time
from contextlib import asynccontextmanager
from pathlib import Path

from niche_tui.sessions.reading import SessionReader
from niche_tui.tui.app import NicheApp
from niche_tui.tui.engine_link import EngineLink
from niche_tui.tui.feeds import FileFeed
from niche_tui.tui.monitor import MonitorScreen
from niche_tui.tui.opening import screen_for

CRAWL = 0.01
"""A speed at which nothing moves unless a key moves it."""


def piloted(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


def live_app(order, speed=CRAWL, **look):
    engine = EngineLink()
    return NicheApp(lambda: MonitorScreen(engine.open(order), speed), engine, **look)


def replay_app(*paths, speed=CRAWL, **look):
    return NicheApp(lambda: screen_for([FileFeed(SessionReader(Path(p))) for p in paths], speed), EngineLink(), **look)


@asynccontextmanager
async def driving(app, size=(120, 36)):
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            await pilot.pause()
            yield pilot
    finally:
        app.engine.close()
        app.engine.poll()


def text_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, wanted):
    """Wait for some text on the screen, or for a condition. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 45
    while not (wanted in text_of(pilot.app) if isinstance(wanted, str) else wanted()):
        assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{text_of(pilot.app)}"
        await asyncio.sleep(0.02)
