"""Makes one call to Telegram, and says what its many errors mean for us."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from markupsafe import escape
from telegram import InputMediaAnimation, InputMediaPhoto, LinkPreviewOptions, ReplyParameters
from telegram.constants import ChatAction, ParseMode
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    NetworkError,
    RetryAfter,
    TimedOut,
)

from bot.chat.botapi.client import Api, flood_wait
from bot.chat.buttons import Button, Keyboard
from bot.chat.messages.claim import Call
from bot.chat.messages.content import Content

REACHABLE_TIMEOUT_S = 4  # with the call after it, still within the lease

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


async def make_call(api: Api, call: Call, upload: bytes | None) -> int | None:
    """Returns the id of a newly sent message."""
    chat_id, message = call.chat.telegram_id, call.message
    match call.action:
        case "pin":
            await api.pin_chat_message(chat_id, call.telegram_ids[0], disable_notification=True)
        case "unpin":
            await api.unpin_chat_message(chat_id, call.telegram_ids[0])
        case "delete":
            await api.delete_messages(chat_id, call.telegram_ids)
        case "draw":
            assert call.content is not None
            if message.telegram_id is None:
                if message.unsure_sends:
                    await _check_reachable(api, chat_id, message.topic)
                return await send(api, chat_id, message.topic, call.content, upload)
            await edit(api, chat_id, message.telegram_id, call.content, upload)
    return None


async def _check_reachable(api: Api, chat_id: int, topic: int) -> None:
    """A send is repeated only a few times, so none of them may be wasted on an outage."""
    try:
        await api.send_chat_action(
            chat_id, ChatAction.TYPING, max(topic, 0) or None, read_timeout=REACHABLE_TIMEOUT_S
        )
    except TimedOut as error:
        raise NetworkError(error.message) from None  # whatever became of this, nothing was posted
    except (BadRequest, InvalidToken):
        pass  # a refusal shows that Telegram is there


async def send(api: Api, chat_id: int, topic: int, content: Content, upload: bytes | None) -> int:
    text = str(escape(content.text))
    reply_to = content.reply_to or max(-topic, 0)  # Only a reply gets into a post's comments.
    common: dict[str, Any] = {
        "message_thread_id": max(topic, 0) or None,
        "reply_parameters": ReplyParameters(reply_to, allow_sending_without_reply=True)
        if reply_to
        else None,
        "parse_mode": ParseMode.HTML,
        "reply_markup": _markup(content.keyboard),
    }
    if content.media is None or upload is None:
        sent = await api.send_message(chat_id, text, link_preview_options=_NO_PREVIEW, **common)
    else:
        method = api.send_animation if content.media.is_animation else api.send_photo
        sent = await method(chat_id, upload, caption=text, filename=_filename(upload), **common)
    return sent.message_id


async def edit(
    api: Api, chat_id: int, message_id: int, content: Content, upload: bytes | None
) -> None:
    text, html = str(escape(content.text)), ParseMode.HTML
    # An edit replaces everything, so the keyboard goes with each one.
    common: dict[str, Any] = {
        "chat_id": chat_id,
        "message_id": message_id,
        "reply_markup": _markup(content.keyboard),
    }
    if content.media is None:
        await api.edit_message_text(
            text, parse_mode=html, link_preview_options=_NO_PREVIEW, **common
        )
    elif upload is None:
        await api.edit_message_caption(caption=text, parse_mode=html, **common)
    else:
        media_type = InputMediaAnimation if content.media.is_animation else InputMediaPhoto
        media = media_type(upload, caption=text, parse_mode=html, filename=_filename(upload))
        await api.edit_media(media=media, **common)


def _filename(upload: bytes) -> str:
    """An animation without its extension can arrive as a plain attachment."""
    return "puzzle." + {b"GIF": "gif", b"\x89PN": "png"}.get(upload[:3], "jpg")


def _markup(keyboard: Keyboard) -> dict[str, object] | None:
    """Plain JSON: the library's button objects cost a good part of what drawing the board does."""
    return {"inline_keyboard": [list(map(_button, row)) for row in keyboard]} if keyboard else None


def _button(button: Button) -> dict[str, object]:
    fields = {
        "text": button.label,
        "callback_data": button.data,
        "url": button.url,
        "copy_text": button.copy_text and {"text": button.copy_text},
        "web_app": button.web_app and {"url": button.web_app},
        "style": button.style,
    }
    return {name: value for name, value in fields.items() if value}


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
    "message not found": Result.MESSAGE_GONE,
    "message was deleted": Result.MESSAGE_GONE,
    "message_id_invalid": Result.MESSAGE_GONE,
    "rights to send animations": Result.NO_ANIMATIONS,
    "rights to send photos": Result.NO_PHOTOS,
    # These raw codes come when the Bot API server has not yet heard that a right was taken away.
    "chat_send_gifs_forbidden": Result.NO_ANIMATIONS,
    "chat_send_photos_forbidden": Result.NO_PHOTOS,
    "chat_send_media_forbidden": Result.NO_PHOTOS,
    "chat_send_plain_forbidden": Result.PLACE_SHUT,
    "chat_write_forbidden": Result.PLACE_SHUT,
    "chat_restricted": Result.PLACE_SHUT,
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
        case _:
            return Outcome(Result.UNKNOWN)
