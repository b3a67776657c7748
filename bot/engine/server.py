"""One port for /healthz, /metrics and the routes of each front end."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.engine.engine import Engine
from bot.settings import SetupError
from storage.database import StorageError
from storage.schema import Chat

HEALTH_TIMEOUT_S = 3

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve(
    engine: Engine, routes: list[web.RouteDef], host: str, port: int
) -> AsyncIterator[None]:
    async def health(_: web.Request) -> web.Response:
        trouble = await _trouble(engine)
        status = HTTPStatus.SERVICE_UNAVAILABLE if trouble else HTTPStatus.OK
        return web.Response(status=status, text=f"{trouble or 'ok'}\n")

    async def metrics(_: web.Request) -> web.Response:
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
    # A failed name look-up has a negative number; otherwise asyncio's own text is a mouthful.
    why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
    return SetupError(f"Can't listen on {host}:{port} ({why}): change HOST or PORT.")


async def _trouble(engine: Engine) -> str | None:
    try:
        async with asyncio.timeout(HEALTH_TIMEOUT_S):
            await engine.database.read(lambda tx: tx.find(Chat, id=0))
    except (StorageError, TimeoutError):
        return "the database is unreachable"
    return None if engine.health.is_healthy else "updates are not arriving from Telegram"
