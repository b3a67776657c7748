"""Boards and solutions as text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from math import isqrt

from bot.puzzle.board import GAP, SIZES, Board

_GAP_MARKS = frozenset("_.-*·xX")
# Of these, the first that the text holds is what ends its rows.
_ROW_ENDS = (r"[/\\]", r"[\r\n]", r"[\])}]", r"\|", ";")
_WORD = re.compile(r"""[^\s,、;|/\\\[\](){}"'`“”‘’]+""")
_DIGIT_RUN = re.compile(r"(?!\d+\.0+$)[\d_.*·xX]+")  # 7.0 is one cell
_SIZE_BY_CELLS = {size**2 + pocket: size for size in SIZES for pocket in (0, 1)}


class BadBoard(ValueError):
    """Text that is not a solvable board. Its `str` tells the person who typed it why."""


class Unsolvable(BadBoard):
    pass


def read_board(text: str) -> Board:
    """The inverse of `str(board)`. It checks nothing, so it is for boards that we wrote."""
    cells = tuple(GAP if word == "_" else int(word) for word in text.split() if word != "/")
    return Board(isqrt(len(cells)), cells)


def parse_board(text: str) -> Board:
    """A solvable board as a person types it, in rows or as one list, with or without the pocket."""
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
    """The text of each board, be it on one line or one row a line, as soon as it is whole."""
    grid: list[str] = []
    pocket = None
    for line in _filled_lines(lines):
        words = _words(line)
        # A grid implies its pocket, so it was given out without waiting for this line.
        is_pocket, pocket = pocket is not None and _numbers(words) == [pocket], None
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
    """A lone CR ends a line too, unless it only parts the rows of one board."""
    for line in lines:
        try:
            parse_board(line)
        except BadBoard:
            yield from filter(_words, line.split("\r"))
        else:
            yield line


def _words(text: str) -> list[str]:
    words = [word for row in _rows(text) for word in row]
    is_run = len(words) == 1 and len(words[0]) == 3 and _DIGIT_RUN.fullmatch(words[0])
    return list(words[0]) if is_run else words  # 7_8


def _width(words: list[str]) -> int:
    """Of the grid that these words begin. One bad cell is a slip, and more are a title."""
    return len(words) if sum(not _numbers([word]) for word in words) <= 1 else 0


def _numbers(words: list[str]) -> list[int]:
    """Empty unless every word is a cell."""
    try:
        return [_cell(_plain(word), max(SIZES)) for word in words]
    except BadBoard:
        return []


def tiles_of(board: Board, path: str) -> list[int]:
    """The tile that each move of `path` moves."""
    tiles = []
    for arrow in path:
        gap, board = board.gap, board.play(arrow)
        tiles.append(board.cells[gap])
    return tiles


def _rows(text: str) -> list[list[str]]:
    """The words of each row. A list with no row marks comes back as one row."""
    text = unicodedata.normalize("NFKC", text).strip()
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    row_end = next((end for end in _ROW_ENDS if re.search(end, text)), "/")
    rows = [words for line in re.split(row_end, text) if (words := _WORD.findall(line))]
    words = [word for row in rows for word in row]
    if len(words) <= 4 and len("".join(words)) in (9, 10) and all(map(_DIGIT_RUN.fullmatch, words)):
        return [list(word) for word in words]  # 123/456/78_
    return [words] if len(rows) == len(words) else rows


def _size(rows: list[list[str]]) -> int:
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
    if cells in _SIZE_BY_CELLS:
        return _SIZE_BY_CELLS[cells]
    raise BadBoard(
        f"The board has {_count(cells, 'cell')}; "
        "it needs 9, 16, 25 or 36, or one more with the pocket."
    )


def _plain(word: str) -> str:
    """A cell as bare digits, the gap as 0. Spreadsheets and NumPy write 7 as `7.0` or `7.`."""
    if word in _GAP_MARKS or set(word) == {"_"}:
        return "0"
    if number := re.fullmatch(r"(\d+)(\.0*)?", word):
        return number[1]
    raise BadBoard(f"{clip(word)!r} is neither a tile's number nor the gap (_ or 0).")


def _cell(word: str, size: int) -> int:
    if len(word) > 9 or int(word) > size**2:
        raise BadBoard(f"There is no tile {clip(word)} on a {size}×{size} board.")
    return int(word)


def _check_tiles(cells: list[int], last_tile: int) -> None:
    faults = [
        f"{f'tile {tile}' if tile else 'the gap'} appears {times} times"
        for tile, times in sorted(Counter(cells).items())
        if times > 1
    ]
    faults += [f"tile {tile} is missing" for tile in range(1, last_tile + 1) if tile not in cells]
    if faults:
        raise BadBoard(", ".join(faults).capitalize() + ".")


def _why_unsolvable(board: Board) -> str:
    last_tile, (corner, pocket) = board.pocket, board.cells[-2:]
    if pocket not in (GAP, last_tile):
        return f"tile {pocket} is in the pocket, and only tile {last_tile} can be"
    if pocket == GAP and corner != last_tile:
        return f"with the gap in the pocket, tile {last_tile} must be in the corner above it"
    first, second = sorted(_farthest_first(board)[:2])
    return (
        f"it is an odd number of swaps from one that can. Swap two tiles, say {first} and {second}"
    )


def _farthest_first(board: Board) -> list[int]:
    """The grid's tiles, by their distance from home."""
    tiles = range(1, board.pocket)
    return sorted(tiles, key=lambda tile: -board.steps(board.cells.index(tile), tile - 1))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def clip(word: str) -> str:
    """`word`, cut short enough to quote in a refusal."""
    return word if len(word) <= 12 else word[:11] + "…"
