"""The `site` fixture, which plays the app in Chromium against real processes of the bot."""

import re
import shutil

import pytest

from bot.web.site import STATIC
from storage.schema import Slide
from tests.support.browser import CHROMIUM, open_browser
from tests.support.ports import LISTENING, PUBLIC_URL, Network
from tests.support.processes import RealWorld, eventually
from tests.support.screen import Screen


class Site:
    """The bot's processes behind a network that can fail, and a browser that acts as a phone."""

    def __init__(self, world, network):
        self.world, self.network, self.browser = world, network, None
        self.url = world.telegram.main_app_url = f"{network.url}/app/"
        self.screens = []

    async def start(self, workers=1):
        """Start the bot's workers and return their processes. Several workers share a webhook."""
        hook = {"WEBHOOK_URL": PUBLIC_URL} if workers > 1 else {}
        bots = [await self.world.start(APP_URL=self.url, PORT="0", **hook) for _ in range(workers)]
        self.network.ports = [int((await bot.says(LISTENING))[1]) for bot in bots]
        self.world.telegram.webhook.urls = [
            f"http://127.0.0.1:{port}/telegram" for port in self.network.ports
        ]
        return bots

    async def start_upgraded(self):
        """Start a bot whose page has another version, as after an upgrade.

        The process imports the altered copy of the package, which is put in its own folder.
        """
        package = shutil.copytree(STATIC.parents[1], self.world.folder / "bot")
        with (package / "web/static/wide.css").open("a") as styles:
            styles.write("#subtitle { font-style: italic }")
        await self.start()

    async def play(self, user, size=3, level="easy", **how):
        """Open the app, start a game from its gallery, and return the screen."""
        screen = await self.open(user, **how)
        await screen.start(size, level)
        return screen

    async def play_from_chat(self, words, **device):
        """Have Fox send /newgame with some words, open that game, and return the screen."""
        chat = self.world.private(self.world.fox)
        chat.write(f"/newgame {words}")
        await self.world.telegram.until(lambda: chat.boards)
        screen = await self.open(self.world.fox, **device)
        await screen.ready()
        return screen

    async def stored(self, count):
        """Wait until at least `count` moves are stored, and return the path of all of them."""
        await eventually(lambda: len(self.logged) >= count)
        return self.logged

    async def has_stored(self, path):
        """Wait for the moves of a path to be stored, and assert that no others are."""
        assert await self.stored(len(path)) == path

    @property
    def logged(self):
        """Return the paths of every stored slide, joined into one."""
        return "".join(slide.path for slide in self.world.rows(Slide))

    async def open(self, user, url=None, version="8.0", theme=None, **device):
        """Open the app for a user as Telegram's own client would, and return the screen."""
        telegram = self.world.telegram
        url = telegram.launch_url(user, url or self.url, version=version, theme=theme)
        self.screens.append(await Screen.native(self.browser, url, **device))
        return self.screens[-1]


@pytest.fixture
async def site_without_browser(database_url, tmp_path):
    world = RealWorld(database_url, tmp_path)
    async with world.telegram, Network() as network:
        try:
            yield Site(world, network)
        finally:
            await world.stop()
    world.database.close()
    assert not world.telegram.violations
    output = "".join(process.output for process in world.processes)
    assert not re.findall(rf".*(?:\.py:|auth_date|{world.telegram.token}).*", output)


@pytest.fixture
async def site(site_without_browser):
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH, so nothing was played in it")
    site = site_without_browser
    async with open_browser() as site.browser:
        yield site
    assert not [error for screen in site.screens for error in screen.errors]
