"""The code that decides which chat a Mini App request belongs to, and checks group membership.

Telegram's launch data says only who the user is, and names no chat.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from bot import play
from bot.engine import targets
from bot.engine.access import Actor
from bot.engine.engine import Engine
from bot.play.act import Act
from bot.play.refusals import ContestOver, MemberUnknown, NotAMember
from bot.texts.language import Language
from bot.web.launch import User
from storage.schema import FIRST_VENUE, Chat, Game, Scoreboard
from storage.transaction import Transaction


class Groups(Protocol):
    """The interface through which the Mini App asks Telegram who is a group's member or admin."""

    def is_admin(self, chat_id: int, user_id: int) -> bool:
        """Tell whether a user is an admin of a group. This may be called inside a transaction."""

    def is_in(self, group: Chat, user_id: int) -> bool | None:
        """Tell whether a user is in a group, or return None if that is unknown.

        This may be called inside a transaction.
        """

    def find_group(self, group_ids: list[int], user_id: int) -> int | None:
        """Return one of these groups that a user is in, or None if Telegram names none.

        This may be called inside a transaction.
        """

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        """Ask Telegram whether a user is in a group. None means that Telegram won't say."""


class Courier(Protocol):
    """The interface through which the Mini App gets a card's link and its prepared message."""

    def is_ready(self) -> bool:
        """Tell whether the bot has reached Telegram since it started, and so can make links."""

    def is_on(self) -> bool:
        """Tell whether the bot has inline mode."""

    def play_link(self, link: str) -> str:
        """Return the address that opens a card's puzzle."""

    async def prepare(self, user_id: int, say: Language, link: str) -> str | None:
        """Ask Telegram to prepare a card's message for a user to share.

        Return the prepared message's id, or None if Telegram refuses.
        """


@dataclass(frozen=True)
class Access:
    """A helper that finds which chat a Mini App request belongs to, and checks group membership.

    It also holds the game engine, on which the Mini App's requests run.
    """

    engine: Engine
    groups: Groups
    courier: Courier
    # This turns a query, such as "start=daily", into a link to the bot.
    deep_link: Callable[[str], str]
    has_main_app: Callable[[], bool]

    async def actor(self, user: User, target: targets.Target) -> Actor:
        """Return an `Actor` that says who a Mini App user is, and in which chat their request runs.

        `target` names the screen that the user opens. The chat is a group if the target is that
        group's game or leaderboard, and otherwise the user's private chat. The actor is marked so
        that the engine refuses a user who is not already on record.
        """
        private = self._in_private(user)

        def in_chat_of(tx: Transaction, game_id: int) -> Actor:
            """Return an `Actor` that pairs the user with the chat where a game is played.

            If the game is gone, or is someone else's private game, the user's own private chat is
            used.
            """
            game = tx.find(Game, id=game_id)
            if game is None:
                return private
            return self._in_chat(user, tx.get(Chat, game.chat_id), game.topic)

        def in_group(tx: Transaction, chat_id: int) -> Actor:
            chat = tx.find(Chat, id=chat_id)
            return self._in_chat(user, chat, topic=0) if chat else private

        match target:
            case targets.GameTarget(game_id):
                return await self.engine.database.read(lambda tx: in_chat_of(tx, game_id))
            case targets.LeadersTarget(chat_id):
                return await self.engine.database.read(lambda tx: in_group(tx, chat_id))
            case targets.ScoreboardTarget(token) | targets.StandingsTarget(token):
                return replace(private, link=token)
            case (
                targets.CurrentTarget()
                | targets.HomeTarget()
                | targets.SettingsTarget()
                | targets.ProgressTarget()
                | targets.CourseTarget()
                | targets.LessonTarget()
                | targets.DailyTarget()
                | targets.PastDailyTarget()
            ):
                return private

    async def actor_in_race(self, user: User, race_id: int) -> Actor:
        """Return an `Actor` that pairs a user with the chat which started a race.

        In a group, the user is refused unless Telegram confirms that they are still a member.
        """

        def in_chat_of_race(tx: Transaction) -> Actor:
            if (scoreboard := tx.find(Scoreboard, contest_id=race_id)) is None:
                raise ContestOver
            return self._in_chat(user, tx.get(Chat, scoreboard.chat_id), scoreboard.topic)

        actor = await self.check_membership(await self.engine.database.read(in_chat_of_race))
        if not actor.is_present:
            raise MemberUnknown
        return actor

    def _in_private(self, user: User) -> Actor:
        """Return an `Actor` that pairs a user with their private chat."""
        return Actor(
            chat_id=user.id,
            user_id=user.id,
            name=user.first_name,
            last_name=user.last_name,
            language=user.language_code,
            is_in_group=lambda group: self.groups.is_in(group, user.id),
            find_group=lambda group_ids: self.groups.find_group(group_ids, user.id),
            allows_writing=user.allows_write_to_pm,
            front_end="app",
            must_be_known=True,
        )

    def _in_chat(self, user: User, chat: Chat, topic: int) -> Actor:
        """Return an `Actor` that pairs a user with a chat's topic.

        If the chat is private, the user's own private chat is used, since nobody acts in another
        person's. A user who watches a rival's game therefore acts in their own chat.
        """
        if not chat.is_group:
            return self._in_private(user)
        return replace(
            self._in_private(user),
            chat_id=chat.telegram_id,
            is_group=True,
            topic=topic,
            is_admin=lambda chat: (
                not chat.is_venue and self.groups.is_admin(chat.telegram_id, user.id)
            ),
        )

    async def check_membership(self, actor: Actor) -> Actor:
        """Ask Telegram whether a user is still in the group they play in, and refuse them if not.

        A non-member is also taken off the group's record. The actor is returned with `is_present`
        set, as it always is in a private chat. If Telegram won't say, `is_present` is False, and
        the actor needs some other recent proof: see `play.check_may_see`.
        """
        if not actor.is_group:
            return replace(actor, is_present=True)
        if actor.chat_id <= FIRST_VENUE:
            # Telegram can't be asked about a venue.
            return replace(actor, is_present=False)
        user_id = actor.user_id
        # Nobody is anonymous in the app.
        assert user_id is not None

        def drop_member(act: Act) -> None:
            # Someone who comments under a channel's post plays in its group without joining it,
            # and so stays on record.
            if not act.chat.has_comments:
                play.drop_member(act, user_id)

        is_member = await self.groups.is_member(actor.chat_id, user_id)
        if is_member is None:
            return replace(actor, is_present=False)
        if not is_member:
            await self.engine.run(replace(actor, is_service=True, must_be_known=False), drop_member)
            raise NotAMember
        return replace(actor, is_present=True)
