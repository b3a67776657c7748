"""Finds the phrases in a command that may be left over from a time, a zone or a length.

Each phrase of "GMT+5.3" or "at 9 15" means something by itself, so without this check the 3 or the
15 would become a board's size. A phrase that could be read either way is refused.
"""

from bot.chat.features import schedule_words
from bot.chat.features.words import Phrase
from bot.chat.request import ChatRequest
from bot.puzzle.board import SIZES
from bot.texts import times, weekdays
from bot.texts.markup import lines, quoted
from bot.texts.spellings import fold

# These marks separate the items of a list, even with no space. The plain comma is left out, since
# it may be a decimal point.
_LIST_MARKS = ("、", ";", "；", "，")
_SIZES = [f"{size} " for size in SIZES]


def join(request: ChatRequest, command: str, text: str, phrases: list[Phrase]) -> list[Phrase]:
    """Replace each pair of phrases that may be one misread time or length by a single fault."""
    say, joined = request.say, phrases[:1]
    for phrase in phrases[1:]:
        last = joined[-1]
        whole = quoted(text[last.start : phrase.end])
        if _may_mean_the_eve(text, last, phrase):
            fault = say(
                "“{word}” can mean the evening before that day. Write the day first.", word=whole
            )
            joined[-1] = Phrase(last.start, phrase.end, fault)
        elif _may_be_one(text, last, phrase):
            fault = lines(
                say("I can’t read all of “{word}”.", word=whole),
                schedule_words.examples(request, command),
            )
            joined[-1] = Phrase(last.start, phrase.end, fault)
        else:
            joined.append(phrase)
    return joined


def _may_mean_the_eve(text: str, time: Phrase, day: Phrase) -> bool:
    """Tell whether a time and the day after it may mean the evening before that day."""
    return (
        (time.field, day.field) == ("time", "weekdays")
        and text[time.end : day.start].isspace()
        and times.ends_with_eve(fold(text[time.start : time.end]))
        and weekdays.is_name(fold(text[day.start : day.end]))
    )


def _may_be_one(text: str, first: Phrase, second: Phrase) -> bool:
    """Tell whether two phrases that follow each other may have been meant as one."""
    before, after = fold(text[first.start : first.end]), fold(text[second.start : second.end])
    gap = text[first.end : second.start]
    if second.start < first.end or any(mark in gap for mark in _LIST_MARKS):
        # Phrases overlap where one name gives two options, or an unknown word is quoted whole.
        return False
    if before.isdigit() and first.field is None and first.meaning and second.meaning is None:
        # A number that is not a size, followed by an unknown word, may be a length like "1 week".
        return True
    if not after[:1].isdigit() or (first.field == "size" and not before.isdigit()):
        return False
    if first.field == "race_minutes" and times.ends_with_at(before) and before[:2] in _SIZES:
        # Indonesian "jam" means both "at" and "hours". So "4 jam 18:00" may be a 4×4 board at
        # 18:00, or a race of four hours.
        return True
    is_glued = not any(map(str.isspace, gap)) and (gap != "," or _is_point(first, second, after))
    if before[-1:].isdigit() and is_glued:
        return True
    if before.isdigit():
        return second.field == "time" and times.may_be_minutes(after)
    return after.isdigit() and _may_go_on(first, before, after, is_glued or "-" in gap)


def _is_point(first: Phrase, second: Phrase, after: str) -> bool:
    """Tell whether a comma between two numbers may be a decimal point rather than a separator.

    It may in "GMT+5,3", "5,10pm" and "3,5 min". `after` is the second phrase's text.
    """
    match second.field:
        case "time":
            return ":" not in after
        case "race_minutes" if " " in after:
            return True
        case _:
            return first.field == "zone"


def _may_go_on(first: Phrase, before: str, number: str, is_attached: bool) -> bool:
    """Tell whether a bare number may be the minutes or the offset of the phrase before it.

    `before` is that phrase's text. `is_attached` is True if no plain space separates the two.
    """
    could_be_minutes = is_attached or len(number) > 1
    match first.meaning:
        case ("time", _):
            return is_attached or (could_be_minutes and times.lacks_minutes(before))
        case ("delay" | "race_minutes", minutes):
            return could_be_minutes and minutes % 60 == 0
        case ("zone", _):
            return is_attached or before in ("utc", "gmt")
        case _:
            return False
