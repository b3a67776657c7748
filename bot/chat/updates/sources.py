"""The two ways in which updates reach the bot: long polling and the webhook.

Both acknowledge an update only once it has been handled, so that a crash loses none.
"""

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
# A request to the webhook is dropped if its body is larger than this.
MOST_BYTES = 1 << 20
# The poller waits this long for slow updates before it polls again. If it asked for the same offset
# within 0.5 s, Telegram would give it only one update.
POLL_AGAIN_S = 0.55
# Telegram is asked this often whether it can deliver to the webhook.
WATCH_EVERY = 30 * SECOND
# Telegram retries a failed delivery within two minutes, so an error older than this has passed.
LONGEST_RETRY = 150 * SECOND
UNRESOLVED = "Telegram can't resolve the host of WEBHOOK_URL"

log = logging.getLogger(__name__)


def webhook_problem(info: WebhookInfo, url: str, now: int) -> str | None:
    """Return a sentence that says why Telegram's updates don't reach `url`, or None if they do."""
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
    """The HTTP endpoint to which Telegram delivers updates, and the task that keeps it registered.

    Telegram sends an update again until it gets a 2xx answer, so that is given only once the update
    has been handled.
    """

    def __init__(
        self, engine: Engine, api: Api, dispatcher: Dispatcher, url: str, settings: Settings
    ) -> None:
        self._engine, self._api, self._dispatcher, self._url = engine, api, dispatcher, url
        # If no secret is set, it is derived from the token, so that every worker has the same one.
        derived = hmac.digest(settings.token.encode(), b"webhook secret", "sha256").hex()
        self._secret = settings.webhook_secret or derived
        self._is_open = False

    def routes(self) -> list[web.RouteDef]:
        """Return the webhook's HTTP route, which takes a POST to any path.

        A proxy in front may rewrite the path. It is the secret in the header that protects the
        webhook.
        """
        return [web.post("/{path:.*}", self._handle)]

    async def run(self) -> None:
        """Register the webhook, and then keep asking Telegram whether it can deliver there.

        The answers decide the bot's health, since a lack of updates alone proves nothing.
        """
        api, health = self._api, self._engine.health
        self._is_open = True
        try:
            await retry_forever(self._register, health)
            # The worker starts as healthy despite any past errors of delivery, because a host may
            # send no requests to an unhealthy worker.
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
        """Give Telegram the webhook's address and secret.

        Telegram answers 400 if it can't resolve the host. That may pass, so it is raised as a
        NetworkError, which is retried.
        """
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
        """Check the secret and the body of one request to the webhook, and handle its update."""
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
        """Return the HTTP response to an update whose effect was not stored.

        A press is acknowledged, and gets its toast. Any other update is asked for again if the
        database was at fault, and is otherwise acknowledged with an error notice to its chat.
        """
        if press := unstored.incoming.update.callback_query:
            # Telegram carries out a call that is given in the body of a 200. So the toast shows
            # only if the 200 arrives, and in that case the press is not sent again.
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
    """Log an invalid webhook request, and return a response that stops Telegram from resending it.

    The status is a 2xx. Telegram would otherwise retry the request, and block its chat for a day.
    """
    log.warning("A request to the webhook was dropped: %s", why)
    return web.Response(status=HTTPStatus.ACCEPTED, text=f"Dropped: {why}")


async def poll(engine: Engine, api: Api, dispatcher: Dispatcher) -> None:
    """Fetch updates by long polling and hand each to the dispatcher, until cancelled.

    A poll acknowledges every update before its offset, so the offset never passes an update that is
    still being handled. While a slow one holds it back, Telegram gives the same updates again, and
    only the new ones among them are begun.
    """
    await retry_forever(api.delete_webhook, engine.health)
    engine.health.confirm()
    tasks, offset = Tasks("Handling an update"), None
    begun: dict[int, asyncio.Task[Unstored | None]] = {}
    # The senders of these updates are told once the next poll has acknowledged the updates.
    untold: list[Unstored] = []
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
            offset = _next_offset(ids, begun)
            passed = [begun.pop(each) for each in list(begun) if not offset or each < offset]
            results = (task.result() for task in passed if task.done() and not task.exception())
            untold = [unstored for unstored in results if unstored]
    finally:
        await tasks.finish()


def _next_offset(ids: list[int], begun: dict[int, asyncio.Task[Unstored | None]]) -> int | None:
    """Return the offset for the next getUpdates call, which acknowledges only finished updates.

    `ids` are those of the last poll's updates. If it brought none, the offset is None. The highest
    id ever seen would not do, because after a quiet week Telegram starts its ids again anywhere.
    """
    if not ids:
        return None
    for update_id in ids:
        if not begun[update_id].done():
            return update_id
    return ids[-1] + 1
