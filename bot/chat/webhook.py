"""The webhook. Telegram sends an update again until it gets a 2xx, which means "stored"."""

import hmac
import json
from functools import partial
from http import HTTPStatus

from aiohttp import web

from bot.chat.api import UPDATE_TYPES, persist
from bot.chat.inbox import Inbox
from bot.chat.setup import Setup
from bot.clock import SECOND, sleep
from bot.settings import Settings

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
MOST_BYTES = 1 << 20
WATCH_EVERY = 30 * SECOND


class Webhook:
    def __init__(self, setup: Setup, inbox: Inbox, url: str, settings: Settings) -> None:
        self._setup, self._inbox, self._url = setup, inbox, url
        # Made from the token when not set, so that every worker arrives at the same one.
        derived = hmac.digest(settings.token.encode(), b"webhook secret", "sha256").hex()
        self._secret = settings.webhook_secret or derived
        self._is_open = False

    async def run(self) -> None:
        """Register, then keep asking whether Telegram can deliver: silence alone tells nothing."""
        api, hearing = self._setup.api, self._setup.hearing
        self._is_open = True
        register = partial(
            api.set_webhook, self._url, allowed_updates=UPDATE_TYPES, secret_token=self._secret
        )
        try:
            await persist(register, hearing)
            while True:
                info = await persist(api.get_webhook_info, hearing)
                failed_at = info.last_error_date.timestamp() * SECOND if info.last_error_date else 0
                is_failing = self._setup.clock() - failed_at < 5 * WATCH_EVERY
                if info.url != self._url or (info.pending_update_count and is_failing):
                    hearing.lose()
                else:
                    hearing.confirm()
                await sleep(WATCH_EVERY)
        finally:
            self._is_open = False

    async def handle(self, request: web.Request) -> web.Response:
        offered = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(offered, self._secret.encode()):
            return web.Response(status=HTTPStatus.FORBIDDEN, text="Wrong secret")
        if not self._is_open:
            return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="Not running")
        # What can never be accepted is refused with a 2xx, or it would block its chat for a day.
        try:
            update = json.loads(await request.clone(client_max_size=MOST_BYTES).read())
        except web.HTTPRequestEntityTooLarge:
            return web.Response(status=HTTPStatus.ACCEPTED, text="Dropped: too large")
        except (ValueError, RecursionError):
            update = None
        if not (isinstance(update, dict) and isinstance(update.get("update_id"), int)):
            return web.Response(status=HTTPStatus.ACCEPTED, text="Dropped: not an update")
        self._setup.hearing.confirm()
        if await self._inbox.receive(update, can_come_again=True):
            return web.Response()
        return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="Not stored")
