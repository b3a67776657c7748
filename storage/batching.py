"""Runs SQLite's transactions in one thread. Those that wait together share a commit.

A commit waits for the disk, so the slower the disk is, the more transactions share each one.

There are two lines, which take turns within a batch, so that no transaction waits behind hundreds
of bulk ones.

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

# While transactions are waiting, a batch takes more for twice as long as the last commit took,
# within these bounds. So a busy thread spends most of its time on work, and not on the disk.
LEAST_BATCH_S, MOST_BATCH_S = 0.02, 0.1
WORK_PER_COMMIT = 2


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
        self._next_line = 0
        self._commit_s = 0.0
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
                for job in await loop.run_in_executor(self._thread, self._batch):
                    job.answer()
        except (asyncio.CancelledError, RuntimeError):  # the database has been closed
            for job in [*self._lines[0], *self._lines[1]]:
                job.result.cancel()

    def _batch(self) -> list[_Job]:
        """Run some waiting jobs in one transaction, and return them once it has ended.

        A batch that begins with a read takes no write, so that reads go on when writes fail.
        """
        first = self._take(may_write=True)
        assert first is not None
        jobs = [first]
        length_s = min(max(WORK_PER_COMMIT * self._commit_s, LEAST_BATCH_S), MOST_BATCH_S)
        ends_at = time.monotonic() + length_s
        try:
            with self._begin(first.writes) as connection:
                self._attempt(connection, first)
                while time.monotonic() < ends_at and (job := self._take(first.writes)):
                    jobs.append(job)
                    self._attempt(connection, job)
                worked_until = time.monotonic()
            if first.writes:
                self._commit_s = time.monotonic() - worked_until
        except Exception as error:
            for job in jobs:
                job.error = error
        return jobs

    def _take(self, may_write: bool) -> _Job | None:
        """Take the next job from the line whose turn it is, or else from the other."""
        for index in (self._next_line, 1 - self._next_line):
            line = self._lines[index]
            if line and (may_write or not line[0].writes):
                self._next_line = 1 - index
                return line.popleft()
        return None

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
