"""Simulated pages of the app, which slide over real sockets as the real page does.

Each request carries all the slides that the server has not yet confirmed.
"""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from itertools import count, cycle
from random import Random
from typing import Any

import aiohttp
import msgspec

from benchmarks.stage import Stage, wait_for
from bot.demo.model import User
from bot.puzzle.board import Board, reverse
from storage.schema import Game

PING_EVERY_S = 25
# On a private board, the real page waits this long between requests.
SEND_GAP_S = 0.3


class Page:
    """One simulated page of the app, which makes slides and times their confirmation."""

    game_id: int
    board: Board

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.socket, self._ids = socket, count(1)
        # These hold the time of each slide, and the milliseconds until it was confirmed.
        self.made: list[float] = []
        self.delays: list[float] = []
        self.bytes_heard = 0
        self.on_push: Callable[[dict[str, Any]], None] = lambda message: None
        self._path, self._in_flight, self._is_resting = "", 0, False
        self.send_gap_s = SEND_GAP_S
        self.is_open = asyncio.Event()
        self.tasks: list[asyncio.Task[None]] = []

    @property
    def is_saved(self) -> bool:
        """Tell whether the server has confirmed every slide."""
        return len(self.delays) == len(self.made)

    async def close(self) -> None:
        for task in self.tasks:
            task.cancel()
        await self.socket.close()

    async def ask(self, kind: str, **fields: object) -> int:
        """Send a request, and return its id without waiting for the reply."""
        number = next(self._ids)
        await self.socket.send_str(
            msgspec.json.encode({"type": kind, "id": number, **fields}).decode()
        )
        return number

    async def slide(self, rng: Random) -> None:
        """Make a random move that doesn't win, and send it as soon as the page's pacing allows."""
        ways = [way for way in "LUDR" if self.board.tile_for(way)]
        arrow = rng.choice([way for way in ways if way != reverse(self._path[-1:])] or ways)
        if not self.board.play(arrow).is_solved:
            await self.move(arrow)

    async def move(self, arrow: str) -> None:
        """Make one move, and send it as soon as the page's pacing allows."""
        self.board, self._path = self.board.play(arrow), self._path + arrow
        self.made.append(time.monotonic())
        await self._flush()

    async def listen(self) -> None:
        """Read the server's messages until the socket closes, timing each confirmed slide."""
        async for frame in self.socket:
            self.bytes_heard += len(frame.data)
            message = msgspec.json.decode(frame.data)[2]
            if message["type"] == "game" and not self.is_open.is_set():
                cells = tuple(message["cells"])
                self.game_id, self.board = message["id"], Board(int(len(cells) ** 0.5), cells)
                self.is_open.set()
            elif message["type"] != "reply":
                self.on_push(message)
            elif message["id"] == self._in_flight:
                now, confirmed = time.monotonic(), self.made[len(self.delays) : message["revision"]]
                self.delays += [(now - at) * 1000 for at in confirmed]
                self._in_flight = 0
                await self._flush()

    async def ping(self, rng: Random) -> None:
        """Ping the server at the real page's interval, until cancelled."""
        await asyncio.sleep(rng.uniform(0, PING_EVERY_S))
        while True:
            await self.ask("ping")
            await asyncio.sleep(PING_EVERY_S)

    async def _flush(self) -> None:
        """Send the unconfirmed slides, unless a request is in flight or was sent a moment ago."""
        seen = len(self.delays)
        if not (self._in_flight or self._is_resting) and (slides := self._path[seen : seen + 100]):
            self._is_resting = True
            self._rest = asyncio.create_task(self._flush_later())
            self._in_flight = await self.ask(
                "slides", game=self.game_id, seen=seen, slides=[*slides]
            )

    async def _flush_later(self) -> None:
        """Wait out the gap between requests, and then send any slides that are waiting."""
        await asyncio.sleep(self.send_gap_s)
        self._is_resting = False
        await self._flush()


class Phones:
    """Opens pages on the running bot, spread over its workers."""

    def __init__(self, stage: Stage, http: aiohttp.ClientSession, version: str) -> None:
        self._stage, self._http, self._version = stage, http, version
        self._ports, self._rng = cycle(stage.ports), Random(0)
        self.pages: list[Page] = []

    async def sign_in(self, user: User) -> Page:
        """Connect a page and say hello, without waiting for the reply."""
        page = Page(await self._http.ws_connect(f"http://127.0.0.1:{next(self._ports)}/app/socket"))
        await page.ask(
            "hello", version=self._version, launch=self._stage.telegram.launch_data(user)
        )
        return page

    async def open(self, user: User, target: str) -> Page:
        """Open a target in a new page, and return the page once it shows a game."""
        self.pages.append(page := await self.sign_in(user))
        page.tasks += map(asyncio.create_task, (page.listen(), page.ping(self._rng)))
        await page.ask("open", target=target, is_ready=True)
        await asyncio.wait_for(page.is_open.wait(), 30)
        return page


@asynccontextmanager
async def phones_on(stage: Stage) -> AsyncIterator[Phones]:
    """Yield a `Phones` for the running bot, and close all its pages afterwards."""
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        async with http.get(f"http://127.0.0.1:{stage.ports[0]}/app/") as index:
            # Read the app's version from its HTML. The plain server has none, and accepts any.
            version = re.search(r'"(\w+)/main.js"', await index.text())
        phones = Phones(stage, http, version[1] if version else "")
        try:
            yield phones
        finally:
            for task in (task for page in phones.pages for task in page.tasks):
                task.cancel()


@asynccontextmanager
async def opened(stage: Stage, targets: Sequence[tuple[User, str]]) -> AsyncIterator[list[Page]]:
    """Open a simulated Mini App page for each (user, target) pair, and yield the pages.

    The target says what the page opens, such as "g12" for game 12, or a race's scoreboard token.
    """
    async with phones_on(stage) as phones:
        yield [await phones.open(user, target) for user, target in targets]


async def slide_at_random(pages: Sequence[Page], rate: float, seconds: float) -> None:
    """Make slides on random pages at random times, at `rate` a second in all.

    Slides never wait for the server, so a backlog shows as delay.
    """
    rng, start = Random(1), time.monotonic()
    for at in sorted(rng.uniform(0, seconds) for _ in range(round(rate * seconds))):
        if (early := start + at - time.monotonic()) > 0:
            await asyncio.sleep(early)
        await rng.choice(pages).slide(rng)


async def count_lost(stage: Stage, pages: Sequence[Page]) -> int:
    """Wait for every slide to be confirmed, and return how many games differ from their page."""
    await wait_for(lambda: all(page.is_saved for page in pages), 60)
    with stage.database.transaction(writes=False) as tx:
        games = [(tx.get(Game, page.game_id), page) for page in pages]
    return sum((g.board, g.revision) != (str(page.board), len(page.made)) for g, page in games)
