"""Parses lengths of time, times of day and dates, as people type them.

Each function takes text that has been through `spellings.fold`. A parser returns None if the text
is not in its format. The words for the parts of the day come from Babel, so a new language brings
its own.
"""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime
from functools import cache

from bot.texts.language import N_, languages
from bot.texts.spellings import any_of, fold, longest_first, spellings, spellings_in

# `read_time` gives this for a text that has the form of a time, but that no clock shows.
NO_SUCH_TIME = -1

# These lengths are typed with no number. The keys are minutes.
_LENGTHS = {30: N_("half an hour"), 60: N_("an hour, hour"), 90: N_("an hour and a half")}
_SECONDS = N_("s, sec, secs, second, seconds")
_MINUTES = N_("m, min, mins, minute, minutes")
_HOURS = N_("h, hr, hrs, hour, hours")
_DAYS = N_("d, day, days")
_AT = N_("at")
_IN = N_("in, after")
_LATER = N_("later, from now")
# Some languages have other words for the hours and minutes of a clock than for those of a length.
_OCLOCK = N_("o’clock, oclock")
_CLOCK_MINUTES = N_("minutes past, min past")
_HALF_PAST = N_("half past, and a half")
# Some languages count half an hour back from the next, as Indonesian says "half 8" for 7:30.
_HALF_TO = N_("half to")
# In some languages, "night" before a day's name means the evening before that day. So the
# Indonesian "malam minggu", word for word "night Sunday", is Saturday evening.
_EVE_OF = N_("eve of")
_NAMED_HOURS = {12: N_("noon, midday"), 0: N_("midnight")}

# A span holds the first and the last hour of a part of the day, such as the evening. If that part
# runs past midnight, 24 is added to the last hour, so a night from 21:00 to 05:59 is (21, 29).
Span = tuple[int, int]
# An hour may be this much before its part of the day begins, as in "7 at night", or this much after
# it ends, as in "2 at night".
_MOST_EARLY, _MOST_LATE = 2, 3


def read_minutes(folded: str) -> int | None:
    """Parse a length of time, such as "1h 30m" or "half an hour", into minutes.

    A number of seconds that is not a whole number of minutes gives 0, which callers refuse.
    """
    if found := re.fullmatch(rf"(\d{{1,6}}) ?(?:{any_of(_SECONDS)})", folded):
        seconds = int(found[1])
        return seconds // 60 if seconds % 60 == 0 else 0
    if found := re.fullmatch(rf"(\d{{1,6}}) ?(?:{any_of(_DAYS)})", folded):
        return int(found[1]) * 24 * 60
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


def is_minutes_word(folded: str) -> bool:
    return folded in spellings(_MINUTES)


def read_delay(folded: str) -> int | None:
    """Parse a delay, such as "in 10m" or "an hour from now", into minutes."""
    found = re.fullmatch(rf"({any_of(_IN)}) ?(.+)|(.+?) ?(?:{any_of(_LATER)})", folded)
    if found is None or (found[1] and not _is_one_language(found[1], found[2])):
        return None
    return read_minutes(found[2] or found[3])


def read_time(folded: str) -> int | None:
    """Parse a time of day, such as "18:30", "at 9" or "6 in the evening", into minutes past 00:00.

    A number is a time only if something marks it as one, since it could be a size or a length. A
    time that no clock shows, such as 25:00, gives NO_SUCH_TIME.
    """
    if named := _named_time_pattern().fullmatch(folded):
        return _named_hours()[named[1]] * 60
    found = _time_pattern().fullmatch(folded)
    if found is None or (found["before"] and found["after"]):
        return None
    period = found["before"] or found["after"]
    is_half = any(found.group("half_before", "half_after", "half_apart", "half_to"))
    minutes = _minutes_in(found)
    # A part of the day before a bare number, as in "morning 4", doesn't make it a time, since the
    # word may be a picture's name.
    marks = ("at", "at_again", "after", "clock", "oclock", "half_before", "half_to")
    if not any(found.group(*marks)):
        return None
    if is_half and minutes:
        return NO_SUCH_TIME
    hour, minute = int(found["hour"]), 30 if is_half else int(minutes or 0)
    if period in _named_hours() and hour % 12 and all(a == b for a, b in _periods()[_bare(period)]):
        # "4 noon" is a size and a time.
        return None
    hours = _hours_meant(hour, _periods()[_bare(period)]) if period else {hour}
    if len(hours) != 1 or max(hours) >= 24 or minute >= 60:
        return NO_SUCH_TIME
    return (hours.pop() * 60 + (-minute if found["half_to"] else minute)) % (24 * 60)


def read_time_with_h(folded: str) -> int | None:
    """Parse a time of day such as "9h" or "19h30", for a command that can't mean a length by it."""
    found = re.fullmatch(r"(\d\d?)h(\d\d)?", folded)
    return read_time(f"{found[1]}:{found[2] or '00'}") if found else None


def ends_with_at(folded: str) -> bool:
    """Tell whether a text's last word can also mean "at", as "hours" can in Indonesian."""
    return folded.rpartition(" ")[2] in spellings(_AT)


def ends_with_eve(folded: str) -> bool:
    """Tell whether a text's last word means "the evening before" if a day's name follows it."""
    return re.search(rf"(?:{any_of(_EVE_OF)})$", folded) is not None


def lacks_minutes(folded: str) -> bool:
    """Tell whether a time of day gives only its hour as a number, as "at 9" and "6pm" do."""
    found = _time_pattern().fullmatch(folded)
    return found is not None and _minutes_in(found) is None


def may_be_minutes(folded: str) -> bool:
    """Tell whether a time of day could be the end of another, as "10 pm" is of "5 10 pm"."""
    found = _time_pattern().fullmatch(folded)
    return (
        found is not None
        and len(found["hour"]) == 2
        and lacks_minutes(folded)
        and not found["oclock"]
    )


def period_opens(folded: str, rest: str) -> bool:
    """Tell whether `folded` ends with a part of the day that belongs to a time starting `rest`."""
    if not re.match(rf"\d\d?(:|{any_of(_OCLOCK)})", rest):
        return False
    # The end of a longer word, such as the "am" of "Amsterdam", doesn't count. A Chinese character
    # may come before the name, since Chinese has no spaces.
    starts = (folded.removesuffix(name) for name in _periods() if folded.endswith(name))
    return any(not re.search(r"[^\W\d\u2e80-\u9fff]$", start) for start in starts)


def read_date(folded: str) -> date | None:
    """Parse a date, such as 2026-12-25 or 25.12.2026.

    Only forms in which the day and the month can't be confused are read, so 01/02/2026 is not.
    """
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%Y年%m月%d日"):
        with suppress(ValueError):
            return datetime.strptime(folded, form).date()  # noqa: DTZ007
    return None


def _is_one_language(word_for_in: str, length: str) -> bool:
    """Tell whether a word for "in" and the length after it are in one language, English aside.

    One language's "in" can be another's "within": the Ukrainian "за 10 хв" is a delay, but the
    Russian "за 10 минут" is a race's length.
    """
    english = languages()["en"]
    endings = (_SECONDS, _MINUTES, _HOURS, _DAYS, *_LENGTHS.values())
    for say in languages().values():
        if word_for_in in spellings_in(say, _IN) | spellings_in(english, _IN):
            units = (spellings_in(each, listed) for each in (say, english) for listed in endings)
            if re.search(rf"(?:^|[\d ])(?:{longest_first(frozenset().union(*units))})$", length):
                return True
    return False


def _minutes_in(found: re.Match[str]) -> str | None:
    """Return the digits of the minutes in a match of `_time_pattern`, or None if it has none."""
    forms = ("clock", "marked", "spelt", "after_hours", "with_unit", "packed")
    return next(filter(None, found.group(*forms)), None)


def _hours_meant(hour: int, spans: set[Span]) -> set[int]:
    """Return each hour of the 24 that a typed hour can mean in one of these parts of the day.

    An hour up to 12 may be before or after noon. The set is empty if neither suits.
    """
    candidates = {hour % 12, hour % 12 + 12} if 1 <= hour <= 12 else {hour}
    meant: set[int] = set()
    for first, last in spans:
        # Only a loose part of the day, such as the evening, is widened. "am", "pm" and single hours
        # such as noon have exact limits.
        is_loose = 0 < last - first < 11 and len(candidates) > 1
        stretched = range(first - _MOST_EARLY, last + _MOST_LATE + 1) if is_loose else ()
        within = candidates & {each % 24 for each in range(first, last + 1)}
        meant |= within or candidates & {each % 24 for each in stretched}
    return meant


@cache
def _time_pattern() -> re.Pattern[str]:
    """Return the regex for a time of day that has a number in it, in any of the bot's languages."""
    at, half = any_of(_AT), any_of(_HALF_PAST)
    hours, minutes = f"(?: ?(?:{any_of(_HOURS)}))", f"(?: ?(?:{any_of(_MINUTES)}))"
    # Any letter of a period's name may have a dot or a space after it, as in "p. m.".
    names = sorted(_periods(), key=len, reverse=True)
    period = "|".join(r"\.? ?".join(map(re.escape, name)) for name in names)
    endings = (
        # This matches 18:30, 18.30 and 18:30:00.
        r"[:.](?P<clock>\d\d)(?::00)?",
        # This matches 6 o’clock, 6点30, 6点5分 and 6点半.
        rf" ?(?P<oclock>{any_of(_OCLOCK)})"
        rf"(?:(?P<marked>\d\d)| ?(?P<spelt>\d\d?) ?(?:{any_of(_CLOCK_MINUTES)})"
        rf"|(?P<half_after>{half}))?",
        # This matches 6 y media.
        rf" (?P<half_apart>{half})",
        # This matches 18h30 and 18 ч 30 мин, which are lengths unless a word makes them times.
        rf"{hours}(?:(?P<after_hours>\d\d)| ?(?P<with_unit>\d\d?){minutes})?",
        # This matches 930 and 1830, which are mere numbers unless a word makes them times.
        r"(?P<packed>\d\d)?",
    )
    return re.compile(
        rf"(?:(?P<at>{at}) ?)?(?:(?P<before>{period}) ?(?:(?P<at_again>{at}) ?)?)?"
        rf"(?:(?:(?P<half_before>{half})|(?P<half_to>{any_of(_HALF_TO)})) ?)?"
        rf"(?P<hour>\d\d?)(?:{'|'.join(endings)})(?: ?(?P<after>{period}))?"
    )


@cache
def _named_time_pattern() -> re.Pattern[str]:
    """Return the regex for a time of day that has no number in it, such as "at noon"."""
    return re.compile(rf"(?:(?:{any_of(_AT)}) ?)?({'|'.join(map(re.escape, _named_hours()))})")


@cache
def _named_hours() -> dict[str, int]:
    """Map each language's words for noon and midnight to their hours."""
    return {word: hour for hour, listed in _NAMED_HOURS.items() for word in spellings(listed)}


@cache
def _periods() -> dict[str, set[Span]]:
    """Map each language's names for the parts of the day, such as "pm" or "утра", to their hours.

    A name can stand for several spans, since languages share names and use some twice.
    """
    found: defaultdict[str, set[Span]] = defaultdict(set)
    for say in languages().values():
        spans = {"am": (0, 11), "pm": (12, 23)}
        for key, (rule, *_) in say.locale.day_period_rules.get(None, {}).items():
            first = rule.get("from", rule.get("at", 0)) // 3600
            last = rule["before"] // 3600 - 1 if "before" in rule else first
            spans[key] = first, last if last >= first else last + 24
        for context in say.locale.day_periods.values():
            for width in ("abbreviated", "wide"):
                for key, name in context[width].items():
                    if key in spans:
                        found[_bare(fold(name))].add(spans[key])
    # Leave out any name that also means "tomorrow". Spanish has one word for that and for the
    # morning, and before a time it means tomorrow.
    return {name: spans for name, spans in found.items() if name not in spellings(N_("tomorrow"))}


def _bare(name: str) -> str:
    """Remove the dots and spaces from a period's name, so that "p. m." is the same as "pm"."""
    return name.replace(".", "").replace(" ", "")
