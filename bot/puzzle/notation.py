"""Parsing boards from text, and converting a solution to a list of tile numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from math import isqrt

from bot.puzzle.board import GAP, SIZES, Board

_GAP_MARKS = frozenset("_.-*·xX")
# Rows are split at the first of these separators that the text contains.
_ROW_ENDS = (r"[/\\]", r"[\r\n]", r"[\])}]", r"\|", ";")
_WORD = re.compile(r"""[^\s,、;|/\\\[\](){}"'`“”‘’]+""")
# This matches cells that are written with no spaces, such as `7_8`, but not the single cell `7.0`.
_DIGIT_RUN = re.compile(r"(?!\d+\.0+$)[\d_.*·xX]+")
_SIZE_BY_CELLS = {size**2 + pocket: size for size in SIZES for pocket in (0, 1)}


class BadBoard(ValueError):
    """The error for text that is not a solvable board. Its message says what is wrong."""


class Unsolvable(BadBoard):
    """The error for a board that is written correctly, but that no moves can solve."""


def read_board(text: str) -> Board:
    """Rebuild a board from the text that `str(board)` gave.

    Nothing is checked, so use this only for text that the bot wrote. `parse_board` reads a
    person's.
    """
    cells = tuple(GAP if word == "_" else int(word) for word in text.split() if word != "/")
    return Board(isqrt(len(cells)), cells)


def parse_board(text: str) -> Board:
    """Read a board that a person typed, and raise `BadBoard` unless it is valid and solvable.

    The text may be in rows or one flat list, with or without the pocket.
    """
    rows = [[_plain(word) for word in row] for row in _rows(text)]
    size = _size(rows)
    cells = [_cell(word, size) for row in rows for word in row]
    if len(cells) == size**2:
        _check_tiles(cells, size**2 - 1 if GAP in cells else size**2)
        cells.append(size**2 if GAP in cells else GAP)
    elif GAP not in cells:
        raise BadBoard("The board has no gap: write it as _ or 0.")
    _check_tiles(cells, size**2)
    board = Board(size, tuple(cells))
    if not board.is_solvable:
        raise Unsolvable(f"This board can't be solved: {_why_unsolvable(board)}.")
    return board


def split_boards(lines: Iterable[str]) -> Iterator[str]:
    """Split lines of input into the text of each board, and yield each as soon as it is complete.

    A board may be written on one line, or as a grid with one row on each line.
    """
    grid: list[str] = []
    # After a grid, this is the value that its pocket must hold.
    pocket = None
    for line in _filled_lines(lines):
        words = _words(line)
        # A grid implies its pocket, so the grid was yielded without waiting for a line that gives
        # the pocket. Such a line is skipped.
        is_pocket = pocket is not None and _numbers(words) == [pocket]
        pocket = None
        if is_pocket:
            continue
        if grid and len(words) >= min(_SIZE_BY_CELLS):
            yield "\n".join(grid)
            grid = []
        grid.append(line)
        width = _width(_words(grid[0]))
        if width not in SIZES or len(grid) == width:
            text, grid = "\n".join(grid), []
            yield text
            if width in SIZES:
                pocket = width**2 if GAP in _numbers(_words(text)) else GAP
    if grid:
        yield "\n".join(grid)


def _filled_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines that are not blank, splitting them further at each carriage return.

    A line that is one valid board stays whole, since its carriage returns only separate its rows.
    """
    for line in lines:
        try:
            parse_board(line)
        except BadBoard:
            yield from filter(_words, line.split("\r"))
        else:
            yield line


def _words(text: str) -> list[str]:
    """Split the text of a board, or of one row, into a word for each cell.

    A row of three with no spaces, such as `7_8`, becomes three words.
    """
    words = [word for row in _rows(text) for word in row]
    is_run = len(words) == 1 and len(words[0]) == 3 and _DIGIT_RUN.fullmatch(words[0])
    return list(words[0]) if is_run else words


def _width(words: list[str]) -> int:
    """Return a typed board's width, judging by the words of its first line.

    The result is 0 if the line is not a row of cells. One word that is not a cell is taken for a
    typing error. With more, the line is taken for a title.
    """
    bad_words = [word for word in words if not _numbers([word])]
    return len(words) if len(bad_words) <= 1 else 0


def _numbers(words: list[str]) -> list[int]:
    """Convert the words of a typed board to tile numbers, with 0 for the gap.

    The list is empty if any word is neither a tile nor the gap.
    """
    try:
        return [_cell(_plain(word), max(SIZES)) for word in words]
    except BadBoard:
        return []


def tiles_of(board: Board, path: str) -> list[int]:
    """Convert a sequence of moves to the numbers of the tiles that move, in order."""
    tiles = []
    for arrow in path:
        gap, board = board.gap, board.play(arrow)
        tiles.append(board.cells[gap])
    return tiles


def _rows(text: str) -> list[list[str]]:
    """Split a board's text into rows of words. A list with no row separators becomes one row."""
    text = unicodedata.normalize("NFKC", text).strip()
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    row_end = next((end for end in _ROW_ENDS if re.search(end, text)), "/")
    rows = [words for line in re.split(row_end, text) if (words := _WORD.findall(line))]
    words = [word for row in rows for word in row]
    if len(words) <= 4 and len("".join(words)) in (9, 10) and all(map(_DIGIT_RUN.fullmatch, words)):
        # This is a 3×3 board written with no spaces, such as `123/456/78_`.
        return [list(word) for word in words]
    return [words] if len(rows) == len(words) else rows


def _size(rows: list[list[str]]) -> int:
    """Return a typed board's width, or raise `BadBoard` if its rows don't make a valid shape."""
    if not rows[0]:
        raise BadBoard("The board is empty. Write it like this: 1 2 3 / 4 5 6 / 7 _ 8")
    has_pocket_row = len(rows) > 1 and len(rows[-1]) == 1
    grid = rows[:-1] if has_pocket_row else rows
    if len(grid) == 1:
        return _size_of_list(sum(map(len, rows)))
    width = Counter(map(len, grid)).most_common(1)[0][0]
    for number, row in enumerate(grid, 1):
        if len(row) != width:
            raise BadBoard(f"Row {number} has {_count(len(row), 'cell')}, not {width}.")
    if width != len(grid) or width not in SIZES:
        raise BadBoard(
            f"The board has {len(grid)} rows of {_count(width, 'cell')}; "
            "it must be square, from 3×3 to 6×6."
        )
    return width


def _size_of_list(cells: int) -> int:
    """Return a board's width, given how many cells it has.

    The count may include the pocket or leave it out.
    """
    if cells in _SIZE_BY_CELLS:
        return _SIZE_BY_CELLS[cells]
    raise BadBoard(
        f"The board has {_count(cells, 'cell')}; "
        "it needs 9, 16, 25 or 36, or one more with the pocket."
    )


def _plain(word: str) -> str:
    """Convert the word that a person typed for one cell to plain digits, with "0" for the gap.

    A word that is neither a number nor the gap raises `BadBoard`.

    Spreadsheets and NumPy write 7 as `7.0` or `7.`, so those forms are accepted.
    """
    if word in _GAP_MARKS or set(word) == {"_"}:
        return "0"
    if number := re.fullmatch(r"(\d+)(\.0*)?", word):
        return number[1]
    raise BadBoard(f"{clip(word)!r} is neither a tile's number nor the gap (_ or 0).")


def _cell(word: str, size: int) -> int:
    """Convert a string of digits to a tile number, or raise `BadBoard` if it is too high."""
    if len(word) > 9 or int(word) > size**2:
        raise BadBoard(f"There is no tile {clip(word)} on a {size}×{size} board.")
    return int(word)


def _check_tiles(cells: list[int], last_tile: int) -> None:
    """Raise `BadBoard` if a typed board has a repeated or missing tile, or more than one gap.

    Every tile from 1 to `last_tile` must be present.
    """
    faults = []
    for tile, times in sorted(Counter(cells).items()):
        if times > 1:
            name = "the gap" if tile == GAP else f"tile {tile}"
            faults.append(f"{name} appears {times} times")
    faults += [f"tile {tile} is missing" for tile in range(1, last_tile + 1) if tile not in cells]
    if faults:
        raise BadBoard(", ".join(faults).capitalize() + ".")


def _why_unsolvable(board: Board) -> str:
    """Return the reason why a board can't be solved, as the end of a sentence."""
    last_tile, (corner, pocket) = board.pocket, board.cells[-2:]
    if pocket not in (GAP, last_tile):
        return f"tile {pocket} is in the pocket, and only tile {last_tile} can be there"
    if pocket == GAP and corner != last_tile:
        return f"with the gap in the pocket, tile {last_tile} must be in the corner above it"
    first, second = sorted(_farthest_first(board)[:2])
    return (
        "no moves can put its tiles in order. "
        f"To make it solvable, swap two tiles, such as {first} and {second}"
    )


def _farthest_first(board: Board) -> list[int]:
    """Return a board's tiles, sorted with those farthest from their solved positions first.

    The last tile, which is the one that can enter the pocket, is left out.
    """
    tiles = range(1, board.pocket)
    return sorted(tiles, key=lambda tile: -board.steps(board.cells.index(tile), tile - 1))


def _count(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 cell" or "3 cells"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def clip(word: str) -> str:
    """Shorten a word to at most 12 characters, so that an error message can quote it."""
    return word if len(word) <= 12 else word[:11] + "…"
