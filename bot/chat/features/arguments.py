"""Reads the words after /newgame or /race: a picture, a size, a level and so on, in any order."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from bot.pictures.gallery import Gallery
from bot.play.contests import LONGEST_RACE_MINUTES
from bot.play.deals import GameOptions
from bot.play.refusals import Refusal
from bot.puzzle.board import SIZES
from bot.texts import wording
from bot.texts.language import N_, languages
from bot.texts.markup import plain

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


@dataclass
class UnknownWord(Refusal):
    word: str
    is_race: bool


@dataclass
class BadSize(Refusal):
    word: str


@dataclass
class BadDuration(Refusal):
    word: str


@dataclass
class Contradiction(Refusal):
    first: str
    second: str


def parse_options(text: str, gallery: Gallery, *, is_race: bool = False) -> GameOptions:
    chosen: dict[str, Any] = {}
    chosen_by: dict[str, str] = {}
    left, find = text.split()[:MOST_WORDS], gallery.finder()
    while left:
        count, found = _longest_phrase(left, find, is_race)
        phrase, left = " ".join(left[:count]), left[count:]
        if found is None:
            left = _pieces(phrase, is_race) + left
            continue
        field, value = found
        if chosen.setdefault(field, value) != value:
            raise Contradiction(chosen_by[field], phrase)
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


def _pieces(word: str, is_race: bool) -> list[str]:
    """An unknown word may be several, run together. Refuses it if not."""
    pieces = [piece for piece in re.split(r"[,;，、]", word) if piece.strip(_PUNCTUATION)]
    if pieces == [word]:
        pieces = _SCRIPT_RUNS.findall(word)
    if pieces != [word]:
        return pieces
    if _SIZE.fullmatch(_folded(word)):
        raise BadSize(word)
    if is_race and _minutes(_folded(word)) is not None:
        raise BadDuration(word)
    raise UnknownWord(word, is_race)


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
