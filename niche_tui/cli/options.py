"""Options that several commands take, and the reading of their values."""

import glob
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from niche_tui.common.errors import InputError
from niche_tui.common.spelling import setting_name
from niche_tui.common.text import plain
from niche_tui.tables.options import KINDS, TableOptions
from niche_tui.treatments import TREATMENTS

if TYPE_CHECKING:
    from niche_tui.problems.problem import Problem


def problem_names(incomplete: str) -> list[str]:
    """For the shell's completion: the bundled problems, and files."""
    from niche_tui.problems.bundle import bundled

    return [*bundled(), *glob.glob(glob.escape(incomplete) + "*")]  # noqa: PTH207 - keeps what was typed, such as ./


def treatment_names() -> list[str]:
    return list(TREATMENTS)


NOT_SETTINGS = {
    *TableOptions.__dataclass_fields__,
    *(
        "problem",
        "switches",
        "output",
        "progress",
        "stop",
        "treatments",
        "populations",
        "runs",
        "full",
        "jobs",
        "scheduler",
        "at",
        "vary",
        "metric",
    ),
}
"""The other arguments of the Python functions to which the settings are passed."""

ProblemName = Annotated[
    str,
    Argument(
        metavar="PROBLEM", help="A bundled problem, a .py file, a table or a .toml file.", autocompletion=problem_names
    ),
]
Target = Annotated[str | None, Option(metavar="COLUMN", help="A table's column to predict, by name or number.")]
Ignore = Annotated[list[str] | None, Option(metavar="COLUMN", help="A table's column to leave out. Repeatable.")]
Test = Annotated[Path | None, Option(metavar="FILE", help="A table of held-out rows. By default, a seeded split.")]
NoHeader = Annotated[bool, Option("--no-header", help="The table's first row is data, not names.")]
Kinds = Annotated[
    list[str] | None,
    Option("--as", metavar="COLUMN=KIND", help=f"Read a table's column as one of {', '.join(KINDS)}. Repeatable."),
]
Missing = Annotated[
    list[str] | None, Option(metavar="TEXT", help="What a table has for a missing value, in place of NA. Repeatable.")
]
Treatment = Annotated[
    str | None,
    Option(
        "-t", "--treatment", metavar="NAME", help=f"One of {', '.join(TREATMENTS)}.", autocompletion=treatment_names
    ),
]
Population = Annotated[int | None, Option("-p", "--population", metavar="N", help="Number of individuals.")]
Generations = Annotated[int | None, Option("-g", "--generations", metavar="N", help="The last generation.")]
Seed = Annotated[int | None, Option(metavar="N", help="Makes the run repeatable. Drawn and shown if not given.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting. Repeatable.")]
Switches = Annotated[list[str] | None, Option(metavar="GEN:TREATMENT", help="Switch treatment there. Repeatable.")]
Speed = Annotated[str | None, Option(metavar="N|max", help="Generations a second on screen.")]
Output = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Where to save. Never overwrites.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Worker processes, at most one a core. All cores by default.")]
RunJobs = Annotated[int, Option(metavar="N", help="Evaluate a problem in Python on this many cores.")]
Code = Annotated[
    Path | None, Option("--problem", metavar="FILE.py", help="The session's problem, if it is in Python. This runs it.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")]
Headless = Annotated[bool, Option("--headless", help="A progress bar and a summary instead of the screen.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, with no screen.")]
Light = Annotated[bool, Option("--light", envvar="NICHE_TUI_LIGHT", help="Start in the light theme.")]
Plain = Annotated[bool, Option("--plain", envvar="NICHE_TUI_PLAIN", help="Draw charts without braille.")]


def table_options(
    target: str | None,
    ignore: list[str] | None,
    test: Path | None,
    no_header: bool,
    kinds: list[str] | None,
    missing: list[str] | None,
) -> TableOptions:
    chosen: dict[str, str] = {}
    for text in kinds or ():
        column, _, kind = (part.strip() for part in text.rpartition("="))
        if not column:
            raise InputError(f"--as needs COLUMN=KIND, such as postcode=category, not '{text}'.")
        if chosen.setdefault(column, kind) != kind:
            raise InputError(f"--as names two kinds for {column}: {chosen[column]} and {kind}.")
    return TableOptions(target or "", ignore or (), test, no_header, chosen, missing or None)


def read_problem(name: str, table: TableOptions) -> "Problem":
    """What was read from a table or taken from a script is reported on stderr."""
    from niche_tui.cli.user_code import printing_to_stderr
    from niche_tui.problems.files import open_problem

    with printing_to_stderr():
        problem = open_problem(name, table)
    if reading := problem.reading():
        print(plain(reading), file=sys.stderr)
    return problem


def chosen_settings(assignments: list[str] | None, **named: object) -> dict[str, Any]:
    """The settings from --set, and from those options of their own that were given."""
    chosen: dict[str, object] = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set needs KEY=VALUE, such as selection=tournament, not '{assignment}'.")
        if (key := setting_name(key)) in NOT_SETTINGS:
            raise InputError(f"{key} is not a setting. See --help for the options.")
        if key in chosen or named.get(key) is not None:
            first = chosen.get(key, named.get(key))
            raise InputError(
                f"{key} is set twice, to {first} and {value}. "
                f"Give one value, or try both with: niche-tui compare ... --vary {key}={first},{value}"
            )
        chosen[key] = value
    return chosen | {key: value for key, value in named.items() if value is not None}


def parse_speed(text: str | None) -> float | None:
    """Generations a second; infinite for max, and None if not given."""
    if text is None:
        return None
    try:
        speed = math.inf if text.lower() == "max" else float(text)
    except ValueError:
        speed = 0
    if not speed >= 0.01:
        raise InputError(f"--speed must be max, or a number of generations a second from 0.01 up, not '{text}'.")
    return speed


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
