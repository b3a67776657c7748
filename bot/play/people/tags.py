"""Works out which tags a player could have. A tag follows a name, to tell two namesakes apart.

A tag holds only as many letters of a last name as it takes, or else is a number. Nothing else of a
last name is stored.
"""

from collections.abc import Iterator
from itertools import count

from storage.schema import Player

# A tag holds at most this many letters of a last name.
MOST_LETTERS = 3


def is_due(player: Player, last_name: str) -> bool:
    """Tell whether a player needs a tag, or has one from a last name that is no longer theirs."""
    is_outdated = player.tag.endswith(".") and player.tag not in _short_forms(last_name)
    return player.needs_tag or is_outdated


def candidates(last_name: str) -> Iterator[str]:
    """Yield the tags that a player could have, best first.

    For a player with no last name, the first is the empty tag.
    """
    yield from _short_forms(last_name) or [""]
    yield from map(str, count(2))


def usable_letters(last_name: str) -> str:
    """Return the few letters of a last name that a tag can be made from."""
    return "".join(filter(str.isalpha, last_name))[:MOST_LETTERS]


def _short_forms(last_name: str) -> list[str]:
    """Return the ways to shorten a last name, such as "S.", "Sm." and "Smi.", shortest first."""
    letters = usable_letters(last_name)
    return [f"{letters[: index + 1]}." for index in range(len(letters))]
