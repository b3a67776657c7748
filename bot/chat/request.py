"""What a handler is given, and the ways it can answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zlib import crc32

import telegram
from markupsafe import Markup

from bot.base.clock import MINUTE, SECOND
from bot.chat.botapi.client import Api
from bot.chat.button_data import ButtonData
from bot.chat.buttons import Button, after_refusal
from bot.chat.messages.content import notice_args
from bot.engine.engine import Engine
from bot.play import state
from bot.play.act import Act
from bot.play.refusals import GameRunning, JustPosted, Refusal
from bot.texts.language import Language, language
from bot.texts.refusals import reason
from bot.texts.spellings import fold
from storage import outbox
from storage.schema import Game, MessageKind, OwnPicture, SeenUpdate

DOUBLE_TAP = SECOND // 2


@dataclass(frozen=True)
class Toast:
    text: str = ""
    is_alert: bool = False
    is_pending: bool = False  # the handler is run again for up to 2 s before this is sent
    url: str | None = None  # a link to our own private chat, to open


@dataclass
class BadArguments(Refusal):
    """A refusal of a command's words. It has its own text, as only the chat reads commands."""

    reason: Markup
    next_button: Button


@dataclass(frozen=True, kw_only=True)
class ChatRequest(Act):
    engine: Engine
    api: Api
    own_language: Language | None = None
    message: telegram.Message | None = None  # what was sent, or pressed on

    @property
    def say(self) -> Language:
        """For what the whole chat reads."""
        return language(self.chat.language)

    @property
    def say_to_player(self) -> Language:
        """For toasts."""
        return self.own_language if self.own_language and self.chat.is_group else self.say

    @cached_property
    def own_pictures(self) -> dict[str, str]:
        """The names of the group's own, by their folded spelling."""
        return {fold(own.name): own.name for own in self.tx.all(OwnPicture, chat_id=self.chat.id)}

    def command(self, name: str) -> str:
        return self.api.command(self.chat, name)

    def post(
        self, kind: MessageKind, subject: int = 0, *, in_place: bool = False, **args: Any
    ) -> None:
        """Queue a reply: a new message, or `in_place` of the one that was pressed."""
        editing = self.message.message_id if in_place and self.message else None
        place = (self.chat.id, self.topic)
        outbox.reply(
            self.tx,
            *place,
            kind,
            self.now,
            subject=subject,
            args=args,
            editing=editing,
            player_id=self.player_id,
        )

    def tell(
        self, key: str, text: str, *rows: list[Button], in_place: bool = False, stays: bool = False
    ) -> None:
        """Queue a notice. Waiting ones with the same `key` merge. One that `stays` isn't tidied."""
        args = notice_args(text, [row for row in rows if row], stays)
        self.post("notice", crc32(key.encode()), in_place=in_place, **args)

    def refuse(self, refusal: Exception) -> None:
        """Answer a message with the reason, and with a button for what to do instead."""
        key = type(refusal).__name__
        if isinstance(refusal, BadArguments):
            self.tell(f"{key} {self.player_id}", refusal.reason, [refusal.next_button])
        else:
            rows = after_refusal(self.say, refusal, state.last_touched(self))
            self.tell(key, reason(self.say, refusal), *rows)

    def refusal_toast(self, refusal: Exception) -> Toast:
        say, board = self.say_to_player, self.command("board")
        if isinstance(refusal, GameRunning):
            return Toast(say("A game is already going here: {board} shows it.", board=board))
        return Toast(reason(say, refusal))

    def limit_posts(self, press: ButtonData, *, per_player: bool = False) -> None:
        """For a button that posts something: it does so once a minute, whoever presses it."""
        place = f"{self.chat.id} {self.message and self.message.message_id}"
        if self._earlier_tap(f"post {place} {per_player and self.player_id} {press}") is not None:
            raise JustPosted

    def is_second_tap(self, press: ButtonData) -> bool:
        """For a button that costs something: its first tap, single or double, only says so."""
        first_at = self._earlier_tap(f"tap {self.player_id} {press}")
        return first_at is not None and self.now >= first_at + DOUBLE_TAP

    def _earlier_tap(self, key: str) -> int | None:
        """The time of one within the last minute. If there was none, this one is noted."""
        earlier = self.tx.find(SeenUpdate, key=key)
        if earlier and abs(self.now - earlier.at) < MINUTE:
            return earlier.at
        self.tx.change(self.tx.ensure(SeenUpdate(key=key, at=self.now), "key"), at=self.now)
        return None

    def show_board(self, game: Game) -> None:
        """Post a game's board at the bottom of the chat, in place of any older copy."""
        outbox.post_at_bottom(self.tx, game.chat_id, game.topic, "board", game.id, self.now)
