"""Serves the pictures on cards, which Telegram fetches with no sign-in."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web
from cachetools import LRUCache

from bot.base.clock import MINUTE
from bot.engine import card_art
from bot.engine.budgets import Budget
from bot.engine.engine import Engine
from bot.pictures.picture import MEGABYTE
from storage.database import StorageError

# One picture is drawn at most this many times in a minute. Telegram fetches each picture once and
# caches it.
MOST_A_MINUTE = 30


class CardPictures:
    """The HTTP handler that draws the picture which a signed address describes."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._budget = Budget(MOST_A_MINUTE, MINUTE, engine.steady_clock)
        self._drawn: LRUCache[card_art.Art, bytes] = LRUCache(8 * MEGABYTE, getsizeof=len)
        # These requests come from anyone, so they are drawn on a separate thread, where they can't
        # delay other work.
        self._thread = ThreadPoolExecutor(1, "cards")

    async def serve(self, request: web.Request) -> web.Response:
        art = card_art.read(self._engine.signing_key, request.match_info["signed"])
        jpeg = art and (self._drawn.get(art) or await self._draw(art))
        if not jpeg:
            raise web.HTTPNotFound
        headers = {"Cache-Control": "private, max-age=3600", "X-Robots-Tag": "noindex"}
        return web.Response(body=jpeg, content_type="image/jpeg", headers=headers)

    async def _draw(self, art: card_art.Art) -> bytes | None:
        if self._budget.spend(art):
            raise web.HTTPTooManyRequests
        engine, run = self._engine, asyncio.get_running_loop().run_in_executor
        try:
            jpeg = await run(self._thread, card_art.draw, art, engine.gallery, engine.database)
        except StorageError:
            raise web.HTTPServiceUnavailable from None
        # A surprise's picture is not cached, since it must stop being served as soon as its card is
        # withdrawn.
        if jpeg and not isinstance(art, card_art.Surprise):
            self._drawn[art] = jpeg
        return jpeg
