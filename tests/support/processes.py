"""Helpers that run the `slidebot` command as real processes, in real time."""

import asyncio
import os
import re
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from dataclasses import fields

import psutil

from bot.base.clock import system_clock
from bot.settings import Settings
from tests.support.ports import LISTENING, PUBLIC_URL
from tests.support.world import World

SLIDEBOT = (sys.executable, "-m", "bot")
NAMES = {field.name.upper() for field in fields(Settings)}
# An operator is promised that the bot exits within this many seconds of SIGTERM.
GRACE_S = 5


def environment(**settings):
    """Return this process's environment, with the given settings in place of all the bot's own.

    Whoever runs the tests may have a real token set, and no test may use it.
    """
    assert "BOT_API_URL" in settings or "BOT_TOKEN" not in settings
    return {name: value for name, value in os.environ.items() if name not in NAMES} | settings


class Process:
    """A child process whose output is collected in `output`."""

    @classmethod
    async def start(cls, command, folder, env, **options):
        self = cls()
        self.output = ""
        self._process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=env, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, **options
        )
        self._reader = asyncio.create_task(self._read())
        return self

    async def _read(self):
        async for line in self._process.stdout:
            self.output += line.decode()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        await self.kill()

    @property
    def pid(self):
        return self._process.pid

    @property
    def children(self):
        return psutil.Process(self._process.pid).children()

    async def says(self, pattern, seconds=60):
        """Wait for a pattern in the output, and return its match. Fail if the output ends first."""

        def is_over():
            return re.search(pattern, self.output) or self._reader.done()

        await eventually(is_over, seconds)
        match = re.search(pattern, self.output)
        assert match, self.output
        return match

    async def status(self, seconds=60):
        """Wait for the process to end, and return its exit status."""
        await asyncio.wait_for(self._reader, seconds)
        return await self._process.wait()

    async def terminate(self, how=signal.SIGTERM):
        """Send a signal, and return the exit status, which must come within `GRACE_S` seconds."""
        self._process.send_signal(how)
        return await self.status(GRACE_S)

    async def kill(self):
        if self._process.returncode is None:
            self._process.kill()
        await self._process.wait()


async def eventually(condition, seconds=30):
    """Poll a condition until it is true, and return its value. Use it where no event would tell."""
    async with asyncio.timeout(seconds):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return value


class RealWorld(World):
    """A `World` in real time, whose bots are real processes."""

    def __init__(self, database_url, folder):
        super().__init__(database_url, solvers=None)
        self.folder, self.processes = folder, []

    def clock(self):
        return system_clock()

    async def launch(self, *arguments, under=(), **settings):
        """Run `slidebot` with these arguments, pointed at the stand-in, and return its process.

        `under` is a command to run it under, such as `strace`.
        """
        usual = {
            "BOT_TOKEN": self.telegram.token,
            "BOT_API_URL": self.telegram.url,
            "DATABASE_URL": self.settings.database_url,
        }
        env = environment(**usual | settings)
        command = [*under, *SLIDEBOT, *arguments]
        self.processes.append(await Process.start(command, self.folder, env))
        return self.processes[-1]

    async def start(self, **settings):
        """Start a bot, wait until it is running, and return its process."""
        bot = await self.launch(**settings)
        await bot.says("Running as")
        return bot

    async def start_worker(self):
        """Start a bot that takes updates by webhook, and add it to those that Telegram posts to."""
        bot = await self.start(WEBHOOK_URL=PUBLIC_URL, PORT="0")
        bot.url = f"http://127.0.0.1:{(await bot.says(LISTENING))[1]}"
        self.telegram.webhook.urls.append(f"{bot.url}/telegram")
        return bot

    async def stop(self):
        for process in self.processes:
            await process.kill()

    async def shows_the_truth(self, room, seconds=30):
        """Wait until the picture of a room's board shows the board that is stored."""

        def is_true():
            is_still = room.boards and room.board.file.kind == "photo"
            return is_still and room.pictured == room.position

        await self.telegram.until(is_true, seconds)
