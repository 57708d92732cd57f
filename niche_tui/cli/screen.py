"""Running the Textual app so that every way out finishes the sessions and restores the terminal."""

import codecs
import gc
import io
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from textual.drivers import linux_driver
from textual.screen import Screen

from niche_tui.cli.signals import WIPE_LINE, screen_in_charge, stop_requests
from niche_tui.common.errors import Failure
from niche_tui.common.text import plain as plain_text
from niche_tui.sessions.paths import existing_path
from niche_tui.sessions.reading import read_session
from niche_tui.tui.app import STOPPING, NicheApp
from niche_tui.tui.engine_link import EngineLink


def show(make_screen: Callable[[], Screen[None]], engine: EngineLink, *, light: bool, plain: bool) -> None:
    """Show a screen until the user leaves, then print where each run was saved."""
    app = NicheApp(make_screen, engine, light=light, plain=plain)
    gc.freeze()  # or each full collection would walk every imported module, and keys would stutter
    gc.enable()
    _tolerate_other_encodings()
    with screen_in_charge(), stop_requests() as stop, _thread_crashes(stop) as crashes:
        threading.Thread(target=_watch, args=(app, stop), daemon=True).start()
        try:
            app.run()
        finally:
            _close(app)
            _print_saved(app)
    if _terminal_closed():  # which the threads that use it take for a crash
        return
    for crash in crashes:
        traceback.print_exception(crash)
    if failure := app.failure or engine.failure:
        raise failure
    if app.return_code or crashes:
        raise Failure("The screen crashed; the cause is above.")


def _close(app: NicheApp) -> None:
    print(STOPPING, end="", file=sys.stderr, flush=True)
    for comparison in app.comparisons:
        comparison.stop()
    app.engine.close()
    app.engine.poll()
    for comparison in app.comparisons:
        comparison.close()
    print(WIPE_LINE, end="", file=sys.stderr, flush=True)


def _tolerate_other_encodings() -> None:
    """Textual has no setting for a key that is not UTF-8: it would crash, and lose the next key too."""
    decoder = partial(codecs.getincrementaldecoder("utf-8"), errors="ignore")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: decoder
    if isinstance(sys.__stderr__, io.TextIOWrapper):  # the screen is drawn there, and a glyph must stay one cell wide
        sys.__stderr__.reconfigure(errors="replace")


@contextmanager
def _thread_crashes(stop: threading.Event) -> Iterator[list[BaseException | None]]:
    """Within this, an error in any thread is listed, and asks the screen to stop."""
    crashes: list[BaseException | None] = []

    def note(crash: threading.ExceptHookArgs) -> None:
        crashes.append(crash.exc_value)
        stop.set()
        # Only Textual's output thread can restore the terminal, so it goes back to work.
        while crash.thread and crash.thread.name == "textual-output" and not _terminal_closed():
            with suppress(Exception):
                crash.thread.run()
                return

    before, threading.excepthook = threading.excepthook, note
    try:
        yield crashes
    finally:
        threading.excepthook = before


def _terminal_closed() -> bool:
    return not (sys.__stderr__ and sys.__stderr__.isatty())


def _print_saved(app: NicheApp) -> None:
    """Each path, and the result of the run last watched: the screen has taken it away."""
    from niche_tui.cli.printing import print_summary

    watched = app.watched.timeline if app.watched else None
    if watched is not None and watched.status == "running" and watched.path:  # the engine was ended in mid-generation
        watched = read_session(watched.path) if existing_path(watched.path) else None
    if watched is not None and watched.path:
        print_summary(watched.header, watched.summary(), watched.path, as_json=False)
    for path in app.engine.saved:
        if (watched is None or path != watched.path) and (saved := existing_path(path)):
            print(f"Session     {plain_text(str(saved))}")
    for comparison in app.comparisons:
        if comparison.path and comparison.path.exists():
            print(f"Comparison  {plain_text(str(comparison.path))}")


def _watch(app: NicheApp, stop: threading.Event) -> None:
    while not _terminal_closed():
        if stop.is_set() and app.is_running:
            app.call_later(app.action_quit)
        time.sleep(0.05)
    # The terminal has closed. Textual would wait for ever to write to it, and there is nothing left to restore.
    try:
        app.engine.close()
    finally:
        os._exit(0)
