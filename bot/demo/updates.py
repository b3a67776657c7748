"""The queue of the bot's pending updates, and a signal for changes."""

import asyncio
import contextlib
from collections.abc import Callable

from bot.demo.model import ApiError, Clock, Json, Update

LIFETIME_MS = 24 * 3600 * 1000
PRESS_LIFETIME_MS = 150 * 1000
SECOND_POLLER = (
    "Conflict: terminated by other getUpdates request; "
    "make sure that only one bot instance is running"
)


class Signal:
    """Wakes every task that waits for a change."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def fire(self) -> None:
        self._event.set()
        self._event = asyncio.Event()

    def next(self) -> asyncio.Event:
        """An event that the next change sets."""
        return self._event

    async def until(self, condition: Callable[[], object], seconds: float | None) -> bool:
        """Wait at most `seconds` for the condition, and tell whether it holds."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self.next().wait()
        return bool(condition())


class UpdateQueue:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.pending: list[Update] = []
        self.next_id = 500_000_001
        self.allowed: list[str] = []  # empty allows all
        self.changed = Signal()
        self._polls = 0
        self._ending = ApiError(409, SECOND_POLLER)

    def push(self, kind: str, body: Json) -> Update | None:
        if self.allowed and kind not in self.allowed:
            return None
        update = Update(self.next_id, kind, body, self.clock())
        self.next_id += 1
        self.pending.append(update)
        self.changed.fire()
        return update

    def has_expired(self, update: Update) -> bool:
        lifetime = PRESS_LIFETIME_MS if update.kind == "callback_query" else LIFETIME_MS
        return self.clock() - update.at > lifetime

    def confirm(self, offset: int) -> None:
        if offset < 0:
            self.pending = self.pending[offset:]
        elif offset <= self.next_id + 10:  # Telegram ignores an offset far from the queue
            self.pending = [update for update in self.pending if update.id >= offset]

    def end_poll(self, error: ApiError) -> None:
        """Fail the poll that is waiting, if any."""
        self._polls += 1
        self._ending = error
        self.changed.fire()

    async def poll(self, offset: int, limit: int, seconds: float) -> list[Update]:
        self.end_poll(ApiError(409, SECOND_POLLER))
        mine = self._polls
        self.confirm(offset)
        self.pending = [update for update in self.pending if not self.has_expired(update)]
        await self.changed.until(lambda: self.pending or self._polls != mine, seconds)
        if self._polls != mine:
            raise self._ending
        batch = self.pending[:limit]
        for update in batch:
            update.deliveries += 1
        return batch
