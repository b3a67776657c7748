"""Parses days of the week as people type them, such as "friday", "mon-fri" or "weekends".

Each function takes text that has been through `spellings.fold`. A parser returns None if the text
is not in its format. Monday is 0. The days' usual names come from Babel, so a new language brings
its own.
"""

import re
from functools import cache

from babel import Locale

from bot.play.calendar import EVERY_DAY
from bot.texts import wording
from bot.texts.language import N_, languages, likely_form
from bot.texts.spellings import any_of, fold, longest_first, spellings, spellings_in

# These are the forms of each day's name that Babel may lack, such as its other cases.
_OTHER_FORMS = (
    N_("monday"),
    N_("tuesday, tues"),
    N_("wednesday, weds"),
    N_("thursday, thur, thurs"),
    N_("friday"),
    N_("saturday"),
    N_("sunday"),
)
# This list has one word for each day, in order, which means that day of every week.
_PLURALS = N_("mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays")
_ALL_WEEK = N_("every day, everyday, all week")
_WORKING_DAYS = N_("weekdays, weekday, workdays, working days")
_WEEKEND = N_("weekends, weekend")
# A word from _EVERY or _BEFORE may come before a day, and one from _THROUGH joins a range's ends.
_EVERY = N_("every, each")
_BEFORE = N_("on, from")
_THROUGH = N_("to, through, thru, till, until")
_DAYS_AHEAD = {0: N_("today"), 1: N_("tomorrow")}


def read_weekdays(folded: str) -> frozenset[int] | None:
    """Parse one day of the week, a range or a list of them, or a word for several."""
    if (found := _pattern().fullmatch(folded)) is None:
        return None
    if found["set"]:
        return _sets()[found["set"]]
    if found["list"]:
        return frozenset(_names()[name] for name in re.findall(_any_day(), found["list"]))
    return _span(_names()[found["first"]], _names()[found["last"] or found["first"]])


def is_name(folded: str) -> bool:
    """Tell whether a text is just the name of one day."""
    return folded in _names()


def is_weekly(folded: str) -> bool:
    """Tell whether a text means a day of every week, as "fridays" and "every fri" do."""
    return bool(re.match(any_of(_EVERY), folded) or re.search(any_of(_PLURALS), folded))


def read_days_ahead(folded: str) -> int | None:
    """Parse "today" as 0, and "tomorrow" as 1."""
    return next((days for days, listed in _DAYS_AHEAD.items() if folded in spellings(listed)), None)


def _span(first: int, last: int) -> frozenset[int]:
    """Return the days from one to another, which may run through Sunday, as "sat-wed" does."""
    return frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))


@cache
def _sets() -> dict[str, frozenset[int]]:
    """Map each word for several days, such as "weekends", to those days.

    The weekend is that of the language's main country, so in Persian it is Friday.
    """
    found: dict[str, frozenset[int]] = {}
    for say in languages().values():
        base, script, region = likely_form(say.code)
        country = Locale.parse(f"{base}_{script}_{region}")
        weekend = _span(country.weekend_start, country.weekend_end)
        meanings = {_ALL_WEEK: EVERY_DAY, _WORKING_DAYS: EVERY_DAY - weekend, _WEEKEND: weekend}
        for listed, days in meanings.items():
            for word in spellings_in(say, listed):
                # English comes first, and keeps its words where a language has no translation.
                found.setdefault(word, days)
    return found


@cache
def _names() -> dict[str, int]:
    """Map each name of a day of the week, in any of the bot's languages, to that day."""
    usual = {
        fold(name): day
        for say in languages().values()
        for context in say.locale.days.values()
        for width in ("abbreviated", "wide")
        for day, name in context[width].items()
    }
    others = {name: day for day, forms in enumerate(_OTHER_FORMS) for name in spellings(forms)}
    plurals = {
        fold(name): day
        for say in languages().values()
        for day, name in enumerate(wording.synonyms(say, _PLURALS))
    }
    return usual | others | plurals


@cache
def _any_day() -> str:
    """Return a regex for any day's name. The longest come first, as some hold a dash themselves."""
    return longest_first(_names())


@cache
def _pattern() -> re.Pattern[str]:
    """Return the regex for what `read_weekdays` reads, in any of the bot's languages."""
    day = _any_day()
    sets = "|".join(map(re.escape, _sets()))
    through = rf"[-–—~]+|\.\.+|{any_of(_THROUGH)}"
    one_or_range = rf"(?P<first>{day})(?:\.? ?(?:{through}) ?(?P<last>{day}))?"
    # Three days with dashes between them, as in "mon-wed-fri", are a list and not a range.
    listed = rf"(?:{day})(?:(?:-(?:{day})){{2,}}|(?:/(?:{day}))+)"
    before = rf"(?:(?:{any_of(_EVERY)}|{any_of(_BEFORE)}) ?)?"
    return re.compile(rf"{before}(?:(?P<set>{sets})|(?P<list>{listed})|{one_or_range})")
