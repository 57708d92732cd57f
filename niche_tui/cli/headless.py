"""A run with a progress bar instead of the screen."""

import time

from niche_tui.cli.printing import print_summary, progress_bar
from niche_tui.cli.signals import StoppedEarly, stop_requests
from niche_tui.engine.orders import open_run
from niche_tui.messages import Order
from niche_tui.text import percent


def run_headless(order: Order, as_json: bool) -> None:
    with stop_requests() as stop:
        with progress_bar() as bar:
            task = bar.add_task("Starting (the first run ever also compiles)", total=None)
            opening, run = open_run(order), None
            while not run:
                try:
                    next(opening)
                except StopIteration as opened:
                    run = opened.value
                else:
                    if stop.is_set():
                        raise StoppedEarly("Stopped before the first new generation, so nothing was saved.")
            shown = 0.0
            while True:
                frame = run.advance()
                if run.done or stop.is_set():
                    break
                if time.monotonic() > shown + 0.1:
                    shown, total = time.monotonic(), run.evolution.settings.generations
                    state = f"{frame.treatment} · best error {percent(frame.best_error)}"
                    bar.update(task, description=state, completed=frame.generation, total=total)
        summary = run.finish()
    print_summary(run.journal.header, summary, run.journal.path, as_json)
