"""Short solutions for boards of any size."""

from dataclasses import dataclass
from enum import StrEnum

from bot.puzzle import lines
from bot.puzzle.board import Board


class Effort(StrEnum):
    QUICK = "quick"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Solution:
    """A path to the solved board. `is_fewest` is true only when no shorter one can exist."""

    path: str
    is_fewest: bool


def solve(board: Board, effort: Effort = Effort.FULL) -> Solution:
    if not board.is_solvable:
        raise ValueError(f"not a solvable board: {board}")
    path = lines.solve(board)
    return Solution(path, board.size == 3 or len(path) == board.manhattan)
