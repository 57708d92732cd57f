import asyncio
import json
import logging
import shutil
import socket
import sys
from importlib.metadata import version
from pathlib import Path

import msgspec
import pytest
from own_code import written

import niche_tui
from niche_tui.problems.files import load_problem

LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(
    spawn, until, saved_runs, compared, tmp_path, request
):
    from distributed import Client

    bare = "--preload", "import sys; sys.modules['niche_tui'] = None"  # a scheduler needs no niche-tui
    spawn("distributed.cli.dask_scheduler", *LOCAL, *bare, "--port", 0, "--scheduler-file", "scheduler.json")
    announcement = Path("scheduler.json")
    address = json.loads(until(lambda: announcement.exists() and announcement.read_text()))["address"]
    options = "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
    workers = [spawn("distributed.cli.dask_worker", address, *LOCAL, *options, "--name", n) for n in ("one", "two")]
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        arguments = "mux6", "-p", 60, "--runs", 60, "--seed", 1, "--scheduler", address, "-o", "c.json"
        process = spawn("niche_tui", "compare", *arguments)

        def midway():
            """Some runs are done, and the first worker holds more."""
            first = next(key for key, about in client.scheduler_info()["workers"].items() if about["name"] == "one")
            return (
                client.run(lambda dask_worker: dask_worker.state.executed_count)[first] and client.processing()[first]
            )

        until(midway)
        workers[0].kill()
        _, err = process.communicate(timeout=120)
    assert process.returncode == 0
    assert all("Couldn't gather" in line for line in err.splitlines())  # Dask's own, if the worker held a result
    futures = {"at": [3, 8], "runs": 4, "seed": 1, "switches": {12: "lexicase"}}
    session = niche_tui.run("mux6", population=60, generations=20, seed=1)
    niche_tui.compare(session, scheduler=address, output="there.json", **futures)
    written("def score(bits): return sum(bits)", "away/helpers.py", "")
    own = load_problem(written("from helpers import score\ndef fitness(bits): return score(bits)", "away/mine.py"))
    shutil.rmtree("away")  # so that the worker cannot be reading it
    few = {"runs": 2, "population": 10, "generations": 3, "seed": 1}
    niche_tui.compare(own, scheduler=address, output="own-there.json", **few)
    request.getfixturevalue("in_process")
    niche_tui.compare(own, output="own-here.json", **few)
    assert saved_runs("own-there.json") == saved_runs("own-here.json") != []
    niche_tui.compare(session, output="here.json", **futures)
    assert saved_runs("there.json") == saved_runs("here.json") != []
    local = compared("mux6", ["raw", "shared"], 60, 60)
    Path("local.json").write_bytes(msgspec.json.encode(local))
    assert saved_runs("c.json") == saved_runs("local.json")
    assert json.loads(Path("c.json").read_text())["p_values"] == local.p_values


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    where = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    where["scheduler_kwargs"] = {"dashboard": False}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **where) as started:
        yield started
    logging.disable(logging.NOTSET)


def test_a_notebook_can_use_a_cluster(cluster):
    async def cell():
        """A notebook runs its cells inside an event loop."""
        return niche_tui.compare("two-niche", treatments="raw", runs=1, scheduler=cluster.scheduler_address)

    assert asyncio.run(cell()).summary["status"] == "finished"


@pytest.mark.slow
def test_workers_paused_for_memory_are_named(command, cluster, monkeypatch):
    monkeypatch.setattr("niche_tui.comparisons.cluster.PAUSED_SECONDS", 0.5)
    (worker,) = cluster.workers.values()
    worker.memory_manager.memory_limit = 1
    worker.memory_manager.memory_spill_fraction = False
    cluster.sync(worker.memory_manager.memory_monitor, worker)
    status, _, err = command("compare", "mux6", "--scheduler", cluster.scheduler_address)
    assert status == 1 and f"paused the worker at {worker.address}" in err and "--memory-limit" in err


@pytest.mark.parametrize(
    ("holder", "package"), [("scheduler", "distributed"), ("worker", "distributed"), ("worker", "niche-tui")]
)
def test_another_version_is_named(command, cluster, holder, package):
    (worker,) = cluster.workers.values()
    if holder == "scheduler":
        cluster.scheduler.handlers["versions"] = lambda: {"packages": {package: "0.0.1"}}
    else:
        answers = iter(["0.0.1"] if package == "distributed" else [version("distributed"), "0.0.1"])
        worker.handlers["run"] = lambda **_: {"status": "OK", "result": next(answers)}
    status, _, err = command("compare", "mux6", "--scheduler", cluster.scheduler_address)
    assert status == 1 and f"The Dask {holder} at tcp://127.0.0.1" in err
    assert f"needs {package} {version(package)} installed, as on this machine, but has 0.0.1" in err


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_or_silent_scheduler_is_named(command, monkeypatch, listening):
    monkeypatch.setattr("niche_tui.comparisons.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        status, _, err = command("compare", "mux6", "--scheduler", address)
    assert status == 1
    assert f"No Dask scheduler answered at {address}" in err
    assert not list(Path().iterdir())


def test_without_dask_it_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install distributed" in command("compare", "mux6", "--scheduler", "unused")[2]
