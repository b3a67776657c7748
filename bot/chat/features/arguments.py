"""Reads the words after /newgame or /race: a picture, a size, a level and so on, in any order."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from markupsafe import Markup

from bot.chat import buttons
from bot.chat.request import BadArguments, ChatRequest
from bot.play import LONGEST_RACE_MINUTES, GameOptions
from bot.puzzle.board import SIZES
from bot.texts import wording
from bot.texts.language import N_, languages
from bot.texts.markup import lines, plain, quoted

MINUTE_WORDS = N_("m, min, mins, minute, minutes")
HOUR_WORDS = N_("h, hour, hours")
LONGEST_NAME = 12  # words
MOST_WORDS = 30

# The second х is Cyrillic.
_SIZE = re.compile(r"(\d{1,4})(?: ?[xх×*✕✖] ?(\d{1,4}))?")
_DURATION = re.compile(r"(\d{1,6}) ?(\D+)")
# Chinese is written without spaces, and set against digits and Latin letters without any.
_SCRIPT_RUNS = re.compile(r"[\u2e80-\u9fff]+|[^\u2e80-\u9fff]+")
_PUNCTUATION = ",.;:!?、。\"'“”«»‘’()[]<>"

Finder = Callable[[str], str | None]


def parse_options(request: ChatRequest, text: str, *, is_race: bool = False) -> GameOptions:
    chosen: dict[str, Any] = {}
    chosen_by: dict[str, str] = {}
    left, find = text.split()[:MOST_WORDS], request.gallery.finder()
    say = request.say
    while left:
        count, found = _longest_phrase(left, find, is_race)
        phrase, left = " ".join(left[:count]), left[count:]
        if found is None:
            left = _pieces(request, phrase, is_race) + left
            continue
        field, value = found
        if chosen.setdefault(field, value) != value:
            first, second = quoted(chosen_by[field]), quoted(phrase)
            reason = say("“{first}” or “{second}”? Choose one.", first=first, second=second)
            raise BadArguments(reason, buttons.how_to_play(say))
        chosen_by[field] = phrase
    return GameOptions(**chosen)


def _longest_phrase(
    left: list[str], find: Finder, is_race: bool
) -> tuple[int, tuple[str, Any] | None]:
    for count in range(min(len(left), LONGEST_NAME), 0, -1):
        phrase = " ".join(left[:count])
        if found := _meaning(phrase, find, is_race):
            return count, found
    return 1, None


def _pieces(request: ChatRequest, word: str, is_race: bool) -> list[str]:
    """An unknown word may be several, run together. Refuses it if not."""
    pieces = [piece for piece in re.split(r"[,;，、]", word) if piece.strip(_PUNCTUATION)]
    if pieces == [word]:
        pieces = _SCRIPT_RUNS.findall(word)
    if pieces != [word]:
        return pieces
    say = request.say
    if _SIZE.fullmatch(_folded(word)):
        reason = say("“{word}” isn’t a size. Choose 3, 4, 5 or 6.", word=quoted(word))
        raise BadArguments(reason, buttons.how_to_play(say))
    if is_race and _minutes(_folded(word)) is not None:
        reason = say("A race can’t last “{word}”. Choose from 1m to 24h.", word=quoted(word))
        raise BadArguments(reason, buttons.how_to_play(say))
    reason = lines(say("I don’t know “{word}”.", word=quoted(word)), _choices(request, is_race))
    raise BadArguments(reason, buttons.pictures(say))


def _choices(request: ChatRequest, is_race: bool) -> Markup:
    say, names = request.say, request.gallery.names()
    titles = [wording.title(say, name, 24) for name in names[:12]] + ["…"] * (len(names) > 12)
    levels = [wording.level_name(say, level) for level in wording.LEVEL_WORDS]
    turns = wording.synonyms(say, wording.TURNS_WORDS)[0]
    return lines(
        "",
        say("<b>Sizes:</b> 3, 4, 5, 6"),
        say("<b>Levels:</b> {levels}", levels=", ".join(levels)),
        say("<b>Pictures:</b> {pictures}", pictures=Markup(", ").join(titles)),
        say("<b>Length:</b> 1m to 24h") if is_race else None,
        say("<b>One at a time:</b> {word}", word=turns)
        if request.chat.is_group and not is_race
        else None,
        "",
        say(
            "For example: <code>{command} 4 {level}</code>",
            command=request.command("race" if is_race else "newgame"),
            level=levels[-1],
        ),
    )


def _meaning(phrase: str, find: Finder, is_race: bool) -> tuple[str, Any] | None:
    folded = _folded(phrase)
    if (size := _SIZE.fullmatch(folded)) and int(size[1]) == int(size[2] or size[1]) in SIZES:
        return "size", int(size[1])
    if is_race and 1 <= (minutes := _minutes(folded) or 0) <= LONGEST_RACE_MINUTES:
        return "race_minutes", minutes
    field, value = _vocabulary().get(folded, ("", None))
    if field == "level" or (field == "has_roster" and not is_race):
        return field, value
    name = find(phrase) or find(phrase.strip(_PUNCTUATION))
    name = name or (find(value) if field == "picture" else None)
    return ("picture", name) if name else None


def _minutes(folded: str) -> int | None:
    duration = _DURATION.fullmatch(folded)
    field, unit = _vocabulary().get(duration[2], ("", 0)) if duration else ("", 0)
    return int(duration[1]) * unit if duration and field == "unit" else None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\ufe0f", "").strip(_PUNCTUATION)


@cache
def _vocabulary() -> dict[str, tuple[str, Any]]:
    """Every language's words are understood everywhere: a group may speak several."""
    meanings: dict[str, tuple[str, Any]] = {
        **{listed: ("level", level) for level, listed in wording.LEVEL_WORDS.items()},
        **{title: ("picture", name) for name, title in wording.TITLES.items()},
        wording.TURNS_WORDS: ("has_roster", True),
        MINUTE_WORDS: ("unit", 1),
        HOUR_WORDS: ("unit", 60),
    }
    return {
        _folded(plain(word)): meaning
        for say in languages().values()
        for listed, meaning in meanings.items()
        for word in wording.synonyms(say, listed)
    }
