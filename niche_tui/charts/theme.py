"""Colours, and what the terminal can be trusted to draw.

A colour means one thing. Blues, purples and pinks are niches. Amber is theory, green is a solution and red is trouble.
Whatever else is measured is grey or white. Treatments have colours only in charts that compare them.
"""

from dataclasses import dataclass
from functools import lru_cache

from niche_tui.charts.graphs import Hue, Role, Series
from niche_tui.treatments import TREATMENTS

MARKERS = "●■▲◆▼○□△◇▽+×"
FILLS = "▓╱▒╲#=╳:%~"  # for bands, where there is no colour
ROLE_FILLS = {Role.SOLUTION: "█", Role.UNSKILLED: "░", Role.OTHERS: "·"}


@dataclass(frozen=True)
class Palette:
    dark: bool
    background: str
    surface: str
    text: str
    muted: str
    faint: str
    good: str
    bad: str
    theory: str
    series: tuple[str, ...]  # neighbours differ in lightness too, for the colour-blind
    treatments: tuple[str, ...]  # in the order of their keys


DARK = Palette(
    dark=True,
    background="#10141c",
    surface="#1b2230",
    text="#dde3ee",
    muted="#8b97ad",
    faint="#39445a",
    good="#3ddc97",
    bad="#ff6b6b",
    theory="#f2b544",
    series=(
        *("#4394e5", "#ee93c8", "#7d66e0", "#58cbdc", "#b0509a"),
        *("#a9c8f7", "#2a62b0", "#c3a2f2", "#23849b", "#e8c9e4"),
    ),
    treatments=("#ff9457", "#8fe8e0", "#e9ee8a", "#d9cdbf", "#7aa2ff", "#9bbf4f", "#ffc4ad", "#7fa3a8"),
)
LIGHT = Palette(
    dark=False,
    background="#fbfaf7",
    surface="#ecebe5",
    text="#1f2633",
    muted="#5f6a7d",
    faint="#c3c7cf",
    good="#0b8f58",
    bad="#cc2f35",
    theory="#b07400",
    series=(
        *("#2474cc", "#d8609f", "#6247c9", "#1c9fb5", "#8f2f7c"),
        *("#6f9fe0", "#1b478c", "#9d74dc", "#136678", "#bd8db6"),
    ),
    treatments=("#e0661a", "#17807a", "#8f9400", "#3d342b", "#3558c8", "#55681f", "#c98f78", "#70838d"),
)


@dataclass(frozen=True)
class Theme:
    palette: Palette = DARK
    braille: bool = True
    colour: bool = True

    def colour_of(self, hue: Hue) -> str:
        palette = self.palette
        if isinstance(hue, int):
            return palette.series[hue % len(palette.series)]
        if isinstance(hue, str):
            return palette.treatments[_place(hue) % len(palette.treatments)]
        return {
            Role.OBSERVED: palette.text,
            Role.SECONDARY: palette.muted,
            Role.THEORY: palette.theory,
            Role.PARENT: self.fade(palette.muted, 0.3),
            Role.SOLUTION: palette.good,
            Role.UNSKILLED: self.fade(palette.muted, 0.4),
            Role.OTHERS: self.fade(palette.faint, 0.3),
            Role.COVER: self.brightness(0.6),
        }[hue]

    def band_colour(self, band: Series) -> str:
        return self.fade(self.colour_of(band.hue), 0.55 if band.minor else 0)

    def fill(self, hue: Hue) -> str:
        """What a band is made of where there is no colour."""
        if isinstance(hue, Role):
            return ROLE_FILLS.get(hue, "█")
        return FILLS[_place(hue) % len(FILLS)]

    def fade(self, colour: str, amount: float = 0.65) -> str:
        return blend(colour, self.palette.background, amount)

    def brightness(self, level: float) -> str:
        """From dim at 0 to bright at 1."""
        brightest = "#b4c4de" if self.palette.dark else "#46556f"
        return blend(self.palette.faint, brightest, round(level * 12) / 12)

    def tone(self, tone: str) -> str:
        """The colour of good, bad or neutral news."""
        return {"good": self.palette.good, "bad": self.palette.bad}.get(tone, self.palette.text)


def symbol(hue: Hue) -> str:
    """The shape that stands for a series, so that colour is never the only clue."""
    return "━" if isinstance(hue, Role) else MARKERS[_place(hue) % len(MARKERS)]


def _place(hue: int | str) -> int:
    return hue if isinstance(hue, int) else [*TREATMENTS, hue].index(hue)


def readable_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return DARK.background if 0.299 * red + 0.587 * green + 0.114 * blue > 125 else "#ffffff"


@lru_cache(maxsize=4096)
def blend(colour: str, towards: str, amount: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(towards[1:]), strict=True)
    return "#" + bytes(int(own + (other - own) * amount) for own, other in pairs).hex()
