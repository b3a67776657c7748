"""The commands that need settings."""

import asyncio
import gc
import logging
import os
import signal
import threading
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from bot import app
from bot.base import logs
from bot.base.clock import system_clock
from bot.cli import check
from bot.engine import server
from bot.settings import Settings, load
from storage import backup

LONGEST_STOP_S = 4
QUIET_FOR_S = 1  # work that is done sooner shows no progress bar

log = logging.getLogger(__name__)


def carry_out(options: Namespace) -> int:
    logs.configure()
    if options.command == "check":
        return 0 if check.report() else 1
    settings = load()
    if options.command in ("backup", "restore"):
        _copy(settings, options.command, options.file)
        return 0
    if options.command is None and options.or_demo and settings.bot_token is None:
        print("BOT_TOKEN is not set, so this is the demo. The README says how to get a token.")
        options.command = "demo"
    gc.freeze()  # or each full collection walks all that was imported, and holds up the toasts
    asyncio.run(_until_stopped(_demo(settings) if options.command == "demo" else app.run(settings)))
    gc.freeze()  # or a last collection takes longer than all the rest of stopping
    return 0


def _copy(settings: Settings, command: str, file: Path) -> None:
    with (
        closing(app.open_database(settings)) as database,
        tqdm(desc=command, unit=" rows", unit_scale=True, delay=QUIET_FOR_S, mininterval=1) as bar,
    ):

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        rows = (backup.save if command == "backup" else backup.restore)(database, file, show)
    print(f"Saved {rows} rows to {file}." if command == "backup" else f"Restored {rows} rows.")


async def _until_stopped(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)

    def stop() -> None:
        log.info("Stopping")
        task.cancel()
        # A thread can't be cancelled, and may be stuck on the database. All that counts is stored.
        deadline = threading.Timer(LONGEST_STOP_S, os._exit, [0])
        deadline.daemon = True
        deadline.start()

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows, where Ctrl+C cancels the task by itself
            asyncio.get_running_loop().add_signal_handler(stop_signal, stop)
    with suppress(asyncio.CancelledError):
        await task


async def _demo(settings: Settings) -> None:
    from bot.demo import serve

    host, port = settings.host, settings.port or 0
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="slidebot-demo-"))
        try:
            chat = await stack.enter_async_context(serve(host, port, system_clock))
        except OSError as error:
            raise server.cannot_listen(host, port, error) from None
        print(f"Play at {chat.url} and stop with Ctrl+C.", flush=True)
        # Nothing that could reach the real Telegram or the real database is carried over.
        local = Settings(bot_token=chat.token, bot_api_url=chat.api_url, data_dir=Path(folder))
        await app.run(replace(local, images_dir=settings.images_dir, timezone=settings.timezone))
