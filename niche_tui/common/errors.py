"""Errors that are shown as one message, without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

MOST_CHOICES_SHOWN = 40


class Failure(Exception):
    """The work could not be done, through no fault of the input."""

    status = 1
    details: Sequence[str] = ()  # lines to show after the message
    result: object = None  # from Python, the run as far as it got


class InputError(Failure, ValueError):
    """A wrong name, setting or file."""

    status = 2


class WriteFailure(Failure):
    """A session's file can take no more."""


class StoppedEarly(Failure):
    """The user stopped the work before it had a result."""

    status = 0


class MissingLibrary(Failure, ImportError):
    def __init__(self, purpose: str, name: str) -> None:
        super().__init__(f"{purpose} needs {name}. Install it with: pip install {name}")


def unknown(what: str, name: str, choices: Iterable[str], place: str = "") -> InputError:
    """An error for a wrong name, with the nearest valid one and all the others."""
    valid = list(choices)
    by_lower_case = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
    listed = ", ".join(valid[:MOST_CHOICES_SHOWN]) + (", ..." if len(valid) > MOST_CHOICES_SHOWN else "")
    return InputError(f"Unknown {what} '{name}'{f' in {place}' if place else ''}.{hint} Choose from: {listed}.")
