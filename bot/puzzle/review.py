"""Where a path lost moves, by the solver's paths from positions along it."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from bot.puzzle.board import Board

# Of the positions that are solved. A 3×3 is only looked up; a 6×6 takes a twentieth of a second.
MOST_LOOKED_UP, MOST_SEARCHED = 2000, 60


class Loss(NamedTuple):
    at: int  # how many moves had been made
    moves: int
    better: str  # the arrow that the shorter path begins with


def is_exact(start: Board, path: str) -> bool:
    return start.size == 3 and len(path) <= MOST_LOOKED_UP


def checkpoints(start: Board, path: str) -> dict[int, Board]:
    """The positions to solve, by how many moves lead to each."""
    step = -(-len(path) // (MOST_LOOKED_UP if start.size == 3 else MOST_SEARCHED)) or 1
    boards = enumerate(accumulate(path, Board.play, initial=start))
    return {at: board for at, board in boards if at % step == 0 or at == len(path)}


def losses(path: str, solutions: dict[int, str]) -> list[Loss]:
    """For each, a known path from there is that much shorter than any known by the way taken."""
    known, stretches, found = dict(solutions), list(pairwise(solutions)), []
    for start, end in stretches:
        if known[start].startswith(path[start:end]):
            known[end] = min(known[end], known[start][end - start :], key=len)
    for start, end in reversed(stretches):
        taken = path[start:end] + known[end]
        known[start] = better = min(taken, known[start], key=len)
        if len(better) < len(taken):
            shared = next(at for at, arrow in enumerate(better) if arrow != taken[at])
            found.append(Loss(start + shared, len(taken) - len(better), better[shared]))
    return sorted(found)
