"""The person for whom a Mini App view is built, and how other people are named to them."""

from dataclasses import dataclass

from bot.texts.language import Language
from bot.texts.markup import plain, shown_name
from storage.schema import Player

# A view names at most this many people from each of its lists: the turn queue, the viewers, the
# top of a contest's table, and the rivals who are still playing.
MOST_NAMED = 8
# A player's name is cut to about this many letters.
NAME_WIDTH = 14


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
