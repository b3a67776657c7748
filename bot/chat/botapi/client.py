"""The bot's connection to the Bot API, and its retries while Telegram can't be reached."""

import asyncio
import json
import logging
import os
import ssl
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import certifi
import msgspec
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError
from telegram import Bot, File
from telegram.error import (
    BadRequest,
    Conflict,
    InvalidToken,
    NetworkError,
    RetryAfter,
    TelegramError,
    TimedOut,
)
from telegram.request import BaseRequest, RequestData

from bot.base import logs
from bot.base.clock import SECOND, sleep
from bot.base.setup import SetupError
from bot.engine.health import UpdateHealth
from bot.pictures.intake import MOST_BYTES
from bot.settings import Settings
from storage.schema import Chat

T = TypeVar("T")
# A supergroup's id is below this number, and a basic group's is above it. Subtracting a
# supergroup's id from it gives the number that is used in links to its messages.
SUPERGROUP_BASE = -(10**12)

UPDATE_TYPES = [
    "message",
    "callback_query",
    "my_chat_member",
    "inline_query",
    "chosen_inline_result",
]
# Telegram holds a long poll open for up to this many seconds.
POLL_S = 25
LONGEST_BACKOFF = 20 * SECOND
REJECTED = "Telegram rejected BOT_TOKEN: copy it again from @BotFather (/mybots, API Token)."

log = logging.getLogger(__name__)

# Without this, the library prints a deprecation warning of its own at the first 429.
os.environ["PTB_TIMEDELTA"] = "1"

# Telegram may hold a call for 8 s and then carry it out, so the timeout is well above that.
CALL_TIMEOUT_S = 15
CONNECT_TIMEOUT_S = 5
# Preparing a card times out quickly, because a player is waiting and can share the card in other
# ways.
PREPARE_TIMEOUT_S = 3
# A /start link with this parameter makes the bot offer the kinds of card that can be sent.
SEND_LINK = "send"
# These parameters let a card be sent to a person, a group or a channel.
ANY_CHAT = {f"allow_{kind}_chats": True for kind in ("user", "group", "channel")}
# When Telegram asks the bot to wait, the wait is limited to this. If Telegram did mean a longer
# one, it says so again at the next call.
LONGEST_FLOOD_WAIT_S = 3600
# A download stops after this many bytes, which is enough to tell that a file is too large.
MOST_READ = MOST_BYTES + 1

# These errors mean that no connection was made, so the call can't have reached Telegram.
_NEVER_LEFT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    ProxyError,
    ProxyConnectionError,
    ProxyTimeoutError,
)


class _Update(msgspec.Struct):
    update_id: int


class _Parameters(msgspec.Struct):
    retry_after: int = 0


class _Answer(msgspec.Struct):
    """The JSON object in which the Bot API wraps every result and every error."""

    ok: bool
    result: Any = None
    error_code: int = 0
    parameters: _Parameters | None = None


class Api(Bot):
    """The Bot API client: python-telegram-bot's `Bot`, with our transport and some more calls."""

    def __init__(self, settings: Settings) -> None:
        root_url = settings.bot_api_url
        transport = Transport(root_url, settings.https_proxy)
        super().__init__(
            settings.token,
            base_url=f"{root_url}/bot",
            base_file_url=f"{root_url}/file/bot",
            request=transport,
            get_updates_request=transport,
        )
        with self._unfrozen():
            self.app_url = settings.app_url

    def knows_itself(self) -> bool:
        """Tell whether Telegram has told the bot its username and abilities yet."""
        return self._bot_user is not None

    def has_main_app(self) -> bool:
        """Tell whether the operator has made the Mini App the bot's main app, in BotFather.

        The answer is False until the bot has first reached Telegram. The Mini App's pages may be
        served before then.
        """
        return bool(self._bot_user and self._bot_user.has_main_web_app)

    def has_inline_mode(self) -> bool:
        """Tell whether the operator had turned on inline mode in BotFather when the bot started."""
        return bool(self._bot_user and self._bot_user.supports_inline_queries)

    def play_link(self, token: str) -> str:
        """Return the link that opens a card's puzzle, in the main app or else in a private chat."""
        opens_app = self.app_url and self.has_main_app()
        return self.deep_link(f"{'startapp' if opens_app else 'start'}={token}")

    def deep_link(self, query: str) -> str:
        """Return a t.me link to the bot that carries a query, such as `start=daily`."""
        return f"https://t.me/{self.username}?{query}"

    def command(self, chat: Chat, name: str) -> str:
        """Return a command as it must be typed in a chat: `/name`, or `/name@bot` in a group.

        Telegram's privacy mode can keep a bare command in a group from reaching the bot.
        """
        return f"/{name}@{self.username}" if chat.is_group else f"/{name}"

    async def download(self, file: File, timeout_s: float) -> bytes:
        """Download a file from Telegram, and return at most its first MOST_READ bytes.

        The limit holds whatever size Telegram has claimed for the file.
        """
        path = file.file_path or ""
        if path.startswith(self.base_file_url):
            return bytes(await file.download_as_bytearray(read_timeout=timeout_s))
        # A server in --local mode names a file on disk, which the library would read whole.
        return await asyncio.to_thread(_read_start, path)

    # The methods below use the library's private `_post`, because its `do_api_request` reports
    # a revoked token as an unknown method.

    async def poll(self, offset: int | None, waits: bool) -> list[dict[str, Any]]:
        """Fetch the updates from `offset` on, as plain JSON. If `waits`, wait for one to arrive.

        The library's `get_updates` parses them all, so one odd update could block those behind it.
        """
        timeout_s = POLL_S if waits else 0
        request = {"offset": offset, "timeout": timeout_s, "allowed_updates": UPDATE_TYPES}
        updates = await self._post("getUpdates", request, read_timeout=POLL_S + CALL_TIMEOUT_S)
        try:
            msgspec.convert(updates, list[_Update])
        except msgspec.ValidationError:
            raise NetworkError("the answer is not a list of updates") from None
        return cast(list[dict[str, Any]], updates)

    async def edit_media(self, **fields: object) -> None:
        """Replace a message's picture, caption and buttons, by calling editMessageMedia.

        The library's `edit_message_media` parses the answer, which is slow and which we don't use.
        """
        await self._post("editMessageMedia", fields)

    async def answer_query(
        self, query_id: str, results: list[dict[str, object]], note: str, next_offset: str
    ) -> None:
        """Answer an inline query with results in JSON, which are only for the person who asked.

        `note` labels a button above the results. That button opens the private chat with the bot,
        which then offers the kinds of card that can be sent.
        """
        fields = {
            "inline_query_id": query_id,
            "results": json.dumps(results),
            "cache_time": 0,
            "is_personal": True,
            "next_offset": next_offset,
            "button": {"text": note, "start_parameter": SEND_LINK},
        }
        await self._post("answerInlineQuery", fields)

    async def prepare_message(self, user_id: int, result: dict[str, object]) -> str:
        """Store an inline result that one person may send to any chat, and return its id."""
        fields = {"user_id": user_id, "result": result, **ANY_CHAT}
        saved = await self._post(
            "savePreparedInlineMessage", fields, read_timeout=PREPARE_TIMEOUT_S
        )
        return str(cast(dict[str, Any], saved)["id"])


def _read_start(path: str) -> bytes:
    """Return the first MOST_READ bytes of a file that a local Bot API server has saved."""
    try:
        with Path(path).open("rb") as stream:
            return stream.read(MOST_READ)
    except OSError as error:
        # The error's own text is left out, because it holds the path, which holds the token.
        raise NetworkError(f"the server's file can't be read ({error.strerror})") from None


def backoff(failures: int) -> int:
    """Return the wait before a retry, in milliseconds. It doubles with each failure, to a limit."""
    doublings = min(failures, 10)
    return min(SECOND << doublings, LONGEST_BACKOFF)


def flood_wait(error: RetryAfter) -> int:
    """Return how many milliseconds Telegram's 429 answer asks us to wait."""
    return cast(timedelta, error.retry_after) // timedelta(milliseconds=1)


async def retry_forever(call: Callable[[], Awaitable[T]], health: UpdateHealth) -> T:
    """Repeat a call to Telegram until it succeeds, and return its result.

    This is for calls that the bot can't do without. A bad token or a refused request raises
    SetupError, since no retry could help.
    """
    failures = 0
    while True:
        try:
            return await call()
        except InvalidToken:
            raise SetupError(REJECTED) from None
        except BadRequest as error:
            raise SetupError(f"Telegram refused the bot's settings: {error.message}.") from None
        except TelegramError as error:
            health.mark_down()
            logs.report("Reaching Telegram", error)
            if isinstance(error, Conflict):
                log.error("A second instance of the bot is using this token: stop one of them")
            await sleep(flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures))
            failures += 1


class Transport(BaseRequest):
    """The HTTP layer that carries python-telegram-bot's requests over aiohttp.

    Unlike the library's own, it tells a call that never left (NetworkError) from one that may have
    landed (TimedOut). It also puts one deadline on the whole call, and stays cheap with many calls
    in flight. It keeps addresses out of errors and logs, because they hold the token.
    """

    def __init__(self, root_url: str, proxy: str | None) -> None:
        self._root, self._proxy = urlsplit(root_url), proxy or getproxies().get("https")
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return CALL_TIMEOUT_S

    async def initialize(self) -> None:
        """Open the HTTP session for calls to the Bot API, through a proxy if one applies."""
        if self._session is None:
            is_secure = self._root.scheme == "https"
            proxy = self._proxy if is_secure and not proxy_bypass(self._root.netloc) else None
            options: dict[str, Any] = {"limit": 0, "ssl": _trusted() if is_secure else True}
            if proxy and proxy.startswith("socks"):
                # The proxy looks up Telegram's host name, since the local DNS may block it.
                socks = ProxyConnector.from_url(proxy.replace("5h:", "5:", 1), rdns=True, **options)
                self._session = aiohttp.ClientSession(connector=socks)
            else:
                connector = aiohttp.TCPConnector(**options)
                self._session = aiohttp.ClientSession(connector=connector, proxy=proxy)

    async def shutdown(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: object = None,
        write_timeout: object = None,
        connect_timeout: object = None,
        pool_timeout: object = None,
    ) -> tuple[int, bytes]:
        """Make one HTTP request, and return its status and body.

        `read_timeout` is the deadline for the whole request, and the other timeouts are ignored.
        """
        if self._session is None:
            raise NetworkError("the connection is closed")
        total = read_timeout if isinstance(read_timeout, int | float) else CALL_TIMEOUT_S
        timeout = aiohttp.ClientTimeout(total=total, connect=CONNECT_TIMEOUT_S)
        body = await _body(request_data)
        try:
            async with self._session.request(method, url, data=body, timeout=timeout) as response:
                status, payload = response.status, await _payload(response)
        except _NEVER_LEFT as error:
            raise NetworkError(f"no connection ({type(error).__name__})") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TimedOut(f"no answer ({type(error).__name__})") from None
        # A server error can come after the call was carried out, so it counts as no answer.
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise TimedOut(f"no answer (HTTP {status})")
        # Every call is a POST. A GET is a download, whose body is a file.
        if method == "POST":
            _check_answer(status, payload)
        return status, payload


async def _payload(response: aiohttp.ClientResponse) -> bytes:
    """Read and return an HTTP response's body, cutting a file download off at MOST_READ bytes."""
    if response.method == "POST":
        return await response.read()
    try:
        return await response.content.readexactly(MOST_READ)
    except asyncio.IncompleteReadError as ended:
        return ended.partial


def _check_answer(status: int, payload: bytes) -> None:
    """Raise an error if an HTTP response is not the Bot API's, or if it reports a rate limit.

    The library goes by the HTTP status alone, so it would take a proxy's 404 for a bad token.
    """
    try:
        # The parser is json's, as msgspec's refuses the broken text that a forged button can hold.
        answer = msgspec.convert(json.loads(payload.decode(errors="replace")), _Answer)
    except (ValueError, RecursionError):
        answer = _Answer(ok=False)
    is_success = status < HTTPStatus.BAD_REQUEST
    complaint = f"an answer that is not the Bot API's (HTTP {status})"
    if is_success and answer.result is None:
        # The call may have been carried out, for all that we can tell.
        raise TimedOut(complaint)
    if not is_success and not answer.error_code:
        raise NetworkError(complaint)
    if answer.parameters and (seconds := answer.parameters.retry_after):
        raise RetryAfter(timedelta(seconds=max(1, min(seconds, LONGEST_FLOOD_WAIT_S))))


async def _body(data: RequestData | None) -> aiohttp.Payload | dict[str, str] | None:
    """Return a call's parameters as an HTTP form, which is multipart if the call uploads a file."""
    if data is None:
        return None
    if not data.contains_files:
        return data.json_parameters or None
    form = aiohttp.FormData(data.json_parameters)
    for name, (filename, content, mime_type) in data.multipart_data.items():
        form.add_field(name, content, filename=filename, content_type=mime_type)
    # Join the form's parts into one payload, since aiohttp would make four system calls per part.
    parts = form()
    return aiohttp.BytesPayload(await parts.as_bytes(), content_type=parts.content_type)


@cache
def _trusted() -> ssl.SSLContext:
    """Return a TLS context that trusts the system's certificates and certifi's.

    Some builds of Python come with no certificates of their own.
    """
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
