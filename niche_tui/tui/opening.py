"""The right screen for saved sessions."""

from pathlib import Path

from niche_tui.comparisons.files import follow, lone_comparison
from niche_tui.sessions.reading import SessionReader
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.feeds import FileFeed


def screen_for_files(paths: list[Path]) -> BaseScreen:
    if comparison := lone_comparison(paths):
        from niche_tui.tui.comparison import ComparisonScreen

        return ComparisonScreen(follow(paths[0], comparison))
    return screen_for([FileFeed(SessionReader(path)) for path in paths], None)


def screen_for(feeds: list[FileFeed], speed: float | None) -> BaseScreen:
    from niche_tui.tui.monitor import MonitorScreen

    if len(feeds) > 1:
        from niche_tui.tui.race import RaceScreen

        return RaceScreen(list(feeds), speed)
    feeds[0].find_parent()
    return MonitorScreen(feeds[0], speed)
