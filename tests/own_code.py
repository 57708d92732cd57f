"""Problems in Python, for the tests of them."""

import textwrap
from pathlib import Path

EXAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("python/examples/*.py"))}
SMALL = {"population": 30, "generations": 12, "seed": 3}
BITS = """
def create(rng):
    return rng.integers(2, size=20).tolist()

def mutate(bits, rng):
    bits[rng.integers(20)] ^= 1
    return bits
"""


def written(text, name="mine.py", start=BITS):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(start + textwrap.dedent(text))
    return name


def misbehaving(line, after=100):
    """A problem whose evaluations do this from some number on."""
    return written(f"""
        import ctypes, itertools, os, sys
        calls = itertools.count()

        def fitness(bits):
            if next(calls) > {after}:
                {line}
            return sum(bits)
    """)


def frames(result):
    return [result.timeline[generation] for generation in range(len(result.timeline))]
