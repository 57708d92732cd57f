"""What a user's file may say beside its functions, and the account of what was taken from it."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any

import msgspec

from niche_tui.common.errors import InputError
from niche_tui.common.text import counted
from niche_tui.problems.python.code import Code
from niche_tui.problems.python.shapes import WORDS, Shape


def first_line(doc: object) -> str:
    return doc.strip().partition("\n")[0][:200] if isinstance(doc, str) else ""


def _optional(code: Code, key: str, kind: Any, wanted: str) -> Any:
    """A DEAP script may use the name for something else, but in any other file the wrong type is a mistake."""
    value = code.names.get(key)
    if value is None or (isinstance(value, kind) and not isinstance(value, str)):
        return value
    if code.toolbox:
        code.passed_over.append(key)
        return None
    raise InputError(f"In {code.name}, {key} must be {wanted}, not {type(value).__name__}.")


def settings_of(code: Code, known: Collection[str]) -> dict[str, Any]:
    given = dict(_optional(code, "settings", Mapping, "a dict") or {})
    if code.toolbox and not given.keys() <= set(known):
        code.passed_over.append("settings")
        given = {}
    rates = {"crossover": 0.5, "mutation": 0.2} if code.toolbox else {}  # as in most of DEAP's examples
    if not code.crossover:
        rates = {"crossover": 0.0, "mutation": 1.0}
    try:
        return dict(msgspec.to_builtins(rates | given, enc_hook=lambda value: value.item(), str_keys=True))
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"In {code.name}, each of the settings must be a number or a word.") from None


def goal_of(code: Code) -> float | None:
    """A script that reads its `goal` itself may mean anything by it, such as a sum to reach."""
    goal = _optional(code, "goal", Real, "a number")
    if goal is not None and code.uses("goal"):
        code.passed_over.append("goal")
        return None
    return float(goal) if goal is not None and math.isfinite(goal) else None


def case_names_of(code: Code, cases: int) -> list[str]:
    given = _optional(code, "cases", Iterable, "a list of the cases' names") if cases else None
    names = [] if given is None else [str(name)[:200] for name in given]
    if len(names) in (0, cases):
        return names
    if code.toolbox:
        code.passed_over.append("cases")
        return []
    raise InputError(f"In {code.name}, cases has {len(names):,} names, but {code.judge_name} returns {cases:,} values.")


def groups_of(code: Code, names: list[str], cases: int) -> dict[str, list[int]]:
    given = _optional(code, "groups", Mapping, "a dict of lists of cases") if cases else None
    places, groups = {name: place for place, name in enumerate(names)}, {}
    for group, members in (given or {}).items():
        listed = list(members) if isinstance(members, Iterable) and not isinstance(members, str) else [members]
        found = [int(case) if hasattr(case, "__index__") else places.get(str(case)[:200], -1) for case in listed]
        if not found or not all(0 <= place < cases for place in found):
            raise InputError(
                f"In {code.name}, the group '{group}' must list some cases, by name or by number from 0 to {cases - 1}."
            )
        groups[str(group)[:200]] = found
    return groups


def account_of(code: Code, cases: int, settings: Mapping[str, object], repeatable: bool) -> str:
    taken = [", ".join(code.own)] if code.own else []
    if code.tools:
        taken.append(f"its toolbox's {', '.join(code.tools)}, but not select, main or their rates")
    sentences = [f"{code.name}: took {' and '.join(taken)}"]
    if cases:
        sentences.append(f"{counted(cases, 'case')}, {'right or wrong' if code.measure == 'hits' else 'graded'}")
        if code.distance:
            sentences.append("Distance is between results on the cases, so distance() is not used")
    else:
        distance = "its own" if code.distance else WORDS[Shape([code.example]).kind]
        sentences += [f"One fitness, {'minimised' if code.minimised else 'maximised'}", f"Distance is {distance}"]
    if code.passed_over:
        sentences.append(f"Not taken, since the script uses them for something else: {', '.join(code.passed_over)}")
    if code.toolbox:
        ours = ", ".join(f"{key}={settings[key]}" for key in ("population", "generations", "crossover", "mutation"))
        sentences.append(f"The treatment selects, and the defaults are {ours}")
    if not repeatable:
        sentences.append("Two evaluations of one individual differed, so the run cannot be repeated or resumed")
    return ". ".join(sentences) + "."
