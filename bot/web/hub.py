"""The code that sends updates to open Mini App pages, whichever worker made the change.

A page subscribes to feeds, such as a game or a scoreboard. When a feed changes, its view is read
once for all of its subscribers. Changes that come during that reading share the next one.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

import msgspec

from bot.base import logs
from bot.base.clock import SECOND, sleep
from bot.base.tasks import Tasks
from bot.engine.engine import Engine
from bot.play import changes
from bot.play.act import Context
from bot.web import feeds, race_views, views
from bot.web.feeds import Feed, FeedKind
from bot.web.readers import Reader
from bot.web.view_types import View
from storage.database import StorageError
from storage.notifications import Channel
from storage.transaction import Change, Transaction

# At least this long passes between two readings of one table of rivals.
TABLE_GAP = SECOND // 2
# These build the views of each kind of feed. Each takes the feed's id, and returns one view for
# each reader, in order.
FEED_VIEWS: dict[FeedKind, Callable[[Context, int, list[Reader]], Sequence[View]]] = {
    "game": views.game,
    "scoreboard": race_views.rivals,
    "chat": views.next_game,
    "player": race_views.call,
}


class Subscriber(Protocol):
    """An open Mini App page that can be sent updates, such as those of a game or a scoreboard."""

    @property
    def reader(self) -> Reader:
        """Return the details needed to tailor updates to one player, such as their language."""

    def show(self, kind: FeedKind, message: bytes) -> None:
        """Queue a JSON state update to be sent to the page, and return without waiting."""

    def check_rights(self) -> None:
        """Check in the background that the player is still allowed to see what the page shows."""


# This is the page whose request the running task is answering, if `Hub.sparing` has named one.
_spared: ContextVar[Subscriber | None] = ContextVar("spared", default=None)


class Hub:
    """One worker's record of the games, scoreboards and chats that each open page watches.

    It sends each page the new state of whatever it watches, when that changes.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._subscribers: defaultdict[Feed, set[Subscriber]] = defaultdict(set)
        # These subscribers need a new view. A feed stays listed while a task is sending its view.
        self._stale: dict[Feed, set[Subscriber]] = {}
        self.tasks = Tasks("Updating pages")

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Listen for database commits while the `with` block runs, so that open pages are updated.

        On PostgreSQL, that includes the commits of other workers.
        """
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

    @contextmanager
    def sparing(self, subscriber: Subscriber | None) -> Iterator[None]:
        """Keep one page from being sent the private slides that a `with` block commits.

        This is for the page that made the slides, which has shown them already. Every other page is
        sent them, even if the commit comes after the block has given up waiting for it.
        """
        token = _spared.set(subscriber)
        try:
            yield
        finally:
            _spared.reset(token)

    def subscribe(self, feed: Feed, subscriber: Subscriber) -> None:
        """Subscribe a page to updates of something, such as a game, and send it the current state.

        A feed of the kind "user" or "races" has no state to send.
        """
        self._subscribers[feed].add(subscriber)
        if feed.kind in FEED_VIEWS:
            self.resend(feed, subscriber)

    def resend(self, feed: Feed, subscriber: Subscriber) -> None:
        """Send one page the current state of something that it subscribes to, such as a game.

        Nothing is sent if the page does not subscribe to `feed`.
        """
        self._refresh(feed, {subscriber})

    def unsubscribe(self, feed: Feed, subscriber: Subscriber) -> None:
        self._subscribers[feed].discard(subscriber)
        if not self._subscribers[feed]:
            del self._subscribers[feed]

    def _announce(self, feed: Feed, but: Subscriber | None = None) -> None:
        """Tell the pages that subscribe to something, such as a game, that it has changed.

        Only this worker's pages are told, and the page in `but` is left out.
        """
        subscribers = self._subscribers.get(feed, set()) - {but}
        if feed.kind == "user":
            for subscriber in subscribers:
                subscriber.check_rights()
        elif feed.kind == "races":
            for subscriber in subscribers:
                self.resend(Feed("player", subscriber.reader.player_id), subscriber)
        elif subscribers:
            self._refresh(feed, subscribers)

    def _on_commit(self, committed: list[Change]) -> None:
        """Update the open pages that are affected by a commit that this worker has made."""
        others = feeds.affected_by(
            each for each in committed if not isinstance(each, changes.SlidInApp)
        )
        for feed in feeds.affected_by(committed):
            self._announce(feed, but=None if feed in others else _spared.get())

    def _on_notified(self, names: list[str] | None) -> None:
        """Update the open pages that are affected by changes that another worker has reported.

        None means that notifications may have been missed, so every feed is announced.
        """
        if names is None:
            for subscribed in list(self._subscribers):
                self._announce(subscribed)
            return
        for name in names:
            if feed := feeds.parse(name):
                self._announce(feed)

    def _refresh(self, feed: Feed, subscribers: set[Subscriber]) -> None:
        """Send the given pages the latest state of what they subscribe to, in a background task."""
        if feed not in self._stale:
            self._stale[feed] = set()
            self.tasks.start(self._serve(feed))
        self._stale[feed] |= subscribers

    async def _serve(self, feed: Feed) -> None:
        """Keep sending the latest state of something, such as a game, until no page is out of date.

        A fault of the database is retried.
        """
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
        """Read the current state of something, such as a game, and send it to each waiting page.

        One transaction serves all the pages.
        """
        readers = [subscriber.reader for subscriber in waiting]

        def read(tx: Transaction) -> list[bytes]:
            built = FEED_VIEWS[feed.kind](self._engine.context(tx), feed.id, readers)
            return [msgspec.json.encode(view) for view in built]

        messages = await self._engine.database.read(read)
        for subscriber, message in zip(waiting, messages, strict=True):
            # The page may have gone to another screen during the reading.
            if subscriber in self._subscribers.get(feed, ()):
                subscriber.show(feed.kind, message)
