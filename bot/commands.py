"""The commands that need settings."""

import asyncio
import signal
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot import app, logs, server
from bot.clock import system_clock
from bot.settings import Settings, load


def carry_out(options: Namespace) -> int:
    logs.configure()
    settings = load()
    if options.command is None and options.or_demo and settings.bot_token is None:
        print("BOT_TOKEN is not set, so this is the demo. The README says how to get a token.")
        options.command = "demo"
    asyncio.run(_until_stopped(_demo(settings) if options.command == "demo" else app.run(settings)))
    return 0


async def _until_stopped(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows, where Ctrl+C cancels the task by itself
            asyncio.get_running_loop().add_signal_handler(stop_signal, task.cancel)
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
