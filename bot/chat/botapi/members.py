"""Who runs a group, and who is in it. Telegram is asked only when it matters."""

from functools import partial
from threading import Lock

from cachetools import LRUCache, TTLCache
from telegram import ChatMember, ChatMemberRestricted
from telegram.error import RetryAfter, TelegramError

from bot.base import logs
from bot.base.clock import MINUTE, SECOND, Clock
from bot.chat.botapi.client import Api, flood_wait
from bot.play.act import NotReady
from bot.play.changes import RightsChanged
from bot.play.refusals import AdminsUnknown
from storage.schema import Chat
from storage.transaction import Change

TIMEOUT_S = 2
# After a failure, so that a run of presses doesn't wait for Telegram one by one.
RETRY_AFTER = 5 * SECOND


class Members:
    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock = api, clock
        self._known: TTLCache[int, frozenset[int]] = TTLCache(10_000, MINUTE, clock)
        # Of those who are not on the list, which can leave out anonymous admins.
        self._unlisted: TTLCache[tuple[int, int], bool] = TTLCache(100_000, MINUTE, clock)
        # What Telegram last said of each person's groups, and until when that is relied on.
        self._presence: LRUCache[int, dict[int, tuple[bool | None, int]]] = LRUCache(100_000)
        self._retry_at: LRUCache[int, int] = LRUCache(10_000)
        self._lock = Lock()

    def is_admin(self, chat_id: int, user_id: int) -> bool:
        """For use inside a transaction. The list is kept for a minute."""
        with self._lock:
            if (admins := self._known.get(chat_id)) is not None:
                if (found := user_id in admins or self._unlisted.get((chat_id, user_id))) is None:
                    raise NotReady(partial(self._fetch_unlisted, chat_id, user_id))
                return found
            if self._clock() < self._retry_at.get(chat_id, 0):
                raise AdminsUnknown
        raise NotReady(partial(self._fetch, chat_id))

    def is_in(self, group: Chat, user_id: int) -> bool | None:
        """Like `is_member`, for use inside a transaction."""
        with self._lock:
            is_member, until = self._presence.get(user_id, {}).get(group.id, (None, 0))
        if self._clock() >= until:
            raise NotReady(partial(self._fetch_presence, group, user_id))
        return is_member

    def on_commit(self, changes: list[Change]) -> None:
        """Forget what Telegram said of someone who has since left a group."""
        for change in changes:
            if isinstance(change, RightsChanged):
                with self._lock:
                    self._presence.pop(change.user_id, None)

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        """None if Telegram won't say, as it need not to a bot that is no admin."""
        member = await self._member(chat_id, user_id)
        return is_present(member) if member else None

    async def _member(self, chat_id: int, user_id: int) -> ChatMember | None:
        try:
            return await self._api.get_chat_member(chat_id, user_id, read_timeout=TIMEOUT_S)
        except TelegramError:
            return None

    async def _fetch_presence(self, group: Chat, user_id: int) -> None:
        member = await self._member(group.telegram_id, user_id)
        # Whoever comments under a channel's post plays in its group without joining it.
        may_comment = member and group.has_comments and member.status == ChatMember.LEFT
        is_member = is_present(member) if member and not may_comment else None
        # A no is kept only briefly, since they may join at any moment.
        until = self._clock() + (RETRY_AFTER if is_member is False else MINUTE)
        with self._lock:
            self._presence.setdefault(user_id, {})[group.id] = is_member, until

    async def _fetch_unlisted(self, chat_id: int, user_id: int) -> None:
        member = await self._member(chat_id, user_id)
        with self._lock:
            is_admin = member and member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR)
            self._unlisted[chat_id, user_id] = bool(is_admin)

    async def _fetch(self, chat_id: int) -> None:
        try:
            members = await self._api.get_chat_administrators(chat_id, read_timeout=TIMEOUT_S)
        except TelegramError as error:
            logs.report("Looking up admins", error)
            rest = flood_wait(error) if isinstance(error, RetryAfter) else RETRY_AFTER
            with self._lock:
                self._retry_at[chat_id] = self._clock() + rest
        else:
            with self._lock:
                self._known[chat_id] = frozenset(member.user.id for member in members)


def is_present(member: ChatMember) -> bool:
    if isinstance(member, ChatMemberRestricted):
        return member.is_member
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED)
