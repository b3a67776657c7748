"""Reads the arguments of a command that say when something is to happen, such as a day or a time.

For a phrase that is ambiguous or impossible, the result is an error text that says why.
"""

import re
from collections.abc import Collection
from datetime import date, timedelta

from markupsafe import Markup

from bot.chat.features.words import Field, Meaning
from bot.chat.request import ChatRequest
from bot.play import LONGEST_RACE_MINUTES, MOST_ROUNDS, PRACTICE_DAYS, calendar
from bot.texts import times, weekdays, wording, zones
from bot.texts.language import N_
from bot.texts.markup import lines, quoted
from bot.texts.spellings import any_of

_ROUNDS = N_("rounds, round")


def meaning(request: ChatRequest, folded: str, word: str, fields: Collection[Field]) -> Meaning:
    """Parse a phrase of a command as a number of rounds, a day, a time, a delay or a time zone.

    `folded` is the phrase to read, and `word` is the same phrase as it was typed.
    """
    say = request.say
    rounds_pattern = rf"(\d{{1,6}}) ?(?:{any_of(_ROUNDS)})"
    if "rounds" in fields and (found := re.fullmatch(rounds_pattern, folded)):
        if 1 <= int(found[1]) <= MOST_ROUNDS:
            return "rounds", int(found[1])
        return say(
            "A match can’t have “{word}”. Choose from 1 to {most} rounds.",
            word=quoted(word),
            most=MOST_ROUNDS,
        )
    minute = times.read_time(folded) if "time" in fields else None
    if minute is None and "time" in fields and "race_minutes" not in fields:
        minute = times.read_time_with_h(folded)
    if minute is not None:
        if "day" in fields and (day := _recent_day(request, folded)):
            return say(
                "Is “{word}” a day or a time? Write a day like {day}, and a time like 18:30.",
                word=quoted(word),
                day=day.isoformat(),
            )
        if minute == times.NO_SUCH_TIME:
            return say("“{word}” isn’t a time. Write one like 18:30.", word=quoted(word))
        return "time", minute
    if "delay" in fields and (minutes := times.read_delay(folded)) is not None:
        if 1 <= minutes <= LONGEST_RACE_MINUTES:
            return "delay", minutes
        return say("A match can’t start “{word}”. Choose from 1m to 24h.", word=quoted(word))
    if "weekdays" in fields and (days := weekdays.read_weekdays(folded)):
        return "weekdays", days
    if "days_ahead" in fields and (ahead := weekdays.read_days_ahead(folded)) is not None:
        return "days_ahead", ahead
    return zone_meaning(request, folded, word) if "zone" in fields else None


def zone_meaning(request: ChatRequest, folded: str, word: str) -> Meaning:
    """Parse a phrase as a time zone. If it could mean several, return a text that asks which."""
    say = request.say
    if (offset := zones.read_offset(folded)) is not None:
        if zones.is_possible(offset):
            return "zone", zones.name_of_offset(offset)
        return say("“{word}” isn’t a time zone. Choose from UTC-12 to UTC+14.", word=quoted(word))
    match zones.read_place(folded):
        case []:
            return None
        case [zone]:
            return "zone", zone
        case several:
            question = say(
                "Which “{word}” do you mean? Write one of these instead:", word=quoted(word)
            )
            return lines(question, *(Markup("<code>{}</code>").format(each) for each in several))


def lone_number(request: ChatRequest, number: int) -> Markup:
    """Return the error for a number after /race that is not a size, suggesting what was meant."""
    say = request.say
    return lines(
        say("“{word}” isn’t a size. Choose 3, 4, 5 or 6.", word=number),
        say("For minutes, write {word}m.", word=number)
        if 0 < number <= LONGEST_RACE_MINUTES
        else None,
        say("For a time, write {word}:00.", word=number) if number < 24 else None,
    )


def ask_for_zone(request: ChatRequest, command: str, minute: int) -> Markup:
    """Return the question for an unknown word after a time, which is most likely a place."""
    say = request.say
    example = Markup("<code>{} {} {}</code>")
    time = wording.clock_time(minute)
    return lines(
        say("If it’s a place, what is its time zone? Name its country, or give its offset:"),
        *(example.format(request.command(command), time, zone) for zone in ("India", "UTC+2")),
    )


def time_example(request: ChatRequest, command: str) -> Markup:
    """Return a help text with an example of adding a time of day and a time zone to a command."""
    say = request.say
    return say(
        "To set a time:\n<code>{command} 09:00 Berlin</code>", command=request.command(command)
    )


def days_example(request: ChatRequest) -> Markup:
    """Return a help text with an example of choosing the days of the daily post."""
    say = request.say
    return say(
        "To skip days, name the ones to keep:\n<code>{command} mon-fri</code>",
        command=request.command("daily"),
    )


def examples(request: ChatRequest, command: str) -> Markup:
    """Return a help text with an example of a time for a command, and of a length for /race."""
    say = request.say
    length = say(
        "To set a length:\n<code>{command} 1h 30m</code>", command=request.command(command)
    )
    return lines(time_example(request, command), length if command == "race" else None)


def _recent_day(request: ChatRequest, folded: str) -> date | None:
    """Return the day of a daily puzzle that a text such as "15.06" could name, or None."""
    today = calendar.day_of(request.now, request.zone)
    days = (today - timedelta(back) for back in range(PRACTICE_DAYS + 1))
    return next((day for day in days if folded.zfill(5) == f"{day:%d.%m}"), None)
