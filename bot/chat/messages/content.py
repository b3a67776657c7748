"""What a message shows. Each kind of message has one view, from stored state to content."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from bot.chat.botapi.client import Api
from bot.chat.buttons import Button, Keyboard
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
    key: str  # equal keys look the same, which spares an upload
    render: Callable[[], bytes]  # runs in a thread, outside any transaction
    is_animation: bool = False


@dataclass(frozen=True)
class Content:
    text: str
    keyboard: Keyboard = field(default_factory=list)
    media: Media | None = None
    lasts: int | None = None  # a live message is drawn again this long after
    on_shown: Callable[[Context], None] | None = None
    is_over: bool = False  # so if someone has deleted its message, it is not posted anew
    is_pinned: bool = False  # in place of the last one that was, if the bot is allowed to
    reply_to: int | None = None  # A new message quotes this one, if that is still there.


@dataclass(frozen=True)
class ShownPhoto:
    """A player's photo that a view has drawn, which is noted so that a takedown can find it."""

    picture_hash: str
    poster: int | None
    deal_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class ViewContext(Context):
    database: Database  # for a picture, which is loaded after the transaction
    api: Api
    chat: Chat
    message: OutboxMessage
    say: Language
    photos: list[ShownPhoto] = field(default_factory=list)

    def may_play(self, animation: Media) -> bool:
        """Not if the chat forbids them all, or Telegram has refused this one."""
        return self.now >= self.chat.no_animations_until and not self.was_refused(animation.key)

    def was_refused(self, media_key: str) -> bool:
        """Tell whether Telegram has refused this message with that picture or animation in it."""
        return bool(self.message.args.get("refused") == media_key)

    def picture(self, deal: Deal) -> Picture:
        if not sources.has_photo(deal):
            return self._stored(deal.picture_hash)
        return self.photo(ShownPhoto(deal.picture_hash, deal.poster, deal.id))

    def photo(self, shown: ShownPhoto) -> Picture:
        self.photos.append(shown)
        return self._stored(shown.picture_hash)

    def whole(self, deal: Deal) -> Media:
        return Media(deal.picture_hash, partial(draw_whole, self.picture(deal)))

    def _stored(self, picture_hash: str) -> Picture:
        def load() -> bytes:
            with self.database.transaction(writes=False) as tx:
                return queries.square(tx, picture_hash)

        return Picture(picture_hash, load)


View = Callable[[ViewContext], Content | None]  # None: there is no longer anything to show


def notice_args(
    text: str, keyboard: Keyboard, stays: bool = False, reply_to: int | None = None
) -> dict[str, Any]:
    """A notice stores its own words, so it must never hold a player's name."""
    rows = [list(map(asdict, row)) for row in keyboard]
    return {"text": str(escape(text)), "keyboard": rows, "stays": stays, "reply_to": reply_to}


def notice(context: ViewContext) -> Content:
    args = context.message.args
    keyboard = [[Button(**each) for each in row] for row in args["keyboard"]]
    return Content(Markup(args["text"]), keyboard, reply_to=args.get("reply_to"))
