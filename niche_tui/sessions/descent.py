"""A run's ancestry, as the engine reports it, and its story in words."""

from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from niche_tui.common.records import SOLUTION, Outline
from niche_tui.common.text import counted, error_text, figure, percent

Origin = Literal["founder", "reseeded", "mutation", "crossover", "unchanged"]
Source = Literal["mutation", "mate", "crossover", "standard"]
"""How a group of cases came or went. `mate`: the second parent had mastered it. `crossover`: it had not, or the group
was lost. `standard`: the child's own errors do not explain it, and its generation's do, where errors are graded."""
StepKind = Literal["start", "gain", "loss", "trade", "move"]
LEAP = 0.05


class Change(Struct):
    group: str
    source: Source


class Mate(Struct):
    """A second parent."""

    error: float | None
    fitness: float | None
    niche: str


class Ancestor(Struct, kw_only=True):
    """The line of descent in one generation. Before a reseeded individual there is nobody, so only the generation and
    its median are given. Without cases there is a fitness, in the user's units, and no error."""

    generation: int
    error: float | None = None
    median_error: float | None = None
    fitness: float | None = None
    median_fitness: float | None = None
    worse_than_median: bool = False
    origin: Origin | None = None  # `unchanged` if its results are those of its first parent
    mate: Mate | None = None
    niche: str | None = None  # its guild; or where niches last, its rule, peak or cluster
    clade: int | None = None  # a place in `Ancestry.clades`
    skills: str = ""  # as in a guild, when these results were first seen
    mastered: list[str] = []
    gained: list[Change] = []
    lost: list[Change] = []


class Clade(Struct):
    niche: str
    parent: int | None  # a place in `Ancestry.clades`, before its own
    born: int
    first: int  # the place in `Ancestry.counted` at which `shares` start
    shares: list[float]  # with the small clades that came of it, and without the large ones


class Ancestry(Struct, kw_only=True):
    at: int
    best: str  # the individual that is traced
    reseeded_at: int | None  # where the line begins, if not with a founder
    ancestors: list[Ancestor]  # one for each generation from 0
    counted: list[int]  # the generations in which the clades were counted: all, unless the run is long
    clades: list[Clade]  # the first holds the small ones that have no large ancestor

    @property
    def line(self) -> list[Ancestor]:
        return self.ancestors[self.reseeded_at or 0 :]

    def stepping_stones(self) -> list[tuple[int, int]]:
        """The first and last generation of each stretch in which the line was worse than the median."""
        stretches = (list(run) for worse, run in groupby(self.line, lambda each: each.worse_than_median) if worse)
        return [(stretch[0].generation, stretch[-1].generation) for stretch in stretches]


class Step(NamedTuple):
    """A generation in which something happened to the line."""

    ancestor: Ancestor
    kind: StepKind
    text: str


STEP_MARKS = {"start": "●", "gain": "▲", "loss": "▼", "trade": "◆", "move": "→"}
GAINS = {
    "mutation": "by mutation",
    "mate": "from a second parent",
    "crossover": "by crossover",
    "standard": "as the population's standard fell",
}
LOSSES = {"mutation": "by mutation", "crossover": "by crossover", "standard": "as the population's standard rose"}


def objection(outline: Outline) -> str | None:
    """Why a run has no ancestry to show, if it has none."""
    if outline.outside:
        return "it was recorded by an outside program, which does not say who descends from whom"
    if not outline.offers.variation:
        return f"in {outline.name} a child is only a copy of its parent, so nothing is ever gained or lost"
    return None


def score_text(outline: Outline, error: float | None, fitness: float | None) -> str:
    if error is not None:
        return error_text(error, outline.offers.graded)
    return "-" if fitness is None else figure(fitness)


def score_name(outline: Outline) -> str:
    if not outline.offers.cases:
        return "fitness"
    return "leaves" if outline.offers.team else "error"


def mate_text(ancestor: Ancestor, outline: Outline) -> str:
    if not (mate := ancestor.mate):
        return ""
    score = score_text(outline, mate.error, mate.fitness)
    return f"Second parent: {outline.caption(mate.niche)}, {score_name(outline)} {score}."


def steps(ancestry: Ancestry, outline: Outline) -> list[Step]:
    first, *later = ancestry.line
    beginning = "a founder" if ancestry.reseeded_at is None else "reseeded, with no parent"
    found = [Step(first, "start", f"{beginning}: {outline.caption(first.niche or '')}")]
    leaps = _leaps(ancestry.line, outline)
    for before, ancestor in zip(ancestry.line, later, strict=False):
        phrases = _phrases("gained", ancestor.gained, GAINS) + _phrases("lost", ancestor.lost, LOSSES)
        news = _new_niche(before, ancestor, outline)
        if not phrases and ancestor.generation in leaps:
            news.insert(0, f"improved on its parent's {score_text(outline, before.error, before.fitness)}")
        if news and not phrases and ancestor.origin != "unchanged":
            news[0] += f" by {ancestor.origin}"
        if phrases or news:
            kind = _kind(ancestor, leapt=ancestor.generation in leaps)
            found.append(Step(ancestor, kind, "; ".join(phrases + news)))
    return found


def _kind(ancestor: Ancestor, *, leapt: bool) -> StepKind:
    if ancestor.lost:
        return "trade" if ancestor.gained else "loss"
    return "gain" if ancestor.gained or leapt else "move"


def _new_niche(before: Ancestor, ancestor: Ancestor, outline: Outline) -> list[str]:
    """A change of guild is told only where gains and losses do not tell it, and it began a large clade."""
    if ancestor.niche == before.niche:
        return []
    if not outline.offers.cases:
        return [f"moved to {ancestor.niche}"]
    if outline.offers.lasting_niches:
        return [f"became {ancestor.niche}"]
    if ancestor.niche == SOLUTION:
        return ["became a solution"]
    if ancestor.clade == before.clade or ancestor.gained or ancestor.lost:
        return []
    return [f"began a clade ({outline.caption(ancestor.niche or '')})"]


def _leaps(line: list[Ancestor], outline: Outline) -> set[int]:
    """The generations in which the line beat its own record by LEAP of all the progress that it made."""
    costs = {each.generation: each.error for each in line if each.error is not None}
    sign = 1 if outline.minimised else -1
    costs |= {each.generation: sign * each.fitness for each in line if each.fitness is not None}
    records = list(accumulate(costs.values(), min))
    falls = zip(list(costs)[1:], pairwise(records), strict=True)
    return {generation for generation, (old, new) in falls if old - new > LEAP * (records[0] - records[-1])}


def _phrases(verb: str, changes: list[Change], wording: dict[str, str]) -> list[str]:
    by_source = {words: [each.group for each in changes if each.source == source] for source, words in wording.items()}
    return [f"{verb} {' + '.join(groups)} {words}" for words, groups in by_source.items() if groups]


def notes(ancestry: Ancestry, outline: Outline) -> list[str]:
    """The story in a few sentences, the most telling first."""
    line, stones = ancestry.line, ancestry.stepping_stones()
    worse = sum(ancestor.worse_than_median for ancestor in line)
    sentences = ["The line was never worse than the median."]
    if worse:
        sentences = [f"The line was worse than the median in {worse:,} of {counted(len(line), 'generation')}."]
    if ancestry.reseeded_at is not None:
        sentences.append(f"It begins in generation {ancestry.reseeded_at:,}, reseeded with no parent.")
    if sources := [change.source for ancestor in line for change in ancestor.gained]:
        counts = ", ".join(f"{sources.count(source):,} {words}" for source, words in GAINS.items() if source in sources)
        losses = sum(len(ancestor.lost) for ancestor in line)
        sentences.append(f"It gained {counted(len(sources), 'group')} ({counts}) and lost {losses:,}.")
    elif outline.offers.cases and not outline.offers.team:
        old, new = (score_text(outline, each.error, None) for each in (line[0], line[-1]))
        sentences.append(f"Its error went from {old} to {new}, with no one group of cases newly mastered.")
    if outline.offers.team and (left := line[-1].error) is not None:
        own = f"Alone, it gets {percent(1 - left)} of all cases right"
        sentences.insert(0, f"{own} and leaves {percent(left)} to the other {outline.individuals}.")
    start, end = max(stones, key=lambda stretch: stretch[1] - stretch[0], default=(0, 0))
    if end > start:
        sentences.append(f"Its longest stretch behind the median was from {start:,} to {end:,}.")
    return sentences
