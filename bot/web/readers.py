"""The `Reader` for whom a view is built, and the names that views give people and pictures."""

from dataclasses import dataclass

from bot.pictures.numbers import NUMBERS
from bot.play import sources
from bot.play.act import Context
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import plain, shown_name
from storage.schema import Chat, Deal, Player

# A view names at most this many people from each of its lists: the turn queue, the viewers, the
# top of a contest's table, and the rivals who are still playing.
MOST_NAMED = 8
# A player's name is cut to about this many letters.
NAME_WIDTH = 14
# A picture's title is cut to about this many letters.
TITLE_WIDTH = 30


@dataclass(frozen=True)
class Reader:
    """The details needed to tailor a Mini App screen to one person, such as their language."""

    say: Language
    player_id: int = 0
    topic: int = 0
    # This names the screen that the person has open.
    target: str = ""
    # This is the id of the game that the screen shows, or 0 if it shows none.
    game_id: int = 0


def name_for(say: Language, players: dict[int, Player], player_id: int | None) -> str:
    """Return a player's name, cut to fit the page, or "Someone" if it is unknown or empty."""
    return plain(shown_name(say, players.get(player_id or 0), NAME_WIDTH))


def title_for(say: Language, picture_name: str | None) -> str:
    """Return a picture's title as plain text. An uploaded photo has no name, and is "Photo"."""
    return plain(wording.title(say, picture_name, TITLE_WIDTH))


def thumbnail_of(context: Context, deal: Deal) -> str | None:
    """Return the name by which the page fetches a deal's small picture.

    Return None for a photo, and for a picture that has been removed from the gallery.
    """
    name = deal.picture_name
    if name is None or sources.has_photo(deal):
        return None
    return name if name == NUMBERS else context.gallery.finder()(name)


def group_name(say: Language, group: Chat) -> str:
    """Return a group's title, or else words that stand in for it.

    A venue has no title, and a group from release 1.1.0 has none until it next uses the bot.
    """
    if group.is_venue:
        return plain(say("🤝 Together"))
    return group.title or plain(say("Your group"))
