"""One population, a generation at a time. It measures and records nothing, so experiments pay for neither."""

import zlib
from pkgutil import resolve_name

import msgspec

from niche_tui.compiled import seeded
from niche_tui.errors import InputError
from niche_tui.genomes import POPULATIONS
from niche_tui.genomes.population import Population
from niche_tui.records import Event, Settings, Values
from niche_tui.selection import ramped
from niche_tui.selection.parents import choose_parents
from niche_tui.spec.problem import Problem
from niche_tui.spec.settings import settle


class Evolution:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem.for_run(settings)
        self.settings = with_fixed_ramp(settings)
        self.generation = 0
        self._rng = seeded(settings.seed)
        self.population: Population = resolve_name(POPULATIONS[problem.kind])(self.problem, self.settings, self._rng)

    def step(self) -> None:
        seen = self.population.seen
        self.population.breed(choose_parents(seen, len(seen), self.settings, self.generation, self._rng))
        self.generation += 1

    def settings_after(self, wanted: Values) -> Settings:
        """What `change` would make of the settings. Raises InputError if it cannot."""
        for key in wanted.keys() - {"treatment", "ramp_start", "ramp_end", *self.problem.tunable()}:
            raise InputError(f"The setting {key} cannot change in mid-run.")
        if self.settings.treatment == "ramped" != wanted.get("treatment", "ramped"):
            wanted = {"ramp_start": None, "ramp_end": None} | wanted
        return with_fixed_ramp(settle(self.problem, msgspec.structs.asdict(self.settings) | wanted), self.generation)

    def change(self, wanted: Values) -> Event | None:
        """Change the rules from this generation's selection on. Returns what to record, unless nothing changed."""
        current, settings = msgspec.structs.asdict(self.settings), self.settings_after(wanted)
        changed = {key: value for key, value in msgspec.structs.asdict(settings).items() if value != current[key]}
        if not changed:
            return None
        self.settings = settings
        self.population.retune(settings)
        treatment = changed.pop("treatment", None)
        return Event(self.generation, treatment, {key: value for key, value in changed.items() if value is not None})

    def digest(self) -> int:
        """A checksum of the population's hits and of the random stream, which every choice so far has moved."""
        hits = self.population.hits
        return zlib.crc32(hits.rows.data, zlib.crc32(hits.weights.data, zlib.crc32(self._rng.data)))


def with_fixed_ramp(settings: Settings, generation: int = 0) -> Settings:
    """A ramp's ends are fixed when it is chosen, so that extending the run later does not move them."""
    if settings.treatment != "ramped":
        return settings
    start, end = ramped.ends(settings, generation)
    return msgspec.structs.replace(settings, ramp_start=start, ramp_end=end)
