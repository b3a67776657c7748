"""Matches what people type against lists of words, in all the bot's languages at once.

A list is a translatable text of synonyms with commas between them, such as "easy, simple".
"""

import re
import unicodedata
from functools import cache

from bot.texts import wording
from bot.texts.language import N_, languages

PUNCTUATION = " ,.;:!?-、。\"'“”«»‘’()[]<>"
_DIRECTIONS = {"←": N_("left"), "↑": N_("up"), "↓": N_("down"), "→": N_("right")}


def fold(text: str) -> str:
    """Normalise typed text for comparison, by lowering its case and trimming spaces
    and punctuation.

    Variants such as full-width digits become the ordinary characters, and a keycap emoji becomes
    its digit.
    """
    plain = re.sub("[\ufe0f\u20e3]", "", unicodedata.normalize("NFKC", text))
    return " ".join(plain.casefold().split()).strip(PUNCTUATION)


@cache
def spellings(listed: str) -> frozenset[str]:
    """Translate comma-separated synonyms into all of the bot's languages, and
    return the set of resulting words.

    The words are normalised by `fold`. All of them are understood in every chat, because a group
    may speak several languages.
    """
    every = (wording.synonyms(say, listed) for say in languages().values())
    return frozenset(fold(word) for words in every for word in words)


@cache
def any_of(listed: str) -> str:
    """Build a regular expression that matches any of these comma-separated words,
    in any of the bot's languages.

    Longer words are tried first.
    """
    return "|".join(map(re.escape, sorted(spellings(listed), key=len, reverse=True)))


def with_arrows(text: str) -> str:
    """Replace direction words in typed moves, such as "down", with arrows, such as "↓".

    A direction after a number is joined to it, so that `9 down` is the one move `9↓`.
    """
    for arrow, listed in _DIRECTIONS.items():
        text = re.sub(rf"(?i)(?:(?<=\d) )?(?:{any_of(listed)})", arrow, text)
    return text
