"""The HTTP server, which serves /healthz, /metrics and the front ends' routes on one port."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from urllib.parse import urlsplit

from aiohttp import web
from cachetools import TTLCache, cached
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.base.clock import SECOND
from bot.base.setup import SetupError, is_loopback
from bot.engine.engine import Engine
from storage import upkeep
from storage.database import StorageError
from storage.schema import Chat

HEALTH_TIMEOUT_S = 3
# A header whose name begins with one of these shows that a proxy or a tunnel passed the request on.
FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "cf-connecting-ip", "via")

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve(
    engine: Engine, routes: list[web.RouteDef], host: str, port: int, app_url: str | None
) -> AsyncIterator[None]:
    """Serve /healthz, /metrics and `routes` over HTTP for as long as the block lasts.

    With an `app_url` the port is public, so /metrics is refused to requests from outside.
    """

    # Anyone may ask for /healthz, and a check writes to the database. So all the requests within a
    # second share one check.
    @cached(TTLCache(1, SECOND, engine.steady_clock))
    def check() -> asyncio.Task[str | None]:
        return asyncio.create_task(_trouble(engine))

    async def health(_: web.Request) -> web.Response:
        trouble = await asyncio.shield(check())
        status = HTTPStatus.SERVICE_UNAVAILABLE if trouble else HTTPStatus.OK
        return web.Response(status=status, text=f"{trouble or 'ok'}\n")

    async def metrics(request: web.Request) -> web.Response:
        if app_url and _is_from_outside(request, app_url):
            raise web.HTTPForbidden(text="/metrics is not served through a proxy or a tunnel.\n")
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    application = web.Application()
    application.add_routes([web.get("/healthz", health), web.get("/metrics", metrics), *routes])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.5)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise cannot_listen(host, port, error) from None
        log.info("Listening on %s port %s", *runner.addresses[0][:2])
        yield
    finally:
        await runner.cleanup()


def cannot_listen(host: str, port: int, error: OSError) -> SetupError:
    """Return the error that tells the operator why the server can't listen, and what to change."""
    # The system's text for an error number is shorter than asyncio's. A failed look-up of a host's
    # name has a negative number, for which the system has no text.
    if error.errno and error.errno > 0:
        why = os.strerror(error.errno)
    else:
        why = error.strerror or str(error)
    return SetupError(f"Can't listen on {host}:{port} ({why}): change HOST or PORT.")


def _is_from_outside(request: web.Request, app_url: str) -> bool:
    """Tell whether an HTTP request came through the app's public address, a proxy or a tunnel.

    The headers decide, because a tunnel exposes the whole port and connects from loopback.
    """
    host = request.host.lower().partition(":")[0]
    is_public = host == urlsplit(app_url).hostname and not is_loopback(app_url)
    return is_public or any(name.lower().startswith(FORWARDING) for name in request.headers)


async def _trouble(engine: Engine) -> str | None:
    """Run the health check, and return what is wrong, or None if the bot is healthy."""
    # `trouble` always names what is wrong if the next step fails.
    trouble = "the database is unreachable"
    try:
        async with asyncio.timeout(HEALTH_TIMEOUT_S):
            await engine.database.read(lambda tx: tx.find(Chat, id=0))
            trouble = "the database can't be written to"
            await engine.database.write(upkeep.try_writing)
    except (StorageError, TimeoutError):
        return trouble
    if engine.has_just_failed_to_store:
        return trouble
    troubles = (engine.health.trouble, *(check() for check in engine.health_checks))
    return next(filter(None, troubles), None)
