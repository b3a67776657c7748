"""The board of a sliding puzzle, and the rules for moving its tiles.

A path is a string of arrows such as "DRRU": one letter a move, naming the way the tile travels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import combinations

GAP = 0
SIZES = (3, 4, 5, 6)


class Arrow(StrEnum):
    """The direction in which a tile travels in one move."""

    LEFT = "L"
    UP = "U"
    DOWN = "D"
    RIGHT = "R"


# Each arrow moves a tile this many rows down and columns to the right.
_STEPS = {"L": (0, -1), "U": (-1, 0), "D": (1, 0), "R": (0, 1)}
_OPPOSITES = str.maketrans("LUDR", "RDUL")


class IllegalMove(ValueError):
    """The error for any move that the board does not allow."""


@dataclass
class NoSuchTile(IllegalMove):
    """The error for a number that no tile on the board has."""

    tile: int


@dataclass
class NotInLine(IllegalMove):
    """The error for a tile that can't slide, because it is not in the gap's row or column."""

    tile: int


@dataclass
class NothingToSlide(IllegalMove):
    """The error for a move in a direction in which no tile can slide."""

    arrow: Arrow


def reverse(path: str) -> str:
    """Return the moves that undo the moves of `path`."""
    return path[::-1].translate(_OPPOSITES)


def cancel(path: str) -> str:
    """Shorten a sequence of moves by removing each adjacent pair that cancels out."""
    kept: list[str] = []
    for arrow in path:
        if kept and kept[-1] == reverse(arrow):
            kept.pop()
        else:
            kept.append(arrow)
    return "".join(kept)


@dataclass(frozen=True, slots=True)
class Board:
    """The positions of a puzzle's tiles, as an immutable value.

    `cells` lists the tiles in reading order, and then the pocket: an extra cell that hangs under
    the bottom-right corner. A board of the classic puzzle has no cell for the pocket. It behaves as
    if its last tile stayed there, unseen.
    """

    size: int
    cells: tuple[int, ...]

    @classmethod
    def solved(cls, size: int, has_pocket: bool = True) -> "Board":
        """Return the solved board of the given size, with its tiles in order and the gap last."""
        last_tile = size**2 if has_pocket else size**2 - 1
        return cls(size, (*range(1, last_tile + 1), GAP))

    def __str__(self) -> str:
        labels = [str(tile or "_") for tile in self.cells]
        starts = range(0, len(labels), self.size)
        return " / ".join(" ".join(labels[start : start + self.size]) for start in starts)

    @property
    def is_solved(self) -> bool:
        return self.cells[-1] == GAP and self == self.goal

    @property
    def goal(self) -> "Board":
        """Return the solved form of this board.

        It has the same size, and has a pocket if this board has one.
        """
        return Board.solved(self.size, self.has_pocket)

    @property
    def has_pocket(self) -> bool:
        return len(self.cells) > self.pocket

    @property
    def tiles(self) -> int:
        """Return the number of tiles on the board."""
        return len(self.cells) - 1

    def with_pocket(self) -> "Board":
        """Return this board with an extra cell (the pocket) added under its bottom-right corner.

        The pocket holds one more tile. A solution of the new board is a solution of the classic
        one, followed by "U". A board that has a pocket already is returned unchanged.
        """
        return self if self.has_pocket else Board(self.size, (*self.cells, self.pocket))

    def without_pocket(self) -> "Board":
        """Return this board without its pocket, the extra cell under the bottom-right corner.

        The last tile is first moved into the pocket, if it is not there, and is removed with it.
        """
        parked = self.play("D") if self.gap == self.pocket else self
        return Board(self.size, parked.cells[: self.pocket])

    @property
    def pocket(self) -> int:
        """Return the index in `cells` of the extra cell under the board's bottom-right corner.

        That cell is the pocket. The same value is the number of the tile that can enter it.
        """
        return self.size**2

    @property
    def gap(self) -> int:
        """Return the gap's index in `cells`."""
        return self.cells.index(GAP)

    @property
    def placed(self) -> int:
        """Return how many tiles are already in their solved positions."""
        return sum(tile == index for index, tile in enumerate(self.cells, 1))

    @property
    def manhattan(self) -> int:
        """Return the sum of every tile's distance from its solved position.

        No solution has fewer moves than this.
        """
        return sum(self.steps(index, tile - 1) for index, tile in enumerate(self.cells) if tile)

    @property
    def is_solvable(self) -> bool:
        """Tell whether any sequence of moves solves the board.

        Two conditions must hold. Only the last tile can enter the pocket. And as a move is one swap
        and one step of the gap, the order of the cells and the gap's distance from the pocket
        change parity together.
        """
        if not self.has_pocket:
            return self.with_pocket().is_solvable
        last_tile = self.pocket
        cell_for_last_tile = self.pocket - 1 if self.gap == self.pocket else self.pocket
        if self.cells[cell_for_last_tile] != last_tile:
            return False
        homes = [tile - 1 if tile else self.pocket for tile in self.cells]
        inversions = sum(first > second for first, second in combinations(homes, 2))
        return inversions % 2 == self.steps(self.gap, self.pocket) % 2

    def steps(self, start: int, end: int) -> int:
        """Return the Manhattan distance between two cells: rows apart plus columns apart."""
        (row, column), (end_row, end_column) = self.place(start), self.place(end)
        return abs(row - end_row) + abs(column - end_column)

    def place(self, index: int) -> tuple[int, int]:
        """Return the row and column of a cell, counted from 0."""
        return (self.size, self.size - 1) if index == self.pocket else divmod(index, self.size)

    def path_of(self, tile: int) -> str:
        """Return the moves that are made when a player slides `tile` toward the gap.

        The result is "" if the tile is not in the gap's row or column.
        """
        row, column = self.place(self.cells.index(tile))
        gap_row, gap_column = self.place(self.gap)
        if row == gap_row:
            return ("R" if column < gap_column else "L") * abs(gap_column - column)
        if column == gap_column:
            return ("D" if row < gap_row else "U") * abs(gap_row - row)
        return ""

    def slide(self, tile: int) -> "Board":
        """Return the board that results from sliding `tile` one cell toward the gap.

        Any tiles between it and the gap are pushed along too.
        """
        if not 1 <= tile <= self.tiles:
            raise NoSuchTile(tile)
        if not (path := self.path_of(tile)):
            raise NotInLine(tile)
        return self.play(path)

    def tile_for(self, arrow: str) -> int | None:
        """Return the tile that can move in the direction `arrow`, or None if no tile can."""
        source = _sources(self.size, self.has_pocket)[self.gap].get(arrow)
        return None if source is None else self.cells[source]

    def play(self, path: str) -> "Board":
        """Return the board after the moves of `path`. An illegal move raises `NothingToSlide`."""
        cells, gap, sources = list(self.cells), self.gap, _sources(self.size, self.has_pocket)
        for arrow in path:
            source = sources[gap].get(arrow)
            if source is None:
                raise NothingToSlide(Arrow(arrow))
            cells[gap], cells[source], gap = cells[source], GAP, source
        return Board(self.size, tuple(cells))

    def trace(self, path: str) -> Iterator[bytes]:
        """Yield the cells of this board, and of the board after each move of a legal path.

        The cells are bytes, which are far quicker to make and to compare than boards.
        """
        cells, gap, sources = bytearray(self.cells), self.gap, _sources(self.size, self.has_pocket)
        yield bytes(cells)
        for arrow in path:
            source = sources[gap][arrow]
            cells[gap], cells[source], gap = cells[source], GAP, source
            yield bytes(cells)

    def _source(self, gap: int, arrow: str) -> int | None:
        """Return the cell whose tile would slide into the gap by moving in the direction `arrow`.

        The result is None if there is no such cell.
        """
        (row, column), (down, right) = self.place(gap), _STEPS[arrow]
        row, column = row - down, column - right
        if (row, column) == self.place(self.pocket) and self.has_pocket:
            return self.pocket
        is_in_grid = 0 <= row < self.size and 0 <= column < self.size
        return row * self.size + column if is_in_grid else None


@cache
def _sources(size: int, has_pocket: bool) -> list[dict[str, int]]:
    """Return, for each cell that the gap can be in, the cell whose tile each arrow would move."""
    board = Board.solved(size, has_pocket)
    return [
        {way: source for way in _STEPS if (source := board._source(gap, way)) is not None}
        for gap in range(len(board.cells))
    ]
