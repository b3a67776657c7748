"""Tracking of background tasks, so that their failures are logged and none outlives the bot."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from bot.base import logs

T = TypeVar("T")


class Tasks:
    """A set of running asyncio tasks that logs the error of any task that fails.

    `part` is the name under which the errors are logged.
    """

    def __init__(self, part: str) -> None:
        self._part = part
        self._running: set[asyncio.Task[object]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run a coroutine as a background task, and keep track of it until it ends."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._reap)
        return task

    async def finish(self, timeout_s: float = 0) -> None:
        """Wait up to `timeout_s` for the running tasks to end, and then cancel the rest."""
        if self._running and timeout_s:
            await asyncio.wait(self._running, timeout=timeout_s)
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _reap(self, task: asyncio.Task[object]) -> None:
        """Forget a task that has ended, and log its error if it failed."""
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logs.report(self._part, error)
