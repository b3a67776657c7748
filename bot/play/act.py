"""What every function of play is given: who acts, where and when."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, fields
from datetime import tzinfo
from random import Random
from typing import Protocol

from bot.pictures.gallery import Gallery
from bot.play import calendar
from bot.play.refusals import AdminsOnly, Costly, GroupsOnly, NeedsPlayer
from storage.schema import Chat, FrontEnd, Player
from storage.transaction import Transaction

Spend = Callable[[Costly, int], None]  # from the actor's budget; raises OverBudget


class Posted(Protocol):
    """Anything that holds a photo and records who posted it, such as a deal or an upload."""

    @property
    def poster(self) -> int | None: ...


@dataclass(frozen=True, kw_only=True)
class Context:
    """One transaction's view of the world. It is all that a deadline or other job needs."""

    tx: Transaction
    now: int
    zone: tzinfo
    rng: Random
    gallery: Gallery

    def zone_in(self, chat: Chat) -> tzinfo:
        """The chat's own, or else the operator's."""
        return calendar.zone_of(chat.zone, self.zone)


@dataclass(frozen=True, kw_only=True)
class Act(Context):
    """Someone acting in a chat."""

    chat: Chat  # locked
    topic: int
    player: Player | None  # None for someone who writes as the group or as a channel
    user_id: int | None = None  # It is Telegram's id, which someone who is not on record has too.
    is_admin: Callable[[], bool]
    front_end: FrontEnd = "chat"
    spend: Spend = lambda what, cost: None

    @property
    def player_id(self) -> int | None:
        return self.player.id if self.player else None

    @property
    def requester(self) -> int:
        """Whose place in a line of jobs this takes. Anonymous senders share one."""
        return self.player.telegram_id if self.player else 0

    @property
    def known_player(self) -> Player:
        if self.player is None:
            raise NeedsPlayer
        return self.player

    def is_one_of(self, *player_ids: int | None) -> bool:
        return self.player is not None and self.player.id in player_ids

    def has_posted(self, photo: Posted) -> bool:
        return self.player is not None and self.player.telegram_id == photo.poster

    def check_group_admin(self) -> None:
        if not self.chat.is_group:
            raise GroupsOnly
        if not self.is_admin():
            raise AdminsOnly


def act_in(context: Context, chat: Chat, topic: int = 0, player: Player | None = None) -> Act:
    """For a deadline, whose rules were checked when it was set."""
    shared = {each.name: getattr(context, each.name) for each in fields(Context)}
    user_id = player.telegram_id if player else None
    return Act(
        **shared, chat=chat, topic=topic, player=player, user_id=user_id, is_admin=lambda: False
    )


@dataclass
class NotReady(Exception):
    """A transaction never waits. It is rolled back, `fetch` is awaited, and it is run again."""

    fetch: Callable[[], Awaitable[object]]
