"""The Bot API calls that send, edit, delete and pin messages, and what their errors mean."""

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

from bot.chat.botapi.client import ANY_CHAT, Api, flood_wait
from bot.chat.buttons import Button, Keyboard
from bot.chat.messages import kinds
from bot.chat.messages.claim import Call
from bot.chat.messages.content import Content, Media

# The check that Telegram can be reached, and the send after it, must both fit within one lease.
REACHABLE_TIMEOUT_S = 4

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
# The keys are the first three bytes of a file. Any other file that we draw is a JPEG.
_EXTENSIONS = {b"GIF": "gif", b"\x89PN": "png"}


async def make_call(api: Api, call: Call, upload: bytes | None) -> int | None:
    """Send, edit, delete, pin or unpin Telegram messages, as `call` describes.

    Return the new message's id after a send, and otherwise None. `upload` is the rendered picture
    or animation, or None if none has to be uploaded.
    """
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
            if not message.is_sent:
                if message.unsure_sends:
                    await _check_reachable(api, chat_id, message.topic)
                rings = kinds.rings(message)
                return await send(api, chat_id, message.topic, call.content, upload, rings)
            address = call.new_media.address if call.new_media else None
            await edit(api, _identify(call), call.content, upload or address)
    return None


def _identify(call: Call) -> dict[str, Any]:
    """Return the parameters that name the message which a call edits."""
    if call.message.inline_id:
        return {"inline_message_id": call.message.inline_id}
    return {"chat_id": call.chat.telegram_id, "message_id": call.message.telegram_id}


async def _check_reachable(api: Api, chat_id: int, topic: int) -> None:
    """Check that Telegram can be reached by sending a "typing" status, and raise if it can't.

    A send that may have landed is repeated only a few times, since each try may post a duplicate.
    This check keeps those tries from being wasted on an outage.
    """
    try:
        await api.send_chat_action(
            chat_id, ChatAction.TYPING, _thread_id(topic), read_timeout=REACHABLE_TIMEOUT_S
        )
    except TimedOut as error:
        # TimedOut would count as a send that may have landed, but this call posts nothing.
        raise NetworkError(error.message) from None
    except (BadRequest, InvalidToken):
        # Even a refusal shows that Telegram can be reached.
        pass


def _thread_id(topic: int) -> int | None:
    """Return Telegram's thread id for a forum topic, or None if `topic` is not a forum topic."""
    return topic if topic > 0 else None


def _reply_parameters(topic: int, content: Content) -> ReplyParameters | None:
    """Return the parameters that send a new message as a reply, or None for an ordinary message."""
    reply_to = content.reply_to
    if not reply_to and topic < 0:
        # The topic is the comments under a channel's post, and only a reply to the post gets there.
        reply_to = -topic
    return ReplyParameters(reply_to, allow_sending_without_reply=True) if reply_to else None


async def send(
    api: Api, chat_id: int, topic: int, content: Content, upload: bytes | None, rings: bool = False
) -> int:
    """Send content as a new Telegram message, silently unless it `rings`, and return its id."""
    text = str(escape(content.text))
    common: dict[str, Any] = {
        "message_thread_id": _thread_id(topic),
        "disable_notification": not rings,
        "reply_parameters": _reply_parameters(topic, content),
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
    api: Api, which: dict[str, Any], content: Content, picture: bytes | str | None
) -> None:
    """Replace what a Telegram message shows.

    `picture` is a file or its address. With None, the message's picture is left alone.
    """
    text, html = str(escape(content.text)), ParseMode.HTML
    # An edit replaces everything, so the keyboard goes with each one.
    common: dict[str, Any] = which | {"reply_markup": _markup(content.keyboard)}
    if content.media is None:
        await api.edit_message_text(
            text, parse_mode=html, link_preview_options=_NO_PREVIEW, **common
        )
    elif picture is None:
        await api.edit_message_caption(caption=text, parse_mode=html, **common)
    else:
        media_type = InputMediaAnimation if content.media.is_animation else InputMediaPhoto
        filename = _filename(picture) if isinstance(picture, bytes) else None
        media = media_type(picture, caption=text, parse_mode=html, filename=filename)
        await api.edit_media(media=media, **common)


def inline_result(
    result_id: str, title: str, description: str, content: Content, thumbnail: Media | None
) -> dict[str, object]:
    """Return content as the Bot API's JSON for an inline result: a photo, or else a text."""
    text, media = str(escape(content.text)), content.media
    common = {"id": result_id, "title": title, "description": description}
    result: dict[str, object] = {**common, "reply_markup": _markup(content.keyboard)}
    if media is None or media.size is None:
        shown = {
            "message_text": text,
            "parse_mode": "HTML",
            "link_preview_options": _NO_PREVIEW.to_dict(),
        }
        return result | {"type": "article", "input_message_content": shown}
    return result | {
        "type": "photo",
        "photo_url": media.address,
        "thumbnail_url": (thumbnail or media).address,
        "photo_width": media.size[0],
        "photo_height": media.size[1],
        "caption": text,
        "parse_mode": "HTML",
    }


def _filename(upload: bytes) -> str:
    """Return a file name for an upload, with the extension of its format.

    An animation without its extension can arrive as a plain attachment.
    """
    return "puzzle." + _EXTENSIONS.get(upload[:3], "jpg")


def _markup(keyboard: Keyboard) -> dict[str, object] | None:
    """Return a keyboard as the Bot API's JSON, or None if it has no rows.

    The library's button objects are not used, because making them takes a good part of the time
    that drawing the board does.
    """
    rows = [list(map(_button, row)) for row in keyboard if row]
    return {"inline_keyboard": rows} if rows else None


def _button(button: Button) -> dict[str, object]:
    fields = {
        "text": button.label,
        "callback_data": button.data,
        "url": button.url,
        "copy_text": {"text": button.copy_text} if button.copy_text else None,
        "web_app": {"url": button.web_app} if button.web_app else None,
        "switch_inline_query_chosen_chat": ANY_CHAT | {"query": button.query}
        if button.query
        else None,
        "style": button.style,
    }
    return {name: value for name, value in fields.items() if value}


class Result(Enum):
    """The ways in which a call to Telegram can end, such as success, a rate limit or no answer."""

    DONE = auto()
    # We have met a rate limit, and Telegram has said how long to wait.
    FLOODED = auto()
    # No answer came, so the call may or may not have been carried out.
    UNKNOWN = auto()
    # The call was not carried out, but a retry may succeed.
    FAILED = auto()
    # The Telegram message that the call was about has been deleted.
    MESSAGE_GONE = auto()
    # The message is a text where a picture was expected, or the other way round.
    OTHER_FORM = auto()
    # Telegram refused the call for a reason that we don't recognise.
    REFUSED = auto()
    # The bot may not send animations in the chat.
    NO_ANIMATIONS = auto()
    # The bot may not send photos in the chat.
    NO_PHOTOS = auto()
    # The bot lacks some other right in the chat, or the topic is closed or deleted.
    PLACE_SHUT = auto()
    # The bot has been removed or blocked, or the chat is gone.
    REMOVED = auto()
    # The group has become a supergroup, which has another id.
    UPGRADED = auto()


@dataclass(frozen=True)
class Outcome:
    """How a call to Telegram ended, with the details that Telegram gave."""

    result: Result
    # This is the id of the new Telegram message, after a send that is DONE.
    sent_id: int | None = None
    # This is how many milliseconds Telegram asks us to wait, with FLOODED.
    wait: int = 0
    # This is Telegram's id of the supergroup, with UPGRADED.
    new_chat_id: int = 0


# Telegram tells its 400 errors apart only by their text. The first phrase that is found decides.
_BAD_REQUESTS = {
    "message is not modified": Result.DONE,
    "canceled by new edit": Result.FAILED,
    "message to edit not found": Result.MESSAGE_GONE,
    "message not found": Result.MESSAGE_GONE,
    "message was deleted": Result.MESSAGE_GONE,
    "message_id_invalid": Result.MESSAGE_GONE,
    "there is no text in the message": Result.OTHER_FORM,
    "there is no caption in the message": Result.OTHER_FORM,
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
    """Classify the error that a call to Telegram has raised, and return it as an `Outcome`."""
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
