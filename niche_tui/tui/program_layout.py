"""Programs laid out over several lines, so that their structure shows."""

import re
import textwrap
from functools import lru_cache
from itertools import accumulate

from niche_tui.charts.theme import Palette
from niche_tui.tui.drawing.canvas import Ink, Span


def highlighted(line: str, palette: Palette) -> list[Span]:
    """A line of a bracketed program, in which the brackets and operators recede behind the inputs."""
    pieces = re.finditer(r"(?P<bracket>[()]+)|(?P<operator>(?<=\()[^\s()]+)|[^\s()]+|\s+", line)
    inks = {"bracket": Ink(palette.faint), "operator": Ink(palette.muted), None: Ink(palette.text)}
    return [(piece[0], inks[piece.lastgroup]) for piece in pieces]


@lru_cache(maxsize=16)
def is_program(text: str) -> bool:
    """Whether it is one bracketed call. A formula may start with a bracket too, but closes it before its end."""
    depths = list(accumulate({"(": 1, ")": -1}.get(letter, 0) for letter in text))
    return text.startswith("(") and depths[-1] == 0 and 0 not in depths[:-1]


@lru_cache(maxsize=16)
def laid_out(text: str, width: int) -> list[str]:
    """A call that does not fit gets a line for each argument. Text that is not a bracketed program is just wrapped."""
    if not is_program(text):
        paragraphs = text.split("\n")
        return [line for p in paragraphs for line in textwrap.wrap(p, max(width, 4), subsequent_indent="  ")]
    tokens = list(re.finditer(r"\([^\s()]*|\)|[^\s()]+", text))
    closing: dict[int, int] = {}
    opened: list[int] = []
    for place, token in enumerate(tokens):
        if token[0].startswith("("):
            opened.append(place)
        elif token[0] == ")" and opened:
            closing[opened.pop()] = place
    lines: list[str] = []
    depth = place = 0
    while place < len(tokens):
        token, end = tokens[place], closing.get(place, place)
        indent, whole = " " * min(2 * depth, width // 2), text[token.start() : tokens[end].end()]
        if token[0] == ")":
            depth -= 1
            if len(lines[-1]) < width:
                lines[-1] += ")"
            else:
                lines.append(indent + ")")
        elif end == place or len(indent) + len(whole) <= width:
            lines.append(indent + whole)
            place = end
        else:
            lines.append(indent + token[0])
            depth += 1
        place += 1
    return lines
