"""Shell output: results on stdout, progress on stderr."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from niche_tui.records import Header, Summary
from niche_tui.session.paths import existing_path
from niche_tui.session.tally import outcome
from niche_tui.text import percent, plain, recall_text

Facts = dict[str, str | list[str] | None]


def console(*, stderr: bool = False) -> Console:
    """One that takes users' text as text. Control characters are still the caller's to remove, with `plain`."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    errors = console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    bar.start()
    try:
        yield bar
    finally:
        if not bar.disable:
            with suppress(OSError):  # the terminal may have closed
                bar.stop()


def print_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())


def print_summary(header: Header, summary: Summary, path: Path | None, as_json: bool) -> None:
    saved = existing_path(path) if path and not path.exists() else path
    if as_json:
        extra = {"test_accuracy": summary.test_accuracy} if summary.rules else {}  # null if no row was held out
        print_json(msgspec.to_builtins(summary) | extra | {"session": str(saved) if saved else None})
        return
    seed = "" if summary.seed is None else f", seed {summary.seed}"
    facts: Facts = {
        "Run": f"{header.outline.name}{seed}, {summary.status} at generation {summary.generations:,}",
        "Table": header.outline.description if "table" in header.problem else None,
        "Outcome": outcome(summary),
        **(_rule_facts(summary) if summary.rules else _best_facts(summary)),
        "Session": str(saved or "not saved: its file has gone"),
    }
    for name, value in facts.items():
        for number, line in enumerate([value] if isinstance(value, str) else value or ()):
            print(f"{'' if number else name:<12}{plain(line)}")


def _best_facts(summary: Summary) -> Facts:
    return {
        "Best error": None if summary.best_error is None else percent(summary.best_error),
        "Check error": None if summary.check_error is None else percent(summary.check_error),
        "Best": summary.best,
    }


def _rule_facts(summary: Summary) -> Facts:
    training = 1 - (summary.best_error or 0) if summary.training_accuracy is None else summary.training_accuracy
    accuracy, rows = [f"{percent(training)} on training rows"], "training rows"
    if summary.test_accuracy is not None:
        accuracy, rows = [f"{percent(summary.test_accuracy)} on held-out rows, {accuracy[0]}"], "held-out rows"
    if summary.test_rows and summary.repeated_test_rows:
        others = summary.test_rows - summary.repeated_test_rows
        result = f"; {percent(summary.unseen_accuracy or 0)} on the other {others:,}" if others else ""
        accuracy.append(f"{summary.repeated_test_rows:,} of the {summary.test_rows:,} also occur in training{result}")
    facts: Facts = {"Rules": summary.rules, "Accuracy": accuracy}
    if summary.baseline_accuracy is not None:
        facts["Baseline"] = (
            f"{percent(summary.baseline_accuracy)} on {rows}, by always answering {summary.baseline_class}"
        )
        facts["Recall"] = recall_text(summary.recall)
    return facts
