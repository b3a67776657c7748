"""Our connection to the Bot API, and what to do while it is down."""

import logging
import os
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar, cast

from telegram import Bot
from telegram.error import BadRequest, Conflict, InvalidToken, RetryAfter, TelegramError

from bot import logs
from bot.chat.hearing import Hearing
from bot.chat.transport import CALL_TIMEOUT_S, Transport
from bot.clock import SECOND, sleep
from bot.settings import SetupError

T = TypeVar("T")

UPDATE_TYPES = ["message", "callback_query", "my_chat_member"]
POLL_S = 25
LONGEST_BACKOFF = 20 * SECOND
REJECTED = "Telegram rejected BOT_TOKEN: copy it again from @BotFather (/mybots, API Token)."

log = logging.getLogger(__name__)

# Without this, the library prints a deprecation warning of its own at the first 429.
os.environ["PTB_TIMEDELTA"] = "1"


class Api(Bot):
    def __init__(self, token: str, root_url: str) -> None:
        transport = Transport(root_url)
        super().__init__(
            token,
            base_url=f"{root_url}/bot",
            base_file_url=f"{root_url}/file/bot",
            request=transport,
            get_updates_request=transport,
        )

    async def poll(self, offset: int | None) -> list[dict[str, Any]]:
        """Like get_updates, but unparsed, so that one odd update can't block those behind it."""
        request = {"offset": offset, "timeout": POLL_S, "allowed_updates": UPDATE_TYPES}
        updates = await self._post("getUpdates", request, read_timeout=POLL_S + CALL_TIMEOUT_S)
        return updates if isinstance(updates, list) else []

    async def edit_media(self, **fields: object) -> None:
        """Like edit_message_media, but without parsing the answer, which is dear and unused."""
        await self._post("editMessageMedia", fields)


def backoff(failures: int) -> int:
    return min(SECOND << min(failures, 10), LONGEST_BACKOFF)


def flood_wait(error: RetryAfter) -> int:
    return cast(timedelta, error.retry_after) // timedelta(milliseconds=1)


async def persist(call: Callable[[], Awaitable[T]], hearing: Hearing) -> T:
    """Repeat a call that the bot can't do without, for as long as trying again might help."""
    failures = 0
    while True:
        try:
            return await call()
        except InvalidToken:
            raise SetupError(REJECTED) from None
        except BadRequest as error:
            raise SetupError(f"Telegram refused the bot's settings: {error.message}.") from None
        except TelegramError as error:
            hearing.lose()
            logs.report("Reaching Telegram", error)
            if isinstance(error, Conflict):
                log.error("A second instance of the bot is using this token: stop one of them")
            await sleep(flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures))
            failures += 1
