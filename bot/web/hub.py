"""Tells each open page of changes, whichever worker made them.

A feed is a kind and an id, such as "game 12". When it changes, its view is read once for all of
its subscribers. Changes that come meanwhile share the next reading.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

import msgspec

from bot.base import logs
from bot.base.clock import SECOND, sleep
from bot.base.tasks import Tasks
from bot.engine.engine import Engine
from bot.play import changes
from bot.web.views import VIEWS, Reader
from storage.database import StorageError
from storage.notifications import Channel
from storage.transaction import Change, Transaction

TABLE_GAP = SECOND // 2  # between two readings of a table of rivals


class Subscriber(Protocol):
    @property
    def reader(self) -> Reader: ...

    def show(self, kind: str, message: bytes) -> None: ...

    def check_rights(self) -> None: ...


def feeds_of(heard: Iterable[Change]) -> list[str]:
    feeds = []
    for change in heard:
        match change:
            case changes.GameStarted(chat_id=chat_id):
                feeds.append(f"chat {chat_id}")
            case changes.GameChanged() | changes.ViewersChanged() | changes.ClockStarted():
                feeds.append(f"game {change.game_id}")
            case changes.ScoreboardChanged() | changes.EntrantMoved():
                feeds.append(f"scoreboard {change.scoreboard_id}")
            case changes.RightsChanged(user_id):
                feeds.append(f"user {user_id}")
            case _:
                pass
    return list(dict.fromkeys(feeds))


class Hub:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._subscribers: defaultdict[str, set[Subscriber]] = defaultdict(set)
        self._stale: dict[str, set[Subscriber]] = {}  # for each feed that has a task
        self.tasks = Tasks("Updating pages")

    @contextmanager
    def listening(self) -> Iterator[None]:
        database, loop = self._engine.database, asyncio.get_running_loop()
        database.after_commit.append(self._on_commit)
        if database.is_sqlite:
            yield
            return
        channel = Channel(database)
        database.before_commit.append(lambda tx: channel.send(tx, feeds_of(tx.changes)))
        with channel.listening(lambda feeds: loop.call_soon_threadsafe(self._touch_all, feeds)):
            yield

    def subscribe(self, feed: str, subscriber: Subscriber) -> None:
        self._subscribers[feed].add(subscriber)
        if feed.split()[0] in VIEWS:
            self.resend(feed, subscriber)

    def resend(self, feed: str, subscriber: Subscriber) -> None:
        """Nothing is sent to one that has not subscribed."""
        self._refresh(feed, {subscriber})

    def unsubscribe(self, feed: str, subscriber: Subscriber) -> None:
        self._subscribers[feed].discard(subscriber)
        if not self._subscribers[feed]:
            del self._subscribers[feed]

    def touch(self, feed: str, but: Subscriber | None = None) -> None:
        subscribers = self._subscribers.get(feed, set()) - {but}
        if feed.startswith("user"):
            for subscriber in subscribers:
                subscriber.check_rights()
        elif subscribers:
            self._refresh(feed, subscribers)

    def _on_commit(self, heard: list[Change]) -> None:
        # The session that made a private slide announces it, to every page but its own.
        self._touch_all(feeds_of(each for each in heard if not isinstance(each, changes.SlidInApp)))

    def _touch_all(self, feeds: list[str] | None) -> None:
        for feed in list(self._subscribers) if feeds is None else feeds:
            self.touch(feed)

    def _refresh(self, feed: str, subscribers: set[Subscriber]) -> None:
        if feed not in self._stale:
            self._stale[feed] = set()
            self.tasks.start(self._serve(feed))
        self._stale[feed] |= subscribers

    async def _serve(self, feed: str) -> None:
        try:
            while waiting := list(self._stale[feed] & self._subscribers.get(feed, set())):
                self._stale[feed] = set()
                try:
                    await self._show(feed, waiting)
                except StorageError as error:
                    logs.report("Updating pages", error)
                    self._stale[feed].update(waiting)
                    await sleep(SECOND)
                if feed.startswith("scoreboard"):
                    await sleep(TABLE_GAP)
        finally:
            del self._stale[feed]

    async def _show(self, feed: str, waiting: list[Subscriber]) -> None:
        (kind, subject), readers = feed.split(), [each.reader for each in waiting]

        def read(tx: Transaction) -> list[bytes]:
            shown = VIEWS[kind](self._engine.context(tx), int(subject), readers)
            return list(map(msgspec.json.encode, shown))

        for subscriber, message in zip(
            waiting, await self._engine.database.read(read), strict=True
        ):
            if subscriber in self._subscribers.get(feed, ()):
                subscriber.show(kind, message)
