"""Runs functions in one thread, in order, and hands back the results of each batch together.

SQLite lets go of the interpreter's lock at every statement. If the event loop were woken by each
result, the two threads would pass that lock to and fro, at a third of all their work.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeVar

T = TypeVar("T")
Job = tuple[Callable[[], Any], asyncio.Future[Any]]
Done = tuple[asyncio.Future[Any], Any, Exception | None]

LONGEST_BATCH_S = 0.15  # enough for a whole poll, and still a prompt toast


class BatchingExecutor:
    def __init__(self, thread: Executor) -> None:
        self._thread = thread
        self._waiting: deque[Job] = deque()
        self._runner: asyncio.Task[None] | None = None

    def submit(self, function: Callable[[], T]) -> asyncio.Future[T]:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((function, result))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._serve())
        return result

    async def _serve(self) -> None:
        while self._waiting:
            done = await asyncio.get_running_loop().run_in_executor(self._thread, self._batch)
            for result, value, error in done:
                if result.cancelled():
                    continue
                if error:
                    result.set_exception(error)
                else:
                    result.set_result(value)

    def _batch(self) -> list[Done]:
        done: list[Done] = []
        ends_at = time.monotonic() + LONGEST_BATCH_S
        while self._waiting and time.monotonic() < ends_at:
            function, result = self._waiting.popleft()
            try:
                done.append((result, None if result.cancelled() else function(), None))
            except Exception as error:
                done.append((result, None, error))
        return done
