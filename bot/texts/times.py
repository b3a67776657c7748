"""Parses lengths of time, times of day, dates and time zones, as people type them.

Each function takes text that has been through `spellings.fold`, and returns None if the text is not
what it reads.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from zoneinfo import available_timezones

from bot.texts.language import N_, languages
from bot.texts.spellings import any_of, fold, spellings
from bot.texts.wording import synonyms

# These lengths are typed with no number. The keys are minutes.
_LENGTHS = {30: N_("half an hour"), 60: N_("an hour, hour")}
_MINUTES = N_("m, min, mins, minute, minutes")
_SECONDS = N_("s, sec, secs, second, seconds")
_HOURS = N_("h, hr, hrs, hour, hours")
_AT = N_("at, every day at")
_IN = N_("in, after")
_LATER = N_("later, from now")
# This matches 18:30, 6pm or 18点. Its groups are the hour, the minute, and "am" or "pm".
_TIME = r"(\d{1,2})(?=:\d|点| ?[ap]m)(?:[:点](\d\d)分?|点钟?)? ?([ap]m)?"
# This matches UTC+2, GMT-03:30 or +5. Its groups are the sign, the hours and the minutes.
_OFFSET = r"(?:utc|gmt|(?=\+)) ?([-+−]) ?(0?\d|1[0-4])(?::?(00|30|45))?"
_ZONE_NICKNAMES = {"Asia/Shanghai": N_("Beijing, China"), "Europe/Moscow": N_("Moscow, MSK")}


def read_minutes(folded: str) -> int | None:
    """Parse a length of time, such as "1h 30m" or "half an hour", into minutes.

    A number of seconds that is not a whole number of minutes gives 0, which callers refuse.
    """
    if found := re.fullmatch(rf"(\d{{1,6}}) ?(?:{any_of(_SECONDS)})", folded):
        seconds = int(found[1])
        return seconds // 60 if seconds % 60 == 0 else 0
    for length, listed in _LENGTHS.items():
        if folded in spellings(listed):
            return length
    hours_part = rf"(\d{{1,6}}(?:[.,]5)?) ?(?:{any_of(_HOURS)})"
    minutes_part = rf"(\d{{1,6}}) ?(?:{any_of(_MINUTES)})"
    found = re.fullmatch(rf"(?=\d)(?:{hours_part})? ?(?:{minutes_part})?", folded)
    if found is None:
        return None
    hours, minutes = found.groups(default="0")
    return int(float(hours.replace(",", ".")) * 60) + int(minutes)


def read_delay(folded: str) -> int | None:
    """Parse a delay, such as "in 10m" or "an hour from now", into minutes."""
    found = re.fullmatch(rf"(?:{any_of(_IN)}) ?(.+)|(.+?) ?(?:{any_of(_LATER)})", folded)
    if found is None:
        return None
    return read_minutes(found[1] or found[2])


def read_time(folded: str) -> int | None:
    """Parse a time of day, such as "18:30" or "at 6pm", into minutes after midnight.

    A time that no clock shows, such as 25:00, gives -1.
    """
    found = re.fullmatch(rf"(?:(?:{any_of(_AT)}) ?)?{_TIME}", folded)
    if found is None:
        return None
    hour = int(found[1])
    minute = int(found[2] or 0)
    if am_or_pm := found[3]:
        if not 1 <= hour <= 12:
            return -1
        hour %= 12
        if am_or_pm == "pm":
            hour += 12
    if hour >= 24 or minute >= 60:
        return -1
    return hour * 60 + minute


def read_date(folded: str) -> date | None:
    """Parse a date, such as 2026-12-25 or 25.12.2026.

    Only forms in which the day and the month can't be confused are read, so 01/02/2026 is not.
    """
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%Y年%m月%d日"):
        with suppress(ValueError):
            return datetime.strptime(folded, form).date()  # noqa: DTZ007
    return None


def read_zone(folded: str) -> str | None:
    """Parse a typed city, time zone or UTC offset into a zone name like
    Europe/Berlin or UTC+05:30.
    """
    if found := re.fullmatch(_OFFSET, folded):
        sign = "+" if found[1] == "+" else "-"
        return f"UTC{sign}{int(found[2]):02}:{found[3] or '00'}"
    return _zones().get(folded)


@cache
def _zones() -> dict[str, str]:
    """Map each word that a player may type for a time zone to that zone's name."""
    return {fold(word): name for word, name in _zone_names()}


def _zone_names() -> Iterator[tuple[str, str]]:
    """Yield each word that may be typed for a time zone, with that zone's name.

    If two zones share a word, the one that is yielded later gets it.
    """
    names = sorted(filter(_is_offered, available_timezones()))
    for name in names:
        yield name.rpartition("/")[2].replace("_", " "), name
        for say in languages().values():
            if city := say.locale.time_zones.get(name, {}).get("city"):
                yield city, name
    for name in names:
        yield name, name
        yield name.replace("_", " "), name
    for name, listed in _ZONE_NICKNAMES.items():
        for say in languages().values():
            for word in synonyms(say, listed):
                yield word, name


def _is_offered(name: str) -> bool:
    """Tell whether an entry in the system's list of time zones is one that a player may choose.

    Names like Etc/GMT+2 are left out because they mislead: that zone is behind Greenwich. The list
    can also hold files that are no zone, such as "localtime".
    """
    return name[0].isupper() and not name.startswith(("Etc/", "GMT+", "GMT-")) and name != "Factory"
