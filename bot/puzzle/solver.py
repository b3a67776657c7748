"""The solver, which finds a short solution for a board of any size.

A 3×3 board is looked up in a table. A larger one is first solved line by line, which always works,
and then ever wider beam searches try to beat the best path so far. No clock is read, so a board has
the same solution on every machine.
"""

from dataclasses import dataclass
from enum import StrEnum

from bot.puzzle import beam, exact, lines
from bot.puzzle.board import Board
from bot.puzzle.grid import closing_move, open_grid


class Effort(StrEnum):
    """How hard the solver searches for a shorter path on boards larger than 3×3."""

    QUICK = "quick"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Solution:
    """The solver's answer: a path that solves the board, and whether it is proven the shortest."""

    path: str
    is_fewest: bool


# The solver tries beams of these widths in turn, by effort and board size.
_WIDTHS: dict[Effort, dict[int, tuple[int, ...]]] = {
    Effort.QUICK: {4: (600,), 5: (500,), 6: (400,)},
    Effort.FULL: {4: (600, 4_000, 50_000), 5: (500, 3_000, 36_000), 6: (400, 2_000, 15_000)},
}


def solve(board: Board, effort: Effort = Effort.FULL) -> Solution:
    """Return a short solution of a board, or raise `ValueError` if the board can't be solved."""
    if not board.is_solvable:
        raise ValueError(f"not a solvable board: {board}")
    if board.is_solved:
        return Solution("", is_fewest=True)
    if board.size == 3:
        return Solution(exact.solve(board), is_fewest=True)
    opening, grid = open_grid(board)
    best = lines.solve(board.play(opening).with_pocket()).removesuffix("U")
    for width in _WIDTHS[effort][board.size]:
        outcome = beam.search(board.size, grid, width, to_beat=len(best))
        best = best if outcome.path is None else outcome.path
        is_fewest = len(best) == outcome.floor
        if is_fewest:
            break
    return Solution(opening + best + closing_move(board), is_fewest)
