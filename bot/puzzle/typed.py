"""Moves typed in a chat: `9 8 5`, `9↓ 8→`, `DRU`, `d r2 u`, `⬇️➡️⬆️`, and on 3×3 `985`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bot.puzzle.board import Board, IllegalMove, NoSuchTile, NotInLine
from bot.puzzle.notation import clip

MOST_TYPED = 1000

_SPELLINGS = {"L": "←⬅⇦◀👈", "U": "↑⬆⇧🔼👆☝", "D": "↓⬇⇩🔽👇", "R": "→➡⮕⇨▶👉"}
# Signs fold to capitals, and letters to lower case: `9↓` is a button's label, and `9d` two moves.
_ARROWS = {sign: arrow for arrow, signs in _SPELLINGS.items() for sign in signs}
_ARROWS |= {letter: letter for letter in "ludr"}
# What an emoji keyboard adds to a sign: a variation selector, a keycap or a skin tone.
_TRIM = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff"
_BY_ARROW = rf"[LUDRludr][{_TRIM}]*+(?:[1-9][\d{_TRIM}]*+)?+(?!\d)"
_MOVE = rf"{_BY_ARROW}|\d[\d{_TRIM}]*+(?:[LUDR][{_TRIM}]*+)?+"
_MOVES = re.compile(rf"[\s💡]*+(?:(?:{_MOVE})[\s,;.!、。💡-]*+)++")


class NotMoves(ValueError):
    """Ordinary chatter."""


class TooManyMoves(ValueError):
    """More than `MOST_TYPED` slides."""


@dataclass
class WrongWay(IllegalMove):
    """A tile was typed with an arrow, but can go only another way."""

    tile: int
    arrow: str


@dataclass
class BadMove(ValueError):
    """The first move that fails, counted from 1. With no `reason`, it comes after the win."""

    number: int
    word: str
    reason: IllegalMove | None


def is_moves(text: str) -> bool:
    """Whether `text` is written as moves, legal or not."""
    return _MOVES.fullmatch(_fold(text)) is not None


def parse_moves(text: str, board: Board) -> list[str]:
    """One path for each slide in `text`, all of them legal when played in turn from `board`."""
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
    """`text` in plain arrows and digits, character for character, so that offsets carry over."""

    def fold(char: str) -> str:
        if unicodedata.category(char) == "Cf":
            return " "
        plain = unicodedata.normalize("NFKC", char)
        if plain.isdecimal() and len(plain) == 1:
            return str(int(plain))
        return _ARROWS.get(plain.lower(), plain if len(plain) == 1 else char)

    return text.translate({ord(char): fold(char) for char in set(text)})


def _words(text: str, size: int) -> Iterator[str]:
    """Each slide, as it was typed."""
    folded = _fold(text)
    if not _MOVES.fullmatch(folded):
        raise NotMoves
    for move in re.finditer(_MOVE, folded):
        word = text[move.start() : move.end()]
        # No 3×3 tile has two digits. A run with a 0 stays whole, to be refused as "no tile 10".
        if size == 3 and move[0][0].isdecimal() and "0" not in move[0]:
            yield from re.findall(r".\D*", word)
        else:
            yield word


def _path(word: str, board: Board) -> str:
    plain = re.sub(f"[{_TRIM}]", "", _fold(word)).upper()
    if plain[0] in _SPELLINGS:
        # One tile more than any line holds fails as surely as a billion.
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
