"""A client for the app's socket that needs no browser, and so can run in virtual time.

# This opens Fox's current game, or else the gallery.
page = await app.open(world.fox)
await page.slide("L", "U")
assert page.game["status"] == "won"
"""

import asyncio
import json
import re

import aiohttp

from tests.support.ports import request
from tests.support.virtual_time import until_quiet

# This address is never fetched: the tests go to the bot's own port.
APP_URL = "https://bot.example.org/app/"
PING_EVERY_S = 25


class App:
    """A client of the bot's Mini App server, which opens pages and closes them after the test."""

    def __init__(self, world, port):
        self.world, self.port = world, port
        self.http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        self.pages = []

    async def start(self, **settings):
        """Restart the bot with the app turned on, and learn the version of its page."""
        await self.port.open(app_url=APP_URL, **settings)
        self.url = f"{self.port.url}/app/"
        self.world.telegram.inline.served_at[APP_URL] = self.url
        _, index = await request("GET", self.url)
        self.version = re.search(r'"(\w+)/main.js"', index)[1]
        return self

    async def close(self):
        for page in self.pages:
            await page.close()
        await self.http.close()

    async def connect(self):
        """Open a socket without saying hello, and return its page."""
        self.pages.append(Page(await self.http.ws_connect(f"{self.url}socket")))
        return self.pages[-1]

    async def sign_in(self, user=None, **hello):
        """Open a socket, say hello as `user`, and return a page that keeps itself alive."""
        page = await self.connect()
        if user:
            hello["launch"] = self.world.telegram.launch_data(user)
        page.token = (await page.ask("hello", **{"version": self.version} | hello)).get("token")
        page.pinger = asyncio.create_task(page.keep_alive())
        page.tasks.append(page.pinger)
        return page

    async def open(self, user, target="", **how):
        """Sign in, open a target or a game, and return the page with the reply in `opened`."""
        page = await self.sign_in(user)
        target = target if isinstance(target, str) else f"g{target.id}"
        page.opened = await page.ask("open", target=target, **how)
        return page

    async def picture(self, page, target, key):
        """Fetch a picture with a page's token, and return the HTTP status and the body."""
        headers = {"Authorization": page.token, "X-Target": target}
        async with self.http.get(f"{self.url}pictures/{key}", headers=headers) as response:
            return response.status, await response.read()


class Page:
    """One socket to the app, used as the real page would use it.

    `heard` lists every message from the server, and `latest` holds the newest of each type.
    """

    def __init__(self, socket):
        self.socket = socket
        self.heard, self.latest = [], {}
        self._last_id = 0
        self._replies = {}
        self.tasks = [asyncio.create_task(self._read())]

    @property
    def game(self):
        return self.latest["game"]

    @property
    def is_closed(self):
        return self.tasks[0].done()

    @property
    def goodbye(self):
        """Return the refusal with which the server closed the socket, or None while it is open."""
        return self.latest["goodbye"]["refusal"] if self.is_closed else None

    def send(self, kind, /, **fields):
        """Send a request, and return a future of its reply.

        The reply is empty if the socket closes first.
        """
        self._last_id += 1
        reply = self._replies[self._last_id] = asyncio.get_running_loop().create_future()
        if self.is_closed:
            reply.set_result({})
        else:
            sending = self.socket.send_json({"type": kind, "id": self._last_id, **fields})
            self.tasks.append(asyncio.create_task(sending))
        return reply

    async def ask(self, kind, /, **fields):
        """Send a request, and return its reply once everything that it set off has gone quiet."""
        reply = await self.send(kind, **fields)
        await until_quiet()
        return reply

    async def slide(self, *slides, seen=None, **how):
        """Send slides for the open game, and return the reply.

        Unless `seen` is given, the slides follow the newest revision that this page knows of.
        """
        if seen is None:
            saved = self.latest.get(f"saved {self.game['id']}", 0)
            seen = max(self.game["revision"], saved)
        game_id = self.game["id"]
        reply = await self.ask("slides", game=game_id, seen=seen, slides=slides, **how)
        self.latest[f"saved {game_id}"] = reply.get("revision", 0)
        return reply

    async def keep_alive(self):
        while not self.is_closed:
            await asyncio.sleep(PING_EVERY_S)
            await self.send("ping")

    async def close(self):
        await self.socket.close()
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)
        await until_quiet()

    async def _read(self):
        async for frame in self.socket:
            if frame.type is aiohttp.WSMsgType.TEXT:
                _, _, message = json.loads(frame.data)
                self.heard.append(message)
                self.latest[message["type"]] = message
                if message["type"] == "reply" and message["id"] in self._replies:
                    self._replies.pop(message["id"]).set_result(message)
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result({})
