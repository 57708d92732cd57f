"""Watch evolution keep or lose its diversity, beside what theory predicts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from niche_tui.api.comparing import compare
    from niche_tui.api.loading import load
    from niche_tui.api.running import run
    from niche_tui.recorder.choosing import select_parents
    from niche_tui.recorder.recording import Recorder

__all__ = ["Recorder", "compare", "load", "run", "select_parents"]
_MODULES = {
    "Recorder": "recorder.recording",
    "compare": "api.comparing",
    "load": "api.loading",
    "run": "api.running",
    "select_parents": "recorder.choosing",
}


def __getattr__(name: str) -> object:
    """They load on first use, so that `--help` and the screen need not wait for them."""
    if name not in _MODULES:
        raise AttributeError(f"module 'niche_tui' has no attribute '{name}'")
    return getattr(import_module(f"niche_tui.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *globals()]
