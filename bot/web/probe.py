"""The part of `slidebot check` that opens the Mini App at its public address, as a phone would."""

import asyncio
import re
from http import HTTPStatus

import aiohttp
from yarl import URL

from bot.base.clock import Clock
from bot.base.setup import SetupError, is_loopback
from bot.settings import Settings
from bot.web.launch import Launches, User

TIMEOUT_S = 10
# Some tunnels show a warning page first, but only to browsers.
AS_A_BROWSER = {"User-Agent": "Mozilla/5.0"}


async def reach(settings: Settings, clock: Clock) -> str:
    """Check that the Mini App works at APP_URL, and return a sentence that says so.

    Both its page and its WebSocket are tried. A fault is raised as a SetupError that says how to
    mend it.
    """
    url = URL(settings.app_url or "")
    token = Launches(settings.token, clock).token_for(User(0))
    try:
        async with (
            asyncio.timeout(TIMEOUT_S),
            aiohttp.ClientSession(headers=AS_A_BROWSER, trust_env=True) as http,
        ):
            await _sign_in(http, url, await _fetch_version(http, url), token)
            if is_loopback(str(url)):
                return "It works, but only on this machine: phones need an https:// APP_URL."
            await _check_metrics_are_hidden(http, url)
    except aiohttp.ClientSSLError:
        raise SetupError(f"{url.host} has no valid certificate: see the proxy's log.") from None
    except (aiohttp.ClientError, TimeoutError):
        raise SetupError(
            f"{url.host} doesn't answer: check its DNS record, and start the proxy or tunnel."
        ) from None
    return "Its page and its socket work through APP_URL."


async def _fetch_version(http: aiohttp.ClientSession, url: URL) -> str:
    """Fetch the Mini App's page from its public URL, and return the page's version.

    `SetupError` is raised if a reverse proxy in front of the bot is set up wrongly.
    """
    async with http.get(url, allow_redirects=False) as page:
        found = re.search(rb'"(\w+)/main.js"', await page.read())
    if page.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise SetupError(
            f"APP_URL answers {page.status}: start the bot, and point the proxy at HOST and PORT."
        )
    if not found:
        raise SetupError(
            f"APP_URL gives another page (status {page.status}): pass /app/ to the bot with no"
            " redirect, login or warning first, and restart the bot if APP_URL is new."
        )
    if "X-Frame-Options" in page.headers:
        raise SetupError("The proxy adds X-Frame-Options, which shuts out Telegram Web: remove it.")
    return found[1].decode()


async def _sign_in(http: aiohttp.ClientSession, url: URL, version: str, token: str) -> None:
    """Sign in over the Mini App's WebSocket, to check that it opens and leads to this bot.

    Either fault is raised as a SetupError.
    """
    try:
        async with http.ws_connect(url / "socket") as socket:
            await socket.send_json({"type": "hello", "id": 1, "version": version, "token": token})
            _, _, welcome = await socket.receive_json()
    except (aiohttp.ClientError, TypeError):
        raise SetupError(
            "The page loads, but its socket doesn't: have the proxy pass WebSocket upgrades."
        ) from None
    if welcome.get("refusal") == "Unsigned":
        raise SetupError("APP_URL leads to a bot with another token: change the proxy or PORT.")


async def _check_metrics_are_hidden(http: aiohttp.ClientSession, url: URL) -> None:
    async with http.get(url.join(URL("../metrics"))) as metrics:
        if b"slidebot_taps" in await metrics.read():
            raise SetupError("Anyone can read /metrics: have the proxy pass only /app/.")
