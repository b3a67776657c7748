"""The review of a game, which finds where the player wasted moves compared with the solver."""

from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple

from bot.puzzle.board import Board

# A review solves at most this many positions after the first. The first limit is for 3×3 boards,
# which are only looked up. The second is for larger ones: a 6×6 takes a twentieth of a second.
MOST_LOOKED_UP, MOST_SEARCHED = 2000, 60


class Loss(NamedTuple):
    """A point in a game at which the player wasted moves by missing a shorter solution.

    `at` is how many moves had been made by then, `moves` is how many were lost, and `better` is the
    arrow that the shorter path takes there.
    """

    at: int
    moves: int
    better: str


def is_exact(start: Board, path: str) -> bool:
    """Tell whether a game is small enough for every move to be checked against perfect play.

    That takes a 3×3 board and at most `MOST_LOOKED_UP` moves.
    """
    return start.size == 3 and len(path) <= MOST_LOOKED_UP


def checkpoints(start: Board, path: str) -> dict[int, Board]:
    """Pick the positions in a played game at which to compare the player with the solver.

    They are keyed by the number of moves made so far. They are evenly spaced, and include the first
    position and the last.
    """
    most = MOST_LOOKED_UP if start.size == 3 else MOST_SEARCHED
    step = max(ceil(len(path) / most), 1)
    starts = range(0, len(path), step)
    boards = accumulate((path[at : at + step] for at in starts), Board.play, initial=start)
    return dict(zip([*starts, len(path)], boards, strict=True))


def losses(path: str, solutions: dict[int, str]) -> list[Loss]:
    """Return the points in a game at which the player wasted moves, earliest first.

    `solutions` holds the solver's path from each checkpoint. A loss means that a known solution
    from that point is shorter than any known solution that goes the way the player went.
    """
    known, stretches, found = dict(solutions), list(pairwise(solutions)), []
    # Where the player followed a solution, the rest of it also solves the next checkpoint.
    for start, end in stretches:
        if known[start].startswith(path[start:end]):
            known[end] = min(known[end], known[start][end - start :], key=len)
    # Working back from the end, compare each checkpoint's solution with the way the player went.
    for start, end in reversed(stretches):
        taken = path[start:end] + known[end]
        known[start] = better = min(taken, known[start], key=len)
        if len(better) < len(taken):
            shared = next(at for at, arrow in enumerate(better) if arrow != taken[at])
            found.append(Loss(start + shared, len(taken) - len(better), better[shared]))
    return sorted(found)
