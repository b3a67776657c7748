"""The HTTP routes of the demo's chat page.

One WebSocket carries a browser's actions, in order, and the updates to its view.
"""

import asyncio
import contextlib
from pathlib import Path

from aiohttp import WSMsgType, web

from bot.demo.cast import DemoCast
from bot.demo.files import image_type
from bot.demo.messenger import Messenger
from bot.demo.model import ApiError, Press

STATIC = Path(__file__).with_name("static")
# This is enough for the 32 MB of files that the page may attach, once they are in base64.
LARGEST_ACTION = 48 << 20


class Page:
    """The HTTP handlers that serve the demo's chat page, its pictures and its WebSocket."""

    def __init__(self, messenger: Messenger) -> None:
        self.messenger = messenger
        self.cast = DemoCast(messenger)

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", self.on_index),
            web.static("/static", STATIC),
            web.get("/media/{file_id}", self.on_media),
            web.get("/thumbnail", self.on_thumbnail),
            web.get("/live", self.on_live),
        ]

    async def on_index(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def on_media(self, request: web.Request) -> web.Response:
        """Send the browser a file that was posted in a simulated chat."""
        file = self.messenger.files.get(request.match_info["file_id"])
        if file is None:
            raise web.HTTPNotFound
        # The type comes from the bytes, so that an upload is never served as a page or a script.
        kind = image_type(file.data) or "application/octet-stream"
        headers = {"Cache-Control": "private, max-age=600"}
        return web.Response(body=file.data, content_type=kind, headers=headers)

    async def on_thumbnail(self, request: web.Request) -> web.Response:
        """Send the browser the thumbnail of one of the inline results that the page lists."""
        address = request.query.get("url", "")
        if not self.cast.lists_thumbnail(address):
            raise web.HTTPNotFound
        try:
            file = await self.messenger.inline.fetch(address)
        except ApiError:
            raise web.HTTPNotFound from None
        return web.Response(body=file.data, content_type="image/jpeg")

    async def on_live(self, request: web.Request) -> web.WebSocketResponse:
        """Serve the demo page's WebSocket, receiving the visitor's actions and sending updates."""
        socket = web.WebSocketResponse(max_msg_size=LARGEST_ACTION, compress=False)
        await socket.prepare(request)
        presses: list[Press] = []
        feed = asyncio.create_task(self._feed(socket, presses))
        try:
            async for frame in socket:
                if frame.type is not WSMsgType.TEXT:
                    break
                try:
                    match await self.cast.act(frame.json()):
                        case Press() as press:
                            presses.append(press)
                        case dict(reply):
                            await socket.send_json(reply)
                        case None:
                            pass
                except (ApiError, LookupError, TypeError, ValueError):
                    await socket.send_json({"answer": {"text": "That could not be sent."}})
                self.messenger.changed.fire()
        finally:
            feed.cancel()
        return socket

    async def _feed(self, socket: web.WebSocketResponse, presses: list[Press]) -> None:
        """Keep the demo page up to date over its WebSocket, until the connection closes.

        The page is sent the bot's answers to its button presses, and all its data whenever that
        changes.
        """
        shown = None
        with contextlib.suppress(ConnectionError):
            while True:
                change = self.messenger.changed.next()
                for answer in self.cast.take_answers(presses):
                    await socket.send_json({"answer": answer})
                if (view := self.cast.view()) != shown:
                    await socket.send_json({"view": view})
                    shown = view
                await change.wait()
