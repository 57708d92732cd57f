"""How a message names an option: as an argument in Python, and as a flag in the shell and on the screen."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

FLAGS = {"generations": "-g", "output": "-o", "kinds": "--as", "switches": "--switch"}
FLAGS |= {"treatments": "-t", "populations": "-p"}
"""Those that are not just the argument's name after two hyphens."""

_as_flags = False


@contextmanager
def as_flags() -> Iterator[None]:
    """For the whole process, threads included."""
    global _as_flags
    before, _as_flags = _as_flags, True
    try:
        yield
    finally:
        _as_flags = before


def setting_name(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def option(name: str, value: bool | dict[str, str] | None = None) -> str:
    """Such as `--no-header` or `no_header=True`."""
    if not _as_flags:
        return f"{name}=" if value is None else f"{name}={value!r}"
    flag = FLAGS.get(name, "--" + name.replace("_", "-"))
    if isinstance(value, dict):
        return " ".join(f"{flag} {shlex.quote(f'{key}={text}')}" for key, text in value.items())
    return flag
