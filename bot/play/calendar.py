"""Days, times of day and periods, in a time zone."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from bot.base.clock import SECOND

Period = Literal["today", "week", "month", "all"]
PERIODS: tuple[Period, ...] = get_args(Period)


def day_of(now: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(now / SECOND, zone).date()


def moment_of(day: date, minute: int, zone: tzinfo) -> int:
    """Where summer time skips that minute, an hour later; where it repeats it, the first."""
    return int(datetime.combine(day, time(*divmod(minute, 60)), zone).timestamp()) * SECOND


def next_time(now: int, minute: int, zone: tzinfo) -> int:
    """When a clock will next show this many minutes after midnight."""
    days = (day_of(now, zone) + timedelta(ahead) for ahead in range(3))
    return next(moment for day in days if (moment := moment_of(day, minute, zone)) > now)


def zone_of(name: str | None, otherwise: tzinfo) -> tzinfo:
    """By a name like Europe/Berlin or UTC+05:30."""
    if name and name.startswith(("UTC+", "UTC-")):
        return timezone(time.fromisoformat(f"00:00{name[3:]}").utcoffset() or timedelta())
    return ZoneInfo(name) if name else otherwise


def period_key(period: Period, day: date) -> str:
    formats = {"today": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "all": "all"}
    return day.strftime(formats[period])
