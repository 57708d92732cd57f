"""Carrying out a run, on the screen or without it."""

from pathlib import Path

from niche_tui.cli.options import has_terminal
from niche_tui.messages import Order
from niche_tui.session.paths import check_output
from niche_tui.session.timeline import Timeline


def launch(
    order: Order, parent: Timeline | None, speed: float | None, *, headless: bool, json: bool, light: bool, plain: bool
) -> None:
    check_output(Path(order.output) if order.output else None)
    if headless or json or not has_terminal():
        from niche_tui.cli.headless import run_headless

        run_headless(order, json)
        return

    from niche_tui.cli.screen import show
    from niche_tui.sources.engine_link import EngineLink

    engine = EngineLink()
    feed = engine.open(order, parent)  # first, so that the engine loads while the screen does

    from niche_tui.tui.monitor import MonitorScreen

    show(lambda: MonitorScreen(feed, speed), engine, light=light, plain=plain)
