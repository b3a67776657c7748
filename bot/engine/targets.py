"""Defines, parses and writes targets, which tell the Mini App what screen to open.

The chat puts a target in each link to the app, and the page asks the server to open one. Links
outlive a release, so a string that `parse` accepts must keep its meaning. The page checks a link
against the same forms, in bot/web/static/targets.js.
"""

import re
from typing import cast

from msgspec import Struct

from bot.play import CARD_LINK, LINK_MARK
from bot.play.calendar import PERIODS, Period
from bot.puzzle.lessons import COURSE, LessonName


class CurrentTarget(Struct, frozen=True):
    """A request for the Mini App to open the player's current private game.

    Home is opened if there is no such game.
    """


class HomeTarget(Struct, frozen=True):
    """A request for the Mini App to open home, which has the daily puzzle and the gallery."""


class SettingsTarget(Struct, frozen=True):
    """A request for the Mini App to open the settings of the player's private chat."""


class ProgressTarget(Struct, frozen=True):
    """A request for the Mini App to open the player's own page of records and past solves."""

    # The streak's calendar ends this many weeks before the present one.
    weeks_ago: int = 0
    # The list of solves has only games older than the one with this id. With 0, it starts at the
    # newest solve.
    before: int = 0


class LeadersTarget(Struct, frozen=True):
    """A request for the Mini App to open a group's leaderboard, after its first `start` rows."""

    chat_id: int
    period: Period
    start: int = 0


class StandingsTarget(Struct, frozen=True):
    """A request for the Mini App to open a scoreboard's table, after its first `start` rows."""

    token: str
    start: int = 0


class CourseTarget(Struct, frozen=True):
    """A request for the Mini App to open the list of lessons."""


class LessonTarget(Struct, frozen=True):
    """A request for the Mini App to open one lesson."""

    name: LessonName


class DailyTarget(Struct, frozen=True):
    """A request for the Mini App to open today's daily puzzle."""


class PastDailyTarget(Struct, frozen=True):
    """A request for the Mini App to open an earlier day's daily puzzle, for practice."""

    days_ago: int


class GameTarget(Struct, frozen=True):
    """A request for the Mini App to open the game that has this id."""

    game_id: int


class ScoreboardTarget(Struct, frozen=True):
    """A request for the Mini App to open the race or daily puzzle of one scoreboard.

    The scoreboard is identified by its whole token, which for a card is the card's link.
    """

    token: str


TableTarget = LeadersTarget | StandingsTarget
Target = (
    CurrentTarget
    | HomeTarget
    | SettingsTarget
    | ProgressTarget
    | TableTarget
    | CourseTarget
    | LessonTarget
    | DailyTarget
    | PastDailyTarget
    | GameTarget
    | ScoreboardTarget
)
HOME = HomeTarget()

# A number of up to 15 digits is exact in JavaScript, and fits the database's integers.
_ID = "([0-9]{1,15})"
_START = "([0-9]{1,5})"
_TOKEN = f"({LINK_MARK}[0-9a-f]{{1,40}}|{CARD_LINK})"


def parse(text: str) -> Target | None:
    """Parse a string that says which screen the Mini App should open, or return None if invalid."""
    if text == "":
        return CurrentTarget()
    if text == "gallery":
        return HOME
    if text == "settings":
        return SettingsTarget()
    if found := re.fullmatch(f"me_([0-9]{{1,3}})_{_ID}", text):
        return ProgressTarget(int(found[1]), int(found[2]))
    if found := re.fullmatch(f"top_{_ID}_({'|'.join(PERIODS)})_{_START}", text):
        return LeadersTarget(int(found[1]), cast(Period, found[2]), int(found[3]))
    if found := re.fullmatch(f"table_{_TOKEN}_{_START}", text):
        return StandingsTarget(found[1], int(found[2]))
    if text == "learn":
        return CourseTarget()
    if found := re.fullmatch(f"learn_({'|'.join(COURSE)})", text):
        return LessonTarget(cast(LessonName, found[1]))
    if text == "daily":
        return DailyTarget()
    if found := re.fullmatch("past_([0-9]{1,2})", text):
        return PastDailyTarget(int(found[1]))
    if found := re.fullmatch(f"g{_ID}", text):
        return GameTarget(int(found[1]))
    if re.fullmatch(_TOKEN, text):
        return ScoreboardTarget(text)
    return None


def write(target: Target) -> str:
    """Return the string that tells the Mini App which screen to open.

    The string is used in links to the app, and on the app's socket.
    """
    match target:
        case CurrentTarget():
            return ""
        case HomeTarget():
            return "gallery"
        case SettingsTarget():
            return "settings"
        case ProgressTarget(weeks_ago, before):
            return f"me_{weeks_ago}_{before}"
        case LeadersTarget(chat_id, period, start):
            return f"top_{chat_id}_{period}_{start}"
        case StandingsTarget(token, start):
            return f"table_{token}_{start}"
        case CourseTarget():
            return "learn"
        case LessonTarget(name):
            return f"learn_{name}"
        case DailyTarget():
            return "daily"
        case PastDailyTarget(days_ago):
            return f"past_{days_ago}"
        case GameTarget(game_id):
            return f"g{game_id}"
        case ScoreboardTarget(token):
            return token
