"""The code that accepts the Mini App's WebSockets, limits their number and signs each one in."""

import sys
from collections import defaultdict
from contextlib import suppress

from aiohttp import web
from msgspec.json import encode

from bot.base import logs, metrics
from bot.play.refusals import REFUSALS
from bot.texts.language import N_, Language, language
from bot.web import protocol
from bot.web.access import Access
from bot.web.connection import Closed, Connection
from bot.web.hub import Hub
from bot.web.launch import Launches, User
from bot.web.protocol import Rejected
from bot.web.session import Session
from storage.schema import Chat

# A worker holds at most this many sockets: in all, still to sign in, and for one user.
MOST_SOCKETS = 12_000
MOST_UNSIGNED = 500
MOST_EACH = 8
# A new socket has this long to sign in.
SIGN_IN_S = 5


def capacity() -> int:
    """Return how many sockets this worker takes, which the system's limit on files may lower."""
    if sys.platform == "win32":
        return MOST_SOCKETS
    import resource

    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A quarter of the files is left for pictures, the database and calls to Telegram.
    return MOST_SOCKETS if files == resource.RLIM_INFINITY else min(MOST_SOCKETS, files * 3 // 4)


class Sockets:
    """The HTTP handler for the app's socket, which keeps track of a worker's open connections."""

    def __init__(self, access: Access, hub: Hub, launches: Launches, version: str) -> None:
        self._access, self._engine, self._hub = access, access.engine, hub
        self._launches, self._version = launches, version
        self._all: set[Connection] = set()
        # These have not signed in yet. The dict serves as an ordered set, with the oldest first.
        self._unsigned: dict[Connection, None] = {}
        self._sessions_by_user: defaultdict[int, list[Session]] = defaultdict(list)
        self._engine.health_checks.append(self._trouble)
        metrics.SOCKETS_ALLOWED.set_function(capacity)

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        """Accept a page's WebSocket, sign the page in, and serve it until the connection ends."""
        if self._trouble():
            metrics.SOCKETS_REFUSED.inc()
            raise web.HTTPServiceUnavailable(text="This server has all the players it can take.")
        connection = Connection(request, self._engine.clock, self._hub.tasks)
        await connection.socket.prepare(request)
        self._all.add(connection)
        say = language(request.query.get("language", "")[:20])
        try:
            with metrics.SOCKETS.track_inprogress():
                user, say = await self._sign_in(connection)
                await self._run(Session(connection, user, say, self._access, self._hub), user)
        except REFUSALS as refusal:
            await connection.say_goodbye(say, refusal)
        except Closed:
            pass
        except Exception as error:
            # The page reconnects, and sends again whatever was not confirmed.
            logs.report("Serving a page", error)
        finally:
            self._all.discard(connection)
            await connection.close()
        return connection.socket

    def _trouble(self) -> str | None:
        """Say that the worker is full, or return None if it has room for another socket."""
        return "the app has no room for another player" if len(self._all) >= capacity() else None

    def close(self) -> None:
        """Cut every open connection at once, when the worker stops."""
        for connection in self._all:
            connection.abort()

    async def _sign_in(self, connection: Connection) -> tuple[User, Language]:
        """Sign in a new connection from its first message, and return the user and their language.

        A page of another version is refused, and reloads itself.
        """
        # The oldest unsigned socket gives way, so that idle sockets can't keep a player out.
        if len(self._unsigned) >= MOST_UNSIGNED:
            oldest = next(iter(self._unsigned))
            del self._unsigned[oldest]
            oldest.abort()
        self._unsigned[connection] = None
        try:
            hello = await connection.receive(SIGN_IN_S)
        finally:
            self._unsigned.pop(connection, None)
        if not isinstance(hello, protocol.HelloRequest):
            raise Closed
        token = hello.token or self._launches.exchange(hello.launch)
        user = self._launches.user_of(token)
        if hello.version != self._version:
            raise Rejected("Outdated", N_("This page is too old. Close it, and open it again."))
        if self._engine.taps.spend(user.id):
            raise Closed
        chat = await self._engine.database.read(lambda tx: tx.find(Chat, telegram_id=user.id))
        chosen_language = chat.chosen_language if chat else None
        say = language(chosen_language or user.language_code)
        reply = protocol.HelloReply(
            hello.id, token, say.code, self._access.has_main_app(), self._access.courier.is_on()
        )
        await connection.send(encode(reply))
        return user, say

    async def _run(self, session: Session, user: User) -> None:
        """Serve a signed-in page until it disconnects.

        If this page gives the user too many open ones, their oldest is closed.
        """
        own = self._sessions_by_user[user.id]
        own.append(session)
        if len(own) > MOST_EACH:
            crowded = Rejected("TooManyPages", N_("The app is open in too many places."))
            self._hub.tasks.start(own.pop(0).end(crowded))
        try:
            await session.run()
        finally:
            with suppress(ValueError):
                own.remove(session)
            if not own and self._sessions_by_user.get(user.id) is own:
                del self._sessions_by_user[user.id]
