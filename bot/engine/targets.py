"""The targets that name the Mini App's screens, and the strings in which they travel.

The chat puts a target in each link to the app, and the page asks the server to open one. Links
outlive a release, so a string that `parse` accepts must keep its meaning. The page has the same
types in bot/web/static/types.js.
"""

import re

from msgspec import Struct

from bot.play import LINK_MARK


class CurrentTarget(Struct, frozen=True, tag="current"):
    """The player's current private game, or the gallery if there is none."""


class GalleryTarget(Struct, frozen=True, tag="gallery"):
    """The gallery, where the player chooses a picture."""


class DailyTarget(Struct, frozen=True, tag="daily"):
    """Today's daily puzzle."""


class PastDailyTarget(Struct, frozen=True, tag="past_daily"):
    """An earlier day's puzzle, played for practice."""

    days_ago: int


class GameTarget(Struct, frozen=True, tag="game"):
    """One game, named by its id."""

    game_id: int


class ScoreboardTarget(Struct, frozen=True, tag="scoreboard"):
    """The contest that a scoreboard shows, named by the scoreboard's whole token."""

    token: str


Target = (
    CurrentTarget | GalleryTarget | DailyTarget | PastDailyTarget | GameTarget | ScoreboardTarget
)


def parse(text: str) -> Target | None:
    """Return the target that a string names, or None if the string is not a target."""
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
    """Return the string that names a target in a link or on the app's socket."""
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
