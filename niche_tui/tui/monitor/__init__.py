"""The monitor: one run, live or replayed."""

from niche_tui.tui.monitor.screen import MonitorScreen

__all__ = ["MonitorScreen"]
