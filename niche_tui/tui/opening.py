"""The right screen for saved sessions."""

from niche_tui.sources.feeds import FileFeed
from niche_tui.tui.base import BaseScreen


def screen_for(feeds: list[FileFeed], speed: float | None) -> BaseScreen:
    from niche_tui.tui.monitor import MonitorScreen
    from niche_tui.tui.race import RaceScreen

    if len(feeds) > 1:
        return RaceScreen(list(feeds), speed)
    feeds[0].find_parent()
    return MonitorScreen(feeds[0], speed)
