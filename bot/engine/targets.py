"""Defines, parses and writes targets, which tell the Mini App what screen to open.

The chat puts a target in each link to the app, and the page asks the server to open one. Links
outlive a release, so a string that `parse` accepts must keep its meaning. The page has the same
types in bot/web/static/types.js.
"""

import re

from msgspec import Struct

from bot.play import LINK_MARK


class CurrentTarget(Struct, frozen=True, tag="current"):
    """A request for the Mini App to open the player's current private game.

    The gallery is opened if there is no such game.
    """


class GalleryTarget(Struct, frozen=True, tag="gallery"):
    """A request for the Mini App to open the gallery, where the player chooses a picture."""


class DailyTarget(Struct, frozen=True, tag="daily"):
    """A request for the Mini App to open today's daily puzzle."""


class PastDailyTarget(Struct, frozen=True, tag="past_daily"):
    """A request for the Mini App to open an earlier day's daily puzzle, for practice."""

    days_ago: int


class GameTarget(Struct, frozen=True, tag="game"):
    """A request for the Mini App to open the game that has this id."""

    game_id: int


class ScoreboardTarget(Struct, frozen=True, tag="scoreboard"):
    """A request for the Mini App to open the race or daily puzzle of one scoreboard.

    The scoreboard is identified by its whole token.
    """

    token: str


Target = (
    CurrentTarget | GalleryTarget | DailyTarget | PastDailyTarget | GameTarget | ScoreboardTarget
)


def parse(text: str) -> Target | None:
    """Parse a string that says which screen the Mini App should open, or return None if invalid."""
    if text == "":
        return CurrentTarget()
    if text == "gallery":
        return GalleryTarget()
    if text == "daily":
        return DailyTarget()
    if found := re.fullmatch("past_([0-9]{1,2})", text):
        return PastDailyTarget(int(found[1]))
    # A number of up to 15 digits is exact in JavaScript, and fits the database's integers.
    if found := re.fullmatch("g([0-9]{1,15})", text):
        return GameTarget(int(found[1]))
    if re.fullmatch(LINK_MARK + "[0-9a-f]{1,40}", text):
        return ScoreboardTarget(text)
    return None


def write(target: Target) -> str:
    """Return the string that tells the Mini App which screen to open.

    The string is used in links to the app, and on the app's socket.
    """
    match target:
        case CurrentTarget():
            return ""
        case GalleryTarget():
            return "gallery"
        case DailyTarget():
            return "daily"
        case PastDailyTarget(days_ago):
            return f"past_{days_ago}"
        case GameTarget(game_id):
            return f"g{game_id}"
        case ScoreboardTarget(token):
            return token
