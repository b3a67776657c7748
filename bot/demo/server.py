"""The demo's HTTP server, which serves the chat page and the simulated Bot API on one port.

It refuses requests from any other origin.
"""

import contextlib
import ipaddress
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from bot.demo.api import LARGEST_CALL, BotApi
from bot.demo.messenger import Messenger
from bot.demo.methods import Methods
from bot.demo.model import Clock
from bot.demo.page import Page

# A server that listens on every address is reached at the matching loopback address.
LOOPBACK_OF = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "frame-src http://127.0.0.1:* http://localhost:*; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class LocalChat:
    """A handle on a running demo server, with its URLs, its bot token and its simulated Telegram.

    `url` is the page's address. `api_url` is the server's root, which the bot uses as the Bot API.
    """

    url: str
    api_url: str
    token: str = field(repr=False)
    messenger: Messenger = field(repr=False)


@contextlib.asynccontextmanager
async def serve(
    host: str, port: int, clock: Clock, main_app_url: str | None = None
) -> AsyncIterator[LocalChat]:
    """Run the demo's server during a `with` block, and yield an object with its URLs and bot token.

    Port 0 takes any free port. Raises `OSError` if the address can't be bound.
    """
    messenger = Messenger(clock)
    messenger.main_app_url = main_app_url
    app = web.Application(middlewares=[_own_origin_only(host)], client_max_size=LARGEST_CALL)
    app.add_routes([*Page(messenger).routes(), *BotApi(Methods(messenger)).routes()])
    app.on_response_prepare.append(_add_headers)
    # An access log would record the token in the bot's paths. The shutdown timeout is short
    # because an open long poll would use all of it.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        address, port = runner.addresses[0][:2]
        root = str(URL.build(scheme="http", host=LOOPBACK_OF.get(address, address), port=port))
        yield LocalChat(f"{root}/", root, messenger.token, messenger)
    finally:
        await runner.cleanup()


def _own_origin_only(bound_host: str) -> Middleware:
    """Return a middleware that refuses requests from other origins or for unknown host names."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        own_origin = f"http://{request.host}"
        is_same_origin = request.headers.get("Origin", own_origin) == own_origin
        if not is_same_origin or not _is_own_host(own_origin, bound_host):
            raise web.HTTPForbidden(text="The local chat serves only its own address.")
        return await handler(request)

    return check


def _is_own_host(origin: str, bound_host: str) -> bool:
    """Tell whether a request's host name or IP address is one that the demo server accepts.

    This guards against DNS rebinding. That attack needs a host name, so only known names pass. Any
    IP address passes, unless the server listens only on loopback and the address is not loopback.
    """
    try:
        name = URL(origin).host or "?"
        if name in ("localhost", bound_host.lower()):
            return True
        return ipaddress.ip_address(name).is_loopback or not _is_loopback(bound_host)
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Add the security headers, and a default rule for caching, to a response."""
    response.headers.update(SAFETY_HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")
