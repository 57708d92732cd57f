"""What a generation has achieved, and what a run has."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from niche_tui.common.records import NOT_MEASURED, Frame


class Verdict(NamedTuple):
    """On one generation."""

    best_error: float = NOT_MEASURED
    fitted: bool = False
    solved: bool = False
    extinct: Sequence[str] = ()  # species that died out in it
    surviving: int | None = None  # how many species are left, if there are fixed ones
    best_fitness: float | None = None  # where there are no cases
    peaks_held: int | None = None

    @property
    def final(self) -> bool:
        """Whether going on could show nothing more."""
        return self.solved or self.surviving == 1


class Milestone(NamedTuple):
    generation: int
    kind: Literal["fitted", "solved", "extinct"]
    species: str = ""


class Outcome:
    """When a run was first fitted and solved, and when it lost species."""

    def __init__(self) -> None:
        self.milestones: list[Milestone] = []
        self.fitted_at: int | None = None
        self.solved_at: int | None = None
        self.first_extinction: int | None = None

    def add(self, generation: int, verdict: Verdict | Frame) -> None:
        if verdict.fitted and self.fitted_at is None:
            self._reach(Milestone(generation, "fitted"))
        if verdict.solved and self.solved_at is None:
            self._reach(Milestone(generation, "solved"))
        for species in verdict.extinct:
            self._reach(Milestone(generation, "extinct", species))

    def as_of(self, generation: int) -> "Outcome":
        earlier = Outcome()
        for milestone in self.milestones:
            if milestone.generation <= generation:
                earlier._reach(milestone)
        return earlier

    def _reach(self, milestone: Milestone) -> None:
        self.milestones.append(milestone)
        if milestone.kind == "fitted":
            self.fitted_at = milestone.generation
        elif milestone.kind == "solved":
            self.solved_at = milestone.generation
        elif self.first_extinction is None:
            self.first_extinction = milestone.generation
