"""The code that sends updates to open Mini App pages, whichever worker made the change.

A page subscribes to feeds, such as a game or a scoreboard. When a feed changes, its view is read
once for all of its subscribers. Changes that come during that reading share the next one.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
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
# One database read builds views for at most this many pages, so that it can't hold the database for
# long. If a feed has more subscribers, they are served in batches, at the same cost per second.
READ_FOR = 250
# When many feeds change together, they are read this many at a time, STEP_GAP apart.
FEEDS_IN_A_STEP = 5
STEP_GAP = SECOND // 20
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

    async def show(self, kind: FeedKind, message: bytes) -> None:
        """Send the page a JSON state update, without ever waiting for a page that is slow."""

    def check_rights(self) -> None:
        """Check in the background that the player is still allowed to see what the page shows."""


@dataclass
class _Stale:
    """The pages that need a new view of one feed."""

    pages: set[Subscriber] = field(default_factory=set)
    # Whether every subscriber needs a new view. Adding them all to `pages` at each change is slow.
    are_all: bool = False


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
        self._stale: dict[Feed, _Stale] = {}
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
        """Don't send `subscriber` an update for the private slides that a `with` block commits.

        The subscriber is the page that made the slides, so it already shows them. Every other page
        gets the update, even if the commit comes after the block has stopped waiting for it.
        """
        token = _spared.set(subscriber)
        try:
            yield
        finally:
            _spared.reset(token)

    def subscribe(self, feed: Feed, subscriber: Subscriber) -> None:
        """Subscribe a page to updates of something, such as a game, and send it the current state.

        A feed of the kind "user", "races" or "deal" has no state to send.
        """
        self._subscribers[feed].add(subscriber)
        if feed.kind in FEED_VIEWS:
            self.resend(feed, subscriber)

    def resend(self, feed: Feed, subscriber: Subscriber) -> None:
        """Send one page the current state of something that it subscribes to, such as a game.

        Nothing is sent if the page does not subscribe to `feed`.
        """
        self._refresh(feed).pages.add(subscriber)

    def unsubscribe(self, feed: Feed, subscriber: Subscriber) -> None:
        self._subscribers[feed].discard(subscriber)
        if not self._subscribers[feed]:
            del self._subscribers[feed]

    def _announce(self, feed: Feed, but: Subscriber | None = None) -> None:
        """Tell the pages that subscribe to something, such as a game, that it has changed.

        Only this worker's pages are told, and the page in `but` is left out.
        """
        if not (subscribers := self._subscribers.get(feed)):
            return
        if feed.kind == "user":
            for subscriber in subscribers:
                subscriber.check_rights()
        elif feed.kind == "races":
            self._renew([Feed("player", each.reader.player_id) for each in subscribers])
        elif feed.kind == "deal":
            self._renew([Feed("game", each.reader.game_id) for each in subscribers])
        elif but not in subscribers:
            self._refresh(feed).are_all = True
        elif others := subscribers - {but}:
            self._refresh(feed).pages |= others

    def _renew(self, changed: list[Feed]) -> None:
        """Announce feeds that have changed together, a few at a time.

        Each feed needs its own database read, and thousands at once would hold up everyone's moves.
        """

        async def announce_in_steps() -> None:
            for count, feed in enumerate(dict.fromkeys(changed), 1):
                self._announce(feed)
                if count % FEEDS_IN_A_STEP == 0:
                    await sleep(STEP_GAP)

        self.tasks.start(announce_in_steps())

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
            self._renew(list(self._subscribers))
            return
        for name in names:
            if feed := feeds.parse(name):
                self._announce(feed)

    def _refresh(self, feed: Feed) -> _Stale:
        """Return the record of which pages need a feed's state, and ensure a task sends it."""
        if feed not in self._stale:
            self._stale[feed] = _Stale()
            self.tasks.start(self._serve(feed))
        return self._stale[feed]

    async def _serve(self, feed: Feed) -> None:
        """Keep sending the latest state of something, such as a game, until no page is out of date.

        A fault of the database is retried.
        """
        stale = self._stale[feed]
        # These pages have not been sent a view since the last change that affected all pages.
        in_line: list[Subscriber] = []
        try:
            while in_line or stale.pages or stale.are_all:
                subscribers = self._subscribers.get(feed, set())
                if stale.are_all and not in_line:
                    in_line, stale.are_all = list(subscribers), False
                # A page that has just subscribed has nothing to show, and so goes first.
                in_line = list(dict.fromkeys([*stale.pages, *in_line]))
                stale.pages = set()
                waiting = [page for page in in_line[:READ_FOR] if page in subscribers]
                del in_line[:READ_FOR]
                if not waiting:
                    continue
                try:
                    await self._show(feed, waiting)
                except StorageError as error:
                    logs.report("Updating pages", error)
                    stale.pages.update(waiting)
                    await sleep(SECOND)
                if feed.kind == "scoreboard":
                    await sleep(TABLE_GAP)
        finally:
            del self._stale[feed]

    async def _show(self, feed: Feed, waiting: list[Subscriber]) -> None:
        """Read the current state of something, such as a game, and send it to each waiting page.

        One transaction serves all the pages, and a view that they share is encoded once.
        """
        readers = [subscriber.reader for subscriber in waiting]

        def read(tx: Transaction) -> list[bytes]:
            built = FEED_VIEWS[feed.kind](self._engine.context(tx), feed.id, readers)
            distinct = {id(view): view for view in built}
            encoded = {key: msgspec.json.encode(view) for key, view in distinct.items()}
            return [encoded[id(view)] for view in built]

        # The read gets the same priority as a tap in a chat only if it is for a game that several
        # pages are waiting for. Any other read is bulk work.
        is_urgent = feed.kind == "game" and len(waiting) > 1
        messages = await self._engine.database.read(read, is_bulk=not is_urgent)
        for subscriber, message in zip(waiting, messages, strict=True):
            # The page may have gone to another screen during the database read.
            if subscriber in self._subscribers.get(feed, ()):
                await subscriber.show(feed.kind, message)
