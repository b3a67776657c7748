"""One update, one transaction, then the toast. Polling and the webhook both end here."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any
from weakref import WeakValueDictionary

from cachetools import TTLCache
from telegram.error import BadRequest, NetworkError, RetryAfter

from bot.base import logs, metrics
from bot.base.clock import SECOND, Clock, sleep
from bot.base.tasks import Tasks
from bot.chat import allowed_chats
from bot.chat.botapi.admins import Admins
from bot.chat.botapi.client import Api, flood_wait
from bot.chat.messages.painter import Painter
from bot.chat.request import ChatRequest, Toast
from bot.chat.routes import Route, route
from bot.chat.updates.decode import Incoming, decode
from bot.engine.engine import Engine
from bot.play import chats
from bot.texts import refusals
from bot.texts.language import language
from bot.texts.markup import clean, plain
from storage.database import StorageError
from storage.schema import SeenUpdate
from storage.transaction import Transaction

RETRY_AFTER = SECOND // 2
RETRY_FOR = 3 * RETRY_AFTER
PENDING_LIMIT = 2 * SECOND
PENDING_STEP = SECOND // 5
ANSWERABLE_FOR = 10 * SECOND
MOST_TAPS = 100
TAP_WINDOW = 10 * SECOND


class Dispatcher:
    def __init__(self, engine: Engine, painter: Painter) -> None:
        self._engine, self._painter = engine, painter
        self._admins = Admins(engine.api, engine.clock)
        self._taps = TapLimit(engine.clock)
        self._chat_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._storage_fault: str | None = None  # unless the latest attempt succeeded
        self.toaster = Toaster(engine.api, engine.clock)

    async def receive(self, raw: dict[str, Any], *, can_come_again: bool = False) -> bool:
        """Returns once the update is stored or given up on; False asks for it to be sent again."""
        try:
            incoming = decode(raw, self._engine.api, self._engine.clock())
            chosen = route(incoming, self._engine.api.username) if incoming else None
            say = language(incoming.user.language_code if incoming and incoming.user else None)
        except Exception as error:
            logs.report("Reading an update", error)
            return True
        if incoming is None or chosen is None:
            return True
        if press := incoming.update.callback_query:
            metrics.TAPS.inc()
            if not self._taps.allows(press.from_user.id):
                self.toaster.answer(incoming, Toast(say("Too fast! That tap didn’t count.")))
                return True
        try:
            toast = await self._store(incoming, chosen)
        except Exception as error:
            logs.report("Handling an update", error)
            if can_come_again and not press and isinstance(error, StorageError):
                return False
            toast = Toast(say("Sorry, that didn’t count: I couldn’t save it. Try again."), True)
            if not press and not chosen.is_service_update:
                self._painter.apologise(incoming.chat.id, incoming.topic, toast.text)
        if press:
            self.toaster.answer(incoming, self._settled(incoming, chosen, toast))
        return True

    async def _store(self, incoming: Incoming, chosen: Route) -> Toast:
        def once(tx: Transaction, rng: Random) -> Toast:
            is_new = tx.add_if_new(SeenUpdate(key=incoming.key, at=incoming.arrived_at))
            return self._handle(tx, rng, incoming, chosen) if is_new else Toast()

        async with self._chat_locks.setdefault(incoming.chat.id, asyncio.Lock()):
            # Counted from arrival, so that a backlog fails together, not one by one.
            while not self._storage_fault or self._engine.clock() < incoming.arrived_at + RETRY_FOR:
                try:
                    toast = await self._engine.transact(once)
                except StorageError as error:
                    self._storage_fault = str(error)
                    self._engine.health.restart_stretch()
                    await sleep(RETRY_AFTER)
                else:
                    self._storage_fault = None
                    return toast
            raise StorageError(self._storage_fault)

    async def _settled(self, incoming: Incoming, chosen: Route, toast: Toast) -> Toast:
        """A press takes one answer, so give slow work a moment to produce the real one."""
        clock = self._engine.clock

        def again(tx: Transaction, rng: Random) -> Toast:
            return self._handle(tx, rng, replace(incoming, arrived_at=clock()), chosen)

        while toast.is_pending and clock() < incoming.arrived_at + PENDING_LIMIT:
            await sleep(PENDING_STEP)
            with suppress(StorageError):
                toast = await self._engine.transact(again)
        return toast

    def _handle(self, tx: Transaction, rng: Random, incoming: Incoming, chosen: Route) -> Toast:
        request = self._request(tx, rng, incoming)
        if not chosen.is_service_update:
            if not allowed_chats.admits(request):
                return allowed_chats.turn_away(request)
            user = incoming.user
            chat = chats.retry_stalled(tx, request.chat, request.now, request.topic)
            player = (
                chats.ensure_player(tx, chat, user.id, clean(user.first_name)) if user else None
            )
            request = replace(request, chat=chat, player=player)
        try:
            with tx.savepoint():
                return chosen.handler(request) or Toast()
        except refusals.REFUSALS as refusal:
            if incoming.update.callback_query:
                return Toast(refusals.reason(request, request.say_to_player, refusal))
            refusals.tell(request, refusal)
            return Toast()

    def _request(self, tx: Transaction, rng: Random, incoming: Incoming) -> ChatRequest:
        user = incoming.user
        own_language = language(user.language_code) if user and user.language_code else None
        code = own_language.code if own_language else None
        chat = chats.ensure_chat(tx, incoming.chat.id, incoming.is_group, code)

        def is_admin() -> bool:
            if not chat.is_group or incoming.is_from_anonymous_admin:
                return True
            return user is not None and self._admins.includes(chat.telegram_id, user.id)

        is_from_before_upgrade = chat.telegram_id != incoming.chat.id
        is_press = incoming.update.callback_query is not None
        return ChatRequest(
            tx=tx,
            now=incoming.arrived_at,
            zone=self._engine.zone,
            rng=rng,
            chat=chat,
            topic=incoming.topic,
            player=None,
            is_admin=is_admin,
            engine=self._engine,
            own_language=own_language,
            message=None if is_press and is_from_before_upgrade else incoming.message,
        )


class Toaster:
    """Answers to presses are not flood-limited, so they never wait for the painter."""

    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock = api, clock
        self.tasks = Tasks("Answering a press")

    def answer(self, press: Incoming, toast: Toast | Awaitable[Toast]) -> None:
        self.tasks.start(self._answer(press, toast))

    async def _answer(self, press: Incoming, answer: Toast | Awaitable[Toast]) -> None:
        toast = answer if isinstance(answer, Toast) else await answer
        query = press.update.callback_query
        while query:
            try:
                await self._api.answer_callback_query(
                    query.id, plain(toast.text) or None, toast.is_alert or None
                )
            except BadRequest:
                return  # too old, as is normal after downtime, or answered already
            except (NetworkError, RetryAfter) as error:
                wait = flood_wait(error) if isinstance(error, RetryAfter) else 2 * SECOND
                if self._clock() + wait > press.arrived_at + ANSWERABLE_FOR:
                    raise
                await sleep(wait)
            else:
                metrics.TOAST_DELAY.observe((self._clock() - press.arrived_at) / SECOND)
                return


class TapLimit:
    """Far above any thumb, so that only a script meets it."""

    def __init__(self, clock: Clock) -> None:
        self._taps: TTLCache[int, list[int]] = TTLCache(100_000, TAP_WINDOW, clock)

    def allows(self, user_id: int) -> bool:
        # Changed in place, since storing it anew would put off the end of the window.
        count = self._taps.setdefault(user_id, [0])
        count[0] += 1
        return count[0] <= MOST_TAPS
