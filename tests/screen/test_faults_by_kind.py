"""The faults that any run may meet, on each kind of problem, with markup and control characters in every name."""

import csv
import json
import os
import random
import resource
from functools import partial
from pathlib import Path

import psutil
import pytest
from own_code import written
from piloting import driving, live_app, piloted, text_of, until
from running import shell, start_order

from benchmarks.terminal import Terminal, gone
from niche_tui.sessions.reading import read_session

NASTY = "[/x]\x1b[31m\x07$_{漢"
SHOWN = "[/x]\ufffd[31m"
NAMED = f"""
    __doc__ = {NASTY!r}
    def describe(bits): return {NASTY!r} + "\\r\\n" + str(sum(bits))
"""
CASES = f"""
    cases = [{NASTY!r} + str(number) for number in range(20)]
    groups = {{{NASTY!r}: range(10), "[b]": cases[10:]}}
"""


def table():
    rng = random.Random(1)
    with Path("table.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(x := rng.random(), kind := rng.choice([NASTY, "[b]"]), x + (kind == NASTY)) for _ in range(80)]
        csv.writer(file).writerows([(f"{NASTY}x", f"{NASTY}kind", f"{NASTY}y"), *rows])
    Path("table.toml").write_text(f'kind = "formulas"\ntable = "table.csv"\ntarget = {json.dumps(NASTY + "y")}')
    return "table.toml"


def landscape():
    name = json.dumps(NASTY)
    text = f'kind = "landscape"\nname = {name}\ndescription = {name}\nfitness = "sin(9*x)"\nvariables = {{x = [0, 2]}}'
    Path("landscape.toml").write_text(text)
    return "landscape.toml"


NAMING = {
    "table": table,
    "landscape": landscape,
    "hits": lambda: written(NAMED + CASES + "    def hits(bits): return bits", "[b].py"),
    "errors": lambda: written(NAMED + CASES + "    def errors(bits): return [bit / 2 for bit in bits]"),
    "fitness": lambda: written(NAMED + "    def fitness(bits): return sum(bits)"),
}
KINDS = NAMING | {name: partial(str, name) for name in ("poly10", "peaks", "maxsat")}
KEYS = [*"1234567sbveirRfnpzxtcyoam+-?[],.", "space", "left", "right", "up", "down", "home", "end", "pagedown"]
KEYS += ["tab", "shift+tab", "enter", *["escape"] * 5]
SIZES = [(20, 5), (80, 24), (31, 9), (47, 13), (120, 36)]
pytestmark = pytest.mark.slow


def app_for(problem):
    order = start_order(problem, generations=12, population=30)
    app = live_app(order, 30)
    if problem.endswith(".py"):
        app.engine.load(order.header, problem)
    return app


def assert_harmless(text):
    assert not {"\x1b", "\x07", "\r"} & set(text)


@pytest.mark.parametrize("kind", NAMING)
@piloted
async def test_names_stay_text_in_every_view(kind):
    app, seen = app_for(NAMING[kind]()), ""
    async with driving(app, (160, 48)) as pilot:
        await until(pilot, "finished")
        for key in "ia?sbvm":
            if app.screen.active_bindings.get("question_mark" if key == "?" else key):
                await pilot.press(key)
                await until(pilot, lambda: len(app.screen_stack) > 1 or key == "s")  # noqa: B023
                for _ in range(4):
                    await pilot.pause(0.15)
                    seen += text_of(app)
                    assert {strip.cell_length for strip in app.screen._compositor.render_strips()} == {160}
                await pilot.press("escape", "escape")
    for comparison in app.comparisons:
        comparison.close()
    assert_harmless(seen)
    assert SHOWN in seen and not app.failure and not app.engine.failure


@pytest.mark.parametrize("kind", NAMING)
def test_names_stay_text_in_the_shell(kind):
    problem = NAMING[kind]()
    code = ["--problem", problem] if problem.endswith(".py") else []
    printed = ""
    for command in (
        ["run", problem, "-p", 30, "-g", 8, "--seed", 1, "-o", "sessions/run.json"],
        ["ancestry", "sessions/run.json", "-o", "ancestry.svg", *code],
        ["compare", "sessions/run.json", "--at", 4, "--runs", 2, "--jobs", 1, *code],
        ["export", "sessions/run.json", "-o", "run.svg"],
        ["list"],
    ):
        done = shell(*command)
        assert done.returncode == 0, done.stderr
        printed += done.stdout + done.stderr
    assert_harmless(printed + Path("run.svg").read_text() + Path("ancestry.svg").read_text())
    assert SHOWN in printed


@pytest.mark.parametrize("kind", KINDS)
@piloted
async def test_a_storm_of_keys_and_resizes(kind):
    rng, app = random.Random(kind), app_for(KINDS[kind]())
    async with driving(app, (80, 24)) as pilot:
        await until(pilot, lambda: app.watched and len(app.watched.timeline))
        for _ in range(70):
            if rng.random() < 0.1:
                await pilot.resize_terminal(*rng.choice(SIZES))
            else:
                await pilot.press(rng.choice(KEYS))
            assert_harmless(text_of(app))
    for comparison in app.comparisons:
        comparison.close()
    assert not app.failure and not app.engine.failure


@pytest.mark.parametrize("kind", ["table", "peaks", "maxsat", "fitness"])
@pytest.mark.parametrize("form", ["--headless", "--plain"])
def test_kill_9_loses_no_frame_and_leaves_no_process(kind, form):
    journal = Path("run.jsonl")
    with Terminal("run", KINDS[kind](), "-p", 30, "-g", 10**6, "--speed", "max", "-o", journal, form) as terminal:
        terminal.until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > 5, emulate=False)
        written_so_far = len(read_session(journal))
        processes = psutil.Process(terminal.process.pid).children(recursive=True)
        terminal.process.kill()
        terminal.until(lambda: all(map(gone, processes)), emulate=False)
    assert len(read_session(journal)) >= written_so_far


@pytest.mark.parametrize("kind", ["table", "peaks", "maxsat", "fitness"])
def test_a_full_disk_loses_no_frame(kind):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = shell("run", KINDS[kind](), "-p", 30, "-g", 500, "-o", "run.json", preexec_fn=fill, env=env)
    assert done.returncode == 1 and "The run so far is in run.jsonl" in done.stderr and "Traceback" not in done.stderr
    assert len(read_session(Path("run.json"))) == Path("run.jsonl").read_bytes().count(b"\n") - 1 > 3
