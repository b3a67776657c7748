"""The checks that `slidebot check` makes by asking Telegram.

They only read, so they are safe beside a running bot. Each returns a line for the operator, or
raises SetupError.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from telegram.error import InvalidToken, TelegramError

from bot.base import logs
from bot.base.clock import Clock
from bot.base.setup import SetupError
from bot.chat.botapi.client import REJECTED, Api
from bot.chat.updates import sources
from bot.settings import Settings

# Telegram delivers to these ports only. None stands for an address that names no port.
WEBHOOK_PORTS = (None, 443, 80, 88, 8443)


async def token(settings: Settings) -> str:
    """Check that Telegram accepts the bot's token, and return a line that names the bot."""
    async with _connected(settings) as api:
        known = f"Telegram knows the bot as @{api.username}."
        if settings.app_url and not api.has_main_app():
            return f"{known} For one tap from a group, set its Main App in @BotFather."
        return known


async def inline_mode(settings: Settings) -> str:
    """Return a line that says whether cards can be sent to any chat, and what would improve that.

    The bot works without inline mode, so nothing here is a failure.
    """
    async with _connected(settings) as api:
        feedback = "/setinlinefeedback (100%), so that cards show their leaders"
        if not api.has_inline_mode():
            return (
                "Off, so cards can only be forwarded. Send @BotFather /setinline, and"
                f" {feedback}. Then restart the bot."
            )
        pictures = "" if settings.app_url else " Without APP_URL, cards have no picture."
        return f"On. I can't see whether you have sent @BotFather {feedback}.{pictures}"


async def delivery(settings: Settings, clock: Clock) -> str:
    """Check that Telegram's updates can reach the bot, and return a line for the operator."""
    url = settings.webhook_url
    # An operator's own Bot API server delivers to any address, unlike Telegram's.
    is_telegrams_server = settings.bot_api_url == Settings.bot_api_url
    if url and is_telegrams_server:
        parts = urlsplit(url)
        if parts.scheme != "https" or parts.port not in WEBHOOK_PORTS:
            raise SetupError("WEBHOOK_URL must be https://, on port 443, 80, 88 or 8443.")
    async with _connected(settings) as api:
        info = await api.get_webhook_info()
    if not url:
        polls = "None is set, so the bot polls"
        if info.url:
            return f"{polls}; starting it will remove the webhook that Telegram has now."
        return f"{polls}."
    if not info.url:
        return "Not registered yet: the bot does that when it starts."
    if problem := sources.webhook_problem(info, url, clock()):
        raise SetupError(problem)
    return f"Registered; updates waiting: {info.pending_update_count}."


@asynccontextmanager
async def _connected(settings: Settings) -> AsyncIterator[Api]:
    """Open a Bot API client for one check, and turn any error of Telegram's into a SetupError."""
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
