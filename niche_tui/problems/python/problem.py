"""A problem written in Python, as a session stores it: what was learnt from its code, and never the code."""

import pickle
import sys
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta, field

from niche_tui.common.arrays import Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.errors import InputError
from niche_tui.common.processes import cores
from niche_tui.common.records import Offers, Settings, Share, Values
from niche_tui.common.spelling import option
from niche_tui.common.user_code import code_wanted
from niche_tui.problems.bundle import bundled
from niche_tui.problems.problem import Case, Problem
from niche_tui.problems.python.code import Code
from niche_tui.problems.python.evaluation import MAX_CASES, Evaluator
from niche_tui.problems.python.extras import account_of, case_names_of, first_line, goal_of, groups_of, settings_of
from niche_tui.problems.python.source import source_of, unpack
from niche_tui.treatments.treatment import with_treatments

if TYPE_CHECKING:
    from niche_tui.problems.population import Population

_supplied: dict[tuple[str, int], Evaluator] = {}
"""The code that the user has given this process, by its hash and instance. A session can only refer to it."""
_received: dict[tuple[str, int], bytes] = {}
"""In a worker, the parcel that each came in."""


class PythonSettings(Settings, frozen=True, kw_only=True):
    crossover: Share = 0.7  # the chance that a pair is crossed
    mutation: Share = 0.5  # the chance that a child is mutated, whether or not it was crossed


class PythonProblem(Problem, kw_only=True):
    SETTINGS = PythonSettings
    COSTLY = True
    IF_NOT_REPEATED = (
        "Something that its code imports or reads has changed, or the code is not repeatable: it depends on the clock, "
        "on a generator of its own, on the order of a set of words, or on what it did before."
    )

    file: str  # as the user gave it; empty if the code was an object
    sha256: str
    instance: int = 0  # tells apart objects that have the same functions
    measure: Literal["hits", "errors", "fitness"]
    minimise: bool = False
    goal: float | None = None
    cases: Annotated[int, Meta(ge=0, le=MAX_CASES)] = 0
    case_names: list[str] = field(default_factory=list)
    groups: dict[str, list[int]] = field(default_factory=dict)
    example: int | None = None  # a checksum of one individual's result, unless two evaluations of it differed
    example_bytes: int = 0
    account: str = ""  # what was taken from the code, and what was not

    @classmethod
    def complete(cls, contents: dict[str, Any], folder: Path) -> dict[str, Any]:
        raise InputError("A problem in Python has no TOML file. Give the path of the .py file itself.")

    @classmethod
    def of(cls, given: Any) -> Self:
        """Runs the code: a file's path, a module, or any object that has the functions."""
        evaluator = Evaluator(code := Code(source_of(given)))
        results = [evaluator.results([code.example], [0])[0] for _ in range(2)]
        cases = 0 if code.measure == "fitness" else len(results[0])
        names = case_names_of(code, cases)
        problem = cls(
            kind="python",
            name=(Path(code.name).stem if code.source.path else code.name)[:200],
            description=first_line(code.doc),
            settings=settings_of(code, with_treatments(PythonSettings).__struct_fields__),
            file=code.source.path,
            sha256=code.source.sha256,
            measure=code.measure,
            minimise=code.minimised,
            goal=goal_of(code),
            cases=cases,
            case_names=names,
            groups=groups_of(code, names, cases),
            example=_checksum(results[0]) if _checksum(results[0]) == _checksum(results[1]) else None,
            example_bytes=_size_of(code.example),
        )
        if code.source.path in map(str, bundled().values()):
            problem.file = code.name
        else:
            values = msgspec.structs.asdict(PythonSettings()) | problem.defaults() | problem.settings
            problem.account = account_of(code, problem.cases, values, repeatable=problem.example is not None)
        if code.namespace is given:  # a file that is run again replaces itself, but another object may hold other data
            problem.instance = 1
            while (known := _supplied.get(problem._key)) and known.code.namespace is not given:
                problem.instance += 1
        problem._register(evaluator, 1)
        problem.lanes()
        return problem

    @property
    def _key(self) -> tuple[str, int]:
        return self.sha256, self.instance

    def supply(self, code: Any, jobs: int = 1) -> None:
        if code is None:
            self._register(self._evaluator(), jobs)
            return
        source = source_of(code)
        if source.sha256 != self.sha256:
            raise InputError(
                f"{source.name} is not the code that this session was run with, or it has changed since: its SHA-256 "
                f"starts with {source.sha256[:8]}, and the session's with {self.sha256[:8]}. "
                "Restore the file to continue the session, or start a new run."
            )
        self._take(Code(source), jobs)

    def parcel(self) -> bytes:
        return self._evaluator().code.source.pack()

    def receive(self, parcel: bytes) -> None:
        if self._key not in _supplied or _received.get(self._key) != parcel:
            self._take(Code(unpack(parcel)), 1)
            _received[self._key] = parcel

    def code_file(self) -> str:
        return "" if self._bundled_file() else self.file or self.name

    def _bundled_file(self) -> Path | None:
        """The problem of ours that has this very code."""
        paths = (path for path in bundled().values() if path.suffix == ".py")
        return next((path for path in paths if source_of(path).sha256 == self.sha256), None)

    def _take(self, code: Code, jobs: int) -> None:
        evaluator = Evaluator(code)
        if self.example not in (None, _checksum(evaluator.results([code.example], [0])[0])):
            raise InputError(f"{code.name} no longer gives the results that it did. {self.IF_NOT_REPEATED}")
        self._register(evaluator, jobs)

    def _register(self, evaluator: Evaluator, jobs: int) -> None:
        if jobs < 1:
            raise InputError(f"{option('jobs')} must be 1 or more, not {jobs}.")
        evaluator.jobs, evaluator.cases = min(jobs, cores()), self.cases or None
        _supplied[self._key] = evaluator

    def _evaluator(self) -> Evaluator:
        if self._key not in _supplied:
            if not (ours := self._bundled_file()):
                raise code_wanted(self.code_file())
            self.supply(ours)
        return _supplied[self._key]

    def check(self) -> None:
        places = [place for members in self.groups.values() for place in members]
        if len(self.case_names) not in (0, self.cases) or not all(0 <= place < self.cases for place in places):
            raise InputError("The problem's names or groups do not fit its cases.")

    def offers(self) -> Offers:
        has_cases = self.measure != "fitness"
        return Offers(cases=has_cases, graded=self.measure == "errors", lasting_niches=not has_cases)

    def minimised(self) -> bool:
        return self.minimise

    def defaults(self) -> Values:
        values: Values = {"population": 200, "selection": "tournament", "tournament_size": 3}
        return values if self.offers().cases else values | {"treatment": "raw", "radius": None}

    def populate(self, settings: PythonSettings, rng: Rng) -> "Population[Any]":
        from niche_tui.problems.python.population import CasePopulation, ClusteredPopulation

        kind = CasePopulation if self.offers().cases else ClusteredPopulation
        return kind(self._evaluator(), self.goal, settings, rng)

    def reading(self) -> str:
        return self.account

    def case_count(self) -> int:
        return self.cases

    def case(self, index: int) -> Case:
        return Case(self.case_names[index] if self.case_names else f"case {index + 1}", "")

    def named_groups(self) -> Mapping[str, Ints]:
        return {name: np.array(members, np.int64) for name, members in self.groups.items()}

    def bytes_per_individual(self, settings: Any) -> float:
        return 300 + 2 * self.example_bytes + self.cases * (24 if self.measure == "errors" else 2)


def _checksum(result: Any) -> int:
    """To nine figures, since another processor may round differently."""
    return zlib.crc32(" ".join(f"{value:.9g}" for value in np.ravel(result)[:1000].astype(float)).encode())


def _size_of(individual: Any) -> int:
    try:
        return max(sys.getsizeof(individual), len(pickle.dumps(individual)))
    except Exception:  # it need not be picklable
        return 4 * sys.getsizeof(individual)
