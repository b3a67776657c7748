"""The types that hold the parsed arguments of a chat command."""

from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from markupsafe import Markup

from bot.play import calendar
from storage.schema import Level


class Words(TypedDict, total=False):
    """The parsed arguments of a chat command. An option that was not given is absent."""

    size: int
    level: Level
    picture: str
    # The players are to take turns.
    has_roster: bool
    race_minutes: int
    period: calendar.Period
    # This is what /stop or /board is to act on.
    subject: Literal["game", "race", "match"]
    # This is the kind of card to send.
    card: Literal["race", "together", "daily"]
    # This is the parameter of a /start link.
    link: str
    # This is a pasted board, in the puzzle's notation.
    position: str
    # This is a number of days ago, so 0 is today.
    day: int
    rounds: int
    # This is a time of day, in minutes after midnight.
    time: int
    # This is a number of minutes from now.
    delay: int
    zone: str
    # These are days of the week, of which Monday is 0.
    weekdays: frozenset[int]
    # The days were named as those of every week, as with "fridays".
    is_weekly: bool
    # This is 0 for today, and 1 for tomorrow.
    days_ahead: int
    is_on: bool
    # This is free text, such as the name of a member or of a group's picture.
    name: str


# These are the keys of `Words`, so a new field must be added to both.
Field = Literal[
    "size",
    "level",
    "picture",
    "has_roster",
    "race_minutes",
    "period",
    "subject",
    "card",
    "link",
    "position",
    "day",
    "rounds",
    "time",
    "delay",
    "zone",
    "weekdays",
    "is_weekly",
    "days_ahead",
    "is_on",
    "name",
]

# A valid phrase means a field and its value. For a phrase that is recognised but can't be accepted,
# such as "9x9", the meaning is the text that says why. For an unknown phrase, it is None.
Meaning = tuple[Field, Any] | Markup | None


@dataclass(frozen=True)
class Phrase:
    """A stretch of a command's arguments, without any punctuation around it, and what it means."""

    start: int
    end: int
    meaning: Meaning

    @property
    def field(self) -> Field | None:
        return self.meaning[0] if isinstance(self.meaning, tuple) else None
