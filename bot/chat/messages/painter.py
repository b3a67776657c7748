"""The service that sends, edits and deletes Telegram messages as the outbox table asks."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cachetools import LRUCache

from bot.base import logs, metrics
from bot.base.clock import MINUTE, SECOND, sleep, sleep_unless
from bot.base.tasks import Tasks
from bot.chat.botapi.client import Api
from bot.chat.messages import calls, pacing, spare
from bot.chat.messages.calls import Outcome, Result, outcome_of
from bot.chat.messages.claim import Call, claim
from bot.chat.messages.content import Content, View
from bot.chat.messages.outcomes import record_outcome
from bot.engine.budgets import Budget
from bot.engine.engine import Engine
from storage import outbox
from storage.database import StorageError
from storage.schema import Chat, MessageKind
from storage.transaction import Change, Transaction

# The outbox is searched this often, for messages that another worker or a failed task has left.
SWEEP_EVERY = 5 * SECOND
RENDER_THREADS = 2
# Telegram refuses a bot that has some 100 uploads under way.
MOST_IN_FLIGHT = 80
# Storing a call's outcome is tried this many times, a second apart.
RECORD_TRIES = 10
# A call that takes this long is counted in the metrics as held back by Telegram, which sits out
# short flood waits itself. A slow network looks the same. Either way the call has done its own
# waiting, so the chat is not slowed down. Animations are not counted, as they are always slow.
SLOW_CALL = 2 * SECOND


class Painter:
    """The service that sends, edits and deletes the outbox's messages, within the rate limits.

    Each chat with a pending message has a task of its own, so that no chat waits for another. The
    task claims a call, renders its picture, makes the call and records the outcome, until nothing
    is pending.
    """

    def __init__(
        self, engine: Engine, api: Api, views: Mapping[MessageKind, View], per_second: int
    ) -> None:
        self._engine, self._api, self._views = engine, api, views
        self._per_second = per_second
        self._tasks = Tasks("Painting")
        # Each chat that has a task has an event here, by the id of its row, to wake that task.
        self._woken: dict[int, asyncio.Event] = {}
        # These are the chats whose lease this worker holds, by the ids of their rows.
        self._leases: dict[int, Chat] = {}
        self._is_stopping = False
        self._in_flight = asyncio.Semaphore(MOST_IN_FLIGHT)
        # Few calls are claimed and rendered at a time, so that under load the toasts come first
        # and what is drawn is fresh.
        self._rendering = asyncio.Semaphore(RENDER_THREADS)
        self._threads = ThreadPoolExecutor(RENDER_THREADS, "render")
        # An error notice has no row, so it is paced in memory. The budget and the two caches are
        # keyed by Telegram's chat id, and their times are on the steady clock.
        self._error_notices = Budget(1, MINUTE, engine.steady_clock)
        self._next_call_at: LRUCache[int, int] = LRUCache(10_000)
        self._unstored_pauses: LRUCache[int, int] = LRUCache(10_000)
        self._unstored_queue = asyncio.Lock()

    def on_commit(self, changes: list[Change]) -> None:
        """Wake the sending task of each chat for which a committed transaction has queued work."""
        self._wake(each.chat_id for each in changes if isinstance(each, outbox.MessageDue))

    def _wake(self, chat_ids: Iterable[int]) -> None:
        """Wake the task that sends each given chat's messages, or start one if there is none."""
        for chat_id in chat_ids:
            if chat_id in self._woken:
                self._woken[chat_id].set()
            elif not self._is_stopping:
                self._woken[chat_id] = asyncio.Event()
                self._tasks.start(self._serve(chat_id))

    async def run(self) -> None:
        """Search the outbox every few seconds for messages that are due, until cancelled."""
        clock, steady = self._engine.clock, self._engine.steady_clock

        def look(tx: Transaction) -> tuple[set[int], bool]:
            chat_ids = outbox.chats_due(tx, clock() + SWEEP_EVERY)
            return chat_ids, outbox.next_spare(tx, clock()) is not None

        while True:
            until = steady() + SWEEP_EVERY
            try:
                due, has_spare = await self._engine.database.read(look)
                self._wake(due)
                while has_spare and steady() < until:
                    has_spare = await self._release_one_spare()
            except StorageError as error:
                logs.report("Looking for messages", error)
            await sleep(until - steady())

    async def _release_one_spare(self) -> bool:
        """Try to make one non-urgent message due for sending, and return False if none was ready.

        This waits behind the chats that are to be drawn, so a busy processor slows it down too.
        """
        engine = self._engine
        async with self._in_flight, self._rendering:
            wait = await engine.database.write(
                lambda tx: spare.release_next(tx, engine.clock(), self._per_second)
            )
        await sleep(0 if wait is None else wait)
        return wait is not None

    async def stop(self, timeout_s: float) -> None:
        """Stop sending messages, after waiting up to `timeout_s` for the calls in flight.

        Any chat that is still reserved for this worker then has its lease released.
        """
        self._is_stopping = True
        self._wake(list(self._woken))
        await self._tasks.finish(timeout_s)
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._leases:
            await self._engine.database.write(self._release_leases)

    def send_error_notice(self, telegram_id: int, topic: int, text: str) -> None:
        """Send a text to a chat without using the outbox, for when the database can't be written.

        A chat gets at most one such text a minute, and any others are dropped.
        """
        if self._error_notices.spend(telegram_id) == 0:
            send = partial(calls.send, self._api, telegram_id, topic, Content(text), None)
            self._tasks.start(self._call_unstored(telegram_id, send))

    async def _call_unstored(self, telegram_id: int, call: Callable[[], Awaitable[object]]) -> None:
        """Make a rate-limited call to Telegram without using the database.

        The call bypasses the outbox, and its rate limits are tracked in memory. It takes the place
        of the chat's next steady call, so the outbox's messages wait for it.
        """
        clock = self._engine.steady_clock
        # Telegram gives groups negative ids.
        gap = pacing.steady_gap(is_group=telegram_id < 0)

        def pause(until: int) -> None:
            self._unstored_pauses[telegram_id] = self._next_call_at[telegram_id] = until

        at = max(clock(), self._next_call_at.get(telegram_id, 0))
        pause(at + gap)
        await sleep(at - clock())
        async with self._unstored_queue:
            await sleep(SECOND // self._per_second)
        try:
            await call()
        except Exception as error:
            pause(clock() + max(gap, outcome_of(error).wait))
            raise

    async def _serve(self, chat_id: int) -> None:
        """Send, edit and delete one chat's messages as they fall due, until none is waiting."""
        woken = self._woken[chat_id]
        try:
            while not self._is_stopping:
                woken.clear()
                async with self._in_flight:
                    again_at = await self._paint(chat_id)
                if again_at is not None:
                    await sleep_unless(again_at - self._engine.clock(), woken)
                elif not woken.is_set():
                    return
        finally:
            del self._woken[chat_id]

    async def _paint(self, chat_id: int) -> int | None:
        """Make a chat's next call to Telegram if the rate limits allow, and return when to try
        again.

        None means that there is no need to try again.
        """
        engine, upload = self._engine, None
        async with self._rendering:
            call = await engine.database.write(partial(self._claim, chat_id))
            if not isinstance(call, Call):
                return call
            self._leases[chat_id] = call.chat
            self._next_call_at[call.chat.telegram_id] = (
                engine.steady_clock() + call.chat.steady_at - engine.clock()
            )
            try:
                if call.new_media and call.new_media.render:
                    upload = await self._render(call.new_media.render)
            except Exception as error:
                logs.report("Drawing", error)
                return await self._record(call, Outcome(Result.FAILED))
            # The render slot is held meanwhile, so that few calls are booked ahead, and in order.
            if call.is_bot_busy:
                await sleep(min(call.at - engine.clock(), pacing.LONGEST_BOOKING))
        began = engine.clock()
        try:
            outcome = Outcome(Result.DONE, await calls.make_call(self._api, call, upload))
        except Exception as error:
            outcome = outcome_of(error)
            # Most groups don't allow the bot to pin, so that refusal is not worth logging.
            is_denied_pin = call.action == "pin" and outcome.result is Result.PLACE_SHUT
            if not (outcome.result is Result.DONE or is_denied_pin):
                logs.report("Sending", error)
        if outcome.wait:
            self._next_call_at[call.chat.telegram_id] = engine.steady_clock() + outcome.wait
        _measure(call, outcome, began, engine.clock())
        return await self._record(call, outcome)

    def _claim(self, chat_id: int, tx: Transaction) -> Call | int | None:
        """Lock a chat's row and prepare its next call to Telegram.

        If an error notice has just bypassed the outbox, the chat is first paused to make up for
        that call. The result is that of `claim`: a call, a time at which to ask again, or None.
        """
        if (chat := tx.lock(Chat, id=chat_id)) is None:
            return None
        left = self._unstored_pauses.get(chat.telegram_id, 0) - self._engine.steady_clock()
        if left > 0:
            chat = tx.change(chat, paused_until=max(chat.paused_until, self._engine.clock() + left))
        return claim(tx, self._engine, self._api, self._views, chat, self._per_second)

    async def _render(self, render: Callable[[], bytes]) -> bytes:
        with metrics.RENDER_TIME.time():
            return await asyncio.get_running_loop().run_in_executor(self._threads, render)

    async def _record(self, call: Call, outcome: Outcome) -> int | None:
        """Store how a call to Telegram has ended, and return when to look at its chat again.

        That is now if the chat has more messages waiting, and otherwise None. A failure of the
        database is retried, because a send that goes unrecorded is made a second time.
        """

        def record(tx: Transaction) -> int | None:
            record_outcome(self._engine.context(tx), call, outcome)
            return self._engine.clock() if outbox.pending(tx, call.chat.id) else None

        for _ in range(RECORD_TRIES):
            try:
                again_at = await self._engine.database.write(record)
            except StorageError as error:
                logs.report("Recording a call", error)
                await sleep(SECOND)
            else:
                del self._leases[call.chat.id]
                return again_at
        return None

    def _release_leases(self, tx: Transaction) -> None:
        """Release every chat that this worker has reserved for a call to Telegram."""
        for held in self._leases.values():
            if chat := tx.lock(Chat, id=held.id, lease=held.lease):
                tx.change(chat, lease=None, lease_until=0)


def _measure(call: Call, outcome: Outcome, began: int, ended: int) -> None:
    """Update the metrics on rate limits and on the delay of edits, after a call to Telegram.

    The delay is measured only for messages that the bot keeps up to date, such as boards.
    """
    if outcome.result is Result.FLOODED:
        metrics.FLOOD_WAITS.labels("refused").inc()
    elif outcome.result is Result.DONE:
        if ended - began >= SLOW_CALL and not call.is_animation:
            metrics.FLOOD_WAITS.labels("held").inc()
        if call.message.is_live:
            # Only a pending message is claimed.
            assert call.message.due_at is not None
            metrics.BOARD_LAG.observe((ended - call.message.due_at) / SECOND)
