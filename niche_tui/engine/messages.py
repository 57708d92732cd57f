"""What the screen and the engine's process say to each other, as one line of JSON each."""

from msgspec import Struct

from niche_tui.common.records import Event, Header, Line, Values
from niche_tui.sessions.descent import Ancestry


class _Command(Struct, tag=True, kw_only=True):
    ticket: int = 0  # names the run or the question, and comes back on every report about it


class Start(_Command):
    header: Header
    plan: list[Event] = []
    output: str | None = None  # by default, a new name in the sessions folder
    saved: bool = True  # or else kept in memory
    shown_from: int = 0  # the generations before this one are run at once, whatever the pace


class Resume(_Command):
    """Continue a session from one generation, its last by default, as a new session."""

    source: str
    at: int | None = None
    treatment: str | None = None
    generations: int | None = None
    output: str | None = None  # by default, a new name in the sessions folder
    saved: bool = True  # or else kept in memory


class Steer(_Command):
    changes: Values


class Pace(_Command):
    """These runs move, in step, and all others wait."""

    runs: list[int]
    speed: float | None  # generations a second: 0 is a pause, and None is as fast as can be


class Step(_Command):
    """One more generation of the runs named in the last `Pace`."""


class Stop(_Command):
    """Finish a run where it is, or drop a question."""


class Warm(_Command):
    """Load what this problem needs, so that a branch or a question later has no wait."""

    header: Header


class Load(_Command):
    """Run the code of a problem in Python. Only the user's own request sends this, and never a session by itself."""

    header: Header
    file: str | None  # None for a bundled problem
    jobs: int = 1


class Inspect(_Command):
    source: str
    generation: int


class Trace(_Command):
    """Find the ancestry of the best individual in this generation."""

    source: str
    generation: int


Order = Start | Resume
Command = Start | Resume | Steer | Pace | Step | Stop | Warm | Load | Inspect | Trace


class NicheDetails(Struct):
    id: str
    history: list[float]  # its share in each generation up to this one; empty until that has been worked out
    cases: bytes  # those it gets right, packed
    raw_fitness: float
    shared_fitness: float | None  # none for a species that has died out
    member: str | None  # its smallest
    size: int | None
    guild: str = ""  # if it has mastered a group of cases that are right or wrong
    # Where errors are graded, `cases` is empty and there are these. Null stands for a value that is not finite.
    error: float | None = None
    errors: list[float | None] = []  # on each case
    predicted: list[float | None] = []  # if it predicts a number
    # Where there are no cases, `member` is its best and there are these.
    median_fitness: float | None = None
    spread: float = 0.0  # the mean distance between its members
    distances: dict[str, float] = {}  # from its best member to each other niche's


class Inspection(Struct):
    """What frames leave out, for one generation."""

    generation: int
    niches: list[NicheDetails]
    mean_raw_fitness: float
    mean_shared_fitness: float
    cover: list[float]
    equilibrium_cover: list[float]


class Report(Struct, omit_defaults=True):
    ticket: int
    path: str | None = None  # when a run opens, and again when it has been saved
    lines: list[Line] = []
    inspection: Inspection | None = None
    traced: int = 0  # the generation that a `Trace` has reached
    ancestry: Ancestry | None = None
    progress: tuple[int, int] | None = None  # within a slow generation: evaluations done, and how many there are
    error: str | None = None
    details: list[str] = []  # the user's own lines that led to it
    status: int = 0  # the exit status that the error calls for
