"""Sessions and comparisons as tidy tables: a row for each observation, and a column for each variable."""

import codecs
import csv
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from msgspec import Struct, structs

from niche_tui.common.records import Frame
from niche_tui.common.text import plain
from niche_tui.comparisons.curves import curves, traces
from niche_tui.comparisons.outcomes import ERROR
from niche_tui.comparisons.records import Comparison, Trial
from niche_tui.comparisons.results import results
from niche_tui.sessions.timeline import Timeline
from niche_tui.tables.cells import is_number, split_unit

Row = dict[str, object]
Rows = Iterable[Row]

FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(file: BinaryIO, rows: Rows) -> None:
    """Text is always quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside it."""
    writer = csv.writer(codecs.getwriter("utf-8")(file), quoting=csv.QUOTE_NONNUMERIC)
    columns: list[str] = []
    for row in rows:
        if not columns:
            columns = list(row)
            csv.writer(codecs.getwriter("utf-8")(file)).writerow(map(_harmless, columns))
        writer.writerow(_harmless(row.get(column)) for column in columns)


def write_typed_rows(file: BinaryIO, names: list[str], rows: Iterable[list[str]]) -> None:
    """A user's own cells, changed only where a terminal or a spreadsheet would not take them as text."""

    def kept(cell: str) -> object:
        if is_number(split_unit(cell.strip())[0]) and cell.isprintable() and not set(cell) & set("=@(|!"):
            return cell
        return "\n".join(str(_harmless(line)) for line in cell.replace("\t", " ").split("\n"))

    writer = csv.writer(codecs.getwriter("utf-8")(file), lineterminator="\n")
    writer.writerows(map(kept, row) for row in chain([names], rows))


def _harmless(value: object) -> object:
    """An apostrophe makes a spreadsheet take what follows as text."""
    if isinstance(value, float) and math.isnan(value):  # not measured
        return None
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def of_records(records: Iterable[Struct], *left_out: str) -> Iterator[Row]:
    """A column for each field, two for an interval, and one for each key of a mapping."""
    for record in records:
        row: Row = {}
        for name, value in structs.asdict(record).items():
            if name.endswith("_interval"):
                row[name.replace("interval", "low")], row[name.replace("interval", "high")] = value or (None, None)
            elif isinstance(value, dict):
                row |= {f"{name}_{key}": each for key, each in value.items()}
            elif name not in left_out:
                row[name] = value
        yield row


def of_session(timeline: Timeline) -> dict[str, Rows]:
    """By name, the default first. Nothing is computed until a table is read."""
    outline = timeline.header.outline

    def frames() -> Iterator[tuple[Row, Frame]]:
        run: Row = {"problem": outline.name, "seed": timeline.settings.seed}
        for frame in timeline.frames():
            yield run | {"generation": frame.generation, "treatment": frame.treatment}, frame

    def figures() -> Iterator[Row]:
        metrics = {name: None for frame in timeline.frames() for name in frame.metrics} if outline.outside else {}
        for key, frame in frames():
            yield key | frame.figures() | metrics | frame.metrics

    return {
        "frames": figures(),
        "niches": (key | niche for key, frame in frames() for niche in of_records(frame.niches)),
        "guilds": (key | guild for key, frame in frames() for guild in of_records(frame.guilds)),
        "cover": (
            key | {"group": group, "cover": cover, "equilibrium_cover": resting}
            for key, frame in frames()
            for group, cover, resting in zip(outline.groups, frame.cover, frame.equilibrium_cover, strict=True)
        ),
    }


def of_comparison(comparison: Comparison) -> dict[str, Rows]:
    """Each row starts with what tells its group from the others."""
    renamed = {"generations": "limit", "seed": "first_seed"}  # a run has columns of these names
    keys = dict.fromkeys(["treatment", "population", *comparison.varied(), *(["at"] if comparison.past else [])])
    problem: Row = {"problem": comparison.outline.name}
    groups = [(problem | {renamed.get(key, key): g.levels().get(key) for key in keys}, g) for g in comparison.groups]

    def by_run() -> Iterator[Row]:
        followed, lists = traces(comparison), [name for name in Trial.__struct_fields__ if name.endswith("_curve")]
        for key, group in groups:
            for trial, row in zip(
                group.trials, of_records(group.trials, "best_error", "cover_variance", *lists), strict=True
            ):
                if comparison.outline.outside:
                    row["seed"] = None
                if comparison.recorded:
                    row["cpu_seconds"] = None
                for trace in followed:
                    if trace.name == comparison.metric or trace.name not in row:
                        row[trace.name] = trace.of(trial)[-1]
                if trial.best_error:
                    row["best_error"] = ERROR.of(trial)
                yield key | row

    def by_generation() -> Iterator[Row]:
        for key, group in (entry for entry in groups if entry[1].trials):
            drawn = curves(comparison, group)
            columns = {"fitted": drawn.fitted, "solved": drawn.outcome}
            columns = {"survived": drawn.outcome} if comparison.of_species else columns
            for name, quartiles in drawn.quartiles.items():
                columns |= zip((f"{name}_q1", f"{name}_median", f"{name}_q3"), quartiles, strict=True)
            for place, generation in enumerate(comparison.curve_generations):
                if not math.isnan(drawn.outcome[place]):
                    figures = {name: _without_noise(values[place]) for name, values in columns.items()}
                    yield key | {"runs": len(group.trials), "generation": generation, **figures}

    summaries = [structs.replace(result, settings={}) for result in results(comparison)]
    return {
        "runs": by_run(),
        "groups": (key | row for (key, _), row in zip(groups, of_records(summaries), strict=True)),
        "curves": by_generation(),
    }


def _without_noise(value: float) -> float | None:
    return None if math.isnan(value) else float(f"{value:.10g}")
