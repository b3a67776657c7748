"""The context objects that the game rules are given: the transaction, the time, and
the acting user.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, fields
from datetime import tzinfo
from random import Random
from typing import Protocol

from bot.pictures.gallery import Gallery
from bot.play import calendar
from bot.play.refusals import AdminsOnly, Costly, GroupsOnly, NeedsPlayer
from storage.schema import Chat, FrontEnd, Player
from storage.transaction import Transaction

# A Spend function charges a cost to one of the actor's rate limits, or raises OverBudget.
Spend = Callable[[Costly, int], None]


class Posted(Protocol):
    """Anything that holds a photo and records who posted it, such as a deal or an upload."""

    @property
    def poster(self) -> int | None: ...


@dataclass(frozen=True, kw_only=True)
class Context:
    """What the game rules need in order to run: a transaction, the time, a random
    generator and the gallery.

    A background job gets only this, and not an Act, as no user is acting in it.
    """

    tx: Transaction
    now: int
    # This is the operator's time zone, which decides when each day's puzzle and points begin.
    zone: tzinfo
    rng: Random
    gallery: Gallery
    # This secret signs what the bot hands out without storing it, such as a card's link.
    signing_key: bytes = field(repr=False)

    def zone_in(self, chat: Chat) -> tzinfo:
        """Return a chat's time zone, or the bot's default time zone if the chat has set none."""
        return calendar.zone_of(chat.zone, self.zone)


@dataclass(frozen=True, kw_only=True)
class Act(Context):
    """The context of one user's action: who is acting, in which chat, and in which transaction."""

    # The chat's row is locked until the transaction ends.
    chat: Chat
    topic: int
    # The player is None for someone who writes as the group or as a channel.
    player: Player | None
    # This is Telegram's id for the person. It is set even if they have no Player row.
    user_id: int | None = None
    is_admin: Callable[[], bool]
    front_end: FrontEnd = "chat"
    spend: Spend = lambda what, cost: None

    @property
    def player_id(self) -> int | None:
        return self.player.id if self.player else None

    @property
    def requester(self) -> int:
        """Return the actor's Telegram id, to be stored on the jobs and questions that they cause.

        All anonymous senders share the id 0, so it must not decide what someone may do.
        """
        return self.player.telegram_id if self.player else 0

    @property
    def known_player(self) -> Player:
        """Return the actor's Player row, or refuse if they are writing anonymously."""
        if self.player is None:
            raise NeedsPlayer
        return self.player

    def is_one_of(self, *player_ids: int | None) -> bool:
        """Tell whether the actor is one of these players. An anonymous sender never is."""
        return self.player is not None and self.player.id in player_ids

    def has_posted(self, photo: Posted) -> bool:
        """Tell whether the actor is the person who posted a photo."""
        return self.player is not None and self.player.telegram_id == photo.poster

    def check_group_admin(self) -> None:
        """Refuse unless this is a group and the actor is one of its admins."""
        if not self.chat.is_group:
            raise GroupsOnly
        if not self.is_admin():
            raise AdminsOnly


def act_in(context: Context, chat: Chat, topic: int = 0, player: Player | None = None) -> Act:
    """Build the Act (chat, player and transaction) for work that the bot starts
    itself, as at a deadline.

    The rules were checked when the work was scheduled, so the Act has no admin's rights and no rate
    limits.
    """
    shared = {each.name: getattr(context, each.name) for each in fields(Context)}
    user_id = player.telegram_id if player else None
    return Act(
        **shared, chat=chat, topic=topic, player=player, user_id=user_id, is_admin=lambda: False
    )


@dataclass
class NotReady(Exception):
    """Raised when a transaction needs something slow, such as an answer from Telegram.

    A transaction never waits. The engine rolls it back, awaits `fetch`, and runs it again.
    """

    fetch: Callable[[], Awaitable[object]]
