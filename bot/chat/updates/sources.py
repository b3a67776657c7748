"""Long polling and the webhook. Both acknowledge an update only once its effect is stored."""

import asyncio
import hmac
import json
import logging
from functools import partial
from http import HTTPStatus

from aiohttp import web
from telegram import WebhookInfo
from telegram.error import BadRequest, NetworkError

from bot.base import logs
from bot.base.clock import SECOND, sleep
from bot.base.tasks import Tasks
from bot.chat.botapi.client import UPDATE_TYPES, Api, retry_forever
from bot.chat.updates.dispatch import Dispatcher, Unstored
from bot.engine.engine import Engine
from bot.settings import Settings
from bot.texts.markup import plain

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
MOST_BYTES = 1 << 20
POLL_AGAIN_S = 0.55  # for the same offset within 0.5 s, Telegram gives only one update
WATCH_EVERY = 30 * SECOND
LONGEST_RETRY = 150 * SECOND  # Telegram tries a failed delivery again within two minutes
UNRESOLVED = "Telegram can't resolve the host of WEBHOOK_URL"

log = logging.getLogger(__name__)


def webhook_problem(info: WebhookInfo, url: str, now: int) -> str | None:
    """Why updates don't reach `url`, if they don't."""
    if info.url != url:
        return (
            "Telegram does not send updates to WEBHOOK_URL:"
            " stop any other instance that has this token, then restart the bot."
        )
    failed_at = info.last_error_date.timestamp() * SECOND if info.last_error_date else 0
    if info.pending_update_count and now - failed_at < LONGEST_RETRY:
        return (
            f"Telegram can't deliver to WEBHOOK_URL ({info.last_error_message}):"
            " see that the bot is running, and that this address leads to its PORT."
        )
    return None


class Webhook:
    """Telegram sends an update again until it gets a 2xx, which means "stored"."""

    def __init__(
        self, engine: Engine, api: Api, dispatcher: Dispatcher, url: str, settings: Settings
    ) -> None:
        self._engine, self._api, self._dispatcher, self._url = engine, api, dispatcher, url
        # Made from the token when not set, so that every worker arrives at the same one.
        derived = hmac.digest(settings.token.encode(), b"webhook secret", "sha256").hex()
        self._secret = settings.webhook_secret or derived
        self._is_open = False

    def routes(self) -> list[web.RouteDef]:
        """Any path, since a proxy in front may rewrite it. The secret is what protects it."""
        return [web.post("/{path:.*}", self._handle)]

    async def run(self) -> None:
        """Register, then keep asking whether Telegram can deliver: silence alone tells nothing."""
        api, health = self._api, self._engine.health
        self._is_open = True
        try:
            await retry_forever(self._register, health)
            # Healthy despite past delivery errors: a host may send an unhealthy worker nothing.
            health.confirm()
            while True:
                info = await retry_forever(api.get_webhook_info, health)
                if problem := webhook_problem(info, self._url, self._engine.clock()):
                    log.warning(problem)
                    health.mark_down()
                else:
                    health.confirm()
                await sleep(WATCH_EVERY)
        finally:
            self._is_open = False

    async def _register(self) -> None:
        """Give Telegram the address. It answers 400 to a fault of DNS, though that may pass."""
        health = self._engine.health
        try:
            await self._api.set_webhook(
                self._url, allowed_updates=UPDATE_TYPES, secret_token=self._secret
            )
        except BadRequest as error:
            if "failed to resolve host" not in error.message.lower():
                raise
            health.obstacle = UNRESOLVED
            raise NetworkError(UNRESOLVED) from None
        health.obstacle = None

    async def _handle(self, request: web.Request) -> web.Response:
        offered = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(offered, self._secret.encode()):
            return web.Response(status=HTTPStatus.FORBIDDEN, text="Wrong secret")
        if not self._is_open:
            return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="Not running")
        try:
            update = json.loads(await request.clone(client_max_size=MOST_BYTES).read())
        except web.HTTPRequestEntityTooLarge:
            return _dropped("too large")
        except ConnectionError:
            return web.Response(status=HTTPStatus.BAD_REQUEST, text="Cut short")
        except (ValueError, RecursionError, web.RequestPayloadError):
            update = None
        if not (isinstance(update, dict) and isinstance(update.get("update_id"), int)):
            return _dropped("not an update")
        self._engine.health.confirm()
        try:
            unstored = await self._dispatcher.receive(update)
        except Exception as error:
            logs.report("Reading an update", error)
            return _dropped("not an update")
        return self._answer_unstored(unstored) if unstored else web.Response()

    def _answer_unstored(self, unstored: Unstored) -> web.Response:
        if press := unstored.incoming.update.callback_query:
            # Telegram makes the call that a 200 holds. So the toast shows only if the 200 arrives,
            # and then the press is not sent again.
            call = {
                "method": "answerCallbackQuery",
                "callback_query_id": press.id,
                "text": plain(unstored.toast.text),
                "show_alert": unstored.toast.is_alert,
            }
            return web.json_response(call)
        if unstored.is_storage_fault:
            self._dispatcher.expect_again(unstored)
            return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="Not stored")
        self._dispatcher.tell(unstored)
        return web.Response()


def _dropped(why: str) -> web.Response:
    """What can never be accepted is refused with a 2xx, or it would block its chat for a day."""
    log.warning("A request to the webhook was dropped: %s", why)
    return web.Response(status=HTTPStatus.ACCEPTED, text=f"Dropped: {why}")


async def poll(engine: Engine, api: Api, dispatcher: Dispatcher) -> None:
    """Asking from an offset acknowledges all before it, so it never passes an unstored update.

    Behind a slow one, the same updates are asked for again, and the new ones among them begun.
    """
    await retry_forever(api.delete_webhook, engine.health)
    engine.health.confirm()
    tasks, offset = Tasks("Handling an update"), None
    begun: dict[int, asyncio.Task[Unstored | None]] = {}
    untold: list[Unstored] = []  # Their senders are told once the next poll has acknowledged them.
    try:
        while True:
            ask = partial(api.poll, offset, waits=not untold)
            updates = await retry_forever(ask, engine.health)
            engine.health.confirm()
            for unstored in untold:
                dispatcher.tell(unstored)
            ids = [update["update_id"] for update in updates]
            for update_id, update in zip(ids, updates, strict=True):
                if update_id not in begun:
                    begun[update_id] = tasks.start(dispatcher.receive(update))
            if ids:
                await asyncio.wait([begun[each] for each in ids], timeout=POLL_AGAIN_S)
            # Never the highest id seen: after a quiet week, ids start again anywhere.
            offset = (
                next((each for each in ids if not begun[each].done()), ids[-1] + 1) if ids else None
            )
            passed = [begun.pop(each) for each in list(begun) if not offset or each < offset]
            results = (task.result() for task in passed if task.done() and not task.exception())
            untold = [unstored for unstored in results if unstored]
    finally:
        await tasks.finish()
