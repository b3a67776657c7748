"""Read-only lookups of the settings that a chat has, and of the values that each may be given.

A setting and its values are named by short words, such as "numbers" and "off". Old buttons carry
those words, so none may change.
"""

from typing import Any, get_args

from bot.puzzle.board import SIZES
from storage.schema import Chat, Hints, Level, Who

_ON_OR_OFF = {"on": True, "off": False}
# This maps each setting's name to its column in the chat's row, and to the value that is stored in
# that column for each word.
SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "size": ("size", {str(size): size for size in SIZES}),
    "level": ("level", {level: level for level in get_args(Level)}),
    "numbers": ("shows_numbers", _ON_OR_OFF),
    "shuffle": ("shows_shuffle", _ON_OR_OFF),
    "hints": ("hints", {kind: kind for kind in get_args(Hints)}),
    "turn": ("turn_seconds", {str(seconds): seconds for seconds in (30, 60, 300, 3600, 0)}),
    "starts": ("who_starts", {who: who for who in ("all", "admins")}),
    "photos": ("who_uploads", {who: who for who in get_args(Who)}),
    "tidy": ("is_tidy", _ON_OR_OFF),
}


def of(name: str) -> list[str]:
    """Return the words for the values that a setting may have."""
    return list(SETTINGS[name][1])


def made_in(chat: Chat, name: str) -> str:
    """Return the word for the value that a chat has given a setting."""
    column, values = SETTINGS[name]
    return next(word for word, value in values.items() if value == getattr(chat, column))
