"""Programs laid out over several lines, so that their structure shows."""

import re
import textwrap
from functools import lru_cache

from niche_tui.charts.look import Palette
from niche_tui.tui.drawing.canvas import Span


def highlighted(line: str, palette: Palette) -> list[Span]:
    """Brackets recede, and operators and a rule's keywords stand out."""
    pieces = re.finditer(
        r"(?P<bracket>\(covers .*|[()]+)|(?P<operator>(?<=\()[^\s()]+|\b(?:IF|AND|THEN|ELSE)\b)|[^\s()]+|\s+", line
    )
    colours = {"bracket": palette.muted, "operator": palette.accent, None: palette.text}
    return [(piece[0], colours[piece.lastgroup]) for piece in pieces]


@lru_cache(maxsize=16)
def laid_out(text: str, width: int) -> list[str]:
    """A call that does not fit gets a line for each argument. Text that is not a bracketed program is just wrapped."""
    if not (text.startswith("(") and text.count("(") == text.count(")")):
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
