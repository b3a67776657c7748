"""The types that describe what a chat message shows: its text, buttons and picture.

The view of a plain notice is here too. Each kind of message that is drawn has one view: a function
that reads the stored state and returns `Content`.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from bot.chat.botapi.client import Api
from bot.chat.buttons import Button, Keyboard
from bot.engine import card_art
from bot.pictures.boards import draw_whole
from bot.pictures.picture import Picture
from bot.play import sources
from bot.play.act import Context
from bot.texts.language import Language
from storage import queries
from storage.database import Database
from storage.schema import Chat, Deal, OutboxMessage


@dataclass(frozen=True)
class Media:
    """A message's picture or animation, which is rendered only if it has to be uploaded."""

    # Media with equal keys look the same, so a message that shows this key needs no new upload.
    key: str
    # This returns the file to upload. It is called in a thread, outside any transaction.
    render: Callable[[], bytes] | None = None
    is_animation: bool = False
    # An inline message takes no upload, and Telegram fetches its picture from this address.
    address: str | None = None
    size: tuple[int, int] | None = None


# This stands for the picture that a message has already, which an edit is to leave alone.
AS_SENT = Media("as sent")


def public_media(context: Context, api: Api, art: card_art.Art) -> Media | None:
    """Return a card's picture by its public address, or None if the bot has no APP_URL."""
    if not api.app_url:
        return None
    address = card_art.address(api.app_url, context.signing_key, art)
    return Media(address, address=address, size=card_art.size_of(art))


@dataclass(frozen=True)
class Content:
    """What a chat message shows: text, buttons and perhaps a picture."""

    text: str
    keyboard: Keyboard = field(default_factory=list)
    media: Media | None = None
    # The content goes out of date this many milliseconds after it is shown, as when an animation
    # ends. A live message, which is one that the bot keeps editing, is then drawn again.
    lasts: int | None = None
    # This is called in the transaction which records that a live message shows this content.
    on_shown: Callable[[Context], None] | None = None
    # The content is about something that has ended, so it is not posted anew if someone deletes it.
    is_over: bool = False
    # A new message is pinned in place of the one that the bot last pinned, if the bot may pin.
    is_pinned: bool = False
    # A new message quotes the Telegram message that has this id, if that is still there.
    reply_to: int | None = None


@dataclass(frozen=True)
class ShownPhoto:
    """A player's photo that appears in one of the bot's messages.

    It is recorded so that the message can be found if the photo is taken down.
    """

    picture_hash: str
    poster: int | None
    deal_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class ViewContext(Context):
    """The argument of a view, which is a function that builds a chat message's content.

    It holds the transaction, the message's row, the chat and the language. A view must get stored
    pictures through the methods here, so that each player's photo is recorded.
    """

    # A picture's bytes are loaded from here when it is rendered, after the transaction has ended.
    database: Database
    api: Api
    chat: Chat
    message: OutboxMessage
    say: Language
    # This collects the players' photos that the view has asked for.
    photos: list[ShownPhoto] = field(default_factory=list)

    def may_play(self, animation: Media) -> bool:
        """Tell whether the message may show an animation.

        It may not in a venue, while the chat forbids animations, or if Telegram has refused this
        very one.
        """
        if self.chat.is_venue:
            return False
        return self.now >= self.chat.no_animations_until and not self.was_refused(animation.key)

    def was_refused(self, media_key: str) -> bool:
        """Tell whether Telegram has rejected a given picture or animation for this message."""
        return bool(self.message.args.get("refused") == media_key)

    def picture(self, deal: Deal) -> Picture:
        """Return a deal's picture, for use in the message that is being built.

        If the picture is a player's photo, this also notes that the message shows it.
        """
        if not sources.has_photo(deal):
            return self._stored(deal.picture_hash)
        return self.photo(ShownPhoto(deal.picture_hash, deal.poster, deal.id))

    def photo(self, shown: ShownPhoto) -> Picture:
        """Return a player's photo, and note that the message shows it."""
        self.photos.append(shown)
        return self._stored(shown.picture_hash)

    def whole(self, deal: Deal) -> Media:
        """Return a deal's solved picture, as media for a message."""
        return Media(deal.picture_hash, partial(draw_whole, self.picture(deal)))

    def _stored(self, picture_hash: str) -> Picture:
        """Return a stored picture, whose bytes are read from the database only when needed."""

        def load() -> bytes:
            with self.database.transaction(writes=False) as tx:
                return queries.square(tx, picture_hash)

        return Picture(picture_hash, load)


# A view returns None if its message has nothing left to show. The message's row is then deleted.
View = Callable[[ViewContext], Content | None]


def notice_args(
    text: str, keyboard: Keyboard, stays: bool = False, reply_to: int | None = None
) -> dict[str, Any]:
    """Pack the text and buttons of a fixed-text message into a dict, to be stored in the outbox.

    The text must never hold a player's name, since /forgetme would not find it there. A notice that
    `stays` is not tidied away. `reply_to` is the id of a Telegram message to quote.
    """
    rows = [list(map(asdict, row)) for row in keyboard]
    return {"text": str(escape(text)), "keyboard": rows, "stays": stays, "reply_to": reply_to}


def notice(context: ViewContext) -> Content:
    """Return the content of a fixed-text message, from the text and buttons stored in its row."""
    args = context.message.args
    keyboard = [[Button(**each) for each in row] for row in args["keyboard"]]
    return Content(Markup(args["text"]), keyboard, reply_to=args.get("reply_to"))
