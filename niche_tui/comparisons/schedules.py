"""Switches of treatment: as typed, as a sweep names them, and as a run takes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from niche_tui.common.checking import whole_number
from niche_tui.common.errors import InputError
from niche_tui.common.spelling import option
from niche_tui.problems.problem import Problem
from niche_tui.problems.settings import check_treatment

Switches = dict[int, str]
SWITCH = "switch"  # the key under which a sweep varies them
NO_SWITCH = "none"


def read_switches(texts: Iterable[str]) -> Switches:
    """From texts such as `50:raw`."""
    switches: Switches = {}
    for text in texts:
        when, colon, name = (part.strip() for part in text.lower().partition(":"))
        if not colon or not when.isdecimal() or len(when) > 20:
            raise InputError(f"{option('switches')} needs GEN:TREATMENT, such as 50:raw, not '{text}'.")
        switches = joined(switches, {int(when): name})
    return switches


def joined(first: Switches, second: Switches) -> Switches:
    for when in first.keys() & second.keys():
        if first[when] != second[when]:
            raise InputError(
                f"{option('switches')} names two treatments for generation {when}: {first[when]} and {second[when]}."
            )
    return first | second


def checked_switches(problem: Problem, switches: Any, limit: int) -> Switches:
    """`switches` are as a user gave them, and `limit` is the run's last generation."""
    if not isinstance(switches or {}, Mapping):
        raise InputError(f"switches= needs a dict, such as {{100: 'shared'}}, not {switches!r}.")
    checked = {}
    for generation, name in (switches or {}).items():
        if not 0 <= whole_number("switches", generation) <= limit:
            raise InputError(
                f"{option('switches')} names generation {generation:,}, outside the run. "
                f"Choose one from 0 to {limit:,}."
            )
        checked[int(generation)] = check_treatment(str(name), problem)
    return checked


def read_schedule(text: str) -> Switches:
    """From `none`, or a text such as `50:shared+200:raw`."""
    return {} if text.strip().lower() == NO_SWITCH else read_switches(text.split("+"))


def schedule_text(switches: Mapping[int, str]) -> str:
    return "+".join(f"{generation}:{name}" for generation, name in sorted(switches.items())) or NO_SWITCH
