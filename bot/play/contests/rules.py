"""The rules of each kind of contest, and the phases that a contest goes through.

Both are worked out here from a contest's columns, so that no other module has to know what those
columns imply. To add a kind of contest, add its name to `Kind`. mypy then points to each place
that must decide something for it.
"""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from bot.base.clock import DAY, MINUTE
from storage.schema import Contest

# A "race" is started in a chat. A "sent" contest is a card's race, which stays open for days.
Kind = Literal["race", "sent", "daily"]

# This is the measure that decides a player's place. The other measure breaks a tie.
Ranking = Literal["time", "moves"]

# A contest of "one_chat" has one scoreboard, which lists everyone who plays, and that chat's bars
# and strikes hold for the whole contest. A contest of "every_chat" has a scoreboard in any group
# that asks, which lists that group's members. A group's bar or strike holds only on that group's
# scoreboard.
Scope = Literal["one_chat", "every_chat"]

# - "waiting": a round of a match can be joined, but its board is not shown yet.
# - "open": anyone may start a game, and a win ranks.
# - "grace": nobody may start, but a game that was begun in time can still rank.
# - "over": the places are final.
# - "called_off": a round was ended before it opened.
Phase = Literal["waiting", "open", "grace", "over", "called_off"]

# A score is the deciding measure (time or moves) multiplied by this, plus the tie-breaking measure.
_SCORE_BASE = 10**9


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules of one kind of contest (race or daily puzzle), such as how it ranks
    and when it awards points.
    """

    ranks_by: Ranking
    scope: Scope
    # A game that was begun in time can still rank for this long after the contest's end.
    grace: int
    # This says when the points for solving are paid. Those for a place are always paid at the end.
    pays_solve_at: Literal["win", "end"]
    # If this is set, a win with no rival counts toward the day's limit on playing alone.
    limits_playing_alone: bool


RACE = Rules(
    ranks_by="time", scope="one_chat", grace=0, pays_solve_at="end", limits_playing_alone=True
)
# A card's race is ranked by moves. Its players' times can't be compared, since they play on
# different days and some use the chat's buttons.
SENT = replace(RACE, ranks_by="moves")
DAILY = Rules(
    ranks_by="moves", scope="every_chat", grace=DAY, pays_solve_at="win", limits_playing_alone=False
)


def kind_of(contest: Contest) -> Kind:
    if contest.day is not None:
        return "daily"
    return "sent" if contest.is_sent else "race"


def of(contest: Contest) -> Rules:
    """Return the rules that a contest is played by."""
    match kind_of(contest):
        case "race":
            return RACE
        case "sent":
            return SENT
        case "daily":
            return DAILY


def is_daily(contest: Contest) -> bool:
    """Tell whether a contest is a daily puzzle rather than a race.

    The calendar starts and ends a daily puzzle. A race is started by someone, who may end it early.
    """
    return kind_of(contest) == "daily"


def is_past_daily(contest: Contest, now: int) -> bool:
    """Tell whether a contest is a daily puzzle whose day is over, even if wins can still rank."""
    return is_daily(contest) and now >= contest.ends_at


def date_of(daily: Contest) -> date:
    """Return the day that a daily puzzle belongs to. A race has none, and must not be passed."""
    assert daily.day is not None
    return date.fromisoformat(daily.day)


def length_of(race: Contest) -> int:
    """Return how many milliseconds a race was set to run for. A daily must not be passed."""
    assert race.minutes is not None
    return race.minutes * MINUTE


def score(contest: Contest, moves: int, time: int | None) -> int | None:
    """Return the score by which a win is ranked in a contest, where lower is better.

    `time` is None if it is unknown. Such a win loses every tie where moves decide, and where time
    decides it can't be placed, so the result is None.
    """
    tenths = _SCORE_BASE - 1 if time is None else time // 100
    match of(contest).ranks_by:
        case "moves":
            return moves * _SCORE_BASE + tenths
        case "time":
            return None if time is None else tenths * _SCORE_BASE + moves


def phase_of(contest: Contest, now: int) -> Phase:
    """Return the phase that a contest is in at the time `now`."""
    if is_waiting(contest):
        return "waiting"
    if is_called_off(contest):
        return "called_off"
    if contest.is_closed or now >= ranks_until(contest):
        return "over"
    return "open" if now < contest.ends_at else "grace"


def has_opened(contest: Contest) -> bool:
    """Tell whether play in a contest has begun. Only a round of a match has to wait for that."""
    return contest.opens_at is None


def opening_time(contest: Contest) -> int:
    """Return the time at which play will begin in a round of a match.

    A contest whose play has already begun must not be passed.
    """
    assert contest.opens_at is not None
    return contest.opens_at


def is_waiting(contest: Contest) -> bool:
    """Tell whether a contest is a round of a match that is still waiting to begin."""
    return not has_opened(contest) and not contest.is_closed


def is_called_off(contest: Contest) -> bool:
    """Tell whether a contest is a round of a match that was cancelled before play began."""
    return not has_opened(contest) and contest.is_closed


def takes_players(contest: Contest, now: int) -> bool:
    """Tell whether a new player can still join a contest or start a game in it."""
    match phase_of(contest, now):
        case "waiting" | "open":
            return True
        case "grace" | "over" | "called_off":
            return False


def can_rank(contest: Contest, now: int) -> bool:
    """Tell whether a contest's ranking is still open, so that a win can still earn
    a place in it.
    """
    match phase_of(contest, now):
        case "waiting" | "open" | "grace":
            return True
        case "over" | "called_off":
            return False


def ranks_until(contest: Contest) -> int:
    """Return the time after which a win no longer earns a place in a contest."""
    return contest.ends_at + of(contest).grace
