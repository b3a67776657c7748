"""Short solutions for boards of any size.

A 3×3 board is looked up. A larger one is first solved line by line, which cannot miss, and then
ever wider beams try to beat the best path so far. No clock is read, so a board has the same
solution on every machine.
"""

from dataclasses import dataclass
from enum import StrEnum

from bot.puzzle import beam, exact, lines
from bot.puzzle.board import Board
from bot.puzzle.grid import open_grid


class Effort(StrEnum):
    QUICK = "quick"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Solution:
    """A path to the solved board. `is_fewest` is true only when no shorter one can exist."""

    path: str
    is_fewest: bool


_WIDTHS: dict[Effort, dict[int, tuple[int, ...]]] = {
    Effort.QUICK: {4: (600,), 5: (500,), 6: (400,)},
    Effort.FULL: {4: (600, 4_000, 50_000), 5: (500, 3_000, 36_000), 6: (400, 2_000, 15_000)},
}


def solve(board: Board, effort: Effort = Effort.FULL) -> Solution:
    """Solve a board; raises `ValueError` for one that cannot be solved."""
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
        if is_fewest := len(best) == outcome.floor:
            break
    return Solution(opening + best + "U" * board.has_pocket, is_fewest)
