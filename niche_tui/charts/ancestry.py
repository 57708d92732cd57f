"""The charts of a run's ancestry."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from niche_tui.charts.graphs import Graph, Hue, Role, Series
from niche_tui.charts.scene import Scene
from niche_tui.charts.session import on_error_scale, on_fitness_scale, without_shared_word
from niche_tui.charts.theme import DARK
from niche_tui.common.arrays import Floats
from niche_tui.common.records import LARGEST_ERROR, NO_MASTERY, SOLUTION
from niche_tui.sessions.descent import Ancestry, Step, notes, steps
from niche_tui.sessions.timeline import Timeline

MOST_CLADES = 150  # smaller ones are drawn as part of their parents
MOST_POINTS = 2000  # along a line or a lane
LINE, STONES = "line of descent", "worse than the median"


class Descent:
    """An ancestry as its charts need it."""

    def __init__(self, timeline: Timeline, ancestry: Ancestry) -> None:
        self.ancestry, self.outline = ancestry, timeline.header.outline
        self.steps: list[Step] = steps(ancestry, self.outline)
        self.notes = notes(ancestry, self.outline)
        self._scene = Scene(timeline, ancestry.at, (0, max(ancestry.at, 1)))
        self._stones = ancestry.stepping_stones()
        stride = ancestry.at // MOST_POINTS + 1
        self._sampled = [*ancestry.ancestors[:-1:stride], ancestry.ancestors[-1]]
        self._x = np.array([each.generation for each in self._sampled], float)

    @property
    def title(self) -> str:
        seed = self._scene.timeline.settings.seed
        return f"{self.outline.name}, seed {seed}: the ancestry of the best in generation {self.ancestry.at:,}"

    def graphs(self) -> list[Graph]:
        """For a figure, one above another."""
        return [self.muller, *([self.skills] if self.outline.offers.cases else []), self.scores]

    @cached_property
    def muller(self) -> Graph:
        """Each clade lies within its parent, whose members are split into a band below it and a band above."""
        ancestry, x = self.ancestry, np.array(self.ancestry.counted, float)
        shares, drawn_as = self._shares()
        line = {drawn_as[each.clade] for each in ancestry.line if each.clade is not None}
        children: defaultdict[int | None, list[int]] = defaultdict(list)
        # The line's next clade comes last, so that it starts beside the line, which runs in the upper band.
        for clade in sorted(shares, key=lambda clade: clade in line):
            parent = ancestry.clades[clade].parent
            children[None if parent is None else drawn_as[parent]].append(clade)
        hues, bands, middles = self._hues(shares, children), list[Series](), dict[int, Floats]()
        floor = np.zeros(len(x))

        def stack(clade: int) -> None:
            nonlocal floor
            name, split = ancestry.clades[clade].niche, bool(clade and children[clade])
            label, minor = self.outline.caption(name), bool(clade) and clade not in line
            band = Series(label, x, shares[clade] / (2 if split else 1), hues[name], minor=minor)
            bands.append(band._replace(short_label=without_shared_word(label, self.outline.groups)))
            middles[clade], floor = floor + band.y / 2, floor + band.y
            for child in children[clade]:
                stack(child)
            if split:
                bands.append(band._replace(label=""))
                middles[clade], floor = floor + band.y / 2, floor + band.y

        stack(0)
        passed = [ancestry.ancestors[generation].clade for generation in ancestry.counted]
        heights = [np.nan if clade is None else middles[drawn_as[clade]][place] for place, clade in enumerate(passed)]
        path = Series(LINE, x, np.array(heights), Role.OBSERVED)
        graph = self._graph("Clades, and the line of descent", "share of population", bands)
        return graph._replace(scale="percent", top=1, form="stream", path=path, height=4.2)

    def _shares(self) -> tuple[dict[int, Floats], list[int]]:
        """Those of the clades that are drawn, slightly smoothed; and for every clade, the one that it is drawn as."""
        clades, count = self.ancestry.clades, len(self.ancestry.counted)
        largest = set(np.argsort([-sum(clade.shares) for clade in clades])[:MOST_CLADES].tolist())
        largest.update([place for place, clade in enumerate(clades) if clade.niche == SOLUTION][:1])
        drawn_as: list[int] = []
        shares: defaultdict[int, Floats] = defaultdict(lambda: np.zeros(count))
        for place, clade in enumerate(clades):
            drawn_as.append(place if clade.parent is None or place in largest else drawn_as[clade.parent])
            shares[drawn_as[place]][clade.first : clade.first + len(clade.shares)] += clade.shares
        reach = count // 150
        windows = {c: sliding_window_view(np.pad(y, reach, "edge"), 2 * reach + 1) for c, y in shares.items()}
        return {clade: window.mean(axis=1) for clade, window in windows.items()}, drawn_as

    def _hues(self, shares: dict[int, Floats], children: dict[int | None, list[int]]) -> dict[str, Hue]:
        """A niche has the colour that it has on the monitor, or else the one that its relatives use least."""
        names = {clade: self.ancestry.clades[clade].niche for clade in shares}
        # A clade bears its niche's id, or where that is a row of results, its label.
        hues = {name: self._scene.hue(band.id) for band, _ in self._scene.stream for name in (band.id, band.name)}
        hues |= {names[0]: Role.OTHERS, NO_MASTERY: Role.UNSKILLED, SOLUTION: Role.SOLUTION}
        for parent in shares:
            for clade in children.get(parent, []):
                used = [hues.get(names[relative]) for relative in (parent, *children[parent])]
                hues.setdefault(names[clade], min(range(len(DARK.series)), key=used.count))
        return hues

    @cached_property
    def skills(self) -> Graph:
        lanes = []
        for place, group in enumerate(self.outline.groups):
            mastered = np.array([group in each.mastered for each in self._sampled])
            tenths = np.array([int(each.skills[place]) if each.skills else np.nan for each in self._sampled])
            levels = np.where(mastered, 1, tenths / 10)
            lanes.append(Series(group, self._x, levels, Role.COVER, brightness=np.where(mastered, 1, levels / 2)))
        graph = self._graph("The line's skill in each group of cases; the darkest is mastery", "skill", lanes)
        return graph._replace(scale="percent", top=1, form="lanes", stretches=(), height=0.6 + 0.17 * len(lanes))

    @cached_property
    def scores(self) -> Graph:
        field = "error" if self.outline.offers.cases else "fitness"
        own, median = (
            np.array([getattr(each, name) for each in self._sampled], float) for name in (field, f"median_{field}")
        )
        own[own == LARGEST_ERROR] = median[median == LARGEST_ERROR] = np.nan  # there was no finite error
        series = [
            Series("median", self._x, median, Role.SECONDARY, "dotted"),
            Series(LINE, self._x, own, Role.OBSERVED, short_label="line"),
        ]
        graph = self._graph(f"The line's {field}, beside the population's", "fitness", series)._replace(height=2)
        if self.outline.offers.cases:
            return on_error_scale(graph, graded=self.outline.offers.graded)
        return on_fitness_scale(graph, minimised=self.outline.minimised)

    def _graph(self, title: str, y_label: str, series: list[Series]) -> Graph:
        marks = [mark for mark in self._scene.marks if mark[0] < self.ancestry.at]
        stretches = [(start, end, STONES) for start, end in self._stones]
        return Graph(title, "generation", y_label, series, marks=marks, span=self._scene.view, stretches=stretches)
