"""The Telegram simulator's queue of updates for the bot, and an event for waiting on changes."""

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
    """A reusable event, which wakes every waiting task each time that something changes."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def fire(self) -> None:
        """Wake every task that is waiting on this signal."""
        self._event.set()
        self._event = asyncio.Event()

    def next(self) -> asyncio.Event:
        """Return an `asyncio.Event` that will be set the next time this signal fires."""
        return self._event

    async def until(self, condition: Callable[[], object], seconds: float | None) -> bool:
        """Wait at most `seconds` for the condition to hold, and tell whether it does."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self.next().wait()
        return bool(condition())


class UpdateQueue:
    """The Telegram simulator's queue of updates, which the bot fetches by long polling.

    An update stays in the queue until the bot confirms it, or it expires.
    """

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.pending: list[Update] = []
        self.next_id = 500_000_001
        # The bot receives only these kinds of update. An empty list allows every kind.
        self.allowed: list[str] = []
        self.changed = Signal()
        self._polls = 0
        self._ending = ApiError(409, SECOND_POLLER)

    def push(self, kind: str, body: Json) -> Update | None:
        """Add an update to the queue for the bot, and return it.

        If the bot has not subscribed to that kind of update, nothing is added and the result is
        None.
        """
        if self.allowed and kind not in self.allowed:
            return None
        update = Update(self.next_id, kind, body, self.clock())
        self.next_id += 1
        self.pending.append(update)
        self.changed.fire()
        return update

    def has_expired(self, update: Update) -> bool:
        """Tell whether a queued update is so old that real Telegram would have discarded it."""
        lifetime = PRESS_LIFETIME_MS if update.kind == "callback_query" else LIFETIME_MS
        return self.clock() - update.at > lifetime

    def confirm(self, offset: int) -> None:
        """Remove the queued updates that the bot has confirmed, which have ids below `offset`.

        A negative offset keeps only that many of the newest updates.
        """
        if offset < 0:
            self.pending = self.pending[offset:]
        # Telegram ignores an offset that is far beyond the newest update.
        elif offset <= self.next_id + 10:
            self.pending = [update for update in self.pending if update.id >= offset]

    def end_poll(self, error: ApiError) -> None:
        """Make any getUpdates call that the bot is waiting on fail with `error`."""
        self._polls += 1
        self._ending = error
        self.changed.fire()

    async def poll(self, offset: int, limit: int, seconds: float) -> list[Update]:
        """Return the queued updates in answer to the bot's getUpdates call.

        At most `limit` are returned. If the queue is empty, this waits up to `seconds` for an
        update. The updates before `offset` are confirmed first. An earlier poll that is still
        waiting fails.
        """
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
