"""The board without its pocket, which is all that a search needs to see.

The last tile only ever steps into the pocket and back. With it parked there, what is left is the
classic puzzle: one tile fewer, and a gap whose home is the bottom-right corner.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.board import Board

Grid = tuple[int, ...]
ARROWS = "LUDR"


def open_grid(board: Board) -> tuple[str, Grid]:
    """The move that parks the last tile, if it is not parked yet, and the grid after that."""
    return "D" * (board.gap == board.pocket), board.without_pocket().cells


@cache
def exits(size: int) -> tuple[dict[str, int], ...]:
    """For each cell that the gap may be in: the arrows that work, and where each takes the gap."""

    def from_cell(cell: int) -> dict[str, int]:
        row, column = divmod(cell, size)
        ways = {
            "L": (row, column + 1),
            "U": (row + 1, column),
            "D": (row - 1, column),
            "R": (row, column - 1),
        }
        return {
            arrow: to_row * size + to_column
            for arrow, (to_row, to_column) in ways.items()
            if 0 <= to_row < size and 0 <= to_column < size
        }

    return tuple(from_cell(cell) for cell in range(size**2))


@cache
def exit_table(size: int) -> NDArray[np.int64]:
    """`exits` as an array: a row for each cell, a column for each of `ARROWS`, -1 for no way."""
    return np.array([[ways.get(arrow, -1) for arrow in ARROWS] for ways in exits(size)], np.int64)
