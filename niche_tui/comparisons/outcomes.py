"""The outcome by which a comparison's groups are judged: the one that suits its problem."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from niche_tui.common.records import LARGEST_ERROR
from niche_tui.common.text import error_text, figure, fitness_text, r2_text
from niche_tui.comparisons.estimates import Sample
from niche_tui.comparisons.records import Comparison, Group, Trial

LEAST_SOLVED = 0.1  # of all the runs; with fewer, times to solve say less than final errors do


class Measure(NamedTuple):
    name: str  # in JSON and CSV
    heading: str
    tested: str  # one word, for the heading of the p-values
    meaning: str
    of: Callable[[Trial], float | None]  # None is censored if `timed`, and otherwise the worst
    larger_wins: bool
    text: Callable[[float], str] = figure
    timed: bool = False
    is_share: bool = False
    is_count: bool = False
    held_out: bool = False

    @property
    def noun(self) -> str:
        return f"number of {self.heading}" if self.is_count else self.heading

    def sample(self, trials: list[Trial]) -> Sample:
        values = [self.of(trial) for trial in trials]
        if self.timed:
            ends = [trial.generations if value is None else value for trial, value in zip(trials, values, strict=True)]
            return Sample(np.array(ends, float), np.array([value is None for value in values], bool))
        worst = -math.inf if self.larger_wins else math.inf
        return Sample.exact([worst if value is None else value for value in values])


def finite_error(error: float) -> float | None:
    """None for a generation that had no finite one."""
    return error if error < LARGEST_ERROR else None


def _count(value: float) -> str:
    return f"{value:,.10g}"


TIME_TO_SOLVE = Measure(
    "solved_at", "solved at", "time", "the generation at which a run was solved",
    lambda trial: trial.solved_at, larger_wins=False, text=_count, timed=True,
)  # fmt: skip
TIME_TO_FIT = TIME_TO_SOLVE._replace(name="fitted_at", heading="fitted", of=lambda trial: trial.fitted_at)
FIRST_LOSS = Measure(
    "first_extinction", "1st loss", "loss", "the generation at which a run first lost a species",
    lambda trial: trial.first_extinction, larger_wins=True, text=_count, timed=True,
)  # fmt: skip
SPECIES_LEFT = Measure(
    "surviving", "species", "species", "the number of species left at the end",
    lambda trial: trial.surviving, larger_wins=True, text=_count, is_count=True,
)  # fmt: skip
PEAKS_HELD = Measure(
    "peaks_held", "peaks held", "peaks", "the number of peaks held at the end",
    lambda trial: trial.peaks_held, larger_wins=True, text=_count, is_count=True,
)  # fmt: skip
ACCURACY = Measure(
    "test_accuracy", "accuracy", "accuracy", "the accuracy of a run's best answer on the held-out rows",
    lambda trial: trial.test_accuracy, larger_wins=True, text="{:.1%}".format, is_share=True, held_out=True,
)  # fmt: skip
R2 = Measure(
    "test_r2", "test R²", "R²", "the R² of a run's best formula on the held-out rows",
    lambda trial: trial.test_r2, larger_wins=True, text=r2_text, held_out=True,
)  # fmt: skip
FITNESS = Measure(
    "best_fitness", "fitness", "fitness", "the best fitness that a run found",
    lambda trial: trial.best_fitness, larger_wins=True, text=fitness_text,
)  # fmt: skip
ERROR = Measure(
    "best_error", "error", "error", "the best error in a run's last generation",
    lambda trial: finite_error(trial.best_error[-1]), larger_wins=False,
)  # fmt: skip


def measure_of(comparison: Comparison) -> Measure:
    """It depends on all the runs together and never on their groups, so choosing it does not bias a test."""
    trials, past = [trial for group in comparison.groups for trial in group.trials], comparison.past
    if name := comparison.metric:
        return Measure(name, name, name, f"a run's last {name}", lambda trial: trial.metric_curve[-1], larger_wins=True)
    if comparison.of_species:
        return SPECIES_LEFT if past and past.first_extinction is not None else FIRST_LOSS
    for measure in (PEAKS_HELD, ACCURACY, R2):
        if any(measure.of(trial) is not None for trial in trials):
            return measure
    if sum(trial.solved_at is not None for trial in trials) >= LEAST_SOLVED * len(trials):
        return TIME_TO_SOLVE
    return progress_of(comparison)


def progress_of(comparison: Comparison) -> Measure:
    """How far a run got: its error, or where there are no cases its fitness."""
    offers = comparison.outline.offers
    if not offers.cases:
        return FITNESS._replace(larger_wins=not comparison.outline.minimised)
    return ERROR._replace(text=partial(error_text, graded=offers.graded), is_share=not offers.graded)


class Contrast(NamedTuple):
    """A group's outcomes and its baseline's."""

    own: Sample
    baseline: Sample
    test: str

    @property
    def paired(self) -> bool:
        return self.test == SIGNED_RANK


LOG_RANK, SIGNED_RANK, RANK_SUM = "log-rank", "Wilcoxon signed-rank", "Mann-Whitney"


def contrasts(comparison: Comparison, measure: Measure) -> list[Contrast | None]:
    """For each group, unless it has no baseline or either has no runs."""
    return [
        None if number is None else _contrast(comparison, measure, group, comparison.groups[number])
        for group, number in zip(comparison.groups, comparison.baselines(), strict=True)
    ]


def _contrast(comparison: Comparison, measure: Measure, group: Group, baseline: Group) -> Contrast | None:
    """A seed decides which rows are held out, which moves the score of both its runs, so those are paired."""
    own, other, test = group.trials, baseline.trials, LOG_RANK if measure.timed else RANK_SUM
    from_seeds = not comparison.recorded and not comparison.past
    if measure.held_out and from_seeds and comparison.seeds(group) == comparison.seeds(baseline):
        common = {trial.seed for trial in own} & {trial.seed for trial in other}
        own, other = ([trial for trial in trials if trial.seed in common] for trials in (own, other))
        test = SIGNED_RANK
    return Contrast(measure.sample(own), measure.sample(other), test) if own and other else None
