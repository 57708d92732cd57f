"""One session's story, as graphs for a figure."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from niche_tui.charts.graphs import Graph, Series
from niche_tui.common.records import Frame
from niche_tui.sessions.tally import outcome
from niche_tui.sessions.timeline import Timeline

MOST_POINTS = 4000
MOST_LINES = 8
MOST_MARKS = 20


def title(timeline: Timeline) -> str:
    seed = "" if timeline.settings.seed is None else f", seed {timeline.settings.seed}"
    return f"{timeline.header.outline.name}, {timeline[0].treatment}{seed}: {outcome(timeline.summary())}"


def graphs(timeline: Timeline) -> list[Graph]:
    outline = timeline.header.outline
    generations = np.linspace(0, len(timeline) - 1, min(len(timeline), MOST_POINTS)).round()
    frames = [timeline[int(generation)] for generation in generations]
    generations = np.array([frame.generation for frame in frames], float)  # an outside loop may have skipped some
    marks = [(event.generation, event.treatment) for event in timeline.events if event.treatment and event.generation]

    def line(label: str, values: Iterable[float | None], hue: int, *, dashed: bool = False) -> Series:
        return Series(label, generations, np.array(list(values), float), hue, "dashed" if dashed else "solid")

    def figure(name: str) -> Iterator[float]:
        return (getattr(frame, name) for frame in frames)

    if not outline.offers.lasting_niches:  # their niches are too many and too brief for a line each
        effective = [line("", figure("effective_niches"), 2)]
        niches = Graph("Effective niches", "generation", "niches", effective)
    else:
        lines, listed = [], [{niche.id: niche for niche in frame.niches} for frame in frames]
        for hue, (name, label) in enumerate(_largest(frames).items()):
            found = [by_id.get(name) for by_id in listed]
            lines.append(line(label, (niche.share if niche else None for niche in found), hue))
            lines.append(line("", (niche.equilibrium if niche else None for niche in found), hue, dashed=True))
        niches = Graph("Niche proportions (dashed: equilibrium)", "generation", "share of population", lines, "percent")
    errors = [line("best", figure("best_error"), 0), line("mean", figure("mean_error"), 1)]
    variance = [
        line("observed", figure("cover_variance"), 0),
        line("at equilibrium", figure("equilibrium_cover_variance"), 1, dashed=True),
    ]
    cover = [line(name, (frame.cover[lane] for frame in frames), lane) for lane, name in enumerate(outline.groups)]
    panels = [
        niches,
        Graph("Error", "generation", "share of cases wrong", errors, "percent"),
        Graph("Cover variance", "generation", "variance", variance),
        Graph("Cover by group of cases", "generation", "share of population", cover, "percent", top=1),
    ]
    return [panel._replace(marks=marks[:MOST_MARKS]) for panel in panels]


def _largest(frames: list[Frame]) -> dict[str, str]:
    """The ids and labels of the niches that were largest over the run, observed or at equilibrium."""
    totals, labels = Counter[str](), {}
    for niche in (niche for frame in frames for niche in frame.niches):
        totals[niche.id] += round(1e6 * max(niche.share, niche.equilibrium))
        labels[niche.id] = niche.label or niche.id
    return {name: labels[name] for name in sorted(name for name, _ in totals.most_common(MOST_LINES))}
