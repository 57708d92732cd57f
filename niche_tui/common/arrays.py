"""Short names for the array types in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Words = NDArray[np.uint64]
Records = Any  # a structured array, or one of its records; kernels read the fields as attributes
MAX_MEMORY = 8e9
"""Bytes that one run's arrays may take."""


def pack(bits: Bools) -> Words:
    """(..., cases) -> (..., words). Case `c` is bit `c % 64` of word `c // 64`; spare bits are 0."""
    packed = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-bits.shape[-1] // 8)] = np.packbits(bits, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Words, cases: int) -> Bools:
    """The inverse of `pack`."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=cases, bitorder="little").view(np.bool_)
