"""Date arithmetic: converts timestamps to and from local days and times, and names
weeks and months.
"""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from bot.base.clock import SECOND

Period = Literal["today", "week", "month", "all"]
PERIODS: tuple[Period, ...] = get_args(Period)
# A day of the week is a number, and Monday is 0.
EVERY_DAY = frozenset(range(7))


def day_of(now: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(now / SECOND, zone).date()


def minute_of(moment: int, zone: tzinfo) -> int:
    """Return the time of day at a moment, in minutes past midnight by the clocks of `zone`."""
    local = datetime.fromtimestamp(moment / SECOND, zone)
    return local.hour * 60 + local.minute


def moment_of(day: date, minute: int, zone: tzinfo) -> int:
    """Return the timestamp of `minute` minutes past midnight on `day`, by the clocks of `zone`.

    If a clock change skips that minute, the result is an hour later, or an hour earlier if an hour
    later would fall on the next day. If a clock change repeats that minute, the first occurrence is
    returned.
    """
    local = datetime.combine(day, time(*divmod(minute, 60)), zone)
    moment = int(local.timestamp()) * SECOND
    if day_of(moment, zone) == day:
        return moment
    return int(local.replace(fold=1).timestamp()) * SECOND


def next_time(now: int, minute: int, zone: tzinfo, weekdays: Collection[int] = EVERY_DAY) -> int:
    """Return the next timestamp at which the clocks of `zone` show `minute` minutes past midnight,
    on one of these days of the week.
    """
    days = (day_of(now, zone) + timedelta(ahead) for ahead in range(9))
    moments = (moment_of(day, minute, zone) for day in days if day.weekday() in weekdays)
    return next(moment for moment in moments if moment > now)


def last_time(now: int, minute: int, zone: tzinfo, weekdays: Collection[int] = EVERY_DAY) -> int:
    """Return the latest timestamp, up to `now`, at which the clocks of `zone` showed `minute`
    minutes past midnight, on one of these days of the week.
    """
    days = (day_of(now, zone) - timedelta(back) for back in range(9))
    moments = (moment_of(day, minute, zone) for day in days if day.weekday() in weekdays)
    return next(moment for moment in moments if moment <= now)


def zone_of(name: str | None, otherwise: tzinfo) -> tzinfo:
    """Return the time zone with a name like Europe/Berlin or UTC+05:30. With no name, return the
    zone `otherwise`.
    """
    if name and name.startswith(("UTC+", "UTC-")):
        return timezone(time.fromisoformat(f"00:00{name[3:]}").utcoffset() or timedelta())
    return ZoneInfo(name) if name else otherwise


def period_key(period: Period, day: date) -> str:
    """Return the key under which points are totalled for the period that holds `day`.

    Examples are "2026-12-25", "2026-W52", "2026-12" and "all".
    """
    formats = {"today": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "all": "all"}
    return day.strftime(formats[period])
