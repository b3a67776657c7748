"""The rules of each kind of contest, and the phases that a contest goes through."""

from bot.base.clock import DAY
from storage.schema import (
    Contest,
)

DAILY_GRACE = DAY  # to finish a game begun before midnight


def is_waiting(contest: Contest) -> bool:
    return contest.opens_at is not None and not contest.is_closed


def is_open(contest: Contest, now: int) -> bool:
    return not contest.is_closed and now < contest.ends_at


def can_rank(contest: Contest, now: int) -> bool:
    return not contest.is_closed and now < ranks_until(contest)


def ranks_until(contest: Contest) -> int:
    return contest.ends_at + (DAILY_GRACE if contest.day else 0)
