"""Reading the moves that a player types in a chat.

They may be written as `9 8 5`, `9↓ 8→`, `DRU`, `d r2 u` or `⬇️➡️⬆️`, and on 3×3 as `985`.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bot.puzzle.board import Board, IllegalMove, NoSuchTile, NotInLine
from bot.puzzle.notation import clip

MOST_TYPED = 1000

_SPELLINGS = {"L": "←⬅⇦◀👈", "U": "↑⬆⇧🔼👆☝", "D": "↓⬇⇩🔽👇", "R": "→➡⮕⇨▶👉"}
# Arrow signs become capitals and typed letters become lower case, so that the two can be told
# apart: `9↓` is one slide, as on a button's label, but `9d` is two.
_ARROWS = {sign: arrow for arrow, signs in _SPELLINGS.items() for sign in signs}
_ARROWS |= {letter: letter for letter in "ludr"}
# An emoji keyboard may add these to a sign: a variation selector, a keycap or a skin tone.
_TRIM = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff"
_BY_ARROW = rf"[LUDRludr][{_TRIM}]*+(?:[1-9][\d{_TRIM}]*+)?+(?!\d)"
_MOVE = rf"{_BY_ARROW}|\d[\d{_TRIM}]*+(?:[LUDR][{_TRIM}]*+)?+"
_MOVES = re.compile(rf"[\s💡]*+(?:(?:{_MOVE})[\s,;.!、。،💡-]*+)++")


class NotMoves(ValueError):
    """The error for text that doesn't look like typed puzzle moves, such as ordinary chatter."""


class TooManyMoves(ValueError):
    """The error for a message in which a player typed more than `MOST_TYPED` slides."""


@dataclass
class WrongWay(IllegalMove):
    """The error for a typed move that sends a tile in a direction in which the tile can't slide.

    `arrow` is the way that the tile can slide.
    """

    tile: int
    arrow: str


@dataclass
class BadMove(ValueError):
    """The error for a typed list of moves in which one move can't be played.

    It names the first such slide.

    `number` counts from 1. `reason` is None if the board is already solved before that slide.
    """

    number: int
    word: str
    reason: IllegalMove | None


def is_moves(text: str) -> bool:
    """Tell whether `text` looks like typed puzzle moves, whether or not they are legal."""
    return _MOVES.fullmatch(_fold(text)) is not None


def parse_moves(text: str, board: Board) -> list[str]:
    """Parse the moves that a player typed, and check that they can be played in order on `board`.

    The result has one path for each slide. Raises `NotMoves`, `TooManyMoves` or `BadMove`.
    """
    words = list(islice(_words(text, board.size), MOST_TYPED + 1))
    if len(words) > MOST_TYPED:
        raise TooManyMoves
    paths = []
    for number, word in enumerate(words, 1):
        if board.is_solved:
            raise BadMove(number, clip(word), None)
        try:
            paths.append(_path(word, board))
            board = board.play(paths[-1])
        except IllegalMove as reason:
            raise BadMove(number, clip(word), reason) from None
    return paths


def _fold(text: str) -> str:
    """Return `text` with every kind of arrow and digit replaced by a plain ASCII one.

    Each character becomes exactly one character, so an offset in the result is valid in `text` too.
    """

    def fold(char: str) -> str:
        if unicodedata.category(char) == "Cf":
            return " "
        plain = unicodedata.normalize("NFKC", char)
        if plain.isdecimal() and len(plain) == 1:
            return str(int(plain))
        return _ARROWS.get(plain.lower(), plain if len(plain) == 1 else char)

    return text.translate({ord(char): fold(char) for char in set(text)})


def _words(text: str, size: int) -> Iterator[str]:
    """Split a player's typed moves into one piece of text for each slide.

    Text that is not written as moves raises `NotMoves`.
    """
    folded = _fold(text)
    if not _MOVES.fullmatch(folded):
        raise NotMoves
    for move in re.finditer(_MOVE, folded):
        word = text[move.start() : move.end()]
        # No 3×3 tile has two digits, so `985` is three slides. Digits that include a 0 stay
        # together, so that the refusal says "no tile 10".
        if size == 3 and move[0][0].isdecimal() and "0" not in move[0]:
            yield from re.findall(r".\D*", word)
        else:
            yield word


def _path(word: str, board: Board) -> str:
    """Convert one typed word, such as `r2` or `9`, to the moves that it stands for.

    The word is a direction with an optional count, or a tile's number. A tile that can't slide as
    typed raises `IllegalMove`. A direction is not checked until it is played.
    """
    plain = re.sub(f"[{_TRIM}]", "", _fold(word)).upper()
    if plain[0] in _SPELLINGS:
        # A huge count is cut to one more than any line allows, which is still an illegal slide.
        return plain[0] * min(int(plain[1:3] or 1), board.size + 1)
    digits = plain.rstrip("LUDR")
    tile = int(digits.lstrip("0")[:12] or 0)
    if not 1 <= tile <= board.tiles:
        raise NoSuchTile(tile)
    if not (path := board.path_of(tile)):
        raise NotInLine(tile)
    if plain not in (digits, digits + path[0]):
        raise WrongWay(tile, path[0])
    return path
