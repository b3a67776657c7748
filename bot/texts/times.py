"""Lengths of time, times of day, dates and zones, as people type them. Each takes folded text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from zoneinfo import available_timezones

from bot.texts.language import N_, languages
from bot.texts.spellings import any_of, fold, spellings
from bot.texts.wording import synonyms

_LENGTHS = {30: N_("half an hour"), 60: N_("an hour, hour")}
_MINUTES = N_("m, min, mins, minute, minutes")
_SECONDS = N_("s, sec, secs, second, seconds")
_HOURS = N_("h, hr, hrs, hour, hours")
_AT, _IN, _LATER = N_("at, every day at"), N_("in, after"), N_("later, from now")
_TIME = r"(\d{1,2})(?=:\d|点| ?[ap]m)(?:[:点](\d\d)分?|点钟?)? ?([ap]m)?"  # 18:30, 6pm or 18点
_ZONE_NICKNAMES = {"Asia/Shanghai": N_("Beijing, China"), "Europe/Moscow": N_("Moscow, MSK")}


def read_minutes(folded: str) -> int | None:
    """0 for seconds that make no whole minute."""
    if found := re.fullmatch(rf"(\d{{1,6}}) ?(?:{any_of(_SECONDS)})", folded):
        return 0 if int(found[1]) % 60 else int(found[1]) // 60
    for length, listed in _LENGTHS.items():
        if folded in spellings(listed):
            return length
    hours, minutes = rf"(\d{{1,6}}(?:[.,]5)?) ?(?:{any_of(_HOURS)})", any_of(_MINUTES)
    found = re.fullmatch(rf"(?=\d)(?:{hours})? ?(?:(\d{{1,6}}) ?(?:{minutes}))?", folded)
    return found and int(float((found[1] or "0").replace(",", ".")) * 60) + int(found[2] or 0)


def read_delay(folded: str) -> int | None:
    found = re.fullmatch(rf"(?:{any_of(_IN)}) ?(.+)|(.+?) ?(?:{any_of(_LATER)})", folded)
    length = found and (found[1] or found[2])
    return read_minutes(length) if length else None


def read_time(folded: str) -> int | None:
    """In minutes after midnight; -1 for one that no clock shows."""
    if (found := re.fullmatch(rf"(?:(?:{any_of(_AT)}) ?)?{_TIME}", folded)) is None:
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute >= 60 or not (1 <= hour <= 12 if half else hour < 24):
        return -1
    return (hour % 12 + 12 * (half == "pm") if half else hour) * 60 + minute


def read_date(folded: str) -> date | None:
    """Only with the year first or last, where day and month can't be mistaken."""
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%Y年%m月%d日"):
        with suppress(ValueError):
            return datetime.strptime(folded, form).date()  # noqa: DTZ007
    return None


def read_zone(folded: str) -> str | None:
    if found := re.fullmatch(
        r"(?:utc|gmt|(?=\+)) ?([-+−]) ?(0?\d|1[0-4])(?::?(00|30|45))?", folded
    ):
        return f"UTC{'+' if found[1] == '+' else '-'}{int(found[2]):02}:{found[3] or '00'}"
    return _zones().get(folded)


@cache
def _zones() -> dict[str, str]:
    return {fold(word): name for word, name in _zone_names()}


def _zone_names() -> Iterator[tuple[str, str]]:
    """Each word, and its zone's name. A later one takes the place of an earlier."""
    # Etc/GMT+2 is behind Greenwich, and a system's folder can hold files that are no zone.
    names = sorted(
        n
        for n in available_timezones()
        if n[0].isupper() and not n.startswith(("Etc/", "GMT+", "GMT-")) and n != "Factory"
    )
    for name in names:
        yield name.rpartition("/")[2].replace("_", " "), name
        for say in languages().values():
            if city := say.locale.time_zones.get(name, {}).get("city"):
                yield city, name
    for name in names:
        yield name, name
        yield name.replace("_", " "), name
    for name, listed in _ZONE_NICKNAMES.items():
        yield from ((word, name) for say in languages().values() for word in synonyms(say, listed))
