"""Finds and reads a position that is pasted among the arguments of a chat command."""

import re
from collections.abc import Callable, Iterator
from itertools import product

from markupsafe import Markup

from bot.chat import buttons
from bot.chat.features.words import Words
from bot.chat.request import BadArguments
from bot.puzzle import layout, notation
from bot.texts.language import Language
from bot.texts.markup import lines

# A reading is the values that a command's arguments give, and an error for each bad one.
Reading = tuple[Words, list[BadArguments]]


def read_with_position(
    say: Language, text: str, read_rest: Callable[[str], Reading]
) -> Reading | None:
    """Parse a command's arguments when they include a pasted board.

    The result is None if the text has no board. `read_rest` parses the other words.
    """
    text = layout.normalise(text)
    if len(text) > notation.MOST_CHARACTERS or (span := layout.find_board(text)) is None:
        return None
    flaws: list[notation.BadBoard] = []
    for start, end in _spans_to_try(text, *span, read_rest):
        try:
            board = notation.parse_board(text[start:end])
        except notation.BadBoard as flaw:
            flaws.append(flaw)
            continue
        words, faults = read_rest(f"{text[:start]} {text[end:]}".strip())
        if (size := words.get("size", board.size)) != board.size:
            flaws.append(notation.WrongSize(size, board.size))
            continue
        words["size"] = board.size
        words["position"] = str(board)
        return words, faults
    # Prefer to report a subclass of BadBoard, since it comes from the attempt that parsed furthest.
    telling = min(flaws, key=lambda flaw: type(flaw) is notation.BadBoard)
    return {}, [BadArguments(_explain(say, telling), buttons.how_to_play(say))]


def _spans_to_try(
    text: str, start: int, end: int, read_rest: Callable[[str], Reading]
) -> Iterator[tuple[int, int]]:
    """Return the start and end of each stretch of a text that may be the board, longest first.

    The number at either end may be a size or the name of a classic puzzle, such as 15, and not a
    tile. A dash or a dot there may be punctuation, and not the gap. So the board is also tried
    without such a word.
    """

    def is_argument(word: re.Match[str]) -> bool:
        _, faults = read_rest(word[0])
        return not faults

    first, *others = re.compile(r"\S+").finditer(text, start, end)
    starts = [start, first.end()] if others and is_argument(first) else [start]
    ends = [end, others[-1].start()] if others and is_argument(others[-1]) else [end]
    return product(starts, ends)


def _explain(say: Language, flaw: notation.BadBoard) -> Markup:
    """Return the text that tells a player what is wrong with a pasted position."""
    example = Markup("<code>1 2 3 / 4 5 6 / 7 _ 8</code>")
    match flaw:
        case notation.Unsolvable(swap=(first, second)):
            return say(
                "That position can’t be solved. Swap {first} and {second} to make it solvable.",
                first=first,
                second=second,
            )
        case notation.BadPocket():
            return say(
                "That position can’t be solved: only {tile} can enter the pocket.",
                tile=flaw.last_tile,
            )
        case notation.BadShape():
            return say("A position must be square, from 3×3 to 6×6.")
        case notation.WrongSize():
            return say(
                "That position is {actual}×{actual}, not {stated}×{stated}.",
                actual=flaw.actual,
                stated=flaw.stated,
            )
        case notation.UnclearGap():
            return say(
                "I can’t tell where the gap is. Write it like this: {example}", example=example
            )
        case _:
            why = say("I can’t read that position. Give each tile once: {example}", example=example)
            # Add the parser's own explanation only in English, since it is not translated.
            return lines(why, str(flaw)) if say.code == "en" else why
