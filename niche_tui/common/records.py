"""Everything that a session stores. These types are the file format: add fields, with defaults, at the end only."""

import math
from typing import Annotated, Any, Literal, cast

from msgspec import Meta, Raw, Struct, inspect

FORMAT = 2
MAX_POPULATION = 1_000_000
MAX_GENERATIONS = 1_000_000
MAX_NICHES = 12
MAX_GROUPS = 16
MAX_METRICS = 16
MAX_PEAKS = 1000
MAX_POINTS = 256  # that a frame shows on a landscape
MASTERY = 0.9  # of the way from generation 0's cover of a group of cases to all of it
SOLUTION, NO_MASTERY = "solution", "at chance"  # the two guilds that are not named by their groups
EARNS_NOTHING = "earns nothing"  # the label of the niche of rules that get no case right
MOST_SIDE_BY_SIDE = 8  # sessions on one screen
LARGEST_ERROR = 1e290  # so that no sum overflows. It is also the error of a generation that has no finite one.
NOT_MEASURED = math.nan
"""For a figure that a problem does not have, such as an error where there are no cases. Files leave it out."""

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Size = Annotated[float, Meta(ge=0, le=1e300)]  # an error: a share of the cases, or a graded one in its own units
Generation = Annotated[int, Meta(ge=0, le=MAX_GENERATIONS)]
Values = dict[str, bool | int | float | str | None]
Relation = Literal["=", "!=", "<", "<=", ">", ">="]
Selection = Literal["proportionate", "tournament", "universal", "continuous"]
Status = Literal["finished", "stopped", "running", "interrupted", "failed"]


class Settings(Struct, frozen=True, kw_only=True):
    """The settings that every kind of problem takes. Each kind adds its own, and so does each treatment."""

    treatment: str = "shared"
    population: Annotated[int, Meta(ge=2, le=MAX_POPULATION)] = 500
    generations: Annotated[int, Meta(ge=1, le=MAX_GENERATIONS)] = 100
    seed: Count | None = None
    selection: Selection = "proportionate"
    tournament_size: Annotated[int, Meta(ge=1, le=1000)] = 5
    # How many cases selection sees, drawn afresh each generation; 0 is all of them.
    sample: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    # Generations a second on screen. It has no effect on the frames.
    speed: Annotated[float, Meta(ge=0.01, le=1e6)] = 10.0

    @property
    def in_tournaments(self) -> bool:
        """Or else parents are drawn in proportion to their scores."""
        return self.selection in ("tournament", "continuous")


class Niche(Struct, omit_defaults=True, gc=False):
    """Individuals that get exactly the same cases right; or one species, peak or cluster."""

    id: str
    share: Share
    equilibrium: Share = NOT_MEASURED
    expected: Share | None = None  # on the treatment's expected path from the last change
    label: str | None = None
    best_fitness: float | None = None  # of its members, where there are no cases
    held: bool = False  # of a peak, whether a member is nearly as high as it


class Guild(Struct, gc=False):
    """Individuals that have mastered the same groups of cases. Those that have mastered none go by their best."""

    name: str
    share: Share
    equilibrium: Share
    # A digit for each group: the members' mean skill, in tenths of the way from chance to perfect. 9 is mastery.
    skills: Annotated[str, Meta(max_length=MAX_GROUPS)]


class Condition(Struct, frozen=True, array_like=True):
    column: str
    relation: Relation
    value: float | str  # a number, a category, or a date in ISO form


class Rule(Struct, array_like=True):
    """One of a list, in which the first whose conditions all hold decides a row's class. The last has none."""

    conditions: list[Condition]
    outcome: str
    covers: Count = 0  # the training rows that it decides
    right: Count = 0  # how many of those are of its class


class Accuracy(Struct, kw_only=True, omit_defaults=True):
    """How well a list of rules does. `baseline` and `recall` are on the held-out rows, or else the training rows."""

    training: Share
    commonest: str  # the largest class in training
    baseline: Share  # the accuracy of always answering that
    recall: dict[str, Share | None]  # by class, the share of its rows that get it; null if it has none there
    test: Share | None = None
    test_rows: Count = 0
    repeated_rows: Count = 0  # held-out rows that also occur in training
    unseen: Share | None = None  # the accuracy on the other held-out rows


class Input(Struct, omit_defaults=True, frozen=True):
    """What a name in a formula stands for: a column's number, or else 1 or 0."""

    column: str
    fill: float = 0.0  # the number that stands in for a missing one
    category: str | None = None  # 1 where the column has this value
    gap: bool = False  # 1 where the column has no value


class Formula(Struct, frozen=True):
    steps: list[float | str]  # numbers, names and operations, in postfix order
    inputs: dict[str, Input]
    where: dict[str, str]  # in words, each name that is not simply a column


class Fit(Struct, kw_only=True, omit_defaults=True):
    """How well a formula does. A root mean squared error is in the target's own units."""

    training_r2: float
    training_rmse: Size
    test_r2: float | None = None  # none unless the held-out rows have different targets
    test_rmse: Size | None = None
    test_rows: Count = 0


class Champion(Struct, omit_defaults=True):
    """The best answer up to its generation."""

    text: str
    error: Size = NOT_MEASURED
    size: Count = 0
    check_error: Size | None = None
    rules: list[Rule] = []  # what `text` prints, when that is a rule set
    accuracy: Accuracy | None = None
    formula: Formula | None = None  # what `text` prints, when that is a formula
    fit: Fit | None = None
    fitness: float | None = None  # where there are no cases


class TwoNiches(Struct, omit_defaults=True):
    """What Horn and Goldberg's model predicts for two species under `shared` with proportionate selection."""

    sd: Amount | None
    log10_extinction_time: Amount
    exact: bool


class Frame(Struct, omit_defaults=True, kw_only=True, gc=False):
    """One generation's population, and the treatment that selects from it."""

    generation: Generation
    treatment: str
    population: Count
    best_error: Size = NOT_MEASURED
    mean_error: Size = NOT_MEASURED
    cover_variance: Share = NOT_MEASURED
    equilibrium_cover_variance: Share = NOT_MEASURED
    niches: Annotated[list[Niche], Meta(max_length=MAX_NICHES)]  # the largest, observed or at equilibrium
    niche_count: Count
    effective_niches: Amount
    lost_cases: Count
    cover: Annotated[list[Share | None], Meta(max_length=MAX_GROUPS)]  # by group of cases; null if not measured
    equilibrium_cover: Annotated[list[Share | None], Meta(max_length=MAX_GROUPS)]
    unique: bool | None = True  # false when other equilibrium shares give the same cover; null if that is not known
    predicted: bool = False  # true when the equilibrium is a prediction, not just a reference
    fitted: bool = False
    solved: bool = False
    champion: Champion | None = None  # only when this generation beats all earlier ones
    mean_size: Amount | None = None
    mean_depth: Amount | None = None
    extinct: list[str] = []  # the species that died out in this generation
    two_niches: TwoNiches | None = None
    digest: Count | None = None  # of the population and of this frame, checked before a resume
    invalid: Count = 0  # individuals that could not be evaluated
    guilds: Annotated[list[Guild], Meta(max_length=MAX_NICHES)] = []  # the largest, where niches do not last
    mean_distance: Share | None = None  # between two individuals drawn at random; 0 if they all behave alike
    median_error: Size | None = None  # only where errors are graded, since one wild individual can make their mean
    # These three come from an outside loop.
    metrics: Annotated[dict[str, float | None], Meta(max_length=MAX_METRICS)] = {}
    lost: list[str] = []  # the ids of the first few lost cases
    tolerance: Size | list[Size] | None = None  # the largest error that is a hit; only when it is new
    # Where there are no cases. Fitness is in the user's units, and null if no individual has one.
    best_fitness: float | None = None
    median_fitness: float | None = None
    peaks_held: Count | None = None
    # On a landscape, where the individuals are, or a sample of them. Each takes two bytes, which count along the
    # ranges: one little-endian number for one variable, or a byte each for two.
    points: Annotated[bytes, Meta(max_length=2 * MAX_POINTS)] = b""
    equilibrium_gap: Size | None = None  # only if the equilibrium is approximate: how far the largest gain is above 1

    @property
    def approximate(self) -> bool:
        """Whether the work allowed for its equilibrium ran out."""
        return self.equilibrium_gap is not None

    @property
    def graded(self) -> bool:
        """Whether its errors are in the problem's own units, and its cover is relative to the generation."""
        return self.median_error is not None

    def figures(self) -> dict[str, float | None]:
        """Each of FIGURES. A generation without a finite error has no figure for it."""
        found = {name: getattr(self, name) for name in FIGURES}
        if self.best_error >= LARGEST_ERROR:
            found |= dict.fromkeys(("best_error", "mean_error", "median_error"), NOT_MEASURED)
        return found


def _is_figure(form: inspect.Type) -> bool:
    first = form.types[0] if isinstance(form, inspect.UnionType) else form
    return isinstance(first, inspect.IntType | inspect.FloatType | inspect.BoolType)


FIGURES = [
    field.name
    for field in cast(inspect.StructType, inspect.type_info(Frame)).fields
    if _is_figure(field.type) and field.name != "digest"
]
"""The fields of a frame that are one number each, which charts follow and tables list."""


class Event(Struct, omit_defaults=True, frozen=True):
    """A change of the rules, in force from the selection of parents in its generation."""

    generation: Generation
    treatment: str | None = None
    settings: Values = {}
    stream: Count | None = None  # the seed of a fresh random stream, which makes this run one of many futures

    def changes(self) -> Values:
        others = {"treatment": self.treatment, "stream": self.stream}
        return self.settings | {key: value for key, value in others.items() if value is not None}


class Offers(Struct, omit_defaults=True, frozen=True, kw_only=True):
    """What a problem has. Treatments and panels ask for these, and never for the name of its kind."""

    cases: bool = True  # a result for each of several cases
    graded: bool = False  # each result is an error of any size, and not just a hit or a miss
    variation: bool = True  # children can differ from their parents
    lasting_niches: bool = False  # a niche has a name that means something, and keeps it for many generations
    team: bool = False  # the answer is the whole population's, and each individual covers only a part
    held_out: bool = False  # its best answer is scored on rows that were held out


class Peak(Struct, frozen=True, array_like=True):
    place: list[float]  # a value for each variable
    height: float


class Landscape(Struct, frozen=True):
    fitness: str  # a formula
    variables: Annotated[list[tuple[str, tuple[float, float]]], Meta(min_length=1, max_length=2)]  # with their ranges
    peaks: Annotated[list[Peak], Meta(min_length=1, max_length=MAX_PEAKS)]  # highest first
    floor: float  # the least fitness


def peak_id(place: int) -> str:
    """The niche of the peak at this place in `Landscape.peaks`."""
    return f"peak {place + 1}"


class Outline(Struct, omit_defaults=True, frozen=True):
    """All that the screen needs to know of a problem."""

    name: str
    kind: str
    individuals: str  # the word for them, such as "programs"
    cases: Count
    groups: Annotated[list[str], Meta(max_length=MAX_GROUPS)]
    description: str = ""
    species: list[str] = []  # their names, if they are fixed
    tunable: list[str] = []  # settings that can change in mid-run
    offers: Offers = Offers()
    outside: bool = False  # another program ran it, so ours cannot steer, continue or rebuild it
    size_unit: str = ""  # what an individual's size counts, such as "node"
    reading: str = ""  # how the user's table or script was read
    code: str = ""  # the user's file that is needed to continue it, if any
    minimised: bool = False  # where there are no cases, whether less fitness is better
    landscape: Landscape | None = None

    @property
    def has_equilibrium(self) -> bool:
        return self.offers.cases or self.landscape is not None

    @property
    def has_rules(self) -> bool:
        """Whether the answer is a list of individuals, each for a part of the cases."""
        return self.offers.team and self.offers.variation

    @property
    def has_formula(self) -> bool:
        """Whether the answer predicts a number in a table."""
        return self.offers.graded and self.offers.held_out

    def caption(self, guild: str) -> str:
        """A guild's name as it is shown. Graded errors have no level of chance."""
        return "weak everywhere" if guild == NO_MASTERY and self.offers.graded else guild


class Parent(Struct, frozen=True):
    """The session that this one branched from."""

    session: str
    generation: Generation


class Header(Struct, omit_defaults=True, kw_only=True, frozen=True):
    format: int
    outline: Outline
    settings: Values  # as at generation 0
    parent: Parent | None = None
    problem: dict[str, Any]  # a problem file's contents, with any data that it refers to


class Summary(Struct, kw_only=True, omit_defaults=True):
    status: Status
    seed: Count | None
    generations: Generation  # the last one reached
    fitted_at: Generation | None
    solved_at: Generation | None
    best_error: Size | None
    best: str | None
    check_error: Size | None = None
    surviving: Count | None = None
    first_extinction: Generation | None = None
    rules: list[str] = []  # `best` a line at a time, when it is a rule set
    test_accuracy: Share | None = None
    # These are as in `Accuracy`.
    training_accuracy: Share | None = None
    baseline_class: str | None = None
    baseline_accuracy: Share | None = None
    recall: dict[str, Share | None] = {}
    test_rows: Count | None = None
    repeated_test_rows: Count | None = None
    unseen_accuracy: Share | None = None
    notes: list[str] = []  # what happened, in sentences
    # These are as in `Fit` and `Formula`.
    training_r2: float | None = None
    training_rmse: Size | None = None
    test_r2: float | None = None
    test_rmse: Size | None = None
    where: dict[str, str] = {}
    tolerance: Size | list[Size] | None = None  # the last that a frame recorded
    graded: bool = False  # whether its errors are in the problem's own units, and not shares of the cases
    best_fitness: float | None = None  # in the user's units, where there are no cases
    peaks: Count | None = None  # on a landscape
    peaks_held: Count | None = None  # in the last generation


class Session(Header, kw_only=True, frozen=True):
    """A finished session's file. Frames stay undecoded until they are needed."""

    frames: list[Raw]
    events: list[Event]
    summary: Summary


class Line(Struct, omit_defaults=True):
    """One line of a journal, with exactly one of these fields."""

    header: Header | None = None
    event: Event | None = None
    frame: Raw = Raw()
    summary: Summary | None = None
