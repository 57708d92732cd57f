"""Everything that a comparison stores. These types are its file format: add fields, with defaults, at the end only."""

from bisect import bisect_left
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from niche_tui.common.records import MAX_POPULATION, Amount, Count, Generation, Outline, Share, Size, Status, Values

MAX_RUNS = 100_000  # in all the groups together
MAX_COMPARED = 200  # groups
MAX_POINTS = 1_000_000  # of each curve, in all the runs together


class Trial(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One finished run. Its curves reach the first of the comparison's `curve_generations` at or past its end."""

    seed: Count
    generations: Generation  # the last one reached
    fitted_at: Generation | None
    solved_at: Generation | None
    first_extinction: Generation | None = None
    surviving: Count | None = None
    test_accuracy: Share | None = None  # of the best rule set, on held-out rows
    cpu_seconds: Amount
    best_error: list[Size]
    cover_variance: list[Share]
    baseline_accuracy: Share | None = None  # on the same rows as `test_accuracy`, as is `recall`
    recall: dict[str, Share | None] = {}
    # Where there are no cases, these stand in for `best_error` and `cover_variance`, which are empty.
    best_fitness: float | None = None  # of the whole run, in the user's units
    fitness_curve: list[float | None] = []  # each generation's best
    distance_curve: list[Share] = []  # its mean distance
    peaks_held: Count | None = None  # on a landscape, in the last generation
    peaks_curve: list[Count] = []
    test_r2: float | None = None  # of the best formula, on held-out rows

    @property
    def ended_at(self) -> int | None:
        """When the event that the comparison waits for came: a solution, or among species an extinction."""
        return self.solved_at if self.surviving is None else self.first_extinction


class Group(Struct, frozen=True):
    """The runs of one treatment at one population size, in order of seed."""

    treatment: str
    population: Annotated[int, Meta(ge=2, le=MAX_POPULATION)]
    planned: Annotated[int, Meta(ge=1, le=MAX_RUNS)]
    trials: list[Trial] = []


class Comparison(Struct, frozen=True, kw_only=True):
    format: int
    kind: Literal["comparison"]
    status: Status
    outline: Outline
    settings: Values  # of the first run; the others differ in treatment, population and seed
    full: bool  # whether runs went on after they were solved
    curve_generations: Annotated[list[Generation], Meta(min_length=2)]  # from 0 to the limit
    p_values: list[Share | None]  # each group's log-rank test against its `baseline`
    problem: dict[str, Any]
    groups: Annotated[list[Group], Meta(min_length=1, max_length=MAX_COMPARED)]
    error: str | None = None  # why it failed

    @property
    def limit(self) -> int:
        return self.curve_generations[-1]

    @property
    def of_species(self) -> bool:
        return bool(self.outline.species)

    @property
    def done(self) -> int:
        return sum(len(group.trials) for group in self.groups)

    @property
    def planned(self) -> int:
        return sum(group.planned for group in self.groups)

    @property
    def treatments(self) -> list[str]:
        return list(dict.fromkeys(group.treatment for group in self.groups))

    def seeds(self, group: Group) -> range:
        first = int(self.settings["seed"] or 0)
        return range(first, first + group.planned)

    def settings_of(self, group: Group, seed: int) -> Values:
        return self.settings | {"treatment": group.treatment, "population": group.population, "seed": seed}

    def baseline(self, group: Group) -> Group | None:
        """The first treatment, at the same population if that was run."""
        firsts = [other for other in self.groups if other.treatment == self.groups[0].treatment]
        if group.treatment == firsts[0].treatment:
            return None
        return next((other for other in firsts if other.population == group.population), firsts[0])

    def fault(self) -> str | None:
        """How the parts contradict each other, if they do."""
        grid = self.curve_generations
        if grid[0] or grid[-1] != self.settings.get("generations") or any(a >= b for a, b in pairwise(grid)):
            return "curve_generations must rise from 0 to the generations setting"
        if type(self.settings.get("seed")) is not int:
            return "the settings have no seed"
        if len(self.p_values) != len(self.groups):
            return "there must be one p-value for each group"
        if self.planned > MAX_RUNS or self.done * len(grid) > 2 * MAX_POINTS:
            return "it is larger than any comparison can be"
        if self.status == "finished" and self.done != self.planned:
            return f"it is marked finished, but has {self.done:,} of its {self.planned:,} runs"
        for group in self.groups:
            seeds = self.seeds(group)
            if len({trial.seed for trial in group.trials if trial.seed in seeds}) != len(group.trials):
                return f"a seed of {group.treatment} is repeated, or is not one of those planned"
            for trial in group.trials:
                if not self._is_whole(trial):
                    return f"the figures for seed {trial.seed} of {group.treatment} contradict each other"
        return None

    def _is_whole(self, trial: Trial) -> bool:
        points = bisect_left(self.curve_generations, trial.generations) + 1
        by_cases = len(trial.best_error), len(trial.cover_variance)
        by_fitness = len(trial.fitness_curve), len(trial.distance_curve)
        moments = trial.fitted_at, trial.solved_at, trial.first_extinction
        return (
            max(moment or 0 for moment in moments) <= trial.generations <= self.limit
            and (by_cases if self.outline.offers.cases else by_fitness) == (points, points)
            and len(trial.peaks_curve) == (0 if trial.peaks_held is None else points)
            and (trial.surviving is not None) == self.of_species
            and (trial.solved_at is None or (trial.fitted_at is not None and trial.fitted_at <= trial.solved_at))
            and (trial.generations == self.limit or trial.ended_at is not None or trial.surviving == 1)
        )
