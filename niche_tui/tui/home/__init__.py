"""The home screen: pick a problem or a saved session."""

from niche_tui.tui.home.screen import HomeScreen

__all__ = ["HomeScreen"]
