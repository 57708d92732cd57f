"""A run's ancestry, from Python."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from niche_tui.api.result import Result
from niche_tui.api.watching import Watch
from niche_tui.charts.ancestry import Descent
from niche_tui.charts.graphs import Graph
from niche_tui.common.errors import StoppedEarly
from niche_tui.common.user_code import Interrupted
from niche_tui.engine.ancestry import trace
from niche_tui.export.tidy import Row, Rows
from niche_tui.sessions.descent import Ancestor, Ancestry, Clade
from niche_tui.sessions.timeline import Timeline


def traced(timeline: Timeline, at: int, watch: Watch) -> "AncestryResult":
    tracing = trace(timeline, at)
    with suppress(Interrupted):
        try:
            while not watch.stopped:
                watch.reach(next(tracing), at, "tracing")
        except StopIteration as done:
            return AncestryResult(timeline, done.value)
    raise StoppedEarly("Stopped before the ancestry was traced.")


class AncestryResult(Result):
    """The clades of a run, and the line of descent of its best individual in one generation."""

    path = None

    def __init__(self, timeline: Timeline, ancestry: Ancestry) -> None:
        self._ancestry, self.descent = ancestry, Descent(timeline, ancestry)

    def __repr__(self) -> str:
        return f"<{self.descent.title}>"

    @cached_property
    def summary(self) -> dict[str, Any]:
        ancestry = self._ancestry
        return {
            "at": ancestry.at,
            "best": ancestry.best,
            "reseeded_at": ancestry.reseeded_at,
            "notes": self.descent.notes,
            "steps": [{"generation": step.ancestor.generation, "text": step.text} for step in self.descent.steps],
            "stepping_stones": [{"from": start, "to": end} for start, end in ancestry.stepping_stones()],
            "clades": [_facts(clade) | {"peak_share": max(clade.shares, default=0.0)} for clade in ancestry.clades],
            "ancestors": msgspec.to_builtins(ancestry.ancestors),
        }

    def _tables(self) -> dict[str, Rows]:
        ancestry = self._ancestry
        changes: Rows = (
            {"generation": ancestor.generation, "change": verb, "group": change.group, "source": change.source}
            for ancestor in ancestry.line
            for verb, listed in (("gained", ancestor.gained), ("lost", ancestor.lost))
            for change in listed
        )
        clades = (
            {"generation": generation, "clade": place, **_facts(clade), "share": share}
            for place, clade in enumerate(ancestry.clades)
            for generation, share in zip(ancestry.counted[clade.first :], clade.shares, strict=False)
        )
        return {"ancestors": map(self._row, ancestry.ancestors), "changes": changes, "clades": clades}

    def _row(self, ancestor: Ancestor) -> Row:
        score = "error" if self.descent.outline.offers.cases else "fitness"
        columns = ("generation", score, f"median_{score}", "worse_than_median", "origin", "niche", "clade")
        return {column: getattr(ancestor, column) for column in columns}

    def _figure(self) -> tuple[str, Sequence[Graph]]:
        return self.descent.title, self.descent.graphs()


def _facts(clade: Clade) -> Row:
    return {"niche": clade.niche, "parent": clade.parent, "born": clade.born}
