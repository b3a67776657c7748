"""What a handler is given, and the ways it can answer."""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

import telegram

from bot.chat.buttons import Button
from bot.chat.messages.content import NOTICE, notice_args
from bot.engine.engine import Engine
from bot.play.act import Act
from bot.texts.language import Language, language
from storage import outbox


@dataclass(frozen=True)
class Toast:
    text: str = ""
    is_alert: bool = False
    is_pending: bool = False  # the handler is run again for a while before this is settled for


@dataclass(frozen=True, kw_only=True)
class ChatRequest(Act):
    engine: Engine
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

    def command(self, name: str) -> str:
        return self.engine.command(self.chat, name)

    def post(self, kind: str, subject: int = 0, *, in_place: bool = False, **args: Any) -> None:
        """Queue a reply: a new message, or `in_place` of the one that was pressed."""
        editing = self.message.message_id if in_place and self.message else None
        place = (self.chat.id, self.topic)
        outbox.reply(self.tx, *place, kind, self.now, subject=subject, args=args, editing=editing)

    def tell(self, key: str, text: str, *rows: list[Button], in_place: bool = False) -> None:
        """Queue a notice. Waiting ones with the same `key` merge into the latest."""
        self.post(NOTICE, crc32(key.encode()), in_place=in_place, **notice_args(text, list(rows)))
