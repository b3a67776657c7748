"""The stand-in's delivery of updates: its webhook, and the quirks of Telegram's update queue."""

import asyncio
import itertools
from dataclasses import dataclass

import aiohttp
from yarl import URL

from bot.demo.model import ApiError, Update, present
from bot.demo.updates import UpdateQueue

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class StrictQueue(UpdateQueue):
    """An update queue that can deliver an update twice, and slows a bot that polls in a loop."""

    def __init__(self, clock):
        super().__init__(clock)
        self.latest = None
        # This holds how often each repeated update had been delivered when it was repeated.
        self._repeats = {}
        self._last_poll = (None, 0)

    def push(self, kind, body):
        update = super().push(kind, body)
        self.latest = update or self.latest
        return update

    def repeat(self, update):
        """Put an update back at the front of the queue, to be delivered once more."""
        self._repeats[update] = update.deliveries
        self.pending.insert(0, update)
        self.changed.fire()

    def confirm(self, offset):
        """Drop the updates before `offset`, except for repeats that are still to be delivered."""
        self._repeats = {u: count for u, count in self._repeats.items() if u.deliveries == count}
        super().confirm(offset)
        self.pending[:0] = [update for update in self._repeats if update not in self.pending]

    async def poll(self, offset, limit, seconds):
        """Return the waiting updates, as getUpdates does.

        A poll that repeats the last offset within 3 seconds waits at least that long if there are
        none. Within half a second, it also gets only one update.
        """
        (last_offset, last_at), now = self._last_poll, self.clock()
        self._last_poll = (offset, now)
        if offset == last_offset and now - last_at < 3000:
            seconds = max(seconds, 3)
            limit = 1 if now - last_at < 500 else limit
        return await super().poll(offset, limit, seconds)


@dataclass(frozen=True)
class Delivery:
    """The record of one attempt to post an update to the webhook."""

    at: int
    url: str
    update: Update
    # The HTTP status is None if there was no answer.
    status: int | None


class Webhook:
    """The sender of updates to the bot's webhook, which posts only to the loopback interface.

    If `urls` is set, the posts go to each of those in turn, in place of the URL that the bot has
    set.
    """

    def __init__(self, queue, make_call):
        self.url = self.secret = ""
        self.urls = []
        self.deliveries = []
        self.online = asyncio.Event()
        self.online.set()
        self._queue, self._make_call = queue, make_call
        self._turns = itertools.count()
        self._last_error = {}
        self._task = None

    async def start(self, url, secret, max_connections):
        self.url, self.secret = url, secret
        self._queue.end_poll(ApiError(409, "Conflict: terminated by setWebhook request"))
        self._task = self._task or asyncio.create_task(self._run(max_connections))

    async def stop(self):
        task, self._task, self.url = self._task, None, ""
        if task:
            task.cancel()
            await asyncio.wait([task])

    def info(self):
        allowed = self._queue.allowed
        return {"url": self.url, **present(allowed_updates=allowed), **self._last_error}

    async def _run(self, max_connections):
        """Deliver updates until cancelled: one at a time in each lane, with lanes in parallel."""
        busy = set()

        def next_in_each_lane():
            heads = {_lane(update): update for update in reversed(self._queue.pending)}
            return [update for lane, update in heads.items() if lane not in busy]

        async def deliver(update):
            await self._deliver(session, update)
            if update in self._queue.pending:
                self._queue.pending.remove(update)
            busy.remove(_lane(update))
            self._queue.changed.fire()

        connector = aiohttp.TCPConnector(limit=max_connections)
        session = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(60))
        async with session, asyncio.TaskGroup() as tasks:
            while await self._queue.changed.until(next_in_each_lane, None):
                for update in sorted(next_in_each_lane(), key=lambda update: update.id):
                    busy.add(_lane(update))
                    tasks.create_task(deliver(update))

    async def _deliver(self, session, update):
        """Post an update until the bot accepts it or it expires, with growing pauses."""
        pauses = itertools.chain([0, 2, 4, 8, 16, 32], itertools.repeat(60))
        while await self.online.wait() and not self._queue.has_expired(update):
            urls = self.urls or [self.url]
            url = urls[next(self._turns) % len(urls)]
            status, retry_after = await self._post(session, url, update)
            self.deliveries.append(Delivery(self._queue.clock(), url, update, status))
            if status and 200 <= status < 300:
                return
            problem = (
                f"Wrong response from the webhook: {status}" if status else "Connection failed"
            )
            now = self._queue.clock() // 1000
            self._last_error = {"last_error_date": now, "last_error_message": problem}
            await asyncio.sleep(min(retry_after, 3600) or next(pauses))

    async def _post(self, session, url, update):
        """Post an update once, and return the status and the seconds of any Retry-After.

        The status is None if there was no answer.
        """
        if URL(url).host not in LOOPBACK:
            return None, 0
        headers = {"X-Telegram-Bot-Api-Secret-Token": self.secret} if self.secret else {}
        update.deliveries += 1
        try:
            request = session.post(
                url, json=update.to_json(), headers=headers, allow_redirects=False
            )
            async with request as response:
                await response.read()
                if response.ok and response.content_type == "application/json":
                    await self._make_call(session, await response.json())
                return response.status, int(response.headers.get("Retry-After", 0))
        except (aiohttp.ClientError, TimeoutError):
            return None, 0


def _lane(update):
    """Return the key of the updates that must be delivered in order with this one.

    Telegram keeps the order only among one chat's messages, or among one user's other updates.
    """
    owner = update.body.get("chat") or update.body["from"]
    return update.kind.removeprefix("edited_"), owner["id"]
