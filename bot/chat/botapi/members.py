"""Look-ups of who is an admin or a member of a group."""

import asyncio
from contextlib import suppress
from functools import partial
from itertools import compress
from threading import Lock

from cachetools import LRUCache, TTLCache
from telegram import ChatMember, ChatMemberRestricted
from telegram.error import RetryAfter, TelegramError

from bot.base import logs
from bot.base.clock import MINUTE, SECOND, Clock
from bot.chat.botapi.client import Api, flood_wait
from bot.engine.budgets import Budget
from bot.play.act import NotReady
from bot.play.changes import RightsChanged
from bot.play.refusals import AdminsUnknown
from storage.schema import Chat
from storage.transaction import Change

TIMEOUT_S = 2
# A failure to get a group's admins is cached this long, so that a run of presses doesn't wait for
# Telegram one by one. So is an answer that someone is not in a group.
RETRY_AFTER = 5 * SECOND
# Searches of a private bot's groups are rate limited, because any stranger can trigger one. Each
# minute, one person gets MOST_SEARCHES searches, and all searches together may make MOST_LOOK_UPS
# calls to Telegram.
MOST_SEARCHES = 3
MOST_LOOK_UPS = 120


class Members:
    """A cache of what Telegram says about the admins and members of groups.

    Telegram is asked only when a rule depends on the answer. A transaction must not wait for the
    network, so a look-up raises NotReady if the answer is not cached. The engine then
    fetches it, and runs the transaction again.
    """

    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock = api, clock
        # These are the user ids of each group's admins, by Telegram's id of the group.
        self._admins: TTLCache[int, frozenset[int]] = TTLCache(10_000, MINUTE, clock)
        # Telegram's list can leave out anonymous admins, so anyone who is not on it is looked up
        # singly. This says whether they are an admin, by Telegram's id of the group and user id.
        self._unlisted: TTLCache[tuple[int, int], bool] = TTLCache(100_000, MINUTE, clock)
        # This holds Telegram's last answer on whether someone is in a group, and when that answer
        # expires. It is keyed by user id, and then by the id of the group's row.
        self._presence: LRUCache[int, dict[int, tuple[bool | None, int]]] = LRUCache(100_000)
        # This says when a group's admins may be asked for again, after a failure.
        self._retry_at: LRUCache[int, int] = LRUCache(10_000)
        # This holds the group in which each newcomer has just been found, or None, by user id.
        self._found: TTLCache[int, int | None] = TTLCache(100_000, RETRY_AFTER, clock)
        self._searches = Budget(MOST_SEARCHES, MINUTE, clock)
        self._look_ups = Budget(MOST_LOOK_UPS, MINUTE, clock)
        self._lock = Lock()

    def is_admin(self, chat_id: int, user_id: int) -> bool:
        """Tell whether someone is an admin of a group, from a cache that lasts a minute.

        This is for use inside a transaction. It raises NotReady if Telegram must be asked first,
        and AdminsUnknown if asking has just failed.
        """
        with self._lock:
            if (admins := self._admins.get(chat_id)) is not None:
                if user_id in admins:
                    return True
                is_unlisted_admin = self._unlisted.get((chat_id, user_id))
                if is_unlisted_admin is None:
                    raise NotReady(partial(self._fetch_unlisted, chat_id, user_id))
                return is_unlisted_admin
            if self._clock() < self._retry_at.get(chat_id, 0):
                raise AdminsUnknown
        raise NotReady(partial(self._fetch_admins, chat_id))

    def is_in(self, group: Chat, user_id: int) -> bool | None:
        """Tell whether someone is in a group, from the cache. None means that we can't know.

        This is for use inside a transaction. It raises NotReady if Telegram must be asked first.
        """
        with self._lock:
            is_member, until = self._presence.get(user_id, {}).get(group.id, (None, 0))
        if self._clock() >= until:
            raise NotReady(partial(self._fetch_presence, group, user_id))
        return is_member

    def find_group(self, group_ids: list[int], user_id: int) -> int | None:
        """Return one of these groups that Telegram says someone is in, or None if it names none.

        This is for use inside a transaction. It raises NotReady if Telegram must be asked first.
        """
        with self._lock, suppress(KeyError):
            return self._found[user_id]
        raise NotReady(partial(self._search, group_ids, user_id))

    def on_commit(self, changes: list[Change]) -> None:
        """Forget the cached group memberships of each user whose access has just changed."""
        for change in changes:
            if isinstance(change, RightsChanged):
                with self._lock:
                    self._presence.pop(change.user_id, None)
                    self._found.pop(change.user_id, None)

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        """Ask Telegram whether someone is in a group, and return None if it won't say.

        Telegram need not tell a bot that is not an admin of the group.
        """
        member = await self._member(chat_id, user_id)
        return is_present(member) if member else None

    async def _member(self, chat_id: int, user_id: int) -> ChatMember | None:
        """Ask Telegram for someone's status in a group, and return None if the call fails."""
        try:
            return await self._api.get_chat_member(chat_id, user_id, read_timeout=TIMEOUT_S)
        except TelegramError:
            return None

    async def _fetch_presence(self, group: Chat, user_id: int) -> None:
        """Ask Telegram whether someone is in a group, and cache the answer for `is_in`."""
        member = await self._member(group.telegram_id, user_id)
        # Whoever comments under a channel's post plays in its group without joining it. So in such
        # a group, Telegram's answer that the person has left proves nothing.
        if member is None or (group.has_comments and member.status == ChatMember.LEFT):
            is_member = None
        else:
            is_member = is_present(member)
        # A no is cached only briefly, since the person may join at any moment.
        until = self._clock() + (RETRY_AFTER if is_member is False else MINUTE)
        with self._lock:
            self._presence.setdefault(user_id, {})[group.id] = is_member, until

    async def _search(self, group_ids: list[int], user_id: int) -> None:
        """Look for someone in these groups, unless a budget is used up, and cache the result."""
        found = None
        # A budget's `spend` returns how long to wait, so 0 means that it had room.
        if self._searches.spend(user_id) == 0 and self._look_ups.spend("all", len(group_ids)) == 0:
            answers = await asyncio.gather(*(self.is_member(each, user_id) for each in group_ids))
            found = next(compress(group_ids, answers), None)
        with self._lock:
            self._found[user_id] = found

    async def _fetch_unlisted(self, chat_id: int, user_id: int) -> None:
        """Ask Telegram whether someone who is missing from a group's admin list is an admin anyway.

        The answer is cached.
        """
        member = await self._member(chat_id, user_id)
        admin_statuses = (ChatMember.OWNER, ChatMember.ADMINISTRATOR)
        is_admin = member is not None and member.status in admin_statuses
        with self._lock:
            self._unlisted[chat_id, user_id] = is_admin

    async def _fetch_admins(self, chat_id: int) -> None:
        """Ask Telegram for a group's admins, and cache either the list or the failure."""
        try:
            members = await self._api.get_chat_administrators(chat_id, read_timeout=TIMEOUT_S)
        except TelegramError as error:
            logs.report("Looking up admins", error)
            rest = flood_wait(error) if isinstance(error, RetryAfter) else RETRY_AFTER
            with self._lock:
                self._retry_at[chat_id] = self._clock() + rest
        else:
            with self._lock:
                self._admins[chat_id] = frozenset(member.user.id for member in members)


def is_present(member: ChatMember) -> bool:
    """Tell whether a status that Telegram reports for someone means that they are in the chat."""
    if isinstance(member, ChatMemberRestricted):
        return member.is_member
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED)
