"""Everything that a comparison stores. These types are its file format: add fields, with defaults, at the end only."""

from bisect import bisect_left
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from niche_tui.common.errors import InputError
from niche_tui.common.records import Amount, Count, Event, Frame, Generation, Outline, Share, Size, Status, Values
from niche_tui.comparisons.schedules import SWITCH, Switches, joined, read_schedule

MAX_RUNS = 100_000  # in all the groups together
MAX_COMPARED = 200  # groups
MAX_POINTS = 1_000_000  # of each curve, in all the runs together


class Trial(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One finished run. Its curves reach the first of the comparison's `curve_generations` at or past its end."""

    seed: Count  # of a future, its fresh stream's; of an outside run, its place among the sessions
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
    # These two are for recorded runs.
    session: str | None = None
    metric_curve: list[float | None] = []  # the latest value, or null before the first

    @property
    def ended_at(self) -> int | None:
        """When the event that the comparison waits for came: a solution, or among species an extinction."""
        return self.solved_at if self.surviving is None else self.first_extinction


class Group(Struct, frozen=True):
    """The runs that differ only in their seed, in order of it."""

    treatment: str  # for recorded runs, the whole schedule
    population: Count
    planned: Annotated[int, Meta(ge=1, le=MAX_RUNS)]
    trials: list[Trial] = []
    settings: Values = {}  # those that are varied, with any schedule as `switch`
    at: Generation | None = None  # where its futures start

    def levels(self) -> Values:
        """All that can tell it from other groups."""
        return {"treatment": self.treatment, **self.settings, "population": self.population, "at": self.at}

    def own_settings(self) -> Values:
        return {key: value for key, value in self.levels().items() if key not in ("at", SWITCH)}


class Past(Struct, frozen=True, kw_only=True):
    """What futures have in common, and all that it takes to run that again."""

    session: str  # its name, for messages
    settings: Values  # as at generation 0
    events: list[Event]
    frames: list[Frame]  # those from which futures start, whose digests show that the past was repeated exactly
    solved_at: Generation | None  # this and the next are as of the last of those frames
    first_extinction: Generation | None
    changes: Values  # settings that every future changes as it starts


class Comparison(Struct, frozen=True, kw_only=True):
    format: int
    kind: Literal["comparison"]
    status: Status
    outline: Outline
    settings: Values  # of the first run, with the largest `generations`
    full: bool  # whether runs went on after they were solved
    curve_generations: Annotated[list[Generation], Meta(min_length=2)]  # from 0 to the limit
    p_values: list[Share | None]  # each group's log-rank test against its baseline
    problem: dict[str, Any]
    groups: Annotated[list[Group], Meta(min_length=1, max_length=MAX_COMPARED)]
    error: str | None = None  # why it failed
    switches: dict[Generation, str] = {}  # those that every run makes
    past: Past | None = None  # if the runs are futures
    recorded: bool = False  # if they were read from sessions
    metric: str | None = None  # the outcome, if the user chose it
    tested: str = ""  # the outcome of the tests that follow; empty if none have been made
    outcome_p_values: list[Share | None] = []  # for each group, uncorrected
    repeatable: bool = True  # whether its seeds still give the same runs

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
        first = int((self.settings | group.settings)["seed"] or 0)
        return range(first, first + group.planned)

    def settings_of(self, group: Group, seed: int) -> Values:
        return self.settings | group.own_settings() | {"seed": seed}

    def switches_of(self, group: Group) -> Switches:
        return joined(self.switches, read_schedule(str(group.settings.get(SWITCH, "none"))))

    def limit_of(self, group: Group) -> int:
        if self.recorded:
            return max((trial.generations for trial in group.trials), default=0)
        return int(group.settings.get("generations") or self.limit)

    def varied(self) -> list[str]:
        """Those of the groups' `levels` that tell them apart, or that the user asked to vary."""
        levels = [group.levels() for group in self.groups]
        asked = dict.fromkeys(key for group in self.groups for key in group.settings)
        others = [] if self.recorded else ["population", "at"]
        differing = {key for key in ("treatment", *others) if len({each[key] for each in levels}) > 1}
        return [key for key in dict.fromkeys(["treatment", *asked, *others]) if key in differing or key in asked]

    def tested_level(self) -> str:
        """What a group's baseline differs from it in: the first thing that has several values."""
        levels = [group.levels() for group in self.groups]
        return next((key for key in self.varied() if len({each.get(key) for each in levels}) > 1), "treatment")

    def baselines(self) -> list[int | None]:
        """For each group, the number of the one with the first value of `tested_level` that is otherwise alike.

        If there is none such, it is the first group.
        """
        key, varied, levels = self.tested_level(), self.varied(), [group.levels() for group in self.groups]
        rests = [tuple(each.get(other) for other in varied if other != key) for each in levels]
        is_first = [each.get(key) == levels[0].get(key) for each in levels]
        firsts = {rest: number for number, rest in enumerate(rests) if is_first[number]}
        return [None if first else firsts.get(rest, 0) for first, rest in zip(is_first, rests, strict=True)]

    def fault(self) -> str | None:
        """How the parts contradict each other, if they do."""
        grid = self.curve_generations
        if grid[0] or grid[-1] != self.settings.get("generations") or any(a >= b for a, b in pairwise(grid)):
            return "curve_generations must rise from 0 to the generations setting"
        if len(self.p_values) != len(self.groups) or len(self.outcome_p_values) != len(
            self.groups if self.tested else ()
        ):
            return "there must be one p-value for each group"
        if self.planned > MAX_RUNS or self.done * len(grid) > 2 * MAX_POINTS:
            return "it is larger than any comparison can be"
        if self.status == "finished" and self.done != self.planned:
            return f"it is marked finished, but has {self.done:,} of its {self.planned:,} runs"
        for group in self.groups:
            if fault := self._fault_of_plan(group):
                return fault
            limit = self.limit_of(group)
            for trial in group.trials:
                if not self._is_whole(trial, limit):
                    return f"the figures for seed {trial.seed} of {group.treatment} contradict each other"
        return None

    def _fault_of_plan(self, group: Group) -> str | None:
        if group.at not in ([frame.generation for frame in self.past.frames] if self.past else [None]):
            return f"the start of {group.treatment} is not among the frames of the past"
        try:
            self.switches_of(group)
        except InputError:
            return f"the switches of {group.treatment} cannot be read"
        if self.recorded:
            return None
        settings = self.settings | group.settings
        if type(settings.get("seed")) is not int:
            return "the settings have no seed"
        if type(settings["generations"]) is not int:
            return f"the generations of {group.treatment} are not a whole number"
        seeds = self.seeds(group)
        if len({trial.seed for trial in group.trials if trial.seed in seeds}) != len(group.trials):
            return f"a seed of {group.treatment} is repeated, or is not one of those planned"
        return None

    def _is_whole(self, trial: Trial, limit: int) -> bool:
        points = bisect_left(self.curve_generations, trial.generations) + 1
        by_cases = len(trial.best_error), len(trial.cover_variance)
        by_fitness = len(trial.fitness_curve), len(trial.distance_curve)
        moments = trial.fitted_at, trial.solved_at, trial.first_extinction
        return (
            max(moment or 0 for moment in moments) <= trial.generations <= limit <= self.limit
            and (by_cases if self.outline.offers.cases else by_fitness) == (points, points)
            and len(trial.peaks_curve) == (0 if trial.peaks_held is None else points)
            and (trial.surviving is not None) == self.of_species
            and (trial.solved_at is None or (trial.fitted_at is not None and trial.fitted_at <= trial.solved_at))
            and (not self.metric or (len(trial.metric_curve) == points and trial.metric_curve[-1] is not None))
            and (self.recorded or trial.generations == limit or trial.ended_at is not None or trial.surviving == 1)
        )
