"""A timeline as arrays for charts, at a cost that does not grow with the length of the run."""

from typing import Any, ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from niche_tui.charts.graphs import Hue, Role
from niche_tui.charts.theme import DARK
from niche_tui.common.arrays import Floats
from niche_tui.common.records import (
    EARNS_NOTHING,
    FIGURES,
    MAX_GROUPS,
    MAX_METRICS,
    MAX_NICHES,
    NO_MASTERY,
    SOLUTION,
    Frame,
    Niche,
    Outline,
    peak_id,
)
from niche_tui.sessions.timeline import Timeline

MOST_SAMPLES = 1024
MOST_KEPT = 20_000
MOST_BANDS = 64
LEAST_PEAK = 0.03  # a smaller band stays among the others
RANKS = ["largest niche", "2nd largest", "3rd largest", *(f"{rank}th largest" for rank in range(4, 9))]
Samples = NDArray[Any]
"""A record a sampled generation, with each of FIGURES and `sd`; `cover` and `equilibrium_cover` by group; `niche`,
`share`, `equilibrium` and `expected` by listed niche; `band` and `band_share` by band; and `metrics` in the order of
`History.metrics`. NaN stands for whatever a frame does not say."""


class Band(NamedTuple):
    """A lasting part of the population: a guild, a species or a rule."""

    id: str
    name: str
    share: float
    equilibrium: float
    level: int = 0  # the higher lie on top
    skills: str = ""  # as in a guild


def bands_of(frame: Frame, outline: Outline) -> list[Band]:
    """A frame with neither guilds nor lasting niches has only its niches' ranks to go by."""
    if frame.guilds:
        levels = {SOLUTION: MAX_GROUPS + 1, NO_MASTERY: -1}
        return [
            Band(
                g.name,
                outline.caption(g.name),
                g.share,
                g.equilibrium,
                levels.get(g.name, g.skills.count("9")),
                g.skills,
            )
            for g in frame.guilds
        ]
    if outline.offers.lasting_niches:
        return [
            Band(n.id, n.label or n.id, n.share, n.equilibrium if outline.has_equilibrium else 0, _level(n))
            for n in frame.niches
        ]
    largest = sorted(frame.niches, key=lambda niche: -niche.share)
    return [Band(name, name, niche.share, niche.equilibrium) for name, niche in zip(RANKS, largest, strict=False)]


def _level(niche: Niche) -> int:
    return -1 if niche.label == EARNS_NOTHING else 0


class History:
    """Decodes each sampled frame once, and remembers each band's colour."""

    _of: ClassVar["WeakKeyDictionary[Timeline, History]"] = WeakKeyDictionary()

    @classmethod
    def of(cls, timeline: Timeline) -> "History":
        if timeline not in cls._of:
            cls._of[timeline] = cls(timeline.header.outline)
        return cls._of[timeline]

    def __init__(self, outline: Outline) -> None:
        by_rank = ("niche", "share", "equilibrium", "expected", "band", "band_share")
        fields: list[Any] = [(name, float) for name in (*FIGURES, "sd")]
        fields += [(name, float, (len(outline.groups),)) for name in ("cover", "equilibrium_cover")]
        fields += [(name, float, (MAX_NICHES,)) for name in by_rank]
        fields.append(("metrics", float, (MAX_METRICS,)))
        self.metrics: list[str] = []  # the names, as they were met
        self._outline = outline
        self._rows = np.empty(MOST_KEPT, fields)
        self._slots: dict[int, int] = {}
        self._numbers: dict[str, int] = {}  # of niches and bands, in the order that they were met
        self._bands: dict[int, Band] = {}
        self.hues: dict[str, Hue] = {name: number for number, name in enumerate(outline.species)}
        for peak in range(len(outline.landscape.peaks) if outline.landscape else 0):
            self.hues[peak_id(peak)] = peak
        if not outline.offers.lasting_niches:
            self.hues[SOLUTION] = Role.SOLUTION

    def sample(self, timeline: Timeline, low: int, high: int, cursor: int) -> Samples:
        """The stride is a power of two, so the same frames are chosen as the view grows or slides."""
        stride, last = 1 << ((high - low) // MOST_SAMPLES).bit_length(), min(high, len(timeline) - 1)
        low = min(low, last)
        generations = sorted(
            {low, *range(low // stride * stride + stride, last, stride), last, max(low, min(cursor, last))}
        )
        if len(self._slots) + len(generations) > MOST_KEPT:
            self._slots, self._numbers, self._bands = {}, {}, {}
        for generation in generations:
            if generation not in self._slots:
                self._rows[len(self._slots)] = self._row(timeline[generation])
                self._slots[generation] = len(self._slots)
        return self._rows[[self._slots[generation] for generation in generations]]

    def follow(self, samples: Samples, niche: str, figure: str) -> Floats:
        """One niche's `share`, `equilibrium` or `expected`, with gaps where frames do not list it."""
        listed = samples["niche"] == self._numbers.get(niche, -1)
        return np.where(listed.any(axis=1), samples[figure][np.arange(len(samples)), listed.argmax(axis=1)], np.nan)

    def stream(self, samples: Samples) -> list[tuple[Band, Floats]]:
        """The bands that have been large in these samples, from the top down, each with its shares."""
        rows, places = np.nonzero(~np.isnan(samples["band"]))
        numbers, which = np.unique(samples["band"][rows, places], return_inverse=True)
        values, peaks = samples["band_share"][rows, places], np.zeros(len(numbers))
        np.maximum.at(peaks, which, values)
        least = 0 if self._outline.species else min(LEAST_PEAK, peaks.max(initial=0) / 8)
        largest = np.argsort(-peaks, kind="stable")[:MOST_BANDS]
        solution = numbers[largest] == self._numbers.get(SOLUTION, -1)
        largest = largest[(peaks[largest] >= least) | solution]
        # The last row takes the shares of all the rest.
        row_of, shares = np.full(len(numbers), len(largest)), np.zeros((len(largest) + 1, len(samples)))
        row_of[largest] = np.arange(len(largest))
        shares[row_of[which], rows] = values
        bands = [self._bands[int(number)] for number in numbers[largest]]
        self._give_hues(bands, shares[:-1])
        return sorted(zip(bands, shares, strict=False), key=lambda entry: self.place(entry[0]))

    def place(self, band: Band) -> tuple[int, str | int]:
        """Sorts bands from the top down."""
        if self._outline.landscape and isinstance(peak := self.hues.get(band.id), int):
            return 0, peak
        return -band.level, band.name if self._outline.species else self._numbers.get(band.id, 0)

    def _give_hues(self, bands: list[Band], shares: Floats) -> None:
        """A new band gets the colour that has been least seen at the same time as itself, and keeps it."""
        for band, own in zip(bands, shares, strict=True):
            if band.level < 0:
                self.hues[band.id] = Role.UNSKILLED
            elif band.id not in self.hues:
                clashes = np.zeros(len(DARK.series))
                for other, overlap in zip(bands, shares @ (own + own.mean() / 4), strict=True):
                    if isinstance(hue := self.hues.get(other.id), int):
                        clashes[hue % len(clashes)] += overlap
                self.hues[band.id] = int(clashes.argmin())

    def _number(self, name: str) -> int:
        return self._numbers.setdefault(name, len(self._numbers))

    def _row(self, frame: Frame) -> tuple[object, ...]:
        niches, bands = frame.niches, bands_of(frame, self._outline)
        for band in bands:
            self._bands.setdefault(self._number(band.id), band)
        by_rank: list[list[Any]] = [
            [self._number(niche.id) for niche in niches],
            [niche.share for niche in niches],
            [niche.equilibrium for niche in niches],
            [niche.expected for niche in niches],
            [self._number(band.id) for band in bands],
            [band.share for band in bands],
        ]
        self.metrics += [name for name in frame.metrics if name not in self.metrics][: MAX_METRICS - len(self.metrics)]
        return (
            *frame.figures().values(),
            frame.two_niches.sd if frame.two_niches else None,
            frame.cover,
            frame.equilibrium_cover,
            *(values + [None] * (MAX_NICHES - len(values)) for values in by_rank),
            [*map(frame.metrics.get, self.metrics), *[None] * (MAX_METRICS - len(self.metrics))],
        )
