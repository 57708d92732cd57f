"""The engine's slow work. Each task pauses often, so that live runs go on meanwhile."""

import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from niche_tui.engine.ancestry import trace
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.inspection import inspect
from niche_tui.engine.messages import Inspect, Report, Trace, Warm
from niche_tui.engine.rebuilding import evolution_from
from niche_tui.sessions.reading import read_session
from niche_tui.sessions.timeline import Timeline

READING_SECONDS = 0.02  # between pauses while a session is read
TRACED_SECONDS = 0.1  # between reports of how far an ancestry has been traced
Task = Generator[object, None, None]
"""Each yield is a pause. One that yields a `Report` has it sent."""


def reading(session: str) -> Generator[None, None, Timeline]:
    """On a thread, since a long session takes a second or more."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(read_session, Path(session))
    thread.shutdown(wait=False)
    while not wait([future], READING_SECONDS).done:
        yield
    return future.result()


def inspecting(question: Inspect, checkpoints: Checkpoints) -> Task:
    timeline = yield from reading(question.source)
    for answer in inspect(timeline, question.generation, checkpoints):
        yield Report(question.ticket, inspection=answer) if answer else None


def tracing(question: Trace) -> Task:
    timeline = yield from reading(question.source)
    generations, told = trace(timeline, question.generation), time.monotonic()
    try:
        while True:
            generation = next(generations)
            if time.monotonic() > told + TRACED_SECONDS:
                yield Report(question.ticket, traced=generation)
                told = time.monotonic()
            yield None
    except StopIteration as traced:
        ancestry = traced.value
    yield Report(question.ticket, ancestry=ancestry)


def warming(command: Warm) -> Task:
    evolution = evolution_from(command.header, {"population": 2})
    yield None
    evolution.step()
    yield None
    if evolution.problem.offers().cases:
        evolution.population.niches()
