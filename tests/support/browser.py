"""Drives the local chat in Chromium, at the size of a small phone, with the real bot behind it."""

import asyncio
import contextlib
import re
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

from playwright.async_api import async_playwright, expect

from bot import app
from bot.cli.commands import local_chat
from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, solve
from bot.settings import Settings

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
KEYS = {"L": "ArrowLeft", "U": "ArrowUp", "D": "ArrowDown", "R": "ArrowRight"}
# Presses are at least this far apart, or the bot would judge the win too fast to be real, and give
# it no time or rank.
QUICKEST_PRESS_MS = 60
# `PHONE_FONTS` configures Chromium to use a phone's font, which is in the folder `ROBOTO`.
PHONE_FONTS = Path(__file__).parent / "phone-fonts.conf"
ROBOTO = Path("/usr/share/fonts/truetype/roboto")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=20_000)


@contextlib.asynccontextmanager
async def open_browser():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        async with browser:
            yield browser


@contextlib.asynccontextmanager
async def open_phone(seed=1, width=360, height=740, scale=1, has_app=False):
    """Start the local chat, the bot and Chromium, and yield a `Phone` that shows the chat."""
    async with contextlib.AsyncExitStack() as stack:
        chat, settings = await stack.enter_async_context(local_chat(Settings()))
        settings = settings if has_app else replace(settings, app_url=None, port=None)
        bot = asyncio.create_task(app.run(settings, rng=Random(seed)))
        stack.push_async_callback(asyncio.wait, [bot])
        stack.callback(bot.cancel)
        browser = await stack.enter_async_context(open_browser())
        viewport = {"width": width, "height": height}
        window = await browser.new_context(viewport=viewport, device_scale_factor=scale)
        phone = Phone(await window.new_page())
        await phone.page.goto(chat.url)
        yield phone


class Phone:
    """A browser window on the local chat, used as a player would use Telegram."""

    def __init__(self, page):
        self.page = page
        self.last = page.locator(".message.from-bot").last
        self.board = page.locator(".message.from-bot.with-picture").last
        self.cards = page.locator(".message", has=page.locator(".via"))

    async def become(self, player, language=None):
        """Switch to another of the local chat's players, and perhaps to another language."""
        await self.page.get_by_role("button", name=player, exact=True).click()
        if language:
            await self.page.get_by_label("Language").select_option(language)

    async def beside(self, player):
        """Open a second window, in which `player` is looking at the group, and return it."""
        other = Phone(await self.page.context.new_page())
        await other.page.goto(self.page.url)
        await other.become(player)
        await other.open("Group")
        return other

    async def open(self, chat):
        await self.page.get_by_role("tab", name=chat).click()

    async def start(self):
        """Press Start in the private chat, and wait for the bot's answer."""
        await self.page.locator(".start").click()
        await expect(self.last).to_be_visible()

    async def add_bot(self):
        await self.open("Group")
        await self.page.locator(".add-bot").click()
        await expect(self.last).to_be_visible()

    async def send(self, text):
        box = self.page.get_by_role("textbox", name="Message")
        await box.fill(text)
        await box.press("Enter")
        await box.blur()

    async def send_card(self, words):
        """Type the bot's name and some words, send the first result, and return the newest card."""
        await self.page.get_by_role("textbox", name="Message").fill(f"@bot {words}")
        await self.page.locator(".result").first.click()
        await expect(self.cards.last).to_be_visible()
        return self.cards.last

    async def choose_chat(self, chat):
        """Choose a chat in the list that a button or the app has opened."""
        await self.page.locator(".choices button", has_text=chat).click()

    async def tap(self, label):
        """Tap a tile's button by its number, or the newest button whose label holds a text."""
        pattern = re.compile(rf"^\D*{label}\D*$") if isinstance(label, int) else label
        await self.page.locator(".key", has_text=pattern).last.click()

    async def see(self, text):
        """Wait until the bot's newest message holds a text."""
        await expect(self.last).to_contain_text(text)

    async def position(self):
        """Read the board from the labels of its keyboard, which must show the whole grid."""
        rows = [
            await row.locator(".key").all_inner_texts()
            for row in await self.board.locator(".key-row").all()
        ]
        *grid, tools, _ = rows
        labels = [label for row in grid for label in row] + tools[-1:]
        return Board(len(grid), tuple(int(re.sub(r"\D", "", label) or 0) for label in labels))

    async def solve_with_arrow_keys(self):
        for arrow in solve(await self.position(), Effort.QUICK).path:
            await self.page.keyboard.press(KEYS[arrow], delay=QUICKEST_PRESS_MS)

    async def cut_off_labels(self):
        """Return the labels that are too wide for their buttons."""
        return await self.page.locator(".key .label").evaluate_all(
            "labels => labels.filter(l => l.scrollWidth > l.clientWidth).map(l => l.textContent)"
        )

    async def height(self, part):
        """Return the height in pixels of the part of the board's message that a selector picks."""
        return (await self.board.locator(part).bounding_box())["height"]
