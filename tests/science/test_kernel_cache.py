"""Each process here is a fresh start that shares a cache folder with those before it."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from running import ROOT

PROGRAM = """
import sys
import numpy as np
from niche_tui.compiled import count_bits, kernel

@kernel
def read(records):
    return count_bits(records[0].wanted)

for fields in sys.argv[1:]:
    records = np.zeros(1, [(name, "u8") for name in fields.split(",")])
    records["wanted"] = 0b111
    print(read(records))
print(f"compiled {len(read.stats.cache_misses)}")
"""
FIRST, LAST = "wanted,other", "other,wanted"
DIGESTS = """
import sys
from running import evolution

for run in map(evolution, sys.argv[1:]):
    run.step()
    print(run.digest())
"""


@pytest.fixture
def start():
    Path("program.py").write_text(PROGRAM)
    return partial(python, "program.py")


def python(*arguments):
    env = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONPATH": f".:{ROOT / 'tests'}"}
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_grammars_compiled_by_different_processes_work_side_by_side():
    digests = partial(python, "-c", DIGESTS)
    digests("member")  # the kernels that all grammars share, so that the next two count alike
    apart = digests("parity5") + digests("mux11")
    assert digests("parity5", "mux11") == apart


def test_code_filed_under_the_wrong_layout_is_compiled_again(start):
    start(FIRST, LAST)
    shutil.copy(*sorted(Path("cache").rglob("program.read*.nbc")))  # as when two processes save at the same moment
    assert start(LAST) == ["3", "compiled 1"]


def test_a_change_to_the_shared_kernels_reaches_their_callers(start):
    shutil.copytree(ROOT / "niche_tui", "niche_tui", ignore=shutil.ignore_patterns("__pycache__"))
    start(FIRST)
    shared = Path("niche_tui/compiled.py")
    shared.write_text(shared.read_text().replace("return signed(", "return 10 + signed("))
    assert start(FIRST) == ["13", "compiled 1"]


def test_a_cache_that_cannot_be_written_is_done_without(start):
    start(FIRST)
    (index,) = Path("cache").rglob("program.read*.nbi")
    index.with_suffix(".2.nbc").mkdir()
    assert start(LAST) == ["3", "compiled 1"]
