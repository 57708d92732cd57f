"""A timeline as arrays for charts, at a cost that does not grow with the length of the run."""

from collections.abc import Sequence
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats
from niche_tui.common.records import FIGURES, MAX_NICHES, Frame, Niche
from niche_tui.sessions.timeline import Timeline

MOST_SAMPLES = 1024
MOST_KEPT = 20_000
Samples = NDArray[Any]
"""A record a sampled generation, with each of FIGURES and `sd`; `cover` and `equilibrium_cover` by group; and
`niche`, `share`, `equilibrium` and `expected` by rank. NaN stands for whatever a frame does not say."""


class History:
    """Decodes each sampled frame once."""

    _of: ClassVar["WeakKeyDictionary[Timeline, History]"] = WeakKeyDictionary()

    @classmethod
    def of(cls, timeline: Timeline) -> "History":
        if timeline not in cls._of:
            cls._of[timeline] = cls(len(timeline.header.outline.groups), timeline.header.outline.species)
        return cls._of[timeline]

    def __init__(self, groups: int, species: Sequence[str]) -> None:
        fields: list[Any] = [(name, float) for name in (*FIGURES, "sd")]
        fields += [(name, float, (groups,)) for name in ("cover", "equilibrium_cover")]
        fields += [(name, float, (MAX_NICHES,)) for name in ("niche", "share", "equilibrium", "expected")]
        self._rows = np.empty(MOST_KEPT, fields)
        self._slots: dict[int, int] = {}
        self._numbers: dict[str, int] = {}
        self._met: list[Niche] = []  # by number, as first met
        self._styles = {name: number for number, name in enumerate(species)} if len(species) <= MAX_NICHES else {}

    def sample(self, timeline: Timeline, low: int, high: int) -> Samples:
        """The stride is a power of two, so the same frames are chosen as the view grows or slides."""
        stride, last = 1 << ((high - low) // MOST_SAMPLES).bit_length(), min(high, len(timeline) - 1)
        generations = [low, *range(low // stride * stride + stride, last, stride), last] if low <= last else []
        if len(self._slots) + len(generations) > MOST_KEPT:
            self._slots, self._numbers, self._met = {}, {}, []
        for generation in generations:
            if generation not in self._slots:
                self._rows[len(self._slots)] = self._row(timeline[generation])
                self._slots[generation] = len(self._slots)
        return self._rows[[self._slots[generation] for generation in dict.fromkeys(generations)]]

    def follow(self, samples: Samples, niche: str, figure: str) -> Floats:
        """One niche's `share`, `equilibrium` or `expected`, with gaps where frames do not list it."""
        listed = samples["niche"] == self._numbers.get(niche, -1)
        return np.where(listed.any(axis=1), samples[figure][np.arange(len(samples)), listed.argmax(axis=1)], np.nan)

    def leading(self, samples: Samples, count: int) -> list[Niche]:
        """The niches that have held most over these samples while the equilibrium had a place for them."""
        favoured = samples["equilibrium"] > 0
        numbers, places = np.unique(samples["niche"][favoured], return_inverse=True)
        held = np.bincount(places, samples["share"][favoured], len(numbers))
        return [self._met[int(number)] for number in numbers[np.argsort(-held, kind="stable")[:count]]]

    def styles(self, niches: Sequence[str], palette_size: int) -> dict[str, int]:
        """A series number for each. A niche keeps the one it first gets, unless one before it here has the same."""
        given: dict[str, int] = {}
        for niche in niches:
            if niche not in self._styles or self._styles[niche] in given.values():
                used = [self._styles.get(other) for other in niches]
                self._styles[niche] = min(range(palette_size), key=used.count)
            given[niche] = self._styles[niche]
        return given

    def _number(self, niche: Niche) -> int:
        if niche.id not in self._numbers:
            self._numbers[niche.id] = len(self._met)
            self._met.append(niche)
        return self._numbers[niche.id]

    def _row(self, frame: Frame) -> tuple[object, ...]:
        niches, blank = frame.niches, [None] * (MAX_NICHES - len(frame.niches))
        return (
            *(getattr(frame, name) for name in FIGURES),
            frame.two_niches and frame.two_niches.sd,
            frame.cover,
            frame.equilibrium_cover,
            [self._number(niche) for niche in niches] + blank,
            [niche.share for niche in niches] + blank,
            [niche.equilibrium for niche in niches] + blank,
            [niche.expected for niche in niches] + blank,
        )
