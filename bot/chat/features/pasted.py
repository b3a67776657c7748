"""Finds and reads a position that is pasted among the arguments of a chat command."""

import re
from collections.abc import Callable

from markupsafe import Markup

from bot.chat import buttons
from bot.chat.features.words import Words
from bot.chat.request import BadArguments
from bot.puzzle.notation import BadBoard, Unsolvable, parse_board
from bot.texts.language import Language
from bot.texts.markup import lines

# A reading is the values that a command's arguments give, and an error for each bad one.
Reading = tuple[Words, list[BadArguments]]

# A pasted position has eight digits or more. Between them is only what `slidebot solve` takes for
# gaps and separators.
_POSITION = re.compile(r"[\[(_.*·-]*+ ?(?:\d(?:[\W_]|[xX](?![^\W\d_])){0,9}+){8,}")


def read_with_position(
    say: Language, text: str, read_rest: Callable[[str], Reading]
) -> Reading | None:
    """Parse a command's arguments when they include a board pasted as a list of tile numbers.

    The result is None if the text has no such run of numbers. `read_rest` parses the other words.
    The number at either end of the run may be the
    name of a classic puzzle, such as 15, and not a tile. So the run is also tried without its first
    number, and without its last.
    """
    if (run := _POSITION.search(text)) is None:
        return None
    flaws = []
    cells = run[0].strip()
    without_first = cells.split(maxsplit=1)[-1]
    without_last = cells.rsplit(maxsplit=1)[0]
    for position in (cells, without_first, without_last):
        try:
            board = parse_board(position)
        except BadBoard as flaw:
            flaws.append(flaw)
            continue
        words, faults = read_rest(text.replace(position, " ", 1))
        if words.get("size", board.size) == board.size:
            words["size"] = board.size
            words["position"] = str(board)
            return words, faults
    if any(isinstance(flaw, Unsolvable) for flaw in flaws):
        why = say("That position can’t be solved. Swap any two tiles to make it solvable.")
    else:
        example = Markup("<code>1 2 3 / 4 5 6 / 7 _ 8</code>")
        why = say("I can’t read that position. Give each tile once: {example}", example=example)
        # The parser's own explanation is not translated.
        if flaws and say.code == "en":
            why = lines(why, str(flaws[0]))
    return {}, [BadArguments(why, buttons.how_to_play(say))]
