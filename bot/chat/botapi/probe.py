"""What `slidebot check` asks Telegram. It only reads, so it is safe beside a running bot."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from telegram.error import InvalidToken, TelegramError

from bot.base import logs
from bot.base.clock import Clock
from bot.chat.botapi.client import REJECTED, Api
from bot.chat.updates import sources
from bot.settings import Settings, SetupError

WEBHOOK_PORTS = (None, 443, 80, 88, 8443)


async def token(settings: Settings) -> str:
    async with _connected(settings) as api:
        known = f"Telegram knows the bot as @{api.username}."
        if settings.app_url and not api.bot.has_main_web_app:
            return f"{known} For one tap from a group, set its Main App in @BotFather."
        return known


async def delivery(settings: Settings, clock: Clock) -> str:
    url = settings.webhook_url
    is_telegrams_server = (
        settings.bot_api_url == Settings.bot_api_url
    )  # a Bot API server of one's own takes any address
    if url and is_telegrams_server:
        parts = urlsplit(url)
        if parts.scheme != "https" or parts.port not in WEBHOOK_PORTS:
            raise SetupError("WEBHOOK_URL must be https://, on port 443, 80, 88 or 8443.")
    async with _connected(settings) as api:
        info = await api.get_webhook_info()
    if not url:
        return "None is set, so the bot polls" + (
            "; starting it will remove the webhook that Telegram has now." if info.url else "."
        )
    if not info.url:
        return "Not registered yet: the bot does that when it starts."
    if problem := sources.webhook_problem(info, url, clock()):
        raise SetupError(problem)
    return f"Registered; updates waiting: {info.pending_update_count}."


@asynccontextmanager
async def _connected(settings: Settings) -> AsyncIterator[Api]:
    api = Api(settings)
    try:
        await api.initialize()
        yield api
    except InvalidToken:
        raise SetupError(REJECTED) from None
    except TelegramError as error:
        raise SetupError(
            f"Telegram can't be reached ({logs.without_token(error.message)[:100]}):"
            " check the network, and BOT_API_URL or HTTPS_PROXY if they are set."
        ) from None
    finally:
        await api.request.shutdown()
