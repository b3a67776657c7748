"""The HTTP side of a `world`'s bot."""

import asyncio
import contextlib
import re

import aiohttp

PUBLIC_URL = "https://bot.example.org/telegram"  # never called: the stand-in posts to loopback only
LISTENING = re.compile(r"Listening on \S+ port (\d+)")


class Port:
    def __init__(self, world, caplog):
        self._world, self._caplog = world, caplog

    async def open(self, **settings):
        """Restart the bot on a free port, to which any webhook then leads."""
        await self._world.restart(port=0, **settings)
        self.url = f"http://127.0.0.1:{LISTENING.findall(self._caplog.text)[-1]}"
        self._world.telegram.webhook.urls = [f"{self.url}/telegram"]
        return self

    async def get(self, path):
        return await request("GET", self.url + path)

    async def post(self, body, secret=None, **headers):
        secret = self._world.telegram.webhook.secret if secret is None else secret
        if secret:
            headers["X-Telegram-Bot-Api-Secret-Token"] = secret
        return await request("POST", f"{self.url}/telegram", data=body, headers=headers)


async def request(method, url, **options):
    """Returns the status and the text."""
    async with aiohttp.request(method, url, **options) as response:
        return response.status, (await response.text()).strip()


class Network:
    """What lies between a phone and the workers. A connection goes to the first that listens."""

    def __init__(self):
        self.ports = []
        self._is_up = asyncio.Event()
        self._is_up.set()
        self._writers, self._forgotten, self._tasks = set(), set(), set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *exception):
        self._server.close()
        self.cut()
        self._is_up.set()
        await asyncio.gather(*self._tasks)

    @contextlib.contextmanager
    def stalled(self):
        """Nothing passes, and neither end is told."""
        self._is_up.clear()
        try:
            yield
        finally:
            self._is_up.set()

    @contextlib.contextmanager
    def only_to(self, worker):
        ports = self.ports
        self.ports = [ports[worker % len(ports)]]
        try:
            yield
        finally:
            self.ports = ports

    def forget(self):
        """Nothing passes ever again on the connections that are open."""
        self._forgotten |= self._writers

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()
        self._writers.clear()

    async def _relay(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        self._writers.add(writer)
        for port in self.ports:
            with contextlib.suppress(OSError):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                self._writers.add(far_writer)
                await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
                break
        writer.close()

    async def _copy(self, reader, writer):
        with contextlib.suppress(OSError):
            while (data := await reader.read(2**16)) and await self._is_up.wait():
                if not (writer.is_closing() or writer in self._forgotten):
                    writer.write(data)
        writer.close()
