"""The screens of a comparison: its groups, and then one group's runs."""

from niche_tui.tui.comparison.screen import ComparisonScreen, StartedScreen

__all__ = ["ComparisonScreen", "StartedScreen"]
