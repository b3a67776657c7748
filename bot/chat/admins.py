"""Who runs a group. Telegram is asked only when it matters, and the answer is kept for a minute."""

from functools import partial
from threading import Lock

from cachetools import TTLCache
from telegram.error import TelegramError

from bot import logs
from bot.chat.api import Api
from bot.clock import MINUTE, Clock
from bot.play.act import NotReady
from bot.play.refusals import AdminsUnknown

PATIENCE_S = 2


class Admins:
    def __init__(self, api: Api, clock: Clock) -> None:
        self._api = api
        self._known: TTLCache[int, frozenset[int]] = TTLCache(10_000, MINUTE, clock)
        # Remembered briefly, so that a run of presses doesn't wait for Telegram one by one.
        self._failed: TTLCache[int, bool] = TTLCache(10_000, MINUTE / 12, clock)
        self._lock = Lock()

    def includes(self, chat_id: int, user_id: int) -> bool:
        with self._lock:
            if (admins := self._known.get(chat_id)) is not None:
                return user_id in admins
            if chat_id in self._failed:
                raise AdminsUnknown
        raise NotReady(partial(self._fetch, chat_id))

    async def _fetch(self, chat_id: int) -> None:
        try:
            members = await self._api.get_chat_administrators(chat_id, read_timeout=PATIENCE_S)
        except TelegramError as error:
            logs.report("Looking up admins", error)
            with self._lock:
                self._failed[chat_id] = True
        else:
            with self._lock:
                self._known[chat_id] = frozenset(member.user.id for member in members)
