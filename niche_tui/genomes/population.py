"""What the engine asks of a population."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from niche_tui.analysis.niches import Niches, shares_of
from niche_tui.arrays import Ints
from niche_tui.hits import Hits
from niche_tui.records import Champion, Frame


class Verdict(NamedTuple):
    best_error: float
    fitted: bool = False
    solved: bool = False


class Population(ABC):
    """Made as `Population(problem, settings, rng)`. Only that and `breed` may draw from `rng`, so that looking at
    a run never changes it."""

    hits: Hits  # on the problem's fixed list of cases
    seen: Hits  # what selection sees

    @abstractmethod
    def breed(self, parents: Ints) -> None:
        """Become the next generation."""

    @abstractmethod
    def judge(self) -> Verdict: ...

    @abstractmethod
    def describe(self, individual: int) -> str: ...

    def niches(self) -> Niches:
        return Niches.of(self.hits)

    def shares_of(self, ids: list[str]) -> list[float]:
        """The present share of each of these niches, without the cost of `niches`."""
        return shares_of(self.hits, ids)

    def sizes(self) -> Ints | None:
        return None

    def champion(self, holder: Champion | None) -> Champion | None:
        """This generation's best answer, if it beats the holder."""
        return None

    def retune(self, settings: Any) -> None:  # noqa: B027
        """Hear of a change of treatment or settings, before this generation's parents are chosen."""

    def annotate(self, frame: Frame) -> None:  # noqa: B027
        """Add to a frame what the hits matrix cannot tell."""
