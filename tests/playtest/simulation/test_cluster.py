"""`--scheduler` against a real Dask scheduler and two workers, each a process of its own on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest

from rulesrun.playtest.simulation import cluster
from rulesrun.playtest.simulation.batches import play_batch
from rulesrun.playtest.simulation.job import Job, Rules
from rulesrun.playtest.simulation.workers import WorkerError, running_totals
from tests.playtest.simulation.sample_games import COINS, results, saved, simulate, without_timing

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))

    @property
    def address(self):
        deadline = time.monotonic() + 90
        while True:
            try:
                return json.loads((self.folder / "scheduler.json").read_text())["address"]
            except (OSError, ValueError):
                assert time.monotonic() < deadline and self.processes[0].poll() is None
                time.sleep(0.05)

    def add_two_workers(self):
        for _ in range(2):
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)


@pytest.fixture
def dask(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("dask"))
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


def test_the_results_equal_the_local_ones_even_if_a_worker_is_killed(dask, tmp_path, monkeypatch):
    dask.add_two_workers()
    coins = saved(tmp_path, COINS)
    arguments = coins, "--games", 5000, "--sweep", "players=2..3"
    assert without_timing(results(*arguments, "--scheduler", dask.address)) == without_timing(
        results(*arguments)
    )

    job, seeds = Job(Rules.read(coins), ("random",) * 2), range(2_000_000)
    monkeypatch.setattr(cluster.ClusterWorkers, "batch_seconds", 0.01)
    killed_at = None
    with closing(cluster.ClusterWorkers(dask.address)) as workers:
        for total in running_totals(job, seeds, workers):
            if killed_at is None and total.games > len(seeds) / 4:
                killed_at = total.games
                dask.processes[1].kill()
    assert killed_at < len(seeds) * 3 / 4
    assert total == play_batch(job, seeds)


@pytest.mark.slow
def test_losing_the_scheduler_is_a_clear_error(dask, tmp_path):
    dask.add_two_workers()
    job = Job(Rules.read(saved(tmp_path, COINS)), ("random",) * 2)
    with (
        closing(cluster.ClusterWorkers(dask.address)) as workers,
        pytest.raises(WorkerError, match="was lost"),
    ):
        for _ in running_totals(job, range(10**12), workers):
            dask.processes[0].kill()


@pytest.mark.slow
def test_a_scheduler_without_workers_is_a_clear_error(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0)
    result = simulate(saved(tmp_path, COINS), "--scheduler", dask.address)
    assert result.exit_code == 2
    assert "has no workers" in result.stderr


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}", "127.0.0.1:port"]
)
@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_a_clear_error(address, listening, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if listening:
            deaf.listen()
        result = simulate(saved(tmp_path, COINS), "--scheduler", address.format(port=deaf.getsockname()[1]))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "No Dask scheduler answers" in result.stderr


def test_without_dask_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "rulesrun[cluster]" in simulate(saved(tmp_path, COINS), "--scheduler", "unused").stderr
