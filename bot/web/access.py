"""In which chat someone at the page acts. Launch data tells who they are, and nothing more."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from bot import play
from bot.engine import targets
from bot.engine.access import Actor
from bot.engine.engine import Engine
from bot.play.act import Act
from bot.play.refusals import NotAMember
from bot.web.launch import User
from storage.schema import Chat, Game
from storage.transaction import Transaction


class Groups(Protocol):
    def is_admin(self, chat_id: int, user_id: int) -> bool: ...

    def is_in(self, group: Chat, user_id: int) -> bool | None: ...

    async def is_member(self, chat_id: int, user_id: int) -> bool | None: ...


@dataclass(frozen=True)
class Access:
    engine: Engine
    groups: Groups
    deep_link: Callable[[str], str]  # to the bot, with a query

    async def actor(self, user: User, target: targets.Target) -> Actor:
        """Return the actor as whom a user opens a target.

        The user acts in a group if the target is that group's game, and otherwise in their
        private chat. The actor is marked as someone who must already be on record there.
        """
        private = Actor(
            chat_id=user.id,
            user_id=user.id,
            name=user.first_name,
            language=user.language_code,
            is_in_group=lambda group: self.groups.is_in(group, user.id),
            front_end="app",
            must_be_known=True,
        )

        def in_chat_of(tx: Transaction, game_id: int) -> Actor:
            game = tx.find(Game, id=game_id)
            if game is None:
                return private
            chat = tx.get(Chat, game.chat_id)
            # A rival's private game is watched from the user's own private chat.
            if not chat.is_group and chat.telegram_id != user.id:
                return private
            return replace(
                private,
                chat_id=chat.telegram_id,
                is_group=chat.is_group,
                topic=game.topic,
                is_admin=lambda chat: self.groups.is_admin(chat.telegram_id, user.id),
            )

        match target:
            case targets.GameTarget(game_id):
                return await self.engine.database.read(lambda tx: in_chat_of(tx, game_id))
            case targets.ScoreboardTarget(token):
                return replace(private, link=token)
            case (
                targets.CurrentTarget()
                | targets.GalleryTarget()
                | targets.DailyTarget()
                | targets.PastDailyTarget()
            ):
                return private

    async def check_membership(self, actor: Actor) -> Actor:
        """Ask Telegram if they are in the group, and return the actor with what it says.

        If it won't say, they need some other recent proof: see `play.check_may_see`.
        """
        user_id = actor.user_id or 0

        def drop(act: Act) -> None:
            if not act.chat.has_comments:  # whoever comments under a post plays without joining
                play.drop_member(act, user_id)

        is_member = not actor.is_group or await self.groups.is_member(actor.chat_id, user_id)
        if is_member is False:
            notice = replace(actor, is_service=True, must_be_known=False)
            await self.engine.run(notice, drop)
            raise NotAMember
        return replace(actor, is_present=bool(is_member))
