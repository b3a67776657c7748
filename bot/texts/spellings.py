"""Matching what people type with a text that lists words, in every language at once."""

import re
import unicodedata
from functools import cache

from bot.texts import wording
from bot.texts.language import N_, languages

PUNCTUATION = " ,.;:!?-、。\"'“”«»‘’()[]<>"
_DIRECTIONS = {"←": N_("left"), "↑": N_("up"), "↓": N_("down"), "→": N_("right")}


def fold(text: str) -> str:
    """Without what an emoji keyboard adds to a digit."""
    plain = re.sub("[\ufe0f\u20e3]", "", unicodedata.normalize("NFKC", text))
    return " ".join(plain.casefold().split()).strip(PUNCTUATION)


@cache
def spellings(listed: str) -> frozenset[str]:
    """Every language's words are understood everywhere: a group may speak several."""
    every = (wording.synonyms(say, listed) for say in languages().values())
    return frozenset(fold(word) for words in every for word in words)


@cache
def any_of(listed: str) -> str:
    return "|".join(map(re.escape, sorted(spellings(listed), key=len, reverse=True)))


def with_arrows(text: str) -> str:
    """Typed moves, with an arrow for each direction that is spelt out. `9 down` is one move."""
    for arrow, listed in _DIRECTIONS.items():
        text = re.sub(rf"(?i)(?:(?<=\d) )?(?:{any_of(listed)})", arrow, text)
    return text
