"""Helpers that join texts into messages, and that make users' names and words safe
to show in them.
"""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from markupsafe import Markup

from bot.texts.language import Language, has_right_to_left, isolated
from storage.schema import Player
from storage.transaction import Transaction

# These are the Unicode classes of the invisible characters that change the direction of writing.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def lines(*parts: str | None) -> Markup:
    """Join texts with line breaks. An empty text makes a blank line, and None is left out."""
    return Markup("\n").join(part for part in parts if part is not None)


def dotted(*parts: str | None) -> Markup:
    """Join texts on one line with " · " between them. Empty texts and None are left out."""
    return Markup(" · ").join(part for part in parts if part)


def bold(text: str) -> Markup:
    return Markup("<b>{}</b>").format(text)


def plain(text: str) -> str:
    """Undo a text's HTML escaping, for use in pop-up notices and button labels,
    which take no markup.
    """
    return text.unescape() if isinstance(text, Markup) else text


def shown_length(text: Markup) -> int:
    """Count the characters that Telegram shows for a text, as its limits on length do."""
    return len(Markup(re.sub("<[^>]*>", "", text)).unescape())


def clean(text: str) -> str:
    """Collapse a text onto one line, and remove its control characters and text-direction marks.

    Those could break a message's layout, and a database refuses some of them.
    """
    return "".join(
        character
        for character in " ".join(text.split())
        if unicodedata.category(character) not in ("Cc", "Cs")
        and unicodedata.bidirectional(character) not in _DIRECTION_CONTROLS
    )


def clip(text: str, width: int) -> str:
    """Shorten a text to about the width of `width` ordinary letters, and remove its
    control characters.

    The cut is in the middle, because similar names often differ only at the end.
    """
    text = clean(text)
    if sum(map(_width, text)) <= width:
        return text
    room = width - _width("…")
    end = _fitting(text[::-1], room // 3)[::-1]
    start = _fitting(text, room - sum(map(_width, end)))
    return start.rstrip() + "…" + end.lstrip()


def _fitting(text: str, width: float) -> str:
    """Return the longest beginning of a text that is no wider than `width`."""
    running_widths = list(accumulate(map(_width, text)))
    return text[: bisect_right(running_widths, width)]


def _width(character: str) -> float:
    """Estimate how wide a character is on screen, where an ordinary letter is 1."""
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "…@MWЖМШЩЫЮ":
        return 2
    return 1.5 if character.isupper() or character in "mwжмфшщыю" else 1


def quoted(text: str, width: int = 20) -> str:
    """Shorten and sanitise text that a user wrote, so that it can be shown inside a
    message of the bot.

    Right-to-left words are wrapped in invisible isolating marks, or they would reorder the rest of
    the line. No quotation marks are added.
    """
    text = clip(text, width)
    return isolated(text) if has_right_to_left(text) else text


def shown_name(say: Language, player: Player | None, width: int = 16) -> str:
    """Return a player's name and any tag, clipped for display, or "Someone" if there is no name."""
    if not (player and player.name):
        return say("Someone")
    if player.tag:
        # Clip the name and keep the whole tag, since the tag is what tells namesakes apart.
        name = quoted(f"{clip(player.name, width - len(player.tag))} {player.tag}", 2 * width)
    else:
        name = quoted(player.name, width)
    return say.apart(name)


def name_of(tx: Transaction, say: Language, player_id: int | None, width: int = 16) -> str:
    """Return the `shown_name` of the player who has this id."""
    return shown_name(say, tx.find(Player, id=player_id), width)


def mention(tx: Transaction, say: Language, player_id: int) -> Markup:
    """Return a player's name as a link, which makes Telegram notify that player."""
    user_id = tx.get(Player, player_id).telegram_id
    return Markup('<a href="tg://user?id={}">{}</a>').format(user_id, name_of(tx, say, player_id))
