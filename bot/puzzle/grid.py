"""The grid: a board without its pocket, which is all that a search needs to see.

The last tile only ever steps into the pocket and back. With that tile parked there, what is left is
the classic puzzle: one tile fewer, and a gap whose home is the bottom-right corner.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.board import Board

Grid = tuple[int, ...]
ARROWS = "LUDR"


def open_grid(board: Board) -> tuple[str, Grid]:
    """Return the move that parks the last tile in the pocket, and the grid after that move.

    The move is "" if the tile is parked already, or if the board has no pocket.
    """
    opening = "D" if board.gap == board.pocket else ""
    return opening, board.without_pocket().cells


def closing_move(board: Board) -> str:
    """Return the move that brings the last tile home from the pocket, or "" with no pocket."""
    return "U" if board.has_pocket else ""


@cache
def exits(size: int) -> tuple[dict[str, int], ...]:
    """Return, for each cell that the gap may be in, a map of legal arrows to the gap's new cell."""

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
    """Return an array of the cell to which each move takes the gap, or -1 for an illegal move.

    The array has a row for each cell that the gap may be in, and a column for each of `ARROWS`.
    """
    return np.array([[ways.get(arrow, -1) for arrow in ARROWS] for ways in exits(size)], np.int64)
