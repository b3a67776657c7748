"""Helpers that reach the bot's HTTP server, directly or through a network that can fail."""

import asyncio
import contextlib
import re

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

# This address is never called: the stand-in posts only to the loopback interface.
PUBLIC_URL = "https://bot.example.org/telegram"
LISTENING = re.compile(r"Listening on \S+ port (\d+)")


class Port:
    """The HTTP port of a `World`'s bot. Its number is read from the bot's log."""

    def __init__(self, world, caplog):
        self._world, self._caplog = world, caplog

    async def open(self, **settings):
        """Restart the bot on a free port, and point the stand-in's webhook at that port."""
        await self._world.restart(port=0, **settings)
        self.url = f"http://127.0.0.1:{LISTENING.findall(self._caplog.text)[-1]}"
        self._world.telegram.webhook.urls = [f"{self.url}/telegram"]
        return self

    async def get(self, path):
        return await request("GET", self.url + path)

    async def metrics(self):
        """Return the value of each metric, summed over its labels."""
        _, text = await self.get("/metrics")
        totals = {}
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                totals[sample.name] = totals.get(sample.name, 0) + sample.value
        return totals

    async def post(self, body, secret=None, **headers):
        """Post a body to the webhook, and return the status and the text of the response.

        The request carries the webhook's true secret unless another is given. An empty one sends no
        secret.
        """
        secret = self._world.telegram.webhook.secret if secret is None else secret
        if secret:
            headers["X-Telegram-Bot-Api-Secret-Token"] = secret
        return await request("POST", f"{self.url}/telegram", data=body, headers=headers)


async def request(method, url, **options):
    """Make an HTTP request, and return the status and the text of the response."""
    async with aiohttp.request(method, url, **options) as response:
        return response.status, (await response.text()).strip()


class Network:
    """A TCP relay between a phone and the bot's workers, which a test can stall or cut.

    Each connection goes to the first of `ports` that is listening.
    """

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
        """Hold back all traffic in this block, without telling either end."""
        self._is_up.clear()
        try:
            yield
        finally:
            self._is_up.set()

    @contextlib.contextmanager
    def only_to(self, worker):
        """Send the connections that are made in this block to one worker, chosen by its index."""
        ports = self.ports
        self.ports = [ports[worker % len(ports)]]
        try:
            yield
        finally:
            self.ports = ports

    def forget(self):
        """Drop all further traffic on the open connections, without closing them."""
        self._forgotten |= self._writers

    def cut(self):
        """Break every open connection at once."""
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
