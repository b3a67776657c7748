"""The WebSocket connection to one Mini App page, which reads requests and sends messages."""

import asyncio
from contextlib import nullcontext, suppress

from aiohttp import WSMsgType, web
from msgspec.json import encode

from bot.base.clock import Clock, sleep_unless
from bot.base.tasks import Tasks
from bot.texts.language import Language
from bot.web import protocol
from bot.web.feeds import FeedKind

# A page that has not read a message after this long is disconnected.
SEND_TIMEOUT_S = 10
CLOSE_TIMEOUT_S = 1
# A message is sent without a timeout if the unsent data, including the message, is below this many
# bytes. That send can't block, because a send waits for the page only once 64 kB are unsent.
ROOM = 16 << 10


class Closed(Exception):
    """The exception that ends a page's connection without sending the page any reason."""


def has_hung_up(request: web.Request) -> bool:
    """Tell whether the connection that a request came on has ended."""
    return request.transport is None or request.transport.is_closing()


class Connection:
    """One page's WebSocket, which is dropped if the page falls silent or stops reading."""

    def __init__(self, request: web.Request, clock: Clock, tasks: Tasks) -> None:
        self._request, self._clock, self._tasks = request, clock, tasks
        # Compression would cost each socket some 300 kB.
        self.socket = web.WebSocketResponse(
            max_msg_size=protocol.MOST_BYTES, compress=False, timeout=CLOSE_TIMEOUT_S
        )
        self._sent_count = 0
        self._last_request_id = 0
        self._unsent: dict[FeedKind, bytes] = {}
        self._is_pushing = False
        self._aborted = asyncio.Event()

    async def receive(self, timeout_s: float) -> protocol.Request:
        """Wait for the page's next request, and raise Closed if the socket ends or times out first.

        A request that is repeated or out of order is returned as a ping, so that it does nothing.
        """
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

    async def hold(self, milliseconds: int) -> None:
        """Keep the page's request waiting for a time, and raise Closed if the page has gone.

        Dropping the request loses nothing, since a page that reconnects resends unconfirmed slides.
        """
        if not has_hung_up(self._request):
            await sleep_unless(milliseconds, self._aborted)
        if has_hung_up(self._request):
            raise Closed

    async def send(self, message: bytes) -> None:
        """Send the page a JSON message, stamped with a sequence number and the time.

        If sending fails, the connection is dropped. The number lets the page notice a gap, and the
        time lets it set its clocks.
        """
        self._sent_count += 1
        frame = b"[%d,%d,%s]" % (self._sent_count, self._clock(), message)
        try:
            # The timeout is set only if the send may block, since a timer costs more than a send.
            async with (
                nullcontext() if self._has_room_for(frame) else asyncio.timeout(SEND_TIMEOUT_S)
            ):
                await self.socket.send_frame(frame, WSMsgType.TEXT)
        except (TimeoutError, ConnectionError):
            self.abort()

    async def show(self, kind: FeedKind, message: bytes) -> None:
        """Send the page a state update if that can't block, or else queue it."""
        if self._is_pushing or not self._has_room_for(message):
            self.push(kind, message)
        else:
            await self.send(message)

    def _has_room_for(self, message: bytes) -> bool:
        """Tell whether a message can be handed to the network without waiting for the page."""
        transport = self._request.transport
        return transport is not None and transport.get_write_buffer_size() + len(message) < ROOM

    def push(self, kind: FeedKind, message: bytes) -> None:
        """Queue a state update to be sent to the page in the background.

        It replaces any unsent update of the same kind, so a slow page gets only the latest.
        """
        self._unsent[kind] = message
        if not self._is_pushing:
            self._is_pushing = True
            self._tasks.start(self._send_unsent())

    def cancel_pushes(self) -> None:
        """Discard the state updates that are queued for the page but not yet sent."""
        self._unsent.clear()

    async def say_goodbye(self, say: Language, refusal: Exception) -> None:
        """Tell the page why it is refused, and close the connection for good."""
        name, text = protocol.explain(say, refusal)
        await self.send(encode(protocol.Goodbye(refusal=name, text=text)))
        await self.close()

    async def close(self) -> None:
        """Close the WebSocket, waiting only briefly for the page to confirm the closure."""
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_TIMEOUT_S):
                await self.socket.close()
        self.abort()

    def abort(self) -> None:
        """Cut the connection at once, with no closing handshake."""
        self._aborted.set()
        if self._request.transport:
            self._request.transport.abort()

    async def _send_unsent(self) -> None:
        """Send the page its queued state updates one after another, until none is left."""
        while self._unsent:
            oldest_kind = next(iter(self._unsent))
            await self.send(self._unsent.pop(oldest_kind))
        self._is_pushing = False
