"""Settings: the kind's defaults, then the problem file's, then the user's."""

import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction

import msgspec

from niche_tui.arrays import MAX_MEMORY
from niche_tui.errors import InputError, unknown
from niche_tui.records import FORMAT, Header, Settings
from niche_tui.selection import TREATMENTS
from niche_tui.spec.checking import valid_values
from niche_tui.spec.problem import Problem


def settle(problem: Problem, chosen: Mapping[str, object] | None = None) -> Settings:
    """Checked settings with a seed. Values may be text, as typed in a shell."""
    settings = checked_settings(problem.SETTINGS, problem.settings | dict(chosen or {}))
    problem.check_settings(settings)
    if (need := problem.bytes_per_individual(settings) * settings.population) > MAX_MEMORY:
        raise InputError(
            f"A population of {settings.population:,} would need about {need / 1e9:,.0f} GB on this problem, and the "
            f"limit is {MAX_MEMORY / 1e9:.0f} GB. At most {int(settings.population * MAX_MEMORY / need):,} fit."
        )
    return settings


def checked_settings(form: type[Settings], given: Mapping[str, object]) -> Settings:
    forms = {field.name: field.type for field in msgspec.structs.fields(form)}
    values = {}
    for key, value in given.items():
        if key not in forms:
            raise unknown("setting", key, forms)
        try:
            values[key] = msgspec.convert(_as_typed(value), forms[key], strict=False)
        except msgspec.ValidationError:
            raise InputError(f"The setting {key} must be {valid_values(forms[key])}, not '{value}'.") from None
    if "tournament_size" in values:
        values.setdefault("selection", "tournament")
    if values.get("seed") is None:
        values["seed"] = secrets.randbelow(100_000)
    settings = form(**values)
    check_treatment(settings.treatment)
    if (settings.ramp_start is None) != (settings.ramp_end is None) or (settings.ramp_start or 0) > (
        settings.ramp_end or 0
    ):
        raise InputError("Set both ramp_start and ramp_end, in that order of size, or neither.")
    return settings


def idle_settings(settings: Settings, given: Iterable[str], treatments: Iterable[str]) -> list[str]:
    """A sentence for each of the `given` settings that none of these treatments would use."""
    names = set(treatments)
    scored = bool(names - {"lexicase"})
    reasons = {
        "selection": None if scored else "lexicase chooses parents in its own way",
        "tournament_size": None if scored and settings.selection == "tournament" else "there are no tournaments",
        "radius": None if "explicit" in names else "only explicit uses it",
        **dict.fromkeys(("ramp_start", "ramp_end"), None if "ramped" in names else "only ramped uses it"),
    }
    return [f"The setting {key} has no effect here: {reasons[key]}." for key in given if reasons.get(key)]


def _as_typed(value: object) -> object:
    """Numbers as people type them, such as 1/3, .5 or 10_000; and names in any letter case."""
    if not isinstance(value, str):
        return value
    if "e" not in value.lower():  # Fraction would write out every digit of 1e999999999
        with suppress(ValueError, ZeroDivisionError, OverflowError):
            number = Fraction(value)
            return int(number) if number.denominator == 1 else float(number)
    return value.strip().lower()


def check_treatment(name: str) -> str:
    if name.lower() not in TREATMENTS:
        raise unknown("treatment", name, TREATMENTS)
    return name.lower()


def header_for(problem: Problem, settings: Settings) -> Header:
    problem = problem.for_run(settings)
    return Header(
        format=FORMAT,
        outline=problem.outline(),
        settings=msgspec.to_builtins(settings),
        problem=msgspec.to_builtins(problem),
    )
