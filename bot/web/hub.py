"""Tells each open page of changes, whichever worker made them.

A topic is a kind and an id, such as "game 12". When it changes, its view is read once for all of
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


def topics_of(heard: Iterable[Change]) -> list[str]:
    topics = []
    for change in heard:
        match change:
            case changes.GameStarted(chat_id=chat_id):
                topics.append(f"chat {chat_id}")
            case changes.GameChanged() | changes.ViewersChanged() | changes.ClockStarted():
                topics.append(f"game {change.game_id}")
            case changes.ScoreboardChanged() | changes.EntrantMoved():
                topics.append(f"scoreboard {change.scoreboard_id}")
            case changes.RightsChanged(user_id):
                topics.append(f"user {user_id}")
            case _:
                pass
    return list(dict.fromkeys(topics))


class Hub:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._subscribers: defaultdict[str, set[Subscriber]] = defaultdict(set)
        self._stale: dict[str, set[Subscriber]] = {}  # for each topic that has a task
        self.tasks = Tasks("Updating pages")

    @contextmanager
    def listening(self) -> Iterator[None]:
        database, loop = self._engine.database, asyncio.get_running_loop()
        database.after_commit.append(self._on_commit)
        if database.is_sqlite:
            yield
            return
        channel = Channel(database)
        database.before_commit.append(lambda tx: channel.send(tx, topics_of(tx.changes)))
        with channel.listening(lambda topics: loop.call_soon_threadsafe(self._touch_all, topics)):
            yield

    def subscribe(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers[topic].add(subscriber)
        if topic.split()[0] in VIEWS:
            self.resend(topic, subscriber)

    def resend(self, topic: str, subscriber: Subscriber) -> None:
        """Nothing is sent to one that has not subscribed."""
        self._refresh(topic, {subscriber})

    def unsubscribe(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers[topic].discard(subscriber)
        if not self._subscribers[topic]:
            del self._subscribers[topic]

    def touch(self, topic: str, but: Subscriber | None = None) -> None:
        subscribers = self._subscribers.get(topic, set()) - {but}
        if topic.startswith("user"):
            for subscriber in subscribers:
                subscriber.check_rights()
        elif subscribers:
            self._refresh(topic, subscribers)

    def _on_commit(self, heard: list[Change]) -> None:
        # The session that made a private slide announces it, to every page but its own.
        self._touch_all(
            topics_of(each for each in heard if not isinstance(each, changes.SlidInApp))
        )

    def _touch_all(self, topics: list[str] | None) -> None:
        for topic in list(self._subscribers) if topics is None else topics:
            self.touch(topic)

    def _refresh(self, topic: str, subscribers: set[Subscriber]) -> None:
        if topic not in self._stale:
            self._stale[topic] = set()
            self.tasks.start(self._serve(topic))
        self._stale[topic] |= subscribers

    async def _serve(self, topic: str) -> None:
        try:
            while waiting := list(self._stale[topic] & self._subscribers.get(topic, set())):
                self._stale[topic] = set()
                try:
                    await self._show(topic, waiting)
                except StorageError as error:
                    logs.report("Updating pages", error)
                    self._stale[topic].update(waiting)
                    await sleep(SECOND)
                if topic.startswith("scoreboard"):
                    await sleep(TABLE_GAP)
        finally:
            del self._stale[topic]

    async def _show(self, topic: str, waiting: list[Subscriber]) -> None:
        (kind, subject), readers = topic.split(), [each.reader for each in waiting]

        def read(tx: Transaction) -> list[bytes]:
            shown = VIEWS[kind](self._engine.context(tx), int(subject), readers)
            return list(map(msgspec.json.encode, shown))

        for subscriber, message in zip(
            waiting, await self._engine.database.read(read), strict=True
        ):
            if subscriber in self._subscribers.get(topic, ()):
                subscriber.show(kind, message)
