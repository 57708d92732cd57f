"""What all compiled code shares: the decorator and the random stream."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar, cast

import numpy as np

from niche_tui.common.arrays import Ints, Words

Function = TypeVar("Function", bound=Callable[..., Any])
Rng = Words
"""One word of SplitMix64 state. numpy's generators cost more to hand to a kernel than a small population takes to
select, and their streams may change between releases, which would stop stored sessions from resuming."""
# Casts for use in kernels. An unsigned index spares numba its test for a negative one, and giving a kernel the same
# type of integer at every call spares compiling it again.
at: Callable[[Any], int] = cast(Any, np.uint64)
signed: Callable[[Any], int] = cast(Any, np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk.

    Kernels allocate nothing: callers pass their outputs in. That lets them go without reference counting, which
    would otherwise take most of the time in the small ones. They let other threads run, so that Ctrl+C is heard.
    """
    return cast(Function, Kernel(function, fastmath=False))  # left unsaid, it would be taken from a caller


def measuring_kernel(function: Function) -> Function:
    """One that may add in any order. That is faster, but its last digits vary by processor: it must decide no run."""
    return cast(Function, Kernel(function, fastmath={"reassoc": True, "contract": True}))


class Kernel:
    """Loads numba only when it is first called, so the screen's process can import a file that has kernels."""

    # Python looks this up and calls what it finds, which spares each call a Python function of our own.
    __call__ = property(attrgetter("compiled"))

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        self._function = function
        self._options = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True, "_nrt": False, **options}

    @cached_property
    def compiled(self) -> Any:
        from niche_tui.common.kernel_cache import cached_kernel

        return cached_kernel(self._function, **self._options)

    @property
    def _numba_type_(self) -> Any:
        """How numba finds what to call, when one kernel calls another."""
        return self.compiled._numba_type_


def seeded(seed: int | None, *place: int) -> Rng:
    """One seed gives an unrelated stream for each `place`."""
    return np.random.SeedSequence(seed, spawn_key=place).generate_state(1, np.uint64).astype(np.uint64)


@kernel
def mix(word: np.uint64) -> np.uint64:
    """SplitMix64's scrambler (Steele, Lea and Flood, 2014): a bijection in which every bit moves every other."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def uniform(rng: Rng) -> float:
    """A draw from [0, 1)."""
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return float(np.int64(mix(rng[0]) >> np.uint64(11))) * 2.0**-53


@kernel
def below(rng: Rng, limit: int) -> int:
    """A draw from 0 to `limit - 1`."""
    return int(uniform(rng) * limit)


@kernel
def shuffle_front(order: Ints, count: int, rng: Rng) -> None:
    """Bring a random `count` of its entries to the front."""
    for place in range(count):
        drawn = place + below(rng, len(order) - place)
        order[place], order[drawn] = order[drawn], order[place]


@kernel
def count_bits(word: np.uint64) -> int:
    """Written in the form that LLVM turns into one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return signed((word * np.uint64(0x0101010101010101)) >> np.uint64(56))
