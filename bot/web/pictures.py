"""Serves the app's pictures over HTTP, to the players who may see them.

The sign-in token comes in a header, because a proxy would log it if it were in the URL.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakValueDictionary

import msgspec
from aiohttp import web

from bot import play
from bot.base.clock import MINUTE
from bot.engine import targets
from bot.engine.access import Actor
from bot.engine.budgets import Budget
from bot.pictures.for_app import WebPicture, for_board, for_gallery
from bot.pictures.picture import Picture
from bot.play.act import Act
from bot.play.refusals import REFUSALS, PictureGone
from bot.texts.language import language
from bot.web.access import Access
from bot.web.connection import has_hung_up
from bot.web.launch import Launches
from bot.web.protocol import explain
from storage import queries
from storage.database import StorageError
from storage.schema import Deal

# One player may ask for this many pictures in a minute.
MOST_A_MINUTE = 300
# This many threads load and encode pictures.
THREADS = 2


class Pictures:
    """The HTTP handler that serves pictures to the Mini App, with a rate limit for each user."""

    def __init__(self, access: Access, launches: Launches) -> None:
        self._access, self._engine, self._launches = access, access.engine, launches
        self._budget = Budget(MOST_A_MINUTE, MINUTE, self._engine.steady_clock)
        self._threads = ThreadPoolExecutor(THREADS, "pictures")
        self._user_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def serve(self, request: web.Request) -> web.Response:
        """Answer an HTTP request for a picture with a WebP image, if the user may see that picture.

        The X-Target header must name a screen that shows the picture to the user. For home,
        the address ends in a gallery picture's name. For any other target, it ends in a hash.
        """
        try:
            user = self._launches.user_of(request.headers.get("Authorization", ""))
            if self._budget.spend(user.id):
                raise web.HTTPTooManyRequests
            target = targets.parse(request.headers.get("X-Target", ""))
            if target is None:
                raise web.HTTPBadRequest
            # A player's pictures load one at a time, so that their gallery can't take every
            # thread and hold up someone else's board.
            async with self._user_locks.setdefault(user.id, asyncio.Lock()):
                if has_hung_up(request):
                    raise web.HTTPRequestTimeout
                actor = await self._access.actor(user, target)
                picture = await self._load(actor, target, request.match_info["key"])
        except REFUSALS as refusal:
            _, text = explain(language(None), refusal)
            raise web.HTTPForbidden(text=text) from None
        except StorageError:
            raise web.HTTPServiceUnavailable from None
        # A name may come to mean another picture, but a hash can't.
        life = "3600" if isinstance(target, targets.HomeTarget) else "86400, immutable"
        headers = {
            "Cache-Control": f"private, max-age={life}",
            "X-Hue": str(picture.hue),
            "X-Lookalikes": msgspec.json.encode(picture.lookalikes).decode(),
        }
        return web.Response(body=picture.webp, content_type="image/webp", headers=headers)

    async def _load(self, actor: Actor, target: targets.Target, key: str) -> WebPicture:
        """Check that a user may see a picture, and return the picture encoded for the Mini App."""
        engine, loop = self._engine, asyncio.get_running_loop()

        def read_stored() -> bytes:
            with engine.database.transaction(writes=False) as tx:
                return queries.square(tx, key)

        def from_gallery() -> WebPicture:
            if (square := engine.gallery.load(key)) is None:
                raise PictureGone
            return for_gallery(square)

        await engine.run(actor, lambda act: _check_may_see(act, target, key))
        if isinstance(target, targets.HomeTarget):
            return await loop.run_in_executor(self._threads, from_gallery)
        return await loop.run_in_executor(self._threads, for_board, Picture(key, read_stored))


def _check_may_see(act: Act, target: targets.Target, key: str) -> None:
    """Refuse a request for a picture that the player may not see.

    The player may see a picture if the screen that `target` names would show it to them.
    """
    match target:
        case targets.HomeTarget():
            return
        case targets.GameTarget(game_id):
            deal_id = play.check_may_see(act, game_id).deal_id
        case targets.ScoreboardTarget(token):
            deal_id = _deal_in_lobby(act, token)
        case targets.DailyTarget():
            deal_id = _deal_in_lobby(act, None)
        case _:
            raise PictureGone
    if act.tx.get(Deal, deal_id).picture_hash != key:
        raise PictureGone


def _deal_in_lobby(act: Act, token: str | None) -> int:
    """Return the id of the deal (picture and board) of a contest that the player has yet to start.

    The contest is that of the scoreboard with this token, or today's daily if the token is None.
    A player who has entered is refused, and must ask with their game's target.
    """
    contest = play.contest_to_enter(act, token)
    if contest is None:
        raise PictureGone
    return contest.deal_id
