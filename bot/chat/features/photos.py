"""Players' own photos: which ones are meant for us. bot/chat/downloads.py fetches them."""

from contextlib import suppress

from telegram import Document, Message, MessageOriginUser, PhotoSize, Sticker

from bot.chat import explain
from bot.chat.event import Event
from bot.chat.incoming import author
from bot.chat.wishes import read_wish
from bot.pictures.intake import MOST_BYTES, BadPicture, Flaw
from bot.play import uploads
from bot.play.deals import Wish
from bot.play.refusals import PhotoProtected, Refusal

# Begins our request for a photo in every language, which is how an answer to it is known.
REQUEST_MARK = "📷"


def on_ask(event: Event) -> None:
    uploads.check_may_upload(event)
    say = event.say
    text = (
        say("Reply to this message with a photo.")
        if event.chat.is_group
        else say("Send me a photo.")
    )
    event.tell("ask photo", f"{REQUEST_MARK} " + text)


def answers_request(message: Message) -> bool:
    asked = message.reply_to_message
    return asked is not None and _is_ours(asked) and (asked.text or "").startswith(REQUEST_MARK)


def on_photo(event: Event) -> None:
    """A photo with no command. Its caption may be a wish, or just a caption."""
    if event.message is None or _is_ours(event.message):
        return
    _receive(event, event.message, _wish_in(event, event.message.caption or ""), is_stray=True)


def _wish_in(event: Event, caption: str) -> Wish:
    try:
        return read_wish(caption, event.setup.gallery)
    except Refusal as refusal:
        with suppress(Refusal):
            # After a word of a wish, just one more is likelier a slip than a remark.
            wish = read_wish(caption.split()[0], event.setup.gallery)
            if (wish.size or wish.level) and len(caption.split()) == 2:
                explain.tell(event, refusal)
                return wish
        return Wish()


def start_on_attached(event: Event, wish: Wish) -> bool:
    """Use the photo that a command came with, or replies to. False if there is none."""
    message = event.message
    if message is None or _is_ours(message) or wish.picture:
        return False
    source = message if _file_in(message) else message.reply_to_message
    if source is None or not (source.sticker or _file_in(source)) or _is_ours(source):
        return False
    _receive(event, source, wish, is_stray=False)
    return True


def on_accept(event: Event, upload_id: int) -> None:
    uploads.accept_offer(event, upload_id)


def _receive(event: Event, source: Message, wish: Wish, is_stray: bool) -> None:
    file = _file_in(source)
    if file is None:
        raise BadPicture(Flaw.NOT_A_PICTURE)
    if wish.race_minutes and source.has_protected_content:
        raise PhotoProtected
    if (file.file_size or 0) > MOST_BYTES:
        raise BadPicture(Flaw.TOO_MANY_BYTES)
    poster = author(source)
    album = source.media_group_id if source is event.message else None
    uploads.receive(
        event, file.file_id, album, poster.id if poster else None, wish, is_stray=is_stray
    )


def _file_in(message: Message) -> PhotoSize | Document | Sticker | None:
    if message.photo:
        return max(message.photo, key=lambda size: size.width * size.height)
    if message.sticker:
        return None if message.sticker.is_animated or message.sticker.is_video else message.sticker
    if message.animation and message.animation.mime_type == "video/mp4":
        return message.animation.thumbnail  # Telegram has turned a GIF into a video
    return message.document


def _is_ours(message: Message) -> bool:
    origin = message.forward_origin
    sender = origin.sender_user if isinstance(origin, MessageOriginUser) else message.from_user
    return sender is not None and sender.id == message.get_bot().id
