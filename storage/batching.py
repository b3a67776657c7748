"""Runs SQLite's transactions in one thread, in batches that each share a single commit.

A commit waits for the disk, so the slower the disk is, the more transactions share each one. Each
has its own savepoint, so that it can fail alone.

There are two write queues, an ordinary one and a bulk one, and reads wait in them too. A batch
takes from each in turn, so that an ordinary transaction never waits behind hundreds of bulk ones.

A batch's results are handed back together. SQLite releases the GIL at every statement, so an event
loop that was woken by each result would keep passing the GIL to and fro with this thread.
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

# While transactions are waiting, a batch keeps taking them for this many times as long as the last
# commit took. So a busy thread spends most of its time on work, and not on the disk.
WORK_PER_COMMIT = 2
# A batch of only bulk transactions may keep taking more for at least this long, however quick the
# last commit was.
LEAST_BATCH_S = 0.02
# This shorter minimum applies once a batch has an ordinary transaction, since a person is waiting.
LEAST_ORDINARY_BATCH_S = 0.004
# No batch is longer than this, since each transaction's caller waits for the whole batch.
MOST_BATCH_S = 0.1

# These are the indexes of the two write queues.
_ORDINARY = 0
_BULK = 1


@dataclass
class _Entry:
    """A transaction that is queued to run in a batch, with its result or error once it has run."""

    work: Callable[[sa.Connection], Any]
    writes: bool
    is_bulk: bool
    result: asyncio.Future[Any]
    value: Any = None
    error: Exception | None = None

    def answer(self) -> None:
        """Resolve the caller's future with the transaction's result or error, unless cancelled."""
        if self.result.cancelled():
            return
        if self.error:
            self.result.set_exception(self.error)
        else:
            self.result.set_result(self.value)


class Batches:
    """A runner that queues SQLite transactions, and runs them in batches that share one commit.

    `begin` opens a real transaction, and is told whether it will write. `is_fatal` tells whether an
    error is a fault of the database, which fails the whole batch.
    """

    def __init__(
        self,
        thread: Executor,
        begin: Callable[[bool], AbstractContextManager[sa.Connection]],
        is_fatal: Callable[[Exception], bool],
    ) -> None:
        self._thread, self._begin, self._is_fatal = thread, begin, is_fatal
        self._queues: tuple[deque[_Entry], deque[_Entry]] = deque(), deque()
        self._next_queue = _ORDINARY
        # The latest commit took this long.
        self._commit_s = 0.0
        self._runner: asyncio.Task[None] | None = None

    def submit(
        self, work: Callable[[sa.Connection], T], writes: bool, is_bulk: bool
    ) -> asyncio.Future[T]:
        """Queue a function for a batch, and return a future for the function's result.

        The future is resolved when the batch ends.
        """
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        queue = self._queues[_BULK if is_bulk else _ORDINARY]
        queue.append(_Entry(work, writes, is_bulk, result))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._serve())
        return result

    async def _serve(self) -> None:
        """Run the queued transactions in batches and deliver their results, until none is left."""
        loop = asyncio.get_running_loop()
        try:
            while any(self._queues):
                for entry in await loop.run_in_executor(self._thread, self._batch):
                    entry.answer()
        except (asyncio.CancelledError, RuntimeError):
            # The database has been closed.
            for entry in [*self._queues[_ORDINARY], *self._queues[_BULK]]:
                entry.result.cancel()

    def _batch(self) -> list[_Entry]:
        """Run a batch of queued transactions under one commit, and return them with their outcomes.

        A batch that begins with a read takes no write, so that reads go on when writes fail.
        """
        first = self._take(may_write=True)
        assert first is not None
        entries = [first]
        began_at, is_bulk = time.monotonic(), first.is_bulk
        try:
            with self._begin(first.writes) as connection:
                self._attempt(connection, first)
                while self._has_time(began_at, is_bulk) and (entry := self._take(first.writes)):
                    entries.append(entry)
                    is_bulk &= entry.is_bulk
                    self._attempt(connection, entry)
                worked_until = time.monotonic()
            if first.writes:
                self._commit_s = time.monotonic() - worked_until
        except Exception as error:
            for entry in entries:
                entry.error = error
        return entries

    def _has_time(self, began_at: float, is_bulk: bool) -> bool:
        """Tell whether a batch has time to take another transaction.

        `is_bulk` says that the batch has only bulk transactions so far.
        """
        least_s = LEAST_BATCH_S if is_bulk else LEAST_ORDINARY_BATCH_S
        length_s = min(max(WORK_PER_COMMIT * self._commit_s, least_s), MOST_BATCH_S)
        return time.monotonic() < began_at + length_s

    def _take(self, may_write: bool) -> _Entry | None:
        """Remove and return the next transaction that is waiting to run.

        The ordinary write queue and the bulk one take turns. If the queue whose turn it is has
        nothing that this batch may run at its front, the other is tried. Return None if neither
        has.
        """
        for index in (self._next_queue, 1 - self._next_queue):
            queue = self._queues[index]
            if queue and (may_write or not queue[0].writes):
                self._next_queue = 1 - index
                return queue.popleft()
        return None

    def _attempt(self, connection: sa.Connection, entry: _Entry) -> None:
        """Run one queued transaction inside a savepoint, and store its result or error in `entry`.

        An error rolls back only that entry's work, unless the database itself has failed.
        """
        if entry.result.cancelled():
            return
        prepared.execute(connection, "SAVEPOINT entry")
        try:
            entry.value = entry.work(connection)
        except Exception as error:
            if self._is_fatal(error):
                raise
            entry.error = error
            prepared.execute(connection, "ROLLBACK TO entry")
        prepared.execute(connection, "RELEASE entry")
