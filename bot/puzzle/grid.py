"""Helpers for the solver, which works on only the square grid of a board's cells.

The grid leaves out the pocket, which is the extra cell under the bottom-right corner. The last tile
only ever steps into the pocket and back. With that tile parked there, what is left is the classic
puzzle: one tile fewer, and a gap whose home is the bottom-right corner.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.board import Board

Grid = tuple[int, ...]
ARROWS = "LUDR"


def open_grid(board: Board) -> tuple[str, Grid]:
    """Reduce a board to the square grid of cells that the solver works on.

    The result is the move that parks the last tile in the pocket, and the grid after that move. The
    move is "" if the tile is parked already, or if the board has no pocket.
    """
    opening = "D" if board.gap == board.pocket else ""
    return opening, board.without_pocket().cells


def closing_move(board: Board) -> str:
    """Return a solution's final move, which lifts the last tile out of the board's extra cell.

    That cell is the pocket, and the move follows once the solver has put the square grid in order.
    The move is "" if the board has no pocket.
    """
    return "U" if board.has_pocket else ""


@cache
def exits(size: int) -> tuple[dict[str, int], ...]:
    """Return the legal moves for each cell that the gap may be in.

    A cell's entry maps each legal arrow to the cell where the gap ends up.
    """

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
    """Return a table of the cell where the gap ends up after each move.

    The table has a row for each cell that the gap may be in, and a column for each of `ARROWS`. The
    entry for an illegal move is -1.
    """
    return np.array([[ways.get(arrow, -1) for arrow in ARROWS] for ways in exits(size)], np.int64)
