"""Receives a photo from the Mini App, and keeps the square that its player has chosen."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from aiohttp import web

from bot import play
from bot.engine import targets
from bot.engine.decoding import decode
from bot.pictures.intake import MOST_BYTES, BadPicture, Flaw
from bot.play.refusals import REFUSALS, PhotoGone
from bot.texts.language import N_, language
from bot.web.access import Access
from bot.web.launch import Launches
from bot.web.protocol import Rejected, explain, malformed
from storage.database import StorageError

# A file must arrive within this many seconds.
LONGEST_UPLOAD_S = 120
# The files that are arriving or waiting to be decoded may take this many bytes in all.
MOST_HELD = 5 * MOST_BYTES


class Uploads:
    """The HTTP handler for photos, which takes one at a time from each player."""

    def __init__(self, access: Access, launches: Launches) -> None:
        self._access, self._engine, self._launches = access, access.engine, launches
        # This maps each sender's user id to the bytes of their file that have arrived so far.
        self._held: dict[int, bytearray] = {}

    async def receive(self, request: web.Request) -> web.Response:
        """Cut a square from the file in a request's body, and answer with the id of its upload.

        The query gives the square's `position` in thousandths, and the `language` of any refusal.
        """
        say = language(request.query.get("language", "")[:20])
        try:
            user = self._launches.user_of(request.headers.get("Authorization", ""))
            position = request.query.get("position", "")
            if not (position.isdecimal() and len(position) <= 4 and int(position) <= 1000):
                raise malformed()
            if (request.content_length or 0) > MOST_BYTES:
                raise BadPicture(Flaw.TOO_MANY_BYTES)
            actor = await self._access.actor(user, targets.HOME)
            with self._holding(user.id) as content:
                await self._engine.run(actor, play.check_may_bring)
                await self._read(request, content)
                cuts = await decode(bytes(content), int(position) / 1000)
            upload = await self._engine.run(actor, lambda act: play.bring_photo(act, cuts.middle))
        except REFUSALS as refusal:
            return web.json_response(
                {"text": explain(say, refusal)[1]}, status=HTTPStatus.FORBIDDEN
            )
        except StorageError:
            raise web.HTTPServiceUnavailable from None
        return web.json_response({"upload": upload.id})

    @contextmanager
    def _holding(self, user_id: int) -> Iterator[bytearray]:
        """Provide the buffer for a player's file, or refuse if they are sending one already."""
        if user_id in self._held:
            raise _busy()
        try:
            yield self._held.setdefault(user_id, bytearray())
        finally:
            del self._held[user_id]

    async def _read(self, request: web.Request, content: bytearray) -> None:
        try:
            async with asyncio.timeout(LONGEST_UPLOAD_S):
                async for chunk in request.content.iter_any():
                    content += chunk
                    if len(content) > MOST_BYTES:
                        raise BadPicture(Flaw.TOO_MANY_BYTES)
                    if sum(map(len, self._held.values())) > MOST_HELD:
                        raise _busy()
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise PhotoGone from None


def _busy() -> Rejected:
    return Rejected("Busy", N_("I’m busy with another photo. Try again in a moment."))
