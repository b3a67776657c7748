"""Tells each open page of changes, whichever worker made them.

When a feed changes, its view is read once for all of its subscribers. Changes that come during
that reading share the next one.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import msgspec

from bot.base import logs
from bot.base.clock import SECOND, sleep
from bot.base.tasks import Tasks
from bot.engine.engine import Engine
from bot.play import changes
from bot.web import feeds
from bot.web.feeds import Feed, FeedKind
from bot.web.views import FEED_VIEWS, Reader
from storage.database import StorageError
from storage.notifications import Channel
from storage.transaction import Change, Transaction

# At least this long passes between two readings of one table of rivals.
TABLE_GAP = SECOND // 2


class Subscriber(Protocol):
    """An open page that can subscribe to feeds, and be sent their views."""

    @property
    def reader(self) -> Reader:
        """Return the language, player and forum topic for which the page's views are made."""

    def show(self, kind: FeedKind, message: bytes) -> None:
        """Send the page an encoded view from a feed of this kind, without waiting."""

    def check_rights(self) -> None:
        """Start checking that the page's player may still see its screen."""


class Hub:
    """One worker's register of subscriptions, which sends pages a feed's view when it changes."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._subscribers: defaultdict[Feed, set[Subscriber]] = defaultdict(set)
        # These subscribers are owed a new view. A feed is listed for as long as a task serves it.
        self._stale: dict[Feed, set[Subscriber]] = {}
        self.tasks = Tasks("Updating pages")

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Listen for this worker's commits, and on PostgreSQL for those of other workers too."""
        database, loop = self._engine.database, asyncio.get_running_loop()
        database.after_commit.append(self._on_commit)
        if database.is_sqlite:
            yield
            return
        channel = Channel(database)

        def notify_workers(tx: Transaction) -> None:
            channel.send(tx, [feeds.write(feed) for feed in feeds.affected_by(tx.changes)])

        database.before_commit.append(notify_workers)
        with channel.listening(lambda names: loop.call_soon_threadsafe(self._on_notified, names)):
            yield

    def subscribe(self, feed: Feed, subscriber: Subscriber) -> None:
        """Add a subscriber to a feed, and send it the feed's current view if the feed has one."""
        self._subscribers[feed].add(subscriber)
        if feed.kind in FEED_VIEWS:
            self.resend(feed, subscriber)

    def resend(self, feed: Feed, subscriber: Subscriber) -> None:
        """Send a feed's current view to one subscriber, provided that it subscribes to the feed."""
        self._refresh(feed, {subscriber})

    def unsubscribe(self, feed: Feed, subscriber: Subscriber) -> None:
        self._subscribers[feed].discard(subscriber)
        if not self._subscribers[feed]:
            del self._subscribers[feed]

    def announce(self, feed: Feed, but: Subscriber | None = None) -> None:
        """Tell a feed's subscribers on this worker, except the one in `but`, of a change."""
        subscribers = self._subscribers.get(feed, set()) - {but}
        if feed.kind == "user":
            for subscriber in subscribers:
                subscriber.check_rights()
        elif subscribers:
            self._refresh(feed, subscribers)

    def _on_commit(self, committed: list[Change]) -> None:
        """Announce the feeds that one of this worker's commits has changed.

        A private slide in the app is left to the session that made it, which knows whether its own
        page needs to be told.
        """
        changed = [each for each in committed if not isinstance(each, changes.SlidInApp)]
        for feed in feeds.affected_by(changed):
            self.announce(feed)

    def _on_notified(self, names: list[str] | None) -> None:
        """Announce the feeds that another worker has changed.

        None means that notifications may have been missed, so every feed is announced.
        """
        if names is None:
            for subscribed in list(self._subscribers):
                self.announce(subscribed)
            return
        for name in names:
            if feed := feeds.parse(name):
                self.announce(feed)

    def _refresh(self, feed: Feed, subscribers: set[Subscriber]) -> None:
        """Have a feed's latest view sent to some of its subscribers, by a background task."""
        if feed not in self._stale:
            self._stale[feed] = set()
            self.tasks.start(self._serve(feed))
        self._stale[feed] |= subscribers

    async def _serve(self, feed: Feed) -> None:
        """Send a feed's view to those who await it until none does, retrying database faults."""
        try:
            while waiting := list(self._stale[feed] & self._subscribers.get(feed, set())):
                self._stale[feed] = set()
                try:
                    await self._show(feed, waiting)
                except StorageError as error:
                    logs.report("Updating pages", error)
                    self._stale[feed].update(waiting)
                    await sleep(SECOND)
                if feed.kind == "scoreboard":
                    await sleep(TABLE_GAP)
        finally:
            del self._stale[feed]

    async def _show(self, feed: Feed, waiting: list[Subscriber]) -> None:
        """Read a feed's view in one transaction, and send it to each waiting subscriber."""
        readers = [subscriber.reader for subscriber in waiting]

        def read(tx: Transaction) -> list[bytes]:
            views = FEED_VIEWS[feed.kind](self._engine.context(tx), feed.id, readers)
            return [msgspec.json.encode(view) for view in views]

        messages = await self._engine.database.read(read)
        for subscriber, message in zip(waiting, messages, strict=True):
            # The page may have gone to another screen during the reading.
            if subscriber in self._subscribers.get(feed, ()):
                subscriber.show(feed.kind, message)
