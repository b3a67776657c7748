"""The code that runs each Telegram update's handler in a transaction, and answers button presses.

Polling and the webhook both bring their updates here.
"""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cachetools import LRUCache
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
from bot.chat.updates.inline_mode import InlineMode
from bot.engine.access import Actor
from bot.engine.budgets import TAP_WINDOW, Budget
from bot.engine.engine import Engine
from bot.play.act import Act
from bot.play.refusals import Barred, ChatNotAllowed, LinkNotEnough
from bot.texts.language import Language, language
from bot.texts.markup import clean, plain
from storage.database import InDoubt, StorageError
from storage.schema import Card, Chat

# A handler whose toast is pending is run again at each step, until this long after the press.
PENDING_LIMIT = 2 * SECOND
PENDING_STEP = SECOND // 5
# An answer to a press is not retried later than this, since Telegram would find it too old.
ANSWERABLE_FOR = 10 * SECOND


@dataclass(frozen=True)
class Unstored:
    """A Telegram update whose effect was not saved, with the text that tells its sender so.

    This also covers an update of which we can't tell whether it was saved. No row remembers the
    update, so it would count if Telegram sent it again. The poller or the webhook therefore holds
    the toast back until the update has been acknowledged.
    """

    incoming: Incoming
    toast: Toast
    is_storage_fault: bool = False


class Dispatcher:
    """The receiver of Telegram's updates, which runs the right handler for each one."""

    def __init__(self, engine: Engine, api: Api, painter: Painter, members: Members) -> None:
        self._engine, self._api, self._painter, self._members = engine, api, painter, members
        self.toaster = Toaster(api, engine.clock)
        self.inline_mode = InlineMode(engine, api)
        # Someone who sends messages too fast is warned only once in each window.
        self._warnings = Budget(1, TAP_WINDOW, engine.steady_clock)
        # These are the toasts of the updates that were said not to count, by key. If Telegram sends
        # such an update again, it must still not count.
        self._refused: LRUCache[str, Toast] = LRUCache(10_000)

    async def receive(self, raw: dict[str, Any]) -> Unstored | None:
        """Run the handler for one Telegram update, and answer a button press in the background.

        None means that its effect is stored, or that it has none. Otherwise its sender has been
        told nothing yet, and the caller must see to that.
        """
        try:
            if await self.inline_mode.receive(raw):
                return None
            incoming = decode(raw, self._api, self._engine.clock())
            chosen = route(incoming, self._api.username) if incoming else None
            user = incoming.user if incoming else None
            say = language(user.language_code if user else None)
        except Exception as error:
            logs.report("Reading an update", error)
            return None
        if incoming is None or chosen is None:
            return None
        if refusal := self._refused.get(incoming.key):
            return Unstored(incoming, refusal)
        if incoming.is_press:
            metrics.TAPS.inc()
        sender = incoming.user.id if incoming.user else incoming.chat.id
        # A budget's `spend` returns how long to wait, so more than 0 means that it is used up.
        if not chosen.is_service_update and self._engine.taps.spend(sender) > 0:
            if incoming.is_press:
                return self._refuse(incoming, Toast(say("Too fast! That tap didn’t count.")))
            if self._warnings.spend(sender) > 0:
                return None
            chosen = Route(_warn_too_fast)
        try:
            toast = await self._run(incoming, chosen, incoming.key)
        except Exception as error:
            logs.report("Handling an update", error)
            return self._after_failure(incoming, chosen, say, error)
        if incoming.is_press:
            self.toaster.answer(incoming, self._final_toast(incoming, chosen, toast))
        elif toast.is_pending:
            self.toaster.tasks.start(self._finish_command(incoming, chosen, toast))
        return None

    def tell(self, unstored: Unstored) -> None:
        """Tell the user who sent an update that its effect was not saved.

        The update must have been acknowledged, or Telegram could still send it again.
        """
        incoming = unstored.incoming
        if incoming.is_press:
            self.toaster.answer(incoming, unstored.toast)
        elif unstored.toast.text:
            self._painter.send_error_notice(incoming.chat.id, incoming.topic, unstored.toast.text)

    def expect_again(self, unstored: Unstored) -> None:
        """Allow an update whose effect was not saved to be handled afresh when Telegram resends it.

        This is only for an update whose sender has been told nothing.
        """
        self._refused.pop(unstored.incoming.key, None)

    def _after_failure(
        self, incoming: Incoming, chosen: Route, say: Language, error: Exception
    ) -> Unstored:
        """Return what to tell the sender of an update whose handling raised an error.

        Nobody is told of a service update, so its toast is empty.
        """
        is_storage_fault = isinstance(error, StorageError)
        if chosen.is_service_update:
            return Unstored(incoming, Toast(), is_storage_fault)
        if isinstance(error, InDoubt):
            text = say("Sorry, I can’t tell whether that was saved. Check before you try again.")
            return Unstored(incoming, Toast(text, is_alert=True), is_storage_fault)
        text = say("Sorry, that didn’t count: I couldn’t save it. Try again.")
        return self._refuse(incoming, Toast(text, is_alert=True), is_storage_fault)

    def _refuse(self, incoming: Incoming, toast: Toast, is_storage_fault: bool = False) -> Unstored:
        """Remember that an update was rejected, so that it is rejected again if Telegram resends
        it.
        """
        self._refused[incoming.key] = toast
        return Unstored(incoming, toast, is_storage_fault)

    async def _final_toast(self, incoming: Incoming, chosen: Route, toast: Toast) -> Toast:
        """Wait briefly for the pop-up answer to a button press to be ready, and return it.

        While the answer is pending, the button's handler is run again and again. A press can be
        answered only once, so slow work is given a moment to produce the real answer.
        """
        while toast.is_pending and self._engine.clock() < incoming.arrived_at + PENDING_LIMIT:
            await sleep(PENDING_STEP)
            with suppress(StorageError):
                toast = await self._run(incoming, chosen)
        return toast

    async def _finish_command(self, incoming: Incoming, chosen: Route, toast: Toast) -> None:
        """Wait briefly for a command's real answer, and send the pending one if none comes."""
        if (toast := await self._final_toast(incoming, chosen, toast)).is_pending:
            await self._run(incoming, Route(partial(_tell, toast=toast)))

    async def _run(self, incoming: Incoming, chosen: Route, key: str | None = None) -> Toast:
        """Run an update's handler in a transaction, and return the pop-up answer for a button
        press.

        If the handler is refused, the answer gives the reason. If `key` has been seen before, the
        handler is skipped and the toast is empty.
        """

        def request_of(act: Act) -> ChatRequest:
            # The id of a message in a group means nothing in the supergroup that it has become.
            is_from_before_upgrade = act.chat.telegram_id != incoming.chat.id
            return ChatRequest(
                **vars(_in_topic(act, incoming)),
                engine=self._engine,
                api=self._api,
                own_language=incoming.language,
                inline_id=incoming.inline_id,
                message=None if incoming.is_press and is_from_before_upgrade else incoming.message,
            )

        def handle(act: Act) -> Toast | None:
            request = request_of(act)
            if not chosen.is_service_update and chosen.audience == "allowed":
                chat = retry_stalled(act, request.chat, request.topic)
                if chat is not request.chat:
                    request = replace(request, chat=chat)
            toast = chosen.handler(request)
            if toast and not (incoming.is_press or toast.is_pending):
                _tell(request, toast)
            return toast

        def refuse(act: Act, refusal: Exception) -> Toast:
            request = request_of(act)
            if act.chat.is_venue:
                retry_stalled(act, act.chat, request.topic)
            elif isinstance(refusal, LinkNotEnough):
                request.refuse(refusal)
            elif isinstance(refusal, ChatNotAllowed):
                chat_status.tell_not_allowed(request)
            # In a group, an answer to each command would let a barred person fill the chat.
            elif not (isinstance(refusal, Barred) and act.chat.is_group):
                retry_stalled(act, act.chat, request.topic)
                if not incoming.is_press:
                    request.refuse(refusal)
            return request.refusal_toast(refusal) if incoming.is_press else Toast()

        toast = await self._engine.run(self._actor(incoming, chosen), handle, refuse, key)
        return toast or Toast()

    def _actor(self, incoming: Incoming, chosen: Route) -> Actor:
        """Return an `Actor` that says who sent an update, and in which chat."""
        user, message = incoming.user, incoming.update.message
        link = None
        if message and (command := command_in(message)):
            name, _, words = command
            if name == "start":
                link = clean(words).removeprefix(APP_MARK)

        def is_admin(chat: Chat) -> bool:
            if incoming.is_from_anonymous_admin:
                return True
            return (
                user is not None
                and not chat.is_venue
                and self._members.is_admin(chat.telegram_id, user.id)
            )

        return Actor(
            chat_id=incoming.chat.id,
            is_group=incoming.is_group,
            title=clean(incoming.chat.title or ""),
            topic=incoming.topic,
            user_id=user.id if user else None,
            name=clean(user.first_name) if user else "",
            last_name=(user.last_name or "") if user else "",
            language=incoming.language.code if incoming.language else None,
            is_admin=is_admin,
            is_in_group=lambda group: self._members.is_in(group, user.id) if user else None,
            find_group=lambda ids: self._members.find_group(ids, user.id) if user else None,
            is_present=incoming.is_press,
            link=link,
            is_service=chosen.is_service_update,
            audience=chosen.audience,
        )


def _in_topic(act: Act, incoming: Incoming) -> Act:
    """Return `act` in the topic of the pressed card, or in the thread of a comment."""
    if incoming.inline_id is None:
        return _in_comments(act, incoming)
    card = act.tx.find(Card, inline_id=incoming.inline_id)
    return replace(act, topic=card.id) if card else act


def _in_comments(act: Act, incoming: Incoming) -> Act:
    """Make the bot answer a comment on a channel's post in the same thread of comments.

    The result is `act`, with its topic set to that thread. A reply to a comment looks like any
    reply to a reply. So a group is marked when a direct comment is first seen in it, and from then
    on its reply threads are taken for comments. For any other update, `act` is returned unchanged.
    """
    if act.topic < 0 and not act.chat.has_comments:
        return replace(act, chat=act.tx.change(act.chat, has_comments=True))
    if act.chat.has_comments and incoming.deep_thread:
        return replace(act, topic=-incoming.deep_thread)
    return act


def _tell(request: ChatRequest, toast: Toast) -> None:
    """Send a command's answer as a message, since only a button press can get a pop-up."""
    request.tell("command", toast.text)


def _warn_too_fast(request: ChatRequest) -> None:
    say = request.say
    request.tell("too fast", say("Too fast! I’m skipping your messages for a few seconds."))


class Toaster:
    """The sender of the pop-up answers to button presses, each in a background task of its own.

    Telegram puts no rate limit on these answers, so they never wait for the painter.
    """

    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock = api, clock
        self.tasks = Tasks("Answering a press")

    def answer(self, press: Incoming, toast: Toast | Awaitable[Toast]) -> None:
        """Answer a button press with a pop-up text, in the background.

        If `toast` is awaitable, it is awaited first.
        """
        self.tasks.start(self._answer(press, toast))

    async def _answer(self, press: Incoming, answer: Toast | Awaitable[Toast]) -> None:
        """Send the answer to a button press, retrying for as long as Telegram would accept it."""
        toast = answer if isinstance(answer, Toast) else await answer
        query = press.update.callback_query
        while query:
            try:
                await self._api.answer_callback_query(
                    query.id, plain(toast.text) or None, toast.is_alert or None, toast.url
                )
            except BadRequest:
                # The press has been answered already, or is too old, as is normal after downtime.
                return
            except (NetworkError, RetryAfter) as error:
                wait = flood_wait(error) if isinstance(error, RetryAfter) else 2 * SECOND
                if self._clock() + wait > press.arrived_at + ANSWERABLE_FOR:
                    raise
                await sleep(wait)
            else:
                metrics.TOAST_DELAY.observe((self._clock() - press.arrived_at) / SECOND)
                return
