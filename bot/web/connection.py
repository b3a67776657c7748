"""One WebSocket: numbered messages out, requests in, and an end to one that stalls."""

import asyncio
from contextlib import suppress

from aiohttp import WSMsgType, web
from msgspec.json import encode

from bot.base.clock import Clock
from bot.base.tasks import Tasks
from bot.texts.language import Language
from bot.web import protocol
from bot.web.feeds import FeedKind

SEND_TIMEOUT_S = 10
CLOSE_TIMEOUT_S = 1


class Closed(Exception):
    pass


class Connection:
    def __init__(self, request: web.Request, clock: Clock, tasks: Tasks) -> None:
        self._request, self._clock, self._tasks = request, clock, tasks
        # Compression would cost each socket some 300 kB.
        self.socket = web.WebSocketResponse(
            max_msg_size=protocol.MOST_BYTES, compress=False, timeout=CLOSE_TIMEOUT_S
        )
        self._sent_count = self._last_request_id = 0
        self._unsent: dict[FeedKind, bytes] = {}
        self._is_pushing = False

    async def receive(self, timeout_s: float) -> protocol.Request:
        """The next request. One that is repeated or out of order is passed over."""
        try:
            async with asyncio.timeout(timeout_s):
                message = await self.socket.receive()
        except TimeoutError:
            raise Closed from None
        if message.type is WSMsgType.BINARY:
            raise protocol.malformed()
        if message.type is not WSMsgType.TEXT:
            raise Closed
        request = protocol.decode(message.data)
        if request.id <= self._last_request_id:
            return protocol.PingRequest(request.id)
        self._last_request_id = request.id
        return request

    async def send(self, message: bytes) -> None:
        """The number lets the page notice a gap, and the time lets it set its clocks."""
        self._sent_count += 1
        frame = b"[%d,%d,%s]" % (self._sent_count, self._clock(), message)
        try:
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await self.socket.send_frame(frame, WSMsgType.TEXT)
        except (TimeoutError, ConnectionError):
            self.abort()

    def push(self, kind: FeedKind, message: bytes) -> None:
        """Send without waiting. A slow reader gets only the latest of each kind."""
        self._unsent[kind] = message
        if not self._is_pushing:
            self._is_pushing = True
            self._tasks.start(self._send_unsent())

    def cancel_pushes(self) -> None:
        self._unsent.clear()

    async def say_goodbye(self, say: Language, refusal: Exception) -> None:
        """The page shows the reason, and does not come back by itself."""
        name, text = protocol.explain(say, refusal)
        await self.send(encode(protocol.Goodbye(refusal=name, text=text)))
        await self.close()

    async def close(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_TIMEOUT_S):
                await self.socket.close()
        self.abort()

    def abort(self) -> None:
        if self._request.transport:
            self._request.transport.abort()

    async def _send_unsent(self) -> None:
        while self._unsent:
            await self.send(self._unsent.pop(next(iter(self._unsent))))
        self._is_pushing = False
