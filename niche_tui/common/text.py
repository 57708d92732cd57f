"""Words and numbers as the screen and the shell show them."""

from collections.abc import Mapping

from niche_tui.common.records import LARGEST_ERROR


def plain(text: str) -> str:
    """Text from a user's file, made harmless to a terminal: each control character becomes a visible mark."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


def percent(share: float) -> str:
    """Two significant figures or more. Only none shows as 0%, and only all as 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"


def figure(value: float) -> str:
    """Three significant figures, or all the whole digits of a number below a million."""
    if 999.5 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def error_text(error: float, graded: bool) -> str:
    if error >= LARGEST_ERROR:
        return "none"
    return figure(error) if graded else percent(error)


def fitness_text(fitness: float | None) -> str:
    """In the user's units, which may be large and differ only in their last places."""
    if fitness is None:
        return "none"
    return f"{fitness:,.0f}" if 99_999.5 <= abs(fitness) < 1e12 else f"{fitness:z,.5g}"


def peaks_text(held: int, peaks: int) -> str:
    return f"{held:,} of {counted(peaks, 'peak')}"


def r2_text(r2: float) -> str:
    """Only a perfect fit shows as 1."""
    if r2 <= -10 or r2 == 1:
        return figure(r2)
    return ">0.999" if r2 >= 0.9995 else f"{r2:z.3f}"


def recall_text(recall: Mapping[str, float | None]) -> str:
    return ", ".join(f"{name} {'untested' if share is None else percent(share)}" for name, share in recall.items())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:,.0f} {unit}"
    return f"{int(seconds)} s"


def power_of_ten(log10: float) -> str:
    """The number whose logarithm is given, which may be too large for a float."""
    if log10 < 6:
        return f"{10**log10:,.0f}" if log10 >= 2 else f"{10**log10:.1f}"
    mantissa, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{mantissa}e{int(log10) + int(carry)}"
