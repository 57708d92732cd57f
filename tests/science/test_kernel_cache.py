"""Each process here is a fresh start that shares a cache folder with those before it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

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
POPULATIONS = """
import sys
from niche_tui.engine.evolution import Evolution
from niche_tui.spec.files import load_problem, settle

for problem in map(load_problem, sys.argv[1:]):
    evolution = Evolution(problem, settle(problem, {"seed": 1}))
    evolution.step()
    print(evolution.digest())
"""


def start(*arguments, program=PROGRAM):
    if not Path("program.py").exists():
        Path("program.py").write_text(program)
    env = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONPATH": "."}
    done = subprocess.run([sys.executable, "program.py", *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_grammars_compiled_by_different_processes_work_side_by_side():
    start("member", program=POPULATIONS)  # the kernels that all grammars share, so that the next two count alike
    apart = start("parity5", program=POPULATIONS) + start("mux11", program=POPULATIONS)
    assert start("parity5", "mux11", program=POPULATIONS) == apart


def test_code_filed_under_the_wrong_layout_is_compiled_again():
    start(FIRST, LAST)
    shutil.copy(*sorted(Path("cache").rglob("program.read*.nbc")))  # as when two processes save at the same moment
    assert start(LAST) == ["3", "compiled 1"]


def test_a_change_to_the_shared_kernels_reaches_their_callers():
    shutil.copytree(ROOT / "niche_tui", "niche_tui", ignore=shutil.ignore_patterns("__pycache__"))
    start(FIRST)
    shared = Path("niche_tui/compiled.py")
    shared.write_text(shared.read_text().replace("return signed(", "return 10 + signed("))
    assert start(FIRST) == ["13", "compiled 1"]


def test_a_cache_that_cannot_be_written_is_done_without():
    start(FIRST)
    (index,) = Path("cache").rglob("program.read*.nbi")
    index.with_suffix(".2.nbc").mkdir()
    assert start(LAST) == ["3", "compiled 1"]
