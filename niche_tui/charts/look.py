"""Colours, and what the terminal can be trusted to draw."""

from dataclasses import dataclass
from functools import lru_cache

from niche_tui.charts.graphs import Hue
from niche_tui.treatments import TREATMENTS

MARKERS = "●■▲◆▼○□△◇▽+×"


@dataclass(frozen=True)
class Palette:
    dark: bool
    background: str
    surface: str
    text: str
    muted: str
    faint: str
    accent: str
    good: str
    bad: str
    series: tuple[str, ...]  # after Okabe and Ito's colour-blind-safe set, adjusted for contrast
    heat: tuple[str, ...]  # from none to all: orange to blue, which stays apart for the colour-blind


DARK = Palette(
    dark=True,
    background="#10141c",
    surface="#1b2230",
    text="#dde3ee",
    muted="#8b97ad",
    faint="#39445a",
    accent="#56b4e9",
    good="#2fcf9f",
    bad="#ff8552",
    series=("#56b4e9", "#f0a830", "#2fcf9f", "#e08cc0", "#f0e442", "#8f95ff", "#ff8552", "#b7c2d4"),
    heat=("#d5502a", "#e8793a", "#e5b04b", "#6cc0b0", "#3f8fd0"),
)
LIGHT = Palette(
    dark=False,
    background="#fbfaf7",
    surface="#ecebe5",
    text="#1f2633",
    muted="#5f6a7d",
    faint="#c3c7cf",
    accent="#0072b2",
    good="#007f5c",
    bad="#c24a00",
    series=("#0072b2", "#c27400", "#008a64", "#b5508c", "#857700", "#5a55d6", "#c24a00", "#566173"),
    heat=("#b83a14", "#dd7430", "#e2b04a", "#5fb3a6", "#2f7fc0"),
)


@dataclass(frozen=True)
class Look:
    palette: Palette = DARK
    braille: bool = True
    colour: bool = True

    def series(self, number: int) -> str:
        return self.palette.series[number % len(self.palette.series)]

    def key(self, number: int, coloured: str = "━") -> str:
        """What stands for a series in a legend: where there is no colour, the marker on its line."""
        return coloured if self.colour else self.symbol(number)

    def symbol(self, number: int) -> str:
        return MARKERS[number % len(MARKERS)]

    def rank(self, number: int) -> str:
        """The largest stands out, and the rest recede."""
        if number == 0:
            return self.series(1)
        return self.fade(self.palette.accent, 0.68 * (1 - 0.62 ** (number - 1)))

    @property
    def parent(self) -> str:
        return self.fade(self.palette.muted, 0.25)

    def treatment(self, name: str) -> str:
        """Sharing, the subject of the product, gets the first colour."""
        return (
            self.series(list(dict.fromkeys(["shared", *TREATMENTS])).index(name))
            if name in TREATMENTS
            else self.palette.muted
        )

    def of_hue(self, hue: Hue) -> str:
        return self.treatment(hue) if isinstance(hue, str) else self.series(hue)

    def fade(self, colour: str, amount: float = 0.65) -> str:
        return blend(colour, self.palette.background, amount)

    def heat(self, share: float) -> str:
        stops = self.palette.heat
        place = min(round(share * 32) / 32 * (len(stops) - 1), len(stops) - 1.001)
        return blend(stops[int(place)], stops[int(place) + 1], place % 1)


@lru_cache(maxsize=4096)
def blend(colour: str, towards: str, amount: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(towards[1:]), strict=True)
    return "#" + bytes(int(own + (other - own) * amount) for own, other in pairs).hex()
