"""Lets the workers that share a PostgreSQL database tell each other of commits, using NOTIFY."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import sqlalchemy as sa

from storage.database import Database
from storage.transaction import Transaction

POLL_S = 0.5
# One notification carries at most this many feeds, since its payload is limited to 8,000 bytes.
FEEDS_AT_ONCE = 200
_NOTIFY = sa.text("SELECT pg_notify('slidebot', :payload)")


class Channel:
    """A PostgreSQL notification channel, on which workers tell each other what has changed.

    What has changed is named by a feed, which is a short text with no comma. A worker does
    not hear the feeds that it sent itself.
    """

    def __init__(self, database: Database) -> None:
        self._database, self._origin = database, secrets.token_hex(4)

    def send(self, tx: Transaction, feeds: list[str]) -> None:
        """Notify the other workers of what has changed, as soon as `tx` commits.

        Each item of `feeds` names one thing that has changed, such as a game.
        """
        for start in range(0, len(feeds), FEEDS_AT_ONCE):
            payload = ",".join([self._origin, *feeds[start : start + FEEDS_AT_ONCE]])
            tx.connection.execute(_NOTIFY, {"payload": payload})

    @contextmanager
    def listening(self, hear: Callable[[list[str] | None], object]) -> Iterator[None]:
        """Pass each notification from another worker to `hear`, for the length of a `with` block.

        `hear` is called from a background thread. It is given None each time the connection is
        made, since feeds may have been missed until then.
        """
        stopped = Event()

        def keep_listening() -> None:
            while not stopped.is_set():
                # An outage is reported by everything else that uses the database.
                with suppress(Exception):
                    self._listen(hear, stopped)
                stopped.wait(POLL_S)

        Thread(target=keep_listening, name="listener", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _listen(self, hear: Callable[[list[str] | None], object], stopped: Event) -> None:
        """Open one database connection, and call the function `hear` with each notification on it.

        This ends when the connection fails, or when the event `stopped` is set.
        """
        pooled = self._database.engine.raw_connection()
        try:
            connection = pooled.driver_connection
            assert connection is not None
            pooled.detach()
            connection.autocommit = True
            connection.execute("LISTEN slidebot")
            hear(None)
            while not stopped.is_set():
                for notification in connection.notifies(timeout=POLL_S):
                    origin, *feeds = notification.payload.split(",")
                    if origin != self._origin:
                        hear(feeds)
        finally:
            # Closing the connection would try to roll back, though it may be dead.
            pooled.invalidate()
