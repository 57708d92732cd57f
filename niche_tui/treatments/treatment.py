"""What the engine asks of a treatment."""

from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, cast

from msgspec import Meta, Struct, defstruct, structs

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.records import Offers, Settings, Values
from niche_tui.measures.hits import Hits
from niche_tui.measures.results import Results
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.selection import draw_parents

S = TypeVar("S", bound=Settings)


class Contest(NamedTuple):
    """A generation, as a treatment sees it."""

    results: Results
    settings: Settings
    generation: int


class Mating(NamedTuple):
    """Who is to breed, by their places in the population."""

    parents: Ints  # (children,) the one that each child starts as a copy of
    mates: Ints | None = None  # (children,) whom it may be crossed with; by default the problem takes another parent
    elite: Ints | None = None  # those that the treatment has already chosen to keep


class Treatment(Struct, frozen=True, kw_only=True):
    """A subclass's fields are its settings. It gives `score`, or else `select`."""

    SUMMARY: ClassVar[str]
    KEEPS_NICHES: ClassVar[bool] = False  # whether being rare is an advantage
    REMEDY: ClassVar[str | None] = "shared"  # the treatment that the narrator suggests when a run under it is stuck
    REMEDY_FOR_CLUSTERS: ClassVar[str | None] = "restricted"  # the same, where there is one fitness and no landscape
    SHARES: ClassVar[bool] = False  # whether a score falls as others crowd in; it then has `select_continuously`
    NEEDS_CASES: ClassVar[bool] = False
    KEEPS_PARENTS: ClassVar[bool] = False  # whether it has a `survive`
    FOLLOWS_TIME: ClassVar[bool] = False  # whether it acts differently as a run goes on
    WHILE_CHOSEN: ClassVar[
        tuple[str, ...]
    ] = ()  # settings that `on_choice` fixes, and that are cleared when it is left

    @classmethod
    def objection(cls, offers: Offers) -> str | None:
        """Why it does not suit a problem, if it does not."""
        if cls.NEEDS_CASES and not offers.cases:
            return "it needs a result for each of several cases, and there is only one fitness"
        if cls.KEEPS_PARENTS and not offers.variation:
            return "it sets children against their elders, and here a child is only a copy of its parent"
        return None

    @classmethod
    def defaults(cls, offers: Offers) -> Values:
        """Those of its settings whose defaults depend on what the problem offers."""
        return {}

    @classmethod
    def used_settings(cls, settings: Settings, offers: Offers | None = None) -> set[str]:
        """Those that make a difference to its choices."""
        used = set(cls.__struct_fields__)
        if cls.FOLLOWS_TIME:
            used.add("generations")
        if cls.score is not Treatment.score:
            used |= {"selection", "tournament_size"} if settings.in_tournaments else {"selection"}
        return used

    def check(self) -> None:
        """Raise InputError unless its settings agree with each other."""

    def on_choice(self, settings: Settings, generation: int) -> Values:
        """Settings to fix, when it is chosen at this generation."""
        return {}

    def note(self) -> str:
        """A sentence for the screen, about its present settings."""
        return ""

    def score(self, contest: Contest) -> Floats | None:
        """(individuals,) fitness, which the `selection` setting draws from."""
        return None

    def select(self, contest: Contest, count: int, rng: Rng) -> Mating:
        if self.SHARES and contest.settings.selection == "continuous":
            return Mating(self.select_continuously(contest, count, rng))
        scores = self.score(contest)
        assert scores is not None, "a treatment without scores must select in its own way"
        return Mating(draw_parents(scores, count, contest.settings, rng))

    def select_continuously(self, contest: Contest, count: int, rng: Rng) -> Ints:
        """Tournaments in which a contestant shares only with the parents so far (Oei, Goldberg and Chang, 1991)."""
        raise NotImplementedError

    def survive(self, contest: Contest, children: Results, mating: Mating, rng: Rng) -> Ints:
        """(individuals,) the next generation, as places among the present one followed by the children."""
        raise NotImplementedError


class WithinRadius(Treatment, frozen=True, kw_only=True):
    """One in which individuals affect each other up to some distance."""

    RADIUS_ON_HITS: ClassVar[float]

    radius: Annotated[float, Meta(gt=0, le=1)] | None = None

    def reach(self, results: Results) -> float:
        """If the radius was left open, each treatment has its own for hits. Other distances have a natural one."""
        if self.radius is not None:
            return self.radius
        return self.RADIUS_ON_HITS if isinstance(results, Hits) else results.distances.natural_radius()


def treatment_of(settings: Settings, name: str | None = None) -> Treatment:
    """The one in force, or the one named, with its settings."""
    kind = TREATMENTS[name or settings.treatment]
    return kind(**{key: getattr(settings, key) for key in kind.__struct_fields__ if hasattr(settings, key)})


def treatment_settings() -> list[str]:
    return list(dict.fromkeys(key for kind in TREATMENTS.values() for key in kind.__struct_fields__))


def treatment_defaults(offers: Offers) -> Values:
    return {key: value for kind in TREATMENTS.values() for key, value in kind.defaults(offers).items()}


def suited(offers: Offers) -> list[str]:
    return [name for name, kind in TREATMENTS.items() if not kind.objection(offers)]


def with_treatments(form: type[S]) -> type[S]:
    """These settings and those of every treatment, in one record: a run may switch to any of them."""
    return cast(type[S], _joined(form, *TREATMENTS.values()))


@cache
def _joined(form: type[Settings], *kinds: type[Treatment]) -> type[Struct]:
    fields: dict[str, Any] = {f.name: (f.name, f.type, f.default) for kind in kinds for f in structs.fields(kind)}
    return defstruct(form.__name__, list(fields.values()), bases=(form,), frozen=True, kw_only=True)
