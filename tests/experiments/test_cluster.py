import json
import socket
import sys
from pathlib import Path

import msgspec
import pytest

LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(spawn, until, saved_runs, compared, tmp_path):
    from distributed import Client

    spawn("distributed.cli.dask_scheduler", *LOCAL, "--port", 0, "--scheduler-file", "scheduler.json")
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
    assert (process.returncode, err) == (0, "")
    local = compared("mux6", ["raw", "shared"], 60, 60)
    Path("local.json").write_bytes(msgspec.json.encode(local))
    assert saved_runs("c.json") == saved_runs("local.json")
    assert json.loads(Path("c.json").read_text())["p_values"] == local.p_values


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_or_silent_scheduler_is_named(command, monkeypatch, listening):
    monkeypatch.setattr("niche_tui.experiments.cluster.CONNECT_SECONDS", 0.3)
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
