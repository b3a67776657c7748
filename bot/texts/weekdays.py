"""Parses days of the week as people type them, such as "friday", "mon-fri" or "weekends".

Each function takes text that has been through `spellings.fold`. A reader returns None if the text
is not what it reads. Monday is 0. The days' usual names come from Babel, so a new language brings
its own.
"""

import re
from functools import cache

from bot.play.calendar import EVERY_DAY
from bot.texts import wording
from bot.texts.language import N_, languages
from bot.texts.spellings import any_of, fold, spellings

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
_SETS = {
    EVERY_DAY: N_("every day, everyday, all week"),
    frozenset(range(5)): N_("weekdays, weekday, workdays, working days"),
    frozenset((5, 6)): N_("weekends, weekend"),
}
# Either of the first two may come before a day, and the third between the ends of a range.
_EVERY = N_("every, each")
_BEFORE = N_("on, from")
_THROUGH = N_("to, through, thru, till, until")
_DAYS_AHEAD = {0: N_("today"), 1: N_("tomorrow")}


def read_weekdays(folded: str) -> frozenset[int] | None:
    """Parse one day of the week, a range or a list of them, or a word for several."""
    if (found := _pattern().fullmatch(folded)) is None:
        return None
    if found["set"]:
        return next(days for days, listed in _SETS.items() if found["set"] in spellings(listed))
    if found["list"]:
        return frozenset(_names()[name] for name in re.split("[-/]", found["list"]))
    first = _names()[found["first"]]
    last = _names()[found["last"] or found["first"]]
    # A range may run through the weekend, as "sat-wed" does.
    return frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))


def is_weekly(folded: str) -> bool:
    """Tell whether a text that names a day means every week's, as "fridays" and "every fri" do."""
    return bool(re.match(any_of(_EVERY), folded) or re.search(any_of(_PLURALS), folded))


def read_days_ahead(folded: str) -> int | None:
    """Parse "today" as 0, and "tomorrow" as 1."""
    return next((days for days, listed in _DAYS_AHEAD.items() if folded in spellings(listed)), None)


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
def _pattern() -> re.Pattern[str]:
    """Return the regex for what `read_weekdays` reads, in any of the bot's languages."""
    day = "|".join(map(re.escape, _names()))
    sets = "|".join(map(any_of, _SETS.values()))
    through = rf"[-–—~]+|\.\.+|{any_of(_THROUGH)}"
    one_or_range = rf"(?P<first>{day})(?:\.? ?(?:{through}) ?(?P<last>{day}))?"
    # Three days with dashes between them, as in "mon-wed-fri", are a list and not a range.
    listed = rf"(?:{day})(?:(?:-(?:{day})){{2,}}|(?:/(?:{day}))+)"
    before = rf"(?:(?:{any_of(_EVERY)}|{any_of(_BEFORE)}) ?)?"
    return re.compile(rf"{before}(?:(?P<set>{sets})|(?P<list>{listed})|{one_or_range})")
