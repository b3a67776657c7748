"""Runs the `slidebot` subcommands that need the settings, such as `demo` and `backup`.

The bot itself is started here too.
"""

import asyncio
import gc
import logging
import os
import random
import signal
import socket
import threading
from argparse import Namespace
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from tqdm import tqdm
from yarl import URL

from bot import app
from bot.base import logs
from bot.base.clock import system_clock
from bot.base.setup import SetupError, is_loopback
from bot.cli import check, players
from bot.engine import server
from bot.settings import Settings, load
from bot.web.sockets import MOST_SOCKETS
from storage import backup

if TYPE_CHECKING:
    from bot.demo.server import LocalChat

LONGEST_STOP_S = 4
# A backup or a restore shows a progress bar only once it has taken this long.
QUIET_FOR_S = 1

log = logging.getLogger(__name__)


def carry_out(options: Namespace) -> int:
    """Run the subcommand that `options` names, and return its exit status.

    With no subcommand, the bot itself is run.
    """
    logs.configure()
    if options.command == "check":
        return 0 if check.report() else 1
    settings = load()
    if options.command in ("backup", "restore"):
        _copy(settings, options.command, options.file)
        return 0
    if options.command in ("stats", "players", "bar", "unbar", "strike"):
        players.carry_out(settings, options)
        return 0
    if options.command is None and options.or_demo and settings.bot_token is None:
        print("BOT_TOKEN is not set, so this is the demo. The README says how to get a token.")
        options.command = "demo"
    _allow_many_sockets()
    # A garbage collection stops every thread, and so delays the toasts. A higher threshold makes
    # collections rarer, and freezing keeps them from walking all that was imported.
    gc.set_threshold(50_000)
    gc.freeze()
    asyncio.run(_until_stopped(_demo(settings) if options.command == "demo" else app.run(settings)))
    # Without this, the collection at exit would take longer than all the rest of stopping.
    gc.freeze()
    return 0


def _allow_many_sockets() -> None:
    """Raise this process's limit on open files, to make room for the Mini App's WebSockets.

    The usual limit of 1,024 would be reached long before the app's own limit.
    """
    # Windows has no such limit, and macOS may refuse to raise it.
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * MOST_SOCKETS if hard == resource.RLIM_INFINITY else min(2 * MOST_SOCKETS, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _copy(settings: Settings, command: str, file: Path) -> None:
    """Back up the database to `file`, or restore it from `file`, with a progress bar."""
    with (
        closing(app.open_database(settings)) as database,
        tqdm(desc=command, unit=" rows", unit_scale=True, delay=QUIET_FOR_S, mininterval=1) as bar,
    ):

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        copy = backup.save if command == "backup" else backup.restore
        rows = copy(database, file, show)
    print(f"Saved {rows} rows to {file}." if command == "backup" else f"Restored {rows} rows.")


async def _until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Run a coroutine until it ends, or until SIGINT or SIGTERM cancels it.

    If stopping takes longer than `LONGEST_STOP_S`, the process exits at once.
    """
    task = asyncio.create_task(work)

    def stop() -> None:
        log.info("Stopping")
        task.cancel()
        # A thread can't be cancelled, and may be stuck on the database. Exiting without it is safe,
        # because everything that matters is stored already.
        deadline = threading.Timer(LONGEST_STOP_S, os._exit, [0])
        deadline.daemon = True
        deadline.start()

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        # Windows has no such handlers. There, Ctrl+C cancels the task by itself.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(stop_signal, stop)
    with suppress(asyncio.CancelledError):
        await task


@asynccontextmanager
async def local_chat(settings: Settings) -> AsyncIterator[tuple["LocalChat", Settings]]:
    """Start the demo's stand-in for Telegram, and yield it with settings that point a bot at it."""
    from bot.demo import serve

    host, port = settings.host, settings.port or 0
    app_port = _free_port()
    # Without https the app can be opened only on this machine.
    is_local = is_loopback(str(URL.build(scheme="http", host=host)))
    app_url = f"http://127.0.0.1:{app_port}/app/" if is_local else None
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="slidebot-demo-"))
        try:
            chat = await stack.enter_async_context(serve(host, port, system_clock, app_url))
        except OSError as error:
            raise server.cannot_listen(host, port, error) from None
        # Nothing that could reach the real Telegram or the real database is carried over.
        local = Settings(
            bot_token=chat.token,
            bot_api_url=chat.api_url,
            data_dir=Path(folder),
            images_dir=settings.images_dir,
            timezone=settings.timezone,
            app_url=app_url,
            port=app_port if app_url else None,
        )
        yield chat, local


def _free_port() -> int:
    """Return a free port on 127.0.0.1, on which the demo can serve the Mini App.

    The port is below the range that the system hands out by itself, because a port in that range
    could be taken before the bot starts to listen.
    """
    for port in random.sample(range(20_000, 32_000), 50):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise SetupError("The demo can't find a free port for the app on 127.0.0.1.")


async def _demo(settings: Settings) -> None:
    """Run the bot against a local stand-in for Telegram, and print the URL at which to play."""
    async with local_chat(settings) as (chat, local):
        print(f"Play at {chat.url} and stop with Ctrl+C.", flush=True)
        # The server would log the app's port, which is not the address that the user should open.
        server.log.setLevel(logging.WARNING)
        await app.run(local)
