"""The engine's process, driven directly."""

from running import record, start_order, stored

from niche_tui.common.user_code import pulse
from niche_tui.engine import checkpoints
from niche_tui.engine.messages import Inspect, Pace, Stop
from niche_tui.engine.worker import Worker


def worker_with(reports, *commands):
    worker = Worker(reports.append)
    for ticket, command in enumerate(commands, 1):
        command.ticket = ticket
        worker._obey(command)
    return worker


def test_a_live_run_goes_on_while_another_is_rebuilt():
    past, reports = record("mux6", generations=300), []
    worker = worker_with(reports, start_order("mux6", generations=10**5), Inspect(str(past), 300), Pace([1], None))
    while not any(report.inspection for report in reports):
        worker._work()
    assert worker._runs[1].evolution.generation > 10
    worker._stop(1)


def test_an_inspection_comes_first_from_a_checkpoint_and_then_with_its_history(monkeypatch):
    monkeypatch.setattr(checkpoints, "FIRST_SPACING", 0)
    reports = []
    worker = worker_with(reports, start_order("mux6", generations=30, output="run.json"), Pace([1], None))
    while worker._tasks or worker._runs:
        worker._work()
    worker._obey(Inspect("run.json", 20, ticket=3))
    while worker._tasks:
        worker._work()
    quick, whole = (report.inspection for report in reports if report.inspection)
    assert [len(answer.niches[0].history) for answer in (quick, whole)] == [0, 21]
    assert (quick.cover, quick.niches[0].member) == (whole.cover, whole.niches[0].member)


def test_a_run_that_is_stopped_from_within_a_task_first_ends_its_generation():
    reports = []
    worker = worker_with(reports, start_order("mux6", population=20, output="run.json"), Pace([1], None))
    while worker._tasks:
        worker._work()

    def task():
        worker._inbox.put(Stop(ticket=1))
        pulse(0, 1)
        yield

    evolution = worker._runs[1].evolution
    worker._tasks[3], step = task(), evolution.step
    evolution.step = lambda: (pulse(0, 1), step())
    worker._step()
    worker._obey(*worker._put_off)
    assert [report.error for report in reports if report.error] == []
    assert (stored("run.json")["summary"]["status"], len(stored("run.json")["frames"])) == ("stopped", 2)
