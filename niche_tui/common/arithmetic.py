"""Elementary functions that give the same last digits on any processor, and need no compiler.

numpy's and the C library's do not, and a stored run could then not be rebuilt elsewhere. These use only operations
that IEEE 754 defines exactly. Call them with numpy's warnings off, if the arguments may be out of range.
"""

import math

import numpy as np

from niche_tui.common.arrays import Floats

# Each is split so that a whole multiple of its first part is exact.
LN2 = 6.93147180369123816490e-01, 1.90821492927058770002e-10
PI = 3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21
EXP_SERIES = np.array([1 / math.factorial(n) for n in range(14)])  # an array, so that kernels can read it
SIN_SERIES = [(-1) ** n / math.factorial(2 * n + 1) for n in range(11)]
ATANH_SERIES = [1 / (2 * n + 1) for n in range(11)]
LARGEST_ANGLE = 1e15  # beyond it, neighbouring numbers are a good part of a turn apart
LARGEST_WHOLE_POWER = 1024


def exp(x: Floats) -> Floats:
    x = np.clip(x, -800, 800)
    twos = np.rint(np.nan_to_num(x) / sum(LN2))
    return np.asarray(np.ldexp(_series(EXP_SERIES, x - twos * LN2[0] - twos * LN2[1]), twos.astype(np.int32)))


def log(x: Floats) -> Floats:
    mantissa, twos = np.frexp(x)
    small = mantissa < math.sqrt(0.5)
    mantissa, twos = np.where(small, 2 * mantissa, mantissa), twos - small
    ratio = (mantissa - 1) / (mantissa + 1)
    value = twos * LN2[0] + (twos * LN2[1] + 2 * ratio * _series(ATANH_SERIES, ratio * ratio))
    return np.select([x == 0, x == np.inf, x > 0], [-np.inf, np.inf, value], np.nan)


def sin(x: Floats) -> Floats:
    return _wave(x, 0)


def cos(x: Floats) -> Floats:
    return _wave(x, 0.5)


def power(base: Floats, exponent: Floats | float) -> Floats:
    if np.ndim(exponent) == 0 and abs(float(exponent)) <= LARGEST_WHOLE_POWER and exponent == int(exponent):
        return _whole_power(base, int(exponent))
    size = np.where(exponent == 0, 1.0, exp(exponent * log(np.abs(base))))
    odd = np.abs(exponent) % 2
    return np.select([(base >= 0) | (odd == 0), odd == 1], [size, -size], np.nan)


def _whole_power(base: Floats, exponent: int) -> Floats:
    result = np.ones_like(base)
    for bit in f"{abs(exponent):b}":
        result = result * result * base if bit == "1" else result * result
    return result if exponent >= 0 else 1 / result


def _wave(x: Floats, lead: float) -> Floats:
    """The sine of `x + lead * pi`."""
    half_turns = np.rint(x / math.pi + lead)
    taken = half_turns - lead
    rest = x - taken * PI[0] - taken * PI[1] - taken * PI[2]
    sign = 1 - 2 * (half_turns - 2 * np.floor(half_turns / 2))
    return np.where(np.abs(x) < LARGEST_ANGLE, sign * rest * _series(SIN_SERIES, rest * rest), np.nan)


def _series(coefficients: Floats | list[float], x: Floats) -> Floats:
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    return total + coefficients[0]
