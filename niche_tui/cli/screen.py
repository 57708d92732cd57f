"""Running the Textual app so that every way out finishes the sessions and restores the terminal."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from textual.screen import Screen

from niche_tui.cli.signals import stop_requests
from niche_tui.errors import Failure
from niche_tui.sources.engine_link import EngineLink
from niche_tui.text import plain as plain_text
from niche_tui.tui.app import NicheApp


def show(make_screen: Callable[[], Screen[None]], engine: EngineLink, *, light: bool, plain: bool) -> None:
    """Show a screen until the user leaves, then print where each run was saved."""
    app = NicheApp(make_screen, engine, light=light, plain=plain)
    gc.freeze()  # or each full collection would walk every imported module, and keys would stutter
    with stop_requests() as stop:
        threading.Thread(target=_watch, args=(app, stop), daemon=True).start()
        try:
            app.run()
        finally:
            engine.close()
            engine.poll()
            with suppress(OSError):
                _print_saved(app)
    if failure := app.failure or engine.failure:
        raise failure
    if app.return_code:
        raise Failure("The screen crashed; the cause is above.")


def _print_saved(app: NicheApp) -> None:
    """Each path, and the result of the run last watched: the screen has taken it away."""
    from niche_tui.cli.printing import print_summary

    watched = app.watched.timeline if app.watched else None
    if watched is not None and watched.path:
        print_summary(watched.header, watched.summary(), watched.path, as_json=False)
    for path in app.engine.saved:
        if watched is None or path != watched.path:
            print(f"Session     {plain_text(str(path))}")


def _watch(app: NicheApp, stop: threading.Event) -> None:
    while sys.__stderr__ and sys.__stderr__.isatty():
        if stop.is_set() and app.is_running:
            app.call_later(app.exit)
        time.sleep(0.1)
    # The terminal has closed. Textual would wait for ever to write to it, and there is nothing left to restore.
    app.engine.close()
    os._exit(0)
