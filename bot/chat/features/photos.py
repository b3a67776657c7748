"""Finds the photo in a player's message, and queues it to be made into a puzzle."""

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
from bot.chat.features.arguments import game_options, names_a_grid, read
from bot.chat.request import BadArguments, ChatRequest
from bot.chat.updates.decode import author, replied_to, writer_of
from bot.pictures.intake import MOST_BYTES, BadPicture, Flaw
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions, SentFile
from bot.play.refusals import PhotoProtected

# This is a message that may hold a photo. Telegram gives an ExternalReplyInfo when a command
# replies to a message in another chat or topic.
PhotoMessage = Message | ExternalReplyInfo

# The bot's request for a photo begins with this in every language, so a reply to one can be known.
REQUEST_MARK = "📷"


def on_ask(request: ChatRequest, press: data.AskPhoto) -> None:
    """Handle the "Own photo" button by asking the player for a photo."""
    play.check_may_upload(request)
    request.limit_posts(press)
    say = request.say
    if request.chat.is_group:
        text = say("Reply to this message with a photo.")
    else:
        text = say("Send me a photo.")
    request.tell("ask photo", f"{REQUEST_MARK} " + text)


def answers_request(message: Message) -> bool:
    """Tell whether a message is a reply to the bot's request for a photo."""
    asked = message.reply_to_message
    return asked is not None and is_ours(asked) and (asked.text or "").startswith(REQUEST_MARK)


def on_photo(request: ChatRequest) -> None:
    """Handle a photo that was sent with no command, by queueing it to be made into a puzzle.

    Its caption may hold the game's options, or may be just a remark.
    """
    if request.message is None or is_ours(request.message):
        return
    options = _options_in(request, request.message.caption or "")
    _receive(request, request.message, options, is_stray=True)


def _options_in(request: ChatRequest, caption: str) -> GameOptions:
    """Parse a game's options, such as its size, from a photo's caption.

    A caption that is only a remark gives the default options. If the caption holds options and a
    word that can't be used, the sender is told of that word, and the options still count.
    """
    words, faults = read(request, "newgame", caption, ("size", "level", "picture", "has_roster"))
    # An 8 or a 15 names the classic puzzle, which has no photo, so here it is only a remark.
    if words.get("picture") == NUMBERS:
        words = {}
    # Nobody takes turns in private, so there "my turn" is a remark too.
    if not request.chat.is_group:
        words.pop("has_roster", None)
    # A remark may well hold a 5 or a "hard". But it will hardly hold a "4×4", and its unknown words
    # will outnumber its sizes and levels.
    sizes_and_levels = words.keys() & {"size", "level"}
    if len(faults) > len(sizes_and_levels) and not names_a_grid(caption):
        return GameOptions()
    if faults:
        request.refuse(faults[0])
    return game_options(words)


def start_on_attached(request: ChatRequest, options: GameOptions) -> bool:
    """Start a game or a race on the photo that a command comes with or replies to.

    The result is False if there is no photo to use. A command that names a gallery picture ignores
    a photo that it replies to. But in a photo's own caption, such a name is taken to describe the
    photo.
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
    """Return the message that holds the photo which a command is meant to use.

    That is the command's own message, or else the message that it replies to. The result is None if
    neither holds a file or a sticker, or if that message is the bot's own.
    """
    message = request.message
    if message is None or is_ours(message):
        return None
    found = message if _file_in(message) else replied_to(message)
    if found is None or is_ours(found):
        return None
    # An animated sticker counts, so that its sender is told why it can't be played.
    return found if found.sticker or _file_in(found) else None


def on_accept(request: ChatRequest, press: data.AcceptPhoto) -> None:
    """Handle the "Play this photo" button by giving up the running game to play that photo."""
    play.accept_photo(request, press.upload_id)
    say = request.say
    request.tell("offer", say("Playing that photo."), in_place=True)


def _receive(
    request: ChatRequest, photo_message: PhotoMessage, options: GameOptions, is_stray: bool
) -> None:
    """Queue a message's photo to be downloaded and made into a puzzle with the given options.

    A stray photo came with no command, so it will not replace a game without asking.
    """
    album = None
    if request.message and photo_message is request.message:
        album = request.message.media_group_id
    file = sent_file(request, photo_message, album)
    is_protected = isinstance(photo_message, Message) and photo_message.has_protected_content
    # A race is played in private chats, which would take the photo out of its group.
    if options.race_minutes and is_protected:
        raise PhotoProtected
    play.receive_photo(request, file, album, options, is_stray=is_stray)


def sent_file(
    request: ChatRequest, photo_message: PhotoMessage, album: str | None = None
) -> SentFile:
    """Return the file id and size of a message's photo, and who posted it.

    Raises `BadPicture` if the file is no picture or is too large.
    """
    file = _file_in(photo_message)
    if file is None:
        raise BadPicture(Flaw.NOT_A_PICTURE)
    # An album's item is refused later, by its job, which passes its options on to the next item.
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
    """Return the user who counts as having posted a photo, or None if Telegram doesn't say who.

    That is whoever sent it. For a photo in another chat, it is whoever brought it here by replying
    to it.
    """
    writer = writer_of(photo_message, request.chat.telegram_id)
    if writer or isinstance(photo_message, Message):
        return writer
    return author(request.message) if request.message else None


def _file_in(message: PhotoMessage) -> PhotoSize | Document | Sticker | None:
    """Return the file attached to a message, if it could be a still image, or else None."""
    if message.photo:
        return max(message.photo, key=lambda size: size.width * size.height)
    if message.sticker:
        return None if message.sticker.is_animated or message.sticker.is_video else message.sticker
    if message.animation and message.animation.mime_type == "video/mp4":
        # Telegram has turned a GIF into a video, which leaves only its thumbnail as a picture.
        return message.animation.thumbnail
    return message.document


def is_ours(message: PhotoMessage) -> bool:
    """Tell whether the bot wrote a message, even if someone has sent or forwarded it since."""
    if isinstance(message, Message):
        if message.via_bot and message.via_bot.id == message.get_bot().id:
            return True
        origin = message.forward_origin
        sender = message.from_user
    else:
        origin = message.origin
        sender = None
    if isinstance(origin, MessageOriginUser):
        sender = origin.sender_user
    return sender is not None and sender.id == message.get_bot().id
