"""Each group's figures."""

from collections.abc import Iterable
from statistics import fmean, median

from msgspec import Struct

from niche_tui.common.records import Values
from niche_tui.comparisons.estimates import Interval, chance_of_larger, holm, median_interval, median_of, wilson
from niche_tui.comparisons.outcomes import ERROR, FIRST_LOSS, TIME_TO_SOLVE, Measure, contrasts, measure_of
from niche_tui.comparisons.records import Comparison, Group


class Result(Struct, kw_only=True, omit_defaults=True):
    """One group's figures, as `compare --json` prints them."""

    treatment: str
    population: int
    runs: int
    fitted: int
    solved: int
    evaluations: int
    cpu_seconds: float | None
    fitted_interval: Interval
    solved_interval: Interval
    median_generations: float | None  # to a solution or the first extinction; none if it lies past the limit
    p_value: float | None  # of those times, uncorrected
    survived: int | None = None  # runs that lost no species
    survived_interval: Interval | None = None
    mean_surviving: float | None = None
    median_test_accuracy: float | None = None
    median_baseline_accuracy: float | None = None
    median_recall: dict[str, float | None] = {}
    median_test_r2: float | None = None
    median_best_fitness: float | None = None
    median_peaks_held: float | None = None
    held_all: int | None = None  # runs that ended with every peak held
    median_best_error: float | None
    settings: Values
    at: int | None
    outcome: str  # what the rest is about
    outcome_median: float | None
    outcome_interval: tuple[float | None, float | None]
    against: int | None  # the baseline's place among the groups
    effect: float | None  # the chance that a run of this group beats one of the baseline's
    test: str | None
    outcome_p_value: float | None
    holm_p_value: float | None


def results(comparison: Comparison) -> list[Result]:
    measure, groups = measure_of(comparison), comparison.groups
    found = [_result(comparison, group, measure) for group in groups]
    # While runs come in, the outcome may change before the tests have been made again.
    p_values = comparison.outcome_p_values if comparison.tested == measure.name else [None] * len(groups)
    baselines, corrected = comparison.baselines(), holm(p_values)
    for number, (result, contrast) in enumerate(zip(found, contrasts(comparison, measure), strict=True)):
        result.against, result.p_value = baselines[number], comparison.p_values[number]
        if contrast:
            larger = chance_of_larger(contrast.own, contrast.baseline, contrast.paired)
            result.effect, result.test = larger if measure.larger_wins else 1 - larger, contrast.test
            result.outcome_p_value, result.holm_p_value = p_values[number], corrected[number]
    return found


def _result(comparison: Comparison, group: Group, measure: Measure) -> Result:
    trials, runs, outcomes = group.trials, len(group.trials), measure.sample(group.trials)
    fitted, solved = sum(t.fitted_at is not None for t in trials), sum(t.solved_at is not None for t in trials)
    first_own = 0 if group.at is None else group.at + 1
    result = Result(
        treatment=group.treatment,
        population=group.population,
        runs=runs,
        fitted=fitted,
        solved=solved,
        evaluations=group.population * sum(t.generations + 1 - first_own for t in trials),
        cpu_seconds=None if comparison.recorded else round(sum(t.cpu_seconds for t in trials), 6),
        fitted_interval=wilson(fitted, runs),
        solved_interval=wilson(solved, runs),
        median_generations=median_of((FIRST_LOSS if comparison.of_species else TIME_TO_SOLVE).sample(trials)),
        p_value=None,
        median_test_accuracy=_median(t.test_accuracy for t in trials),
        median_baseline_accuracy=_median(t.baseline_accuracy for t in trials),
        median_test_r2=_median(t.test_r2 for t in trials),
        median_best_fitness=_median(t.best_fitness for t in trials),
        median_peaks_held=_median(t.peaks_held for t in trials),
        median_best_error=median_of(ERROR.sample([t for t in trials if t.best_error])),
        settings=group.settings,
        at=group.at,
        outcome=measure.name,
        outcome_median=median_of(outcomes),
        outcome_interval=median_interval(outcomes),
        against=None,
        effect=None,
        test=None,
        outcome_p_value=None,
        holm_p_value=None,
    )
    if surviving := [t.surviving for t in trials if t.surviving is not None]:
        result.survived = sum(t.first_extinction is None for t in trials)
        result.survived_interval, result.mean_surviving = wilson(result.survived, runs), fmean(surviving)
    if landscape := comparison.outline.landscape:
        result.held_all = sum(t.peaks_held == len(landscape.peaks) for t in trials)
    if trials and trials[0].recall:
        result.median_recall = {name: _median(t.recall.get(name) for t in trials) for name in trials[0].recall}
    return result


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
