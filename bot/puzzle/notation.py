"""Parsing boards from text, and converting a solution to a list of tile numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from math import isqrt

from bot.puzzle import layout
from bot.puzzle.board import GAP, SIZES, Board

# A board's text may be as long as a Telegram message. A longer one is refused unread.
MOST_CHARACTERS = 4096

_SIZE_BY_CELLS = {size**2 + pocket: size for size in SIZES for pocket in (0, 1)}


class BadBoard(ValueError):
    """The error for text that is not a solvable board. Its message says what is wrong."""


class BadShape(BadBoard):
    """The error for a board that is not square, or is too small or too large."""

    def __init__(self, shape: str) -> None:
        super().__init__(f"The board {shape}; it must be square, from 3×3 to 6×6.")


class WrongSize(BadBoard):
    """The error for a board whose cells contradict the size that was given with it."""

    def __init__(self, stated: int, actual: int) -> None:
        super().__init__(
            f"The size is given as {stated}×{stated}, but the cells make {actual}×{actual}."
        )
        self.stated, self.actual = stated, actual


class UnclearGap(BadBoard):
    """The error for a board whose gap is left out, with nothing to show where it belongs."""


class BadPocket(BadBoard):
    """The error for a board whose last tile is neither in the pocket nor about to enter it."""

    def __init__(self, why: str, last_tile: int) -> None:
        super().__init__(f"This board can't be solved: {why}.")
        self.last_tile = last_tile


class Unsolvable(BadBoard):
    """The error for a board that no moves can solve until the two tiles in `swap` are swapped."""

    def __init__(self, first: int, second: int) -> None:
        super().__init__(
            "This board can't be solved: no moves can put its tiles in order. "
            f"To make it solvable, swap tiles {first} and {second}."
        )
        self.swap = first, second


def read_board(text: str) -> Board:
    """Rebuild a board from the text that `str(board)` gave.

    Nothing is checked, so use this only for text that the bot wrote. `parse_board` reads a
    person's.
    """
    cells = tuple(GAP if word == "_" else int(word) for word in text.split() if word != "/")
    return Board(isqrt(len(cells)), cells)


def parse_board(text: str) -> Board:
    """Read a board that a person typed, and raise `BadBoard` unless it is valid and solvable.

    The text may be in rows or one flat list, with or without the pocket. See `layout.py`.
    """
    # The text is measured twice, because normalising can turn one character into 18.
    if len(text) > MOST_CHARACTERS or len(text := layout.normalise(text)) > MOST_CHARACTERS:
        raise BadBoard(f"The board is longer than {MOST_CHARACTERS} characters.")
    stated, text = layout.split_size(text)
    if stated and (stated[0] != stated[1] or stated[0] not in SIZES):
        raise BadShape(f"is given as {stated[0]}×{stated[1]}")
    if stated and text.startswith("#"):
        raise BadBoard("That is a random seed, which lists no tiles. Copy the game's ID instead.")
    rows = [[_plain(word) for word in row] for row in layout.rows_of(text)]
    size = _size(rows)
    if stated and stated[0] != size:
        raise WrongSize(stated[0], size)
    board = Board(size, _with_pocket([_cell(word, size) for row in rows for word in row], size))
    if not board.is_solvable:
        raise _why_unsolvable(board)
    return board


def split_boards(lines: Iterable[str]) -> Iterator[str]:
    """Split lines of input into the text of each board, and yield each as soon as it is complete.

    A board may be written on one line, as a grid with one row on each line, or as a list in
    brackets that runs over many lines.
    """
    draft = _Draft()
    # After a grid, this is the value that its pocket must hold.
    pocket = None
    for line in _plain_lines(lines):
        words = layout.words_of_line(line)
        if words:
            # A grid implies its pocket, so the grid was yielded without waiting for a line that
            # gives the pocket. Such a line is skipped.
            is_pocket = _numbers(words) == [pocket]
            pocket = None
            if is_pocket:
                continue
        if draft.rows and draft.is_ended_by(line, words):
            yield draft.text
            draft = _Draft()
        draft.add(line, words)
        if draft.is_complete:
            yield draft.text
            pocket = draft.implied_pocket()
            draft = _Draft()
    if draft.rows or layout.split_size(draft.text)[0]:
        yield draft.text


class _Draft:
    """The lines of one board that have been read so far."""

    def __init__(self) -> None:
        self.text = ""
        # These are the words of each line that has any.
        self.rows: list[list[str]] = []
        self._open_brackets = 0
        # The board is a list in brackets, so it ends when they close, and its lines are not rows.
        self._is_list = False

    def add(self, line: str, words: list[str]) -> None:
        """Add a line, unless it is a border or the like that comes before the board."""
        opened = sum(map(line.count, "[({")) - sum(map(line.count, "])}"))
        has_begun = self.rows or self._open_brackets > 0
        if not (has_begun or words or opened > 0 or layout.split_size(line)[0]):
            return
        self.text += f"\n{line}" if self.text else line
        self._open_brackets += opened
        if words and not self.rows:
            is_open = self._open_brackets > 0
            self._is_list = is_open and len(words) not in SIZES and not _is_board(line)
        if words:
            self.rows.append(words)

    def is_ended_by(self, line: str, words: list[str]) -> bool:
        """Tell whether a line belongs to the next board, though this one is not complete."""
        return _is_board(line) if self._is_list else len(words) >= min(_SIZE_BY_CELLS)

    @property
    def is_complete(self) -> bool:
        if len(self.text) > MOST_CHARACTERS:
            return True
        if not self.rows:
            return False
        if self._is_list:
            return self._open_brackets <= 0
        width = _width(self.rows[0])
        # The first row is one cell short if the gap is left blank there.
        if len(self.rows) == 1:
            return width not in SIZES and width + 1 not in SIZES
        return len(self.rows) >= (width + 1 if len(self.rows[1]) == width + 1 else width)

    def implied_pocket(self) -> int | None:
        """Return what the pocket of a complete grid must hold, or None if this is not a grid."""
        if self._is_list or len(self.rows) not in SIZES:
            return None
        last_tile = len(self.rows) ** 2
        return GAP if _numbers(self.rows[-1][-1:]) == [last_tile] else last_tile


def _plain_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield normalised lines, splitting them further at each carriage return.

    A line that is one valid board stays whole, since its carriage returns only separate its rows.
    """
    for line in map(layout.normalise, lines):
        if "\r" in line and not _is_board(line):
            yield from filter(None, line.split("\r"))
        else:
            yield line


def _is_board(text: str) -> bool:
    try:
        parse_board(text)
    except BadBoard:
        return False
    return True


def _width(words: list[str]) -> int:
    """Return a typed board's width, judging by the words of its first line.

    The result is 0 if the line is not a row of cells. A line of three or more words may have one
    word that is not a cell, which is taken for a typing error. Any other line with a bad word is
    taken for a title.
    """
    bad_words = [word for word in words if not _numbers([word])]
    return len(words) if len(bad_words) <= (len(words) >= min(SIZES)) else 0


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


def _size(rows: list[list[str]]) -> int:
    """Return a typed board's width, or raise `BadBoard` if its rows don't make a valid shape."""
    if not rows[0]:
        raise BadBoard("The board is empty. Write it like this: 1 2 3 / 4 5 6 / 7 _ 8")
    has_pocket_row = len(rows) > 1 and len(rows[-1]) == 1
    grid = rows[:-1] if has_pocket_row else rows
    cells = [word for row in grid for word in row]
    is_one_short = len(grid) == 1 or layout.short_row(grid) is not None
    if is_one_short and len(cells) + 1 in (size**2 for size in SIZES) and "0" not in cells:
        raise UnclearGap("One cell is left out, and its place is unclear. Write the gap as _ or 0.")
    if len(grid) == 1:
        return _size_of_list(sum(map(len, rows)))
    width = Counter(map(len, grid)).most_common(1)[0][0]
    for number, row in enumerate(grid, 1):
        if len(row) != width:
            raise BadBoard(f"Row {number} has {_count(len(row), 'cell')}, not {width}.")
    if width != len(grid) or width not in SIZES:
        raise BadShape(f"has {len(grid)} rows of {_count(width, 'cell')}")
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

    Spreadsheets and NumPy write 7 as `7.0`, `7.` or `7.0e+00`, so those forms are accepted.
    """
    if layout.is_gap(word):
        return "0"
    if number := re.fullmatch(r"(\d+)(\.0*)?", word):
        return number[1]
    if re.fullmatch(r"(?i)\d(\.\d+)?e\+0[01]", word) and float(word).is_integer():
        return str(int(float(word)))
    raise BadBoard(f"{clip(word)!r} is neither a tile's number nor the gap (_ or 0).")


def _cell(word: str, size: int) -> int:
    """Convert a string of digits to a tile number, or raise `BadBoard` if it is too high."""
    if len(word) > 9 or int(word) > size**2:
        raise BadBoard(f"There is no tile {clip(word)} on a {size}×{size} board.")
    return int(word)


def _with_pocket(cells: list[int], size: int) -> tuple[int, ...]:
    """Check a typed board's tiles, and return its cells with the pocket, which it may leave out.

    A grid may show no gap and have the highest number instead, such as 9 on a 3×3 board. In the
    bottom right corner, that number is the last tile, and the gap is in the pocket below it.
    Anywhere else it stands for the gap, as many programs write it.
    """
    last_tile = size**2
    if len(cells) == last_tile:
        _check_tiles(cells, last_tile - 1 if GAP in cells else last_tile)
        if cells[-1] == last_tile:
            return (*cells, GAP)
        return (*(GAP if tile == last_tile else tile for tile in cells), last_tile)
    if GAP not in cells:
        raise BadBoard("The board has no gap: write it as _ or 0.")
    _check_tiles(cells, last_tile)
    return tuple(cells)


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


def _why_unsolvable(board: Board) -> BadBoard:
    """Return the error that says why a board can't be solved."""
    last_tile, (corner, pocket) = board.pocket, board.cells[-2:]
    if pocket not in (GAP, last_tile):
        why = f"tile {pocket} is in the pocket, and only tile {last_tile} can be there"
        return BadPocket(why, last_tile)
    if pocket == GAP and corner != last_tile:
        why = f"with the gap in the pocket, tile {last_tile} must be in the corner above it"
        return BadPocket(why, last_tile)
    return Unsolvable(*sorted(_farthest_first(board)[:2]))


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
