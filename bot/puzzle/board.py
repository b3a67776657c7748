"""The board and its moves.

A path is a string of arrows such as "DRRU": one letter a move, naming the way the tile travels.
"""

from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

GAP = 0
SIZES = (3, 4, 5, 6)


class Arrow(StrEnum):
    LEFT = "L"
    UP = "U"
    DOWN = "D"
    RIGHT = "R"


_STEPS = {"L": (0, -1), "U": (-1, 0), "D": (1, 0), "R": (0, 1)}
_OPPOSITES = str.maketrans("LUDR", "RDUL")


class IllegalMove(ValueError):
    """A move that the board does not allow."""


@dataclass
class NoSuchTile(IllegalMove):
    tile: int


@dataclass
class NotInLine(IllegalMove):
    tile: int


@dataclass
class NothingToSlide(IllegalMove):
    arrow: Arrow


def reverse(path: str) -> str:
    """The path that takes `path` back."""
    return path[::-1].translate(_OPPOSITES)


def cancel(path: str) -> str:
    """`path` without the moves that are at once taken back."""
    kept: list[str] = []
    for arrow in path:
        if kept and kept[-1] == reverse(arrow):
            kept.pop()
        else:
            kept.append(arrow)
    return "".join(kept)


@dataclass(frozen=True, slots=True)
class Board:
    """Tiles in reading order, then the pocket, which hangs under the bottom-right corner.

    The classic puzzle has no cell for the pocket: its last tile stays there, unseen.
    """

    size: int
    cells: tuple[int, ...]

    @classmethod
    def solved(cls, size: int, has_pocket: bool = True) -> "Board":
        return cls(size, (*range(1, size**2 + has_pocket), GAP))

    def __str__(self) -> str:
        labels = [str(tile or "_") for tile in self.cells]
        starts = range(0, len(labels), self.size)
        return " / ".join(" ".join(labels[start : start + self.size]) for start in starts)

    @property
    def is_solved(self) -> bool:
        return self.cells[-1] == GAP and self == self.goal

    @property
    def goal(self) -> "Board":
        return Board.solved(self.size, self.has_pocket)

    @property
    def has_pocket(self) -> bool:
        return len(self.cells) > self.pocket

    @property
    def tiles(self) -> int:
        """How many there are to be seen."""
        return len(self.cells) - 1

    def with_pocket(self) -> "Board":
        """Its solutions are a classic board's, and then "U"."""
        return self if self.has_pocket else Board(self.size, (*self.cells, self.pocket))

    def without_pocket(self) -> "Board":
        """The classic board that is left once the last tile is in the pocket."""
        parked = self.play("D") if self.gap == self.pocket else self
        return Board(self.size, parked.cells[: self.pocket])

    @property
    def pocket(self) -> int:
        """The pocket's index in `cells`, which is also the number of the last tile."""
        return self.size**2

    @property
    def gap(self) -> int:
        """The gap's index in `cells`."""
        return self.cells.index(GAP)

    @property
    def placed(self) -> int:
        """How many tiles are at home."""
        return sum(tile == index for index, tile in enumerate(self.cells, 1))

    @property
    def manhattan(self) -> int:
        """The tiles' distances from their homes, added up. No solution is shorter."""
        return sum(self.steps(index, tile - 1) for index, tile in enumerate(self.cells) if tile)

    @property
    def is_solvable(self) -> bool:
        """Whether any path leads to the solved board.

        Only the last tile can enter the pocket. And as a move is one swap and one step of the
        gap, the order of the cells and the gap's distance from the pocket change parity together.
        """
        if not self.has_pocket:
            return self.with_pocket().is_solvable
        last_tile = self.pocket
        if self.cells[self.pocket if self.gap != self.pocket else self.pocket - 1] != last_tile:
            return False
        homes = [tile - 1 if tile else self.pocket for tile in self.cells]
        inversions = sum(first > second for first, second in combinations(homes, 2))
        return inversions % 2 == self.steps(self.gap, self.pocket) % 2

    def steps(self, start: int, end: int) -> int:
        """How many steps apart two cells are."""
        (row, column), (end_row, end_column) = self.place(start), self.place(end)
        return abs(row - end_row) + abs(column - end_column)

    def place(self, index: int) -> tuple[int, int]:
        """The row and column of a cell."""
        return (self.size, self.size - 1) if index == self.pocket else divmod(index, self.size)

    def path_of(self, tile: int) -> str:
        """The moves that choosing `tile` makes; empty if it is not in line with the gap."""
        row, column = self.place(self.cells.index(tile))
        gap_row, gap_column = self.place(self.gap)
        if row == gap_row:
            return "R" * (gap_column - column) + "L" * (column - gap_column)
        if column == gap_column:
            return "D" * (gap_row - row) + "U" * (row - gap_row)
        return ""

    def slide(self, tile: int) -> "Board":
        """Push `tile`, and any tiles between it and the gap, one cell toward the gap."""
        if not 1 <= tile <= self.tiles:
            raise NoSuchTile(tile)
        if not (path := self.path_of(tile)):
            raise NotInLine(tile)
        return self.play(path)

    def tile_for(self, arrow: str) -> int | None:
        """The tile that `arrow` would move, if there is one."""
        source = self._source(self.gap, arrow)
        return None if source is None else self.cells[source]

    def play(self, path: str) -> "Board":
        cells, gap = list(self.cells), self.gap
        for arrow in path:
            source = self._source(gap, arrow)
            if source is None:
                raise NothingToSlide(Arrow(arrow))
            cells[gap], cells[source], gap = cells[source], GAP, source
        return Board(self.size, tuple(cells))

    def _source(self, gap: int, arrow: str) -> int | None:
        (row, column), (down, right) = self.place(gap), _STEPS[arrow]
        row, column = row - down, column - right
        if (row, column) == self.place(self.pocket) and self.has_pocket:
            return self.pocket
        is_in_grid = 0 <= row < self.size and 0 <= column < self.size
        return row * self.size + column if is_in_grid else None
