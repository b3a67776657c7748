"""Simulated pages of the app, which slide over real sockets as the real page does.

Each request carries all the slides that the server has not yet confirmed.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from itertools import count
from random import Random
from typing import Any

import aiohttp
import msgspec

from benchmarks.stage import Stage, wait_for
from bot.demo.model import User
from bot.puzzle.board import Board, reverse
from bot.web import site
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
        if (after := self.board.play(arrow)).is_solved:
            return
        self.board, self._path = after, self._path + arrow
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


@asynccontextmanager
async def opened(stage: Stage, targets: Sequence[tuple[User, str]]) -> AsyncIterator[list[Page]]:
    """Open a page for each user and target, spread over the workers, and yield the pages."""
    version, rng, pages, tasks = site.Page("").version, Random(0), [], []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        try:
            for number, (user, target) in enumerate(targets):
                port = stage.ports[number % len(stage.ports)]
                page = Page(await http.ws_connect(f"http://127.0.0.1:{port}/app/socket"))
                tasks += map(asyncio.create_task, (page.listen(), page.ping(rng)))
                await page.ask("hello", version=version, launch=stage.telegram.launch_data(user))
                await page.ask("open", target=target, is_ready=True)
                await asyncio.wait_for(page.is_open.wait(), 30)
                pages.append(page)
            yield pages
        finally:
            for task in tasks:
                task.cancel()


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
    await wait_for(lambda: all(len(page.delays) == len(page.made) for page in pages), 60)
    with stage.database.transaction(writes=False) as tx:
        games = [(tx.get(Game, page.game_id), page) for page in pages]
    return sum((g.board, g.revision) != (str(page.board), len(page.made)) for g, page in games)
