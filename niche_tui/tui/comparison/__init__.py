"""The screens of a comparison: its groups, and then one group's seeds."""

from niche_tui.tui.comparison.screen import ComparisonScreen

__all__ = ["ComparisonScreen"]
