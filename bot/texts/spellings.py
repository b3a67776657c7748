"""Matches what people type against lists of words, in all the bot's languages at once.

A list is a translatable text of synonyms with commas between them, such as "easy, simple".
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from bot.texts import wording
from bot.texts.language import N_, Language, languages

PUNCTUATION = " ,.;:!?-、。،؛؟¿¡\"'“”«»‘’()[]<>"
# Keyboards differ in these characters: the apostrophe, two Persian letters, and the Persian
# half-space, decimal point and comma.
_VARIANTS = str.maketrans("'ʼيك\u200c٫،", "’’یک .,")
# `fold` removes these: the marks that make a digit a keycap emoji, text-direction marks, and
# accents on Latin letters.
_IGNORED = re.compile(
    "[\ufe0f\u20e3\u200e\u200f\u202a-\u202e\u2066-\u2069]|(?<=[a-z])[\u0300-\u036f]+"
)
_DIRECTIONS = {"←": N_("left"), "↑": N_("up"), "↓": N_("down"), "→": N_("right")}


def fold(text: str) -> str:
    """Normalise typed text for comparison, by lowering its case and trimming its punctuation.

    Every kind of digit becomes a plain one, Persian digits and keycap emoji included. Latin letters
    lose their accents, since people often type "facil" for "fácil".
    """
    plain = text.lower()
    if not text.isascii():
        bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
        plain = re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFC", bare))
    return " ".join(plain.translate(_VARIANTS).split()).strip(PUNCTUATION)


@cache
def spellings(listed: str) -> frozenset[str]:
    """Return the folded words of a list of synonyms, in all of the bot's languages.

    All of them are understood in every chat, because a group may speak several languages.
    """
    return frozenset(word for say in languages().values() for word in spellings_in(say, listed))


@cache
def spellings_in(say: Language, listed: str) -> frozenset[str]:
    """Return the folded words of a list of synonyms, in one language."""
    return frozenset(map(fold, wording.synonyms(say, listed)))


@cache
def any_of(listed: str) -> str:
    """Build a regular expression that matches any of these comma-separated words,
    in any of the bot's languages.

    Longer words are tried first.
    """
    return longest_first(spellings(listed))


def longest_first(words: Iterable[str]) -> str:
    """Build a regular expression that matches any of these words, trying longer ones first."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def with_arrows(text: str) -> str:
    """Replace direction words in typed moves, such as "down", with arrows, such as "↓".

    A direction after a number is joined to it, so that `9 down` is the one move `9↓`.
    """
    for arrow, listed in _DIRECTIONS.items():
        text = re.sub(rf"(?i)(?:(?<=\d) )?(?:{any_of(listed)})", arrow, text)
    return text
