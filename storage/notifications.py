"""How workers on one PostgreSQL hear of each other's commits: LISTEN and NOTIFY."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import sqlalchemy as sa

from storage.database import Database
from storage.transaction import Transaction

POLL_S = 0.5
TOPICS_AT_ONCE = 200  # a notification holds 8,000 bytes
_NOTIFY = sa.text("SELECT pg_notify('slidebot', :payload)")


class Channel:
    """A topic is a short text with no comma. A worker does not hear its own."""

    def __init__(self, database: Database) -> None:
        self._database, self._origin = database, secrets.token_hex(4)

    def send(self, tx: Transaction, topics: list[str]) -> None:
        """They are delivered when `tx` commits."""
        for start in range(0, len(topics), TOPICS_AT_ONCE):
            payload = ",".join([self._origin, *topics[start : start + TOPICS_AT_ONCE]])
            tx.connection.execute(_NOTIFY, {"payload": payload})

    @contextmanager
    def listening(self, hear: Callable[[list[str] | None], object]) -> Iterator[None]:
        """`hear` is called from a thread; with None, whenever some may have been missed."""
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
                    origin, *topics = notification.payload.split(",")
                    if origin != self._origin:
                        hear(topics)
        finally:
            pooled.invalidate()  # closing would try to roll back on a dead connection
