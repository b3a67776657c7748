"""The request object that command and button handlers receive, with its methods for replying."""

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

# Two presses that are closer together than this count as one double tap.
DOUBLE_TAP = SECOND // 2


@dataclass(frozen=True)
class Toast:
    """The answer to a button press, which Telegram shows briefly and only to whoever pressed.

    If a command's handler returns one, its text is sent as a message.
    """

    text: str = ""
    # An alert stays on the screen until it is dismissed.
    is_alert: bool = False
    # The real answer is not ready. The handler is run again for up to 2 s before this one is sent.
    is_pending: bool = False
    # The player's Telegram opens this link, which must lead to the bot's own private chat.
    url: str | None = None


@dataclass
class BadArguments(Refusal):
    """The error raised when the words typed after a command are not valid.

    It carries its own text and button, because only the chat front end reads commands.
    """

    reason: Markup
    next_button: Button


@dataclass(frozen=True, kw_only=True)
class ChatRequest(Act):
    """The request that a command or button handler receives for one Telegram update.

    It holds the transaction, the chat and the sender, and has methods for replying.
    """

    engine: Engine
    api: Api
    # This is the language of the actor's Telegram, if the update says what that is.
    own_language: Language | None = None
    # This is the message that the actor sent, or the one whose button they pressed.
    message: telegram.Message | None = None
    # If the pressed button is on an inline message, this is that message's id.
    inline_id: str | None = None

    @property
    def say(self) -> Language:
        """Return the chat's language, for texts that the whole chat reads."""
        return language(self.chat.language)

    @property
    def say_to_player(self) -> Language:
        """Return the language for the pop-up answer to a button press, which only one player sees.

        In a group that is the player's own language, if it is known. Otherwise it is the chat's.
        """
        return self.own_language if self.own_language and self.chat.is_group else self.say

    @cached_property
    def own_pictures(self) -> dict[str, str]:
        """Map the name of each picture that this group added to its folded spelling."""
        return {own.name: fold(own.name) for own in self.tx.all(OwnPicture, chat_id=self.chat.id)}

    def own_picture(self, typed: str) -> str | None:
        """Return the name of the group's picture that a typed text means, or None.

        Two names may differ only by an accent, so the closer one is chosen.
        """
        folded = fold(typed)
        alike = [name for name, spelling in self.own_pictures.items() if spelling == folded]
        return max(alike, key=lambda name: name.casefold() in typed.casefold(), default=None)

    def command(self, name: str) -> str:
        """Return a command as it must be typed in this chat."""
        return self.api.command(self.chat, name)

    def post(
        self, kind: MessageKind, subject: int = 0, *, in_place: bool = False, **args: Any
    ) -> None:
        """Queue a message of the given kind, to be sent to this request's chat and topic.

        With `in_place`, the reply replaces what the pressed message shows, and is not sent as a new
        message. The other keywords become the reply's `args`.
        """
        editing = self.message.message_id if in_place and self.message else None
        outbox.reply(
            self.tx,
            self.chat.id,
            self.topic,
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
        """Queue a message with a fixed text and rows of buttons, to be sent to this request's chat.

        Notices with the same `key` merge while they wait, and the latest text is shown. A notice
        that `stays` is not tidied away. The text is stored, so it must not hold a player's name.
        """
        args = notice_args(text, list(rows), stays)
        self.post("notice", crc32(key.encode()), in_place=in_place, **args)

    def refuse(self, refusal: Exception) -> None:
        """Queue a message that says why the request was refused, with buttons for what to do
        instead.
        """
        key = type(refusal).__name__
        if isinstance(refusal, BadArguments):
            self.tell(f"{key} {self.player_id}", refusal.reason, [refusal.next_button])
        else:
            rows = after_refusal(self.say, refusal, state.last_touched(self))
            self.tell(key, reason(self.say, refusal), *rows)

    def refusal_toast(self, refusal: Exception) -> Toast:
        """Return the pop-up answer that says why a button press was refused."""
        say, board = self.say_to_player, self.command("board")
        if isinstance(refusal, GameRunning) and not self.chat.is_venue:
            return Toast(say("A game is already going here: {board} shows it.", board=board))
        return Toast(reason(say, refusal))

    def limit_posts(self, press: ButtonData, *, per_player: bool = False) -> None:
        """Refuse a press of a button that has already posted its message within the last minute.

        The limit is shared by everyone who presses that button on that message, unless `per_player`
        gives each player their own.
        """
        message_id = self.message.message_id if self.message else None
        who = self.player_id if per_player else "anyone"
        if self._earlier_tap(f"post {self.chat.id} {message_id} {who} {press}") is not None:
            raise JustPosted

    def is_second_tap(self, press: ButtonData) -> bool:
        """Tell whether a press confirms the player's earlier press of the same button.

        This is for a button that costs something, whose first press only warns of the cost. The
        confirmation must come within a minute, and the second half of a double tap doesn't count.
        """
        first_at = self._earlier_tap(f"tap {self.player_id} {press}")
        return first_at is not None and self.now >= first_at + DOUBLE_TAP

    def is_double_tap(self, press: ButtonData) -> bool:
        """Tell whether a press is the second half of a double tap on the same button.

        This is for a button that switches something, where the second half would switch it back.
        """
        return self._earlier_tap(f"switch {self.player_id} {press}", DOUBLE_TAP) is not None

    def _earlier_tap(self, key: str, within: int = MINUTE) -> int | None:
        """Return the time of an earlier press of the same button in the last `within` milliseconds.

        If there was none, record this press and return None. Presses count as the same if they have
        the same `key`.
        """
        earlier = self.tx.find(SeenUpdate, key=key)
        if earlier and abs(self.now - earlier.at) < within:
            return earlier.at
        self.tx.change(self.tx.ensure(SeenUpdate(key=key, at=self.now), "key"), at=self.now)
        return None

    def show_board(self, game: Game) -> None:
        """Post a game's board at the bottom of the chat, in place of its earlier message.

        Its menu is closed, since whoever asks for a board wants its usual buttons.
        """
        if with_menu := self.tx.find(Game, id=game.id, panel="menu"):
            self.tx.change(with_menu, panel=None)
        outbox.post_at_bottom(self.tx, game.chat_id, game.topic, "board", game.id, self.now)
