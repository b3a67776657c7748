"""The HTTP side of a `world`'s bot."""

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
