"""Players' own photos: which ones are meant for us, and what is to be done with them."""

from telegram import (
    Document,
    ExternalReplyInfo,
    Message,
    MessageOriginUser,
    PhotoSize,
    Sticker,
    User,
)

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.features.arguments import names_a_grid, read
from bot.chat.request import BadArguments, ChatRequest
from bot.chat.updates.decode import author, replied_to, writer_of
from bot.pictures.intake import MOST_BYTES, BadPicture, Flaw
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions, SentFile
from bot.play.refusals import PhotoProtected

PhotoMessage = Message | ExternalReplyInfo  # the second is a message in another chat or topic

# Begins our request for a photo in every language, which is how an answer to it is known.
REQUEST_MARK = "📷"


def on_ask(request: ChatRequest, press: data.AskPhoto) -> None:
    play.check_may_upload(request)
    request.limit_posts(press)
    say = request.say
    text = (
        say("Reply to this message with a photo.")
        if request.chat.is_group
        else say("Send me a photo.")
    )
    request.tell("ask photo", f"{REQUEST_MARK} " + text)


def answers_request(message: Message) -> bool:
    asked = message.reply_to_message
    return asked is not None and is_ours(asked) and (asked.text or "").startswith(REQUEST_MARK)


def on_photo(request: ChatRequest) -> None:
    """A photo with no command. Its caption may be options, or just a remark."""
    if request.message is None or is_ours(request.message):
        return
    _receive(
        request, request.message, _options_in(request, request.message.caption or ""), is_stray=True
    )


def _options_in(request: ChatRequest, caption: str) -> GameOptions:
    words, faults = read(request, "newgame", caption, ("size", "level", "picture", "has_roster"))
    words = {} if words.get("picture") == NUMBERS else words  # 8 or 15 is no size here
    if not request.chat.is_group:
        words.pop("has_roster", None)  # "my turn" is a remark
    # A remark may well hold a 5 or a "hard", but hardly a 4×4, nor so few other words.
    has_options = names_a_grid(caption) or len(faults) <= len(words.keys() & {"size", "level"})
    if has_options and faults:
        request.refuse(faults[0])
    return GameOptions(**words) if has_options else GameOptions()


def start_on_attached(request: ChatRequest, options: GameOptions) -> bool:
    """Use the photo that a command came with, or replies to. False if there is none.

    A gallery picture's name beats a photo replied to. In a caption, it describes the photo.
    """
    photo_message = attached(request)
    if photo_message is None or (options.picture and photo_message is not request.message):
        return False
    if options.picture == NUMBERS:
        say = request.say
        no_photo = say("The classic puzzle has no photo. For a size, choose 3, 4, 5 or 6.")
        raise BadArguments(no_photo, buttons.how_to_play(say))
    _receive(request, photo_message, options, is_stray=False)
    return True


def attached(request: ChatRequest) -> PhotoMessage | None:
    """The photo that a command came with, or replies to."""
    message = request.message
    if message is None or is_ours(message):
        return None
    photo_message = message if _file_in(message) else replied_to(message)
    is_photo = (
        photo_message
        and (photo_message.sticker or _file_in(photo_message))
        and not is_ours(photo_message)
    )
    return photo_message if is_photo else None


def on_accept(request: ChatRequest, press: data.AcceptPhoto) -> None:
    play.accept_photo(request, press.upload_id)
    say = request.say
    request.tell("offer", say("Playing that photo."), in_place=True)


def _receive(
    request: ChatRequest, photo_message: PhotoMessage, options: GameOptions, is_stray: bool
) -> None:
    album = (
        request.message.media_group_id
        if request.message and photo_message is request.message
        else None
    )
    file = sent_file(request, photo_message, album)
    if (
        options.race_minutes
        and isinstance(photo_message, Message)
        and photo_message.has_protected_content
    ):
        raise PhotoProtected
    play.receive_photo(request, file, album, options, is_stray=is_stray)


def sent_file(
    request: ChatRequest, photo_message: PhotoMessage, album: str | None = None
) -> SentFile:
    file = _file_in(photo_message)
    if file is None:
        raise BadPicture(Flaw.NOT_A_PICTURE)
    # An album's item is refused in its turn, and hands its caption on to the next.
    if (file.file_size or 0) > MOST_BYTES and not album:
        raise BadPicture(Flaw.TOO_MANY_BYTES)
    poster = _poster(request, photo_message)
    # A photo from another chat or topic is seen here only in the message that quotes it.
    local_message = photo_message if isinstance(photo_message, Message) else request.message
    return SentFile(
        file.file_id,
        file.file_size or 0,
        poster.id if poster else None,
        local_message.id if local_message else None,
    )


def _poster(request: ChatRequest, photo_message: PhotoMessage) -> User | None:
    """A photo from another chat is answered for by whoever brought it here."""
    writer = writer_of(photo_message, request.chat.telegram_id)
    if writer or isinstance(photo_message, Message):
        return writer
    return author(request.message) if request.message else None


def _file_in(message: PhotoMessage) -> PhotoSize | Document | Sticker | None:
    if message.photo:
        return max(message.photo, key=lambda size: size.width * size.height)
    if message.sticker:
        return None if message.sticker.is_animated or message.sticker.is_video else message.sticker
    if message.animation and message.animation.mime_type == "video/mp4":
        return message.animation.thumbnail  # Telegram has turned a GIF into a video
    return message.document


def is_ours(message: PhotoMessage) -> bool:
    origin = message.forward_origin if isinstance(message, Message) else message.origin
    sender = message.from_user if isinstance(message, Message) else None
    sender = origin.sender_user if isinstance(origin, MessageOriginUser) else sender
    return sender is not None and sender.id == message.get_bot().id
