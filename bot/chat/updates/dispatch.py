"""One update, one transaction, then the toast. Polling and the webhook both end here."""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from telegram.error import BadRequest, NetworkError, RetryAfter

from bot.base import logs, metrics
from bot.base.clock import SECOND, Clock, sleep
from bot.base.tasks import Tasks
from bot.chat.botapi.client import Api, flood_wait
from bot.chat.botapi.members import Members
from bot.chat.features import chat_status
from bot.chat.features.mini_app import APP_MARK
from bot.chat.messages.follow import retry_stalled
from bot.chat.messages.painter import Painter
from bot.chat.request import ChatRequest, Toast
from bot.chat.routes import Route, route
from bot.chat.updates.decode import Incoming, command_in, decode
from bot.engine.budgets import TAP_WINDOW, Budget
from bot.engine.engine import Actor, Engine
from bot.play.act import Act
from bot.play.refusals import Barred, ChatNotAllowed
from bot.texts.language import language
from bot.texts.markup import clean, plain
from storage.database import StorageError
from storage.schema import Chat

PENDING_LIMIT = 2 * SECOND
PENDING_STEP = SECOND // 5
ANSWERABLE_FOR = 10 * SECOND


class Dispatcher:
    def __init__(self, engine: Engine, api: Api, painter: Painter, members: Members) -> None:
        self._engine, self._api, self._painter, self._members = engine, api, painter, members
        self.toaster = Toaster(api, engine.clock)
        self._warnings = Budget(1, TAP_WINDOW, engine.steady_clock)

    async def receive(self, raw: dict[str, Any], *, can_come_again: bool = False) -> bool:
        """Returns once the update is stored or given up on; False asks for it to be sent again."""
        try:
            incoming = decode(raw, self._api, self._engine.clock())
            chosen = route(incoming, self._api.username) if incoming else None
            say = language(incoming.user.language_code if incoming and incoming.user else None)
        except Exception as error:
            logs.report("Reading an update", error)
            return True
        if incoming is None or chosen is None:
            return True
        if press := incoming.update.callback_query:
            metrics.TAPS.inc()
        sender = incoming.user.id if incoming.user else incoming.chat.id
        if not chosen.is_service_update and self._engine.taps.spend(sender):
            if press:
                self.toaster.answer(incoming, Toast(say("Too fast! That tap didn’t count.")))
            if press or self._warnings.spend(sender):
                return True
            chosen = Route(_warn)
        try:
            toast = await self._run(incoming, chosen, incoming.key)
        except Exception as error:
            logs.report("Handling an update", error)
            if can_come_again and not press and isinstance(error, StorageError):
                return False
            toast = Toast(say("Sorry, that didn’t count: I couldn’t save it. Try again."), True)
            if not press and not chosen.is_service_update:
                self._painter.send_error_notice(incoming.chat.id, incoming.topic, toast.text)
        if toast.replacement_text and incoming.message:
            self._painter.rewrite(incoming.chat.id, incoming.message.id, toast.replacement_text)
        if press:
            self.toaster.answer(incoming, self._final(incoming, chosen, toast))
        return True

    async def _final(self, incoming: Incoming, chosen: Route, toast: Toast) -> Toast:
        """A press takes one answer, so give slow work a moment to produce the real one."""
        while toast.is_pending and self._engine.clock() < incoming.arrived_at + PENDING_LIMIT:
            await sleep(PENDING_STEP)
            with suppress(StorageError):
                toast = await self._run(incoming, chosen)
        return toast

    async def _run(self, incoming: Incoming, chosen: Route, key: str | None = None) -> Toast:
        def request_of(act: Act) -> ChatRequest:
            is_from_before_upgrade = act.chat.telegram_id != incoming.chat.id
            return ChatRequest(
                **vars(_in_comments(act, incoming)),
                engine=self._engine,
                api=self._api,
                own_language=incoming.language,
                message=None if incoming.is_press and is_from_before_upgrade else incoming.message,
            )

        def handle(act: Act) -> Toast | None:
            request = request_of(act)
            if not chosen.is_service_update and chosen.audience == "allowed":
                chat = retry_stalled(act, request.chat, request.topic)
                request = request if chat is request.chat else replace(request, chat=chat)
            return chosen.handler(request)

        def refuse(act: Act, refusal: Exception) -> Toast:
            request = request_of(act)
            if isinstance(refusal, ChatNotAllowed):
                chat_status.tell_not_allowed(request)
            # In a group, an answer to each command would let the barred fill the chat.
            elif not (isinstance(refusal, Barred) and act.chat.is_group):
                retry_stalled(act, act.chat, request.topic)
                if not incoming.is_press:
                    request.refuse(refusal)
            return request.refusal_toast(refusal) if incoming.is_press else Toast()

        return await self._engine.run(self._actor(incoming, chosen), handle, refuse, key) or Toast()

    def _actor(self, incoming: Incoming, chosen: Route) -> Actor:
        user, message = incoming.user, incoming.update.message
        name, _, words = (message and command_in(message)) or ("", "", "")

        def is_admin(chat: Chat) -> bool:
            if incoming.is_from_anonymous_admin:
                return True
            return user is not None and self._members.is_admin(chat.telegram_id, user.id)

        return Actor(
            chat_id=incoming.chat.id,
            is_group=incoming.is_group,
            topic=incoming.topic,
            user_id=user.id if user else None,
            name=clean(user.first_name) if user else "",
            language=incoming.language.code if incoming.language else None,
            is_admin=is_admin,
            link=clean(words).removeprefix(APP_MARK) if name == "start" else None,
            is_service=chosen.is_service_update,
            audience=chosen.audience,
        )


def _in_comments(act: Act, incoming: Incoming) -> Act:
    """A reply to a comment looks like any reply to a reply, unless the group is known for them."""
    if act.topic < 0 and not act.chat.has_comments:
        return replace(act, chat=act.tx.change(act.chat, has_comments=True))
    if act.chat.has_comments and incoming.deep_thread:
        return replace(act, topic=-incoming.deep_thread)
    return act


def _warn(request: ChatRequest) -> None:
    say = request.say
    request.tell("too fast", say("Too fast! I’m skipping your messages for a few seconds."))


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
                    query.id, plain(toast.text) or None, toast.is_alert or None, toast.url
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
