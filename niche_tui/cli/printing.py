"""A run's result, printed in the shell."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from niche_tui.common.records import Header, Summary
from niche_tui.common.text import error_text, figure, percent, plain, r2_text, recall_text
from niche_tui.sessions.paths import existing_path
from niche_tui.sessions.tally import outcome, summary_record

Facts = dict[str, str | list[str] | None]


def print_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())


def print_summary(header: Header, summary: Summary, path: Path | None, as_json: bool) -> None:
    saved = existing_path(path) if path and not path.exists() else path
    if as_json:
        print_json(summary_record(summary, saved))
        return
    seed = "" if summary.seed is None else f", seed {summary.seed}"
    facts: Facts = {
        "Run": f"{header.outline.name}{seed}, {summary.status} at generation {summary.generations:,}",
        "Script" if header.outline.code else "Table": header.outline.reading or None,
        "Outcome": outcome(summary),
        **(_rule_facts(summary) if summary.rules else _best_facts(summary)),
        "Notes": summary.notes,
        "Session": str(saved or "not saved: its file has gone"),
    }
    for name, value in facts.items():
        for number, line in enumerate([value] if isinstance(value, str) else value or ()):
            print(f"{'' if number else name:<12}{plain(line)}")


def _best_facts(summary: Summary) -> Facts:
    if summary.training_r2 is not None:
        return _formula_facts(summary)
    return {
        "Best error": None if summary.best_error is None else error_text(summary.best_error, summary.graded),
        "Fitness": None if summary.best_fitness is None else f"{summary.best_fitness:,.10g}",
        "Check error": None if summary.check_error is None else error_text(summary.check_error, summary.graded),
        "Best": summary.best,
    }


def _formula_facts(summary: Summary) -> Facts:
    def both(held_out: float | None, training: float | None, text: Callable[[float], str]) -> str:
        figures = {"held-out": held_out, "training": training}
        return ", ".join(f"{text(value)} on {rows} rows" for rows, value in figures.items() if value is not None)

    return {
        "Formula": summary.best,
        "Where": [f"{name} is {words}" for name, words in summary.where.items()],
        "R²": both(summary.test_r2, summary.training_r2, r2_text),
        "RMS error": both(summary.test_rmse, summary.training_rmse, figure),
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
