"""Settings: the kind's defaults, then the problem file's, then the user's."""

import secrets
import sys
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

import msgspec
import numpy as np

from niche_tui.common.arrays import MAX_MEMORY
from niche_tui.common.checking import valid_values
from niche_tui.common.errors import InputError, unknown
from niche_tui.common.records import FORMAT, Header, Offers, Settings, Values
from niche_tui.problems.problem import Problem
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import treatment_defaults, treatment_of, treatment_settings, with_treatments


def settle(problem: Problem, chosen: Mapping[str, object] | None = None) -> Settings:
    """Checked settings with a seed. Values may be text, as typed in a shell."""
    defaults = treatment_defaults(problem.offers()) | problem.defaults()
    settings = checked_settings(problem.SETTINGS, problem.settings | dict(chosen or {}), defaults)
    check_treatment(settings.treatment, problem)
    if settings.sample and not problem.offers().cases:
        raise InputError(f"The setting sample is a number of cases, and {problem.name} has none.")
    problem.check_settings(settings)
    if (need := problem.bytes_per_individual(settings) * settings.population) > MAX_MEMORY:
        raise InputError(
            f"A population of {settings.population:,} would need about {need / 1e9:,.0f} GB on this problem, and the "
            f"limit is {MAX_MEMORY / 1e9:.0f} GB. At most {int(settings.population * MAX_MEMORY / need):,} fit."
        )
    return settings


def checked_settings(form: type[Settings], given: Mapping[str, object], defaults: Values | None = None) -> Settings:
    form = with_treatments(form)
    values: dict[str, Any] = {}
    forms = _field_types(form)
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
    for key, default in (defaults or {}).items():
        values.setdefault(key, default)
    settings = form(**values)
    check_treatment(settings.treatment)
    for name in TREATMENTS:
        treatment_of(settings, name).check()
    return settings


def _callers_level() -> int:
    """So that a warning points at the user's own line."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("niche_tui."):
        frame, level = frame.f_back, level + 1
    return level


@cache
def _field_types(form: type[Settings]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(form)}


def warn_of_idle(
    settings: Settings, offers: Offers, given: Iterable[str], treatments: Iterable[str], also: Iterable[str] = ()
) -> None:
    """For each of the `given` settings of selection that none of these treatments would use. `also` count as such."""
    names = list(dict.fromkeys(treatments))
    used = {key for name in names for key in TREATMENTS[name].used_settings(settings, offers)}
    sharing = any(TREATMENTS[name].SHARES for name in names)
    for key in given:
        if key == "selection" and key in used and settings.selection == "continuous" and not sharing:
            message = f"Nothing is shared under {' or '.join(names)}, so continuous selection is plain tournaments."
            warnings.warn(message, stacklevel=_callers_level())
        if key in {"selection", "tournament_size", *treatment_settings(), *also} - used:
            scheme = f" with {settings.selection} selection" if key == "tournament_size" and "selection" in used else ""
            warnings.warn(
                f"The setting {key} has no effect under {' or '.join(names)}{scheme} here.", stacklevel=_callers_level()
            )


def _as_typed(value: object) -> object:
    """Numbers as people type them, such as 1/3, .5 or 10_000; and names in any letter case."""
    if not isinstance(value, str):
        return value.item() if isinstance(value, np.generic) else value
    if "e" not in value.lower():  # Fraction would write out every digit of 1e999999999
        with suppress(ValueError, ZeroDivisionError, OverflowError):
            number = Fraction(value)
            return int(number) if number.denominator == 1 else float(number)
    return value.strip().lower()


def check_treatment(name: str, problem: Problem | None = None) -> str:
    if name.lower() not in TREATMENTS:
        raise unknown("treatment", name, TREATMENTS)
    if problem and (reason := TREATMENTS[name.lower()].objection(problem.offers())):
        raise InputError(f"{name} does not suit {problem.name}: {reason}.")
    return name.lower()


def header_for(problem: Problem, settings: Settings) -> Header:
    problem = problem.for_run(settings)
    return Header(
        format=FORMAT,
        outline=problem.outline(),
        settings=msgspec.to_builtins(settings),
        problem=msgspec.to_builtins(problem),
    )
