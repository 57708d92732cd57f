"""Watch evolution keep or lose its diversity, beside what theory predicts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from niche_tui.recorder.choosing import select_parents
    from niche_tui.recorder.recording import Recorder

__all__ = ["Recorder", "select_parents"]
_MODULES = {"Recorder": "recording", "select_parents": "choosing"}


def __getattr__(name: str) -> object:
    """They load on first use, since they need the compiler and the screen does not."""
    if name not in _MODULES:
        raise AttributeError(f"module 'niche_tui' has no attribute '{name}'")
    return getattr(import_module(f"niche_tui.recorder.{_MODULES[name]}"), name)
