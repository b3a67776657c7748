"""Our connection to the Bot API, and what to do while it is down."""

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
from bot.engine.health import UpdateHealth
from bot.pictures.intake import MOST_BYTES
from bot.settings import Settings, SetupError
from storage.schema import Chat

T = TypeVar("T")

UPDATE_TYPES = ["message", "callback_query", "my_chat_member"]
POLL_S = 25
LONGEST_BACKOFF = 20 * SECOND
REJECTED = "Telegram rejected BOT_TOKEN: copy it again from @BotFather (/mybots, API Token)."

log = logging.getLogger(__name__)

# Without this, the library prints a deprecation warning of its own at the first 429.
os.environ["PTB_TIMEDELTA"] = "1"
CALL_TIMEOUT_S = 15  # Telegram may hold a call for 8 s and then carry it out
CONNECT_TIMEOUT_S = 5
LONGEST_FLOOD_WAIT_S = 3600  # if Telegram meant more, it says so again
MOST_READ = MOST_BYTES + 1  # So much of a file is enough to tell that it is too large.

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
    ok: bool
    result: Any = None
    error_code: int = 0
    parameters: _Parameters | None = None


class Api(Bot):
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

    def deep_link(self, query: str) -> str:
        return f"https://t.me/{self.username}?{query}"

    def command(self, chat: Chat, name: str) -> str:
        """As it must be typed there: in a group, privacy mode can swallow a bare command."""
        return f"/{name}@{self.username}" if chat.is_group else f"/{name}"

    async def download(self, file: File, timeout_s: float) -> bytes:
        """Return a file's first MOST_READ bytes, whatever size Telegram has claimed for it."""
        path = file.file_path or ""
        if path.startswith(self.base_file_url):
            return bytes(await file.download_as_bytearray(read_timeout=timeout_s))
        # A server in --local mode names a file on disk, which the library would read whole.
        return await asyncio.to_thread(_read_start, path)

    # These two use the private `_post`: `do_api_request` reports a revoked token as a bad method.

    async def poll(self, offset: int | None, waits: bool) -> list[dict[str, Any]]:
        """Like get_updates, but unparsed, so that one odd update can't block those behind it."""
        timeout_s = POLL_S if waits else 0
        request = {"offset": offset, "timeout": timeout_s, "allowed_updates": UPDATE_TYPES}
        updates = await self._post("getUpdates", request, read_timeout=POLL_S + CALL_TIMEOUT_S)
        try:
            msgspec.convert(updates, list[_Update])
        except msgspec.ValidationError:
            raise NetworkError("the answer is not a list of updates") from None
        return cast(list[dict[str, Any]], updates)

    async def edit_media(self, **fields: object) -> None:
        """Like edit_message_media, but without parsing the answer, which is dear and unused."""
        await self._post("editMessageMedia", fields)


def _read_start(path: str) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            return stream.read(MOST_READ)
    except OSError as error:  # Its text would hold the path, and so the token.
        raise NetworkError(f"the server's file can't be read ({error.strerror})") from None


def backoff(failures: int) -> int:
    return min(SECOND << min(failures, 10), LONGEST_BACKOFF)


def flood_wait(error: RetryAfter) -> int:
    return cast(timedelta, error.retry_after) // timedelta(milliseconds=1)


async def retry_forever(call: Callable[[], Awaitable[T]], health: UpdateHealth) -> T:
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
            health.mark_down()
            logs.report("Reaching Telegram", error)
            if isinstance(error, Conflict):
                log.error("A second instance of the bot is using this token: stop one of them")
            await sleep(flood_wait(error) if isinstance(error, RetryAfter) else backoff(failures))
            failures += 1


class Transport(BaseRequest):
    """python-telegram-bot's requests, carried by aiohttp.

    Unlike the default, this tells a call that never left (NetworkError) from one that may have
    landed (TimedOut), puts one deadline on the whole call, keeps addresses, and so the token, out
    of errors and logs, and stays cheap with many calls in flight.
    """

    def __init__(self, root_url: str, proxy: str | None) -> None:
        self._root, self._proxy = urlsplit(root_url), proxy or getproxies().get("https")
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return CALL_TIMEOUT_S

    async def initialize(self) -> None:
        if self._session is None:
            is_secure = self._root.scheme == "https"
            proxy = self._proxy if is_secure and not proxy_bypass(self._root.netloc) else None
            options: dict[str, Any] = {"limit": 0, "ssl": _trusted() if is_secure else True}
            if proxy and proxy.startswith("socks"):
                # The proxy looks up the name, as it may be blocked here.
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
        if self._session is None:
            raise NetworkError("the connection is closed")
        total = read_timeout if isinstance(read_timeout, int | float) else CALL_TIMEOUT_S
        timeout = aiohttp.ClientTimeout(total=total, connect=CONNECT_TIMEOUT_S)
        try:
            request = self._session.request(method, url, data=_body(request_data), timeout=timeout)
            async with request as response:
                status, payload = response.status, await _payload(response)
        except _NEVER_LEFT as error:
            raise NetworkError(f"no connection ({type(error).__name__})") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TimedOut(f"no answer ({type(error).__name__})") from None
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:  # it can come after the work was done
            raise TimedOut(f"no answer (HTTP {status})")
        if method == "POST":  # and not a download
            _check_answer(status, payload)
        return status, payload


async def _payload(response: aiohttp.ClientResponse) -> bytes:
    """Read the whole of a call's answer, and at most MOST_READ bytes of a download."""
    if response.method == "POST":
        return await response.read()
    try:
        return await response.content.readexactly(MOST_READ)
    except asyncio.IncompleteReadError as ended:
        return ended.partial


def _check_answer(status: int, payload: bytes) -> None:
    """The library goes by the status alone, so it would take a proxy's 404 for a bad token."""
    try:
        # Not msgspec's parser, which refuses the broken text that a forged button can hold.
        answer = msgspec.convert(json.loads(payload.decode(errors="replace")), _Answer)
    except (ValueError, RecursionError):
        answer = _Answer(ok=False)
    is_success = status < HTTPStatus.BAD_REQUEST
    if answer.result is None if is_success else not answer.error_code:
        failure = TimedOut if is_success else NetworkError
        raise failure(f"an answer that is not the Bot API's (HTTP {status})")
    if answer.parameters and (seconds := answer.parameters.retry_after):
        raise RetryAfter(timedelta(seconds=max(1, min(seconds, LONGEST_FLOOD_WAIT_S))))


def _body(data: RequestData | None) -> aiohttp.FormData | dict[str, str] | None:
    if data is None:
        return None
    if not data.contains_files:
        return data.json_parameters or None
    form = aiohttp.FormData(data.json_parameters)
    for name, (filename, content, mime_type) in data.multipart_data.items():
        form.add_field(name, content, filename=filename, content_type=mime_type)
    return form


@cache
def _trusted() -> ssl.SSLContext:
    """The system's certificates and certifi's: some builds of Python come with none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
