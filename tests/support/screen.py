"""Drives the app's page in Chromium, as a player sees and touches it."""

import asyncio
import re

from playwright.async_api import expect

from bot.play.games.state import QUICKEST_SLIDE
from bot.puzzle.board import Board
from bot.puzzle.notation import tiles_of
from bot.puzzle.solver import Effort, solve
from tests.support.browser import KEYS

# This script stands in for a phone's client. It keeps what the page tells it, and answers nothing.
NATIVE_BRIDGE = """
window.events = [];
window.TelegramWebviewProxy = { postEvent: (type, json) => events.push([type, JSON.parse(json)]) };
"""
STEPS = {"L": (-1, 0), "U": (0, -1), "D": (0, 1), "R": (1, 0)}


class Screen:
    """The app's page in a browser. `screen["board"]` finds an element by its id.

    `errors` collects the page's exceptions, and its violations of the Content Security Policy.
    """

    def __init__(self, page, frame=None):
        self.page, self.frame = page, frame or page.main_frame
        self.errors = []
        self._devtools = None
        page.on("pageerror", self.errors.append)
        page.on("console", self._note_violation)

    @classmethod
    async def native(cls, browser, url, width=360, height=640, route=None, **options):
        """Open the app as a phone's Telegram client would, and return its screen.

        `route`, if given, intercepts the page's socket.
        """
        size = {"width": width, "height": height}
        device = await browser.new_context(viewport=size, has_touch=True, **options)
        await device.add_init_script(NATIVE_BRIDGE)
        if route:
            await device.route_web_socket(re.compile("socket"), route)
        self = cls(await device.new_page())
        await self.page.goto(url)
        return self

    @classmethod
    async def in_sheet(cls, phone, label="📱"):
        """Open the app by its newest button in the local chat, and return its screen."""
        await phone.tap(label)
        iframe = await phone.page.wait_for_selector("iframe.mini-app")
        return cls(phone.page, await iframe.content_frame())

    def __getitem__(self, element_id):
        return self.frame.locator(f"#{element_id}")

    def tile(self, number):
        return self.frame.get_by_role("button", name=re.compile(rf"^{number}([,，،]|$)"))

    async def see(self, text, where="body"):
        """Wait until the page, or the part that `where` selects, shows a text."""
        await expect(self.frame.locator(where)).to_contain_text(text, use_inner_text=True)

    async def press(self, name):
        await self.frame.get_by_role("button", name=name, exact=True).click()

    async def choose(self, **choices):
        """Pick a choice in each of these settings' lists, as in `choose(Level="hard")`."""
        for title, choice in choices.items():
            await self.frame.get_by_role("combobox", name=title).select_option(label=choice)

    async def pick(self, picture):
        """Tap a picture in home's gallery."""
        await self["pictures"].get_by_role("button", name=picture).click()

    async def pick_photo(self, file):
        """Tap "My photo" on home, and choose a file that has these bytes."""
        async with self.page.expect_file_chooser() as asked:
            await self["my-photo"].click()
        chosen = {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": file}
        await (await asked.value).set_files(chosen)
        await expect(self["photo"]).to_be_visible()

    async def start(self, size=3, level="easy", picture="Harbour"):
        """Start a game from home, and wait until its board can be played."""
        await expect(self["home"]).to_be_visible()
        await self.choose(Size=f"{size}×{size}", Level=level)
        await self.pick(picture)
        await self.ready()

    async def menu(self, answer):
        """Open the game's menu, and press one of its buttons."""
        await self.press("More")
        await self["answers"].get_by_role("button", name=answer, exact=True).click()

    async def set_up(self, **choices):
        """Go from a game to the settings, `choose` there, and come back."""
        await self.menu("Settings")
        await self.choose(**choices)
        await self.press("Back")
        await self.ready()

    async def ready(self):
        """Wait for the board, and skip any shuffle with a tap on the empty corner under it."""
        await expect(self["play"]).to_have_attribute("style", re.compile("--picture"))
        await expect(self["play"]).not_to_have_class(re.compile("is-over"))
        await expect(self["board"]).to_be_visible()
        if await self["board"].get_attribute("style"):
            # The shuffle may just have ended, and the page then captures the pointer. That takes a
            # pointer that exists, so this one has the mouse's id.
            for event in ("pointerdown", "pointercancel"):
                await self["board"].dispatch_event(event, {"pointerId": 1})
        await self["board"].focus()
        await self.next_frame()

    async def next_frame(self):
        """Wait until the page has drawn whatever its input has changed so far."""
        await self.frame.evaluate("new Promise(requestAnimationFrame)")

    async def has_all_confirmed(self):
        """Wait until the page has heard that its slides are stored, and so keeps none itself."""
        async with asyncio.timeout(20):
            while re.search(r"game \d+", await self.frame.evaluate("Object.keys(localStorage)+''")):
                await self.next_frame()

    async def position(self):
        """Read the board from the tiles' accessible names, as a screen reader would."""
        await self.next_frame()
        names = await self.frame.locator(".tile").evaluate_all("all => all.map(t => t.ariaLabel)")
        size = round(len(names) ** 0.5)
        cells = [0] * (len(names) + 1)
        for tile, row, column in (map(int, re.findall(r"\d+", name)) for name in names):
            cells[min((row - 1) * size + column - 1, size**2)] = tile
        return Board(size, tuple(cells))

    async def solution(self):
        return solve(await self.position(), Effort.QUICK).path

    async def play(self, path, by="key"):
        """Make a path's moves by "key", by "tap" or else by swipes, without waiting for tiles.

        If the page limits its unconfirmed slides, wait before each move until the board isn't busy.
        """
        board, box = await self.position(), await self["board"].bounding_box()
        is_limited = await self["board"].get_attribute("aria-busy") is not None
        for arrow in path:
            if is_limited:
                await self.next_frame()
                await expect(self["board"]).to_have_attribute("aria-busy", "false")
            x, y = centre(box, board, tiles_of(board, arrow)[0])
            if by == "key":
                await self.page.keyboard.press(KEYS[arrow])
            elif by == "tap":
                await self.page.mouse.click(x, y)
            else:
                right, down = (step * box["width"] / board.size for step in STEPS[arrow])
                await self.drag([(x, y), (x + right, y + down)])
            board = board.play(arrow)

    async def drag(self, points):
        await self.page.mouse.move(*points[0])
        await self.page.mouse.down()
        for point in points[1:]:
            await self.page.mouse.move(*point, steps=2)
        await self.page.mouse.up()

    async def touch(self, kind, *fingers):
        """Send a real touch event: "Start", "Move", "End" or "Cancel".

        Each finger is an id, an x and a y. "End" lifts the given fingers, or all if none is given.
        """
        self._devtools = self._devtools or await self.page.context.new_cdp_session(self.page)
        points = [{"id": finger, "x": x, "y": y} for finger, x, y in fingers]
        event = {"type": f"touch{kind}", "touchPoints": points}
        await self._devtools.send("Input.dispatchTouchEvent", event)

    async def swipe(self, start, end, steps=6):
        """Draw one finger in a straight line between two points."""
        await self.touch("Start", (0, *start))
        for step in range(1, steps + 1):
            point = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            await self.touch("Move", (0, *point))
        await self.touch("End")

    async def solve(self, by="key"):
        """Play to the win, and return the number of moves."""
        path = await self.solution()
        await self.play(path[:-1], by)
        # A win that came sooner would be too fast to be real, and would have no time or rank.
        await asyncio.sleep(len(path) * QUICKEST_SLIDE / 1000 + 0.1)
        await self.play(path[-1], by)
        await expect(self["stars"].locator(".stars")).to_be_visible()
        return len(path)

    async def shows(self, board):
        """Wait until the page shows this board."""
        async with asyncio.timeout(30):
            while await self.position() != board:  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    async def told(self, event_type):
        """Return the data of each event of one type that the page has sent to the native client."""
        events = await self.page.evaluate("events")
        return [data for kind, data in events if kind == event_type]

    async def tell(self, event_type, **data):
        """Send an event to the page, as a native client would."""
        script = "([type, data]) => Telegram.WebView.receiveEvent(type, data)"
        await self.page.evaluate(script, [event_type, data])

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def centre(box, board, tile):
    """Return the x and y of a tile's centre, on a board that is drawn in `box`."""
    row, column = divmod(board.cells.index(tile), board.size)
    column = board.size - 1 if row == board.size else column
    cell = box["width"] / board.size
    return box["x"] + (column + 0.5) * cell, box["y"] + (row + 0.5) * cell
