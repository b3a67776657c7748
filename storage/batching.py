"""Runs SQLite's transactions in one thread. Those that wait together share a commit.

There are two lines, which take turns, so that no transaction waits behind hundreds of bulk ones.

A batch's results come back together. SQLite lets go of the interpreter's lock at every statement,
so an event loop that was woken by each result would pass that lock to and fro with this thread.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

import sqlalchemy as sa

from storage import prepared

T = TypeVar("T")

LONGEST_BATCH_S = 0.02


@dataclass
class _Job:
    work: Callable[[sa.Connection], Any]
    writes: bool
    result: asyncio.Future[Any]
    value: Any = None
    error: Exception | None = None

    def answer(self) -> None:
        if self.result.cancelled():
            return
        if self.error:
            self.result.set_exception(self.error)
        else:
            self.result.set_result(self.value)


class Batches:
    def __init__(
        self,
        thread: Executor,
        begin: Callable[[bool], AbstractContextManager[sa.Connection]],
        is_fatal: Callable[[Exception], bool],
    ) -> None:
        self._thread, self._begin, self._is_fatal = thread, begin, is_fatal
        self._lines: tuple[deque[_Job], deque[_Job]] = deque(), deque()
        self._runner: asyncio.Task[None] | None = None

    def submit(
        self, work: Callable[[sa.Connection], T], writes: bool, is_bulk: bool
    ) -> asyncio.Future[T]:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._lines[is_bulk].append(_Job(work, writes, result))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._serve())
        return result

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while any(self._lines):
                for line in filter(None, self._lines):
                    for job in await loop.run_in_executor(self._thread, self._batch, line):
                        job.answer()
        except (asyncio.CancelledError, RuntimeError):  # the database has been closed
            for job in [*self._lines[0], *self._lines[1]]:
                job.result.cancel()

    def _batch(self, line: deque[_Job]) -> list[_Job]:
        """Reads go on when writes fail, so a batch that begins with one takes no write."""
        jobs, ends_at = [line.popleft()], time.monotonic() + LONGEST_BATCH_S
        try:
            with self._begin(jobs[0].writes) as connection:
                self._attempt(connection, jobs[0])
                while line and time.monotonic() < ends_at:
                    if line[0].writes > jobs[0].writes:
                        break
                    jobs.append(line.popleft())
                    self._attempt(connection, jobs[-1])
        except Exception as error:
            for job in jobs:
                job.error = error
        return jobs

    def _attempt(self, connection: sa.Connection, job: _Job) -> None:
        """Its failure takes back its own work alone, unless the database itself has failed."""
        if job.result.cancelled():
            return
        prepared.execute(connection, "SAVEPOINT job")
        try:
            job.value = job.work(connection)
        except Exception as error:
            if self._is_fatal(error):
                raise
            job.error = error
            prepared.execute(connection, "ROLLBACK TO job")
        prepared.execute(connection, "RELEASE job")
