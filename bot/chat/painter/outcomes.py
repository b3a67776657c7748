"""What Telegram's many errors mean for us."""

from dataclasses import dataclass
from enum import Enum, auto

from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    NetworkError,
    RetryAfter,
    TimedOut,
)

from bot.chat.api import flood_wait


class Result(Enum):
    DONE = auto()
    FLOODED = auto()
    UNKNOWN = auto()  # it may have landed
    FAILED = auto()  # it did not land, and may next time
    MESSAGE_GONE = auto()
    REFUSED = auto()  # for a reason that we don't know
    NO_ANIMATIONS = auto()
    NO_PHOTOS = auto()
    PLACE_SHUT = auto()
    REMOVED = auto()
    UPGRADED = auto()


@dataclass(frozen=True)
class Outcome:
    result: Result
    sent_id: int | None = None
    wait: int = 0
    new_chat_id: int = 0


_BAD_REQUESTS = {
    "message is not modified": Result.DONE,
    "canceled by new edit": Result.FAILED,
    "message to edit not found": Result.MESSAGE_GONE,
    "message_id_invalid": Result.MESSAGE_GONE,
    "rights to send animations": Result.NO_ANIMATIONS,
    "rights to send photos": Result.NO_PHOTOS,
    "not enough rights": Result.PLACE_SHUT,
    "no write access": Result.PLACE_SHUT,
    "topic_closed": Result.PLACE_SHUT,
    "topic_deleted": Result.PLACE_SHUT,
    "message thread not found": Result.PLACE_SHUT,
    "chat not found": Result.REMOVED,
}


def outcome_of(error: Exception) -> Outcome:
    match error:
        case RetryAfter():
            return Outcome(Result.FLOODED, wait=flood_wait(error))
        case ChatMigrated():
            return Outcome(Result.UPGRADED, new_chat_id=error.new_chat_id)
        case Forbidden():
            return Outcome(Result.REMOVED)
        case BadRequest():
            said = error.message.lower()
            known = (result for words, result in _BAD_REQUESTS.items() if words in said)
            return Outcome(next(known, Result.REFUSED))
        case TimedOut():
            return Outcome(Result.UNKNOWN)
        case NetworkError() | InvalidToken():
            return Outcome(Result.FAILED)
    return Outcome(Result.UNKNOWN)
