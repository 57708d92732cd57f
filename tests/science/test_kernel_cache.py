"""Each start here shares a cache folder with those before it."""

import errno
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numba import config
from running import ROOT, evolution

from niche_tui.common.compiled import count_bits, kernel

DIGESTS = """
import sys
from running import evolution

for run in map(evolution, sys.argv[1:]):
    run.step()
    print(run.digest())
"""
OWN_NUMBA = """
import numba
before = dict(vars(numba.types.Record))
from running import evolution

print(evolution("mux6", population=9).digest())
assert before.items() <= vars(numba.types.Record).items() and numba.njit(evolution) is evolution
"""
FIRST, LAST = ("wanted", "other"), ("other", "wanted")
SHIFT = 0


@kernel
def shift(word):
    return word << SHIFT


@kernel
def count(records):
    return shift(count_bits(records[0].wanted))


@pytest.fixture
def start(monkeypatch):
    """Decorate and call `count` as a new process would, and give its answer and whether it had to be compiled."""
    monkeypatch.setattr(config, "CACHE_DIR", "cache")

    def call(fields=FIRST):
        monkeypatch.setitem(globals(), "shift", kernel(shift.compiled.py_func))
        fresh, records = kernel(count.compiled.py_func), np.zeros(1, [(name, "u8") for name in fields])
        records["wanted"] = 0b111
        return fresh(records), bool(fresh.compiled.stats.cache_misses)

    return call


def files(name="count-*"):
    return sorted(Path("cache").rglob(name))


def python(*arguments, **variables):
    env = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONPATH": f".:{ROOT / 'tests'}"} | variables
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.slow
def test_grammars_compiled_by_different_processes_work_side_by_side():
    digests = partial(python, "-c", DIGESTS)
    digests("member")  # the kernels that all grammars share, so that the next two count alike
    apart = digests("parity5") + digests("mux11")
    assert digests("parity5", "mux11") == apart


def test_each_signature_is_compiled_once(start):
    assert [start(FIRST), start(LAST), start(FIRST), start(LAST)] == [(3, True), (3, True), (3, False), (3, False)]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[: len(data) // 2], lambda data: data[:900] + bytes(200) + data[1100:]],
    ids=["emptied", "truncated", "garbled"],
)
def test_a_damaged_file_is_a_miss_and_is_replaced(start, damage):
    start()
    for file in files("*.kernel"):
        file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == [(3, True), (3, False)]


def test_a_file_under_the_wrong_name_is_a_miss(start):
    start(FIRST)
    (first,) = files()
    start(LAST)
    shutil.copy(first, *set(files()) - {first})
    assert start(LAST) == (3, True)


def test_a_change_to_a_called_kernel_or_to_its_constant_reaches_the_caller(start, monkeypatch):
    start()
    monkeypatch.setitem(globals(), "SHIFT", 2)
    assert start() == (12, True)
    monkeypatch.setattr(shift.compiled.py_func, "__code__", (lambda word: word + SHIFT).__code__)
    assert start() == (5, True)


def test_an_upgrade_whose_write_fails_never_runs_the_old_code(start, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    start()
    before = files("*")
    monkeypatch.setitem(globals(), "SHIFT", 1)
    monkeypatch.setattr(Path, "replace", full)
    assert [start(), start()] == [(6, True), (6, True)]
    assert files("*") == before


def test_the_oldest_files_make_room(start, monkeypatch):
    start(FIRST)
    for file in files("*.kernel"):
        os.utime(file, (0, 0))
    monkeypatch.setattr("niche_tui.common.kernel_cache.MOST_FILES", 1)
    start(LAST)
    assert len(files("*.kernel")) == 1 and start(LAST) == (3, False)


@pytest.mark.slow
def test_the_users_own_numba_is_left_as_it_was_and_kernels_work_with_its_jit_off():
    assert python("-c", OWN_NUMBA, NUMBA_DISABLE_JIT="1") == [str(evolution("mux6", population=9).digest())]
