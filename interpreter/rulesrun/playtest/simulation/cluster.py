"""Plays the same batches on the workers of a Dask scheduler.

A job carries its rules as text, so a worker needs rulesrun but no files. Dask gives the batches of a
lost worker to the others.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import Any

from rulesrun.playtest.simulation.batches import play_batch
from rulesrun.playtest.simulation.job import Job
from rulesrun.playtest.simulation.tally import Tally
from rulesrun.playtest.simulation.workers import Pending, WorkerError

CONNECT_SECONDS = 3
PATIENCE_SECONDS = 15  # with a scheduler that has no workers


class ClusterWorkers:
    batch_seconds = 0.5

    def __init__(self, address: str) -> None:
        try:
            import dask.config
            import distributed
        except ImportError:
            raise WorkerError(
                "--scheduler needs Dask. Install it with: pip install 'rulesrun[cluster]'"
            ) from None
        # Dask logs tracebacks for what is reported here in a sentence.
        for name in ("distributed", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.address = address
        self._version = metadata.version("rulesrun")
        self._threads = 0
        self._counted_at = -1.0
        dask.config.set({"distributed.comm.timeouts.connect": f"{CONNECT_SECONDS}s"})
        if not address.strip():
            raise WorkerError("--scheduler needs an address, such as tcp://HOST:8786.")
        connect: Any = distributed.Client
        try:
            asyncio.run(asyncio.wait_for(_greet(address), CONNECT_SECONDS))
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception:  # what Dask raises depends on what answers, and how
            raise WorkerError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "and give the address that it prints, such as tcp://HOST:8786."
            ) from None

    @property
    def count(self) -> int:
        """Looks again every second, as workers may come and go."""
        if time.monotonic() > self._counted_at + 1:
            with self._explained():
                self._threads = self._thread_count()
            self._counted_at = time.monotonic()
        return max(self._threads, 1)

    def submit(self, job: Job, seeds: range, seconds_left: float) -> Pending:
        with self._explained():
            future = self._client.submit(_play_there, self._version, job, seeds.start, seeds.stop, pure=False)
        return _Remote(self, future)

    def wait_for(self, future: Any) -> Tally:
        workers_seen = time.monotonic()
        with self._explained():
            while True:
                with suppress(TimeoutError):
                    tally: Tally = future.result(timeout=1)
                    return tally
                if self._thread_count():
                    workers_seen = time.monotonic()
                elif time.monotonic() > workers_seen + PATIENCE_SECONDS:
                    raise WorkerError(
                        f"The scheduler at {self.address} has no workers. "
                        f"Start some with `dask worker {self.address}`."
                    )

    def _thread_count(self) -> int:
        return sum(self._client.nthreads(callback_timeout=CONNECT_SECONDS + PATIENCE_SECONDS).values())

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except WorkerError:
            raise
        except KilledWorker:
            raise WorkerError("The same batch was lost with several workers, so Dask gave it up.") from None
        except (OSError, CancelledError):
            raise WorkerError(f"The connection to the scheduler at {self.address} was lost.") from None
        except Exception as error:
            if self._client.status != "running":
                raise WorkerError(f"The connection to the scheduler at {self.address} was lost.") from None
            raise WorkerError(
                f"The cluster could not play ({type(error).__name__}: {error}). "
                f"The scheduler and every worker need rulesrun {self._version} and the same Python and Dask."
            ) from None


class _Remote:
    def __init__(self, workers: ClusterWorkers, future: Any) -> None:
        self._workers, self._future = workers, future

    def result(self) -> Tally:
        return self._workers.wait_for(self._future)


async def _greet(address: str) -> None:
    """Dask's own timeout does not cover a port that accepts the connection and then says nothing."""
    import distributed

    dask: Any = distributed
    async with dask.rpc(address, connection_args=dask.Security().get_connection_args("client")) as other_end:
        if (await other_end.identity())["type"] != "Scheduler":
            raise ConnectionError


def _play_there(version: str, job: Job, first_seed: int, stop_seed: int) -> Tally:
    if (installed := metadata.version("rulesrun")) != version:
        raise WorkerError(f"A worker has rulesrun {installed}, and this is {version}. They must be the same.")
    return play_batch(job, range(first_seed, stop_seed))
