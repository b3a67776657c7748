"""Fitting texts together, and fitting what people wrote into them."""

import unicodedata
from bisect import bisect_right
from itertools import accumulate

from markupsafe import Markup

from bot.texts.language import Language
from storage.schema import Player
from storage.transaction import Transaction

_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def lines(*parts: str | None) -> Markup:
    """An empty string is a blank line; None is left out."""
    return Markup("\n").join(part for part in parts if part is not None)


def dotted(*parts: str | None) -> Markup:
    return Markup(" · ").join(part for part in parts if part)


def bold(text: str) -> Markup:
    return Markup("<b>{}</b>").format(text)


def plain(text: str) -> str:
    """For toasts and labels, which take no markup."""
    return text.unescape() if isinstance(text, Markup) else text


def clean(text: str) -> str:
    """Without what could break a line, turn it round, or be refused by a database."""
    return "".join(
        character
        for character in " ".join(text.split())
        if unicodedata.category(character) not in ("Cc", "Cs")
        and unicodedata.bidirectional(character) not in _DIRECTION_CONTROLS
    )


def clip(text: str, width: int) -> str:
    """At most about as wide as `width` ordinary letters. Its end tells it from others like it."""
    text = clean(text)
    if sum(map(_width, text)) <= width:
        return text
    room = width - _width("…")
    end = _fitting(text[::-1], room // 3)[::-1]
    return _fitting(text, room - sum(map(_width, end))).rstrip() + "…" + end.lstrip()


def _fitting(text: str, width: float) -> str:
    return text[: bisect_right(list(accumulate(map(_width, text))), width)]


def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "…@MWЖМШЩЫЮ":
        return 2
    return 1.5 if character.isupper() or character in "mwжмфшщыю" else 1


def quoted(text: str, width: int = 20) -> str:
    """Someone's words, set apart so that right-to-left ones don't reorder the line."""
    text = clip(text, width)
    is_right_to_left = any(unicodedata.bidirectional(each) in ("R", "AL", "AN") for each in text)
    return f"\u2068{text}\u2069" if is_right_to_left else text


def name_of(tx: Transaction, say: Language, player_id: int | None, width: int = 16) -> str:
    player = tx.find(Player, id=player_id) if player_id else None
    return quoted(player.name, width) if player and player.name else say("Someone")


def mention(tx: Transaction, say: Language, player_id: int) -> Markup:
    user_id = tx.get(Player, player_id).telegram_id
    return Markup('<a href="tg://user?id={}">{}</a>').format(user_id, name_of(tx, say, player_id))
