"""The `slidebot` command as a real process, and a `World` whose bots are such, in real time."""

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
GRACE_S = 5  # what an operator is promised between SIGTERM and the exit


def environment(**settings):
    """With none of the settings of whoever runs the tests, who may have a real token."""
    assert "BOT_API_URL" in settings or "BOT_TOKEN" not in settings
    return {name: value for name, value in os.environ.items() if name not in NAMES} | settings


class Process:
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
    def children(self):
        return psutil.Process(self._process.pid).children()

    async def says(self, pattern, seconds=60):
        def is_over():
            return re.search(pattern, self.output) or self._reader.done()

        await eventually(is_over, seconds)
        match = re.search(pattern, self.output)
        assert match, self.output
        return match

    async def status(self, seconds=60):
        await asyncio.wait_for(self._reader, seconds)
        return await self._process.wait()

    async def terminate(self, how=signal.SIGTERM):
        self._process.send_signal(how)
        return await self.status(GRACE_S)

    async def kill(self):
        if self._process.returncode is None:
            self._process.kill()
        await self._process.wait()


async def eventually(condition, seconds=30):
    """For what no event announces."""
    async with asyncio.timeout(seconds):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return value


class RealWorld(World):
    def __init__(self, database_url, folder):
        super().__init__(database_url, solvers=None)
        self.folder, self.processes = folder, []

    def clock(self):
        return system_clock()

    async def launch(self, *arguments, under=(), **settings):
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
        bot = await self.launch(**settings)
        await bot.says("Running as")
        return bot

    async def start_worker(self):
        bot = await self.start(WEBHOOK_URL=PUBLIC_URL, PORT="0")
        bot.url = f"http://127.0.0.1:{(await bot.says(LISTENING))[1]}"
        self.telegram.webhook.urls.append(f"{bot.url}/telegram")
        return bot

    async def stop(self):
        for process in self.processes:
            await process.kill()

    async def shows_the_truth(self, room, seconds=30):
        """Wait until the board's pixels are those of the stored position."""

        def is_true():
            is_still = room.boards and room.board.file.kind == "photo"
            return is_still and room.pictured == room.position

        await self.telegram.until(is_true, seconds)
