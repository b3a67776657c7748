"""Shuffling tiles to make the random board that a game starts from.

Each board is solvable, is far enough from solved for its level, and has the gap in the pocket.
"""

import random
from dataclasses import dataclass
from enum import StrEnum

from bot.puzzle import exact
from bot.puzzle.board import GAP, Board, reverse
from bot.puzzle.grid import exits


class Level(StrEnum):
    """The difficulty level of a shuffle, which sets how thoroughly the tiles are mixed."""

    EASY = "easy"
    CLASSIC = "classic"
    HARD = "hard"


@dataclass(frozen=True, slots=True)
class Shuffle:
    """A shuffled board, with the moves that produced it from the solved board.

    The path is None at the hard level, whose boards are random orders and are not made by moves.
    """

    board: Board
    path: str | None

    def without_pocket(self) -> "Shuffle":
        """Convert this shuffle to one for the classic puzzle, whose board has no extra cell.

        The first and last moves, which go into and out of that cell (the pocket), are dropped.
        """
        path = None if self.path is None else self.path[1:-1]
        return Shuffle(self.board.without_pocket(), path)


# A shuffle makes this many random moves, by level and board size.
_RANDOM_MOVES = {
    Level.EASY: {3: 10, 4: 20, 5: 30, 6: 40},
    Level.CLASSIC: {3: 25, 4: 60, 5: 120, 6: 200},
}
# A starting board must be at least this far from solved. The measure is the fewest moves on 3×3,
# and the Manhattan distance on larger boards.
_LEAST_DISTANCE = {
    Level.EASY: {3: 6, 4: 8, 5: 10, 6: 12},
    Level.CLASSIC: {3: 12, 4: 16, 5: 25, 6: 36},
    Level.HARD: {3: 24, 4: 32, 5: 50, 6: 72},
}
# These paths rotate the three tiles in the bottom right corner, one way or the other. They give the
# easiest unsolved boards that have the gap in the pocket.
WARM_UPS = ("DDRULU", "DRDLUU")


def warm_up(size: int, rng: random.Random) -> Shuffle:
    """Return a board that is six moves from solved, for someone who has yet to learn the method."""
    path = rng.choice(WARM_UPS)
    return Shuffle(Board.solved(size).play(path), path)


def shuffle(size: int, level: Level, rng: random.Random) -> Shuffle:
    """Return a randomly shuffled board for the given size and difficulty level.

    Shuffling is repeated until the board is far enough from solved for that level.
    """
    while True:
        if level == Level.HARD:
            board, path = random_board(size, rng), None
        else:
            path = _walk(size, _RANDOM_MOVES[level][size], rng)
            board = Board.solved(size).play(path)
        distance = exact.distance(board) if size == 3 else board.manhattan
        if distance >= _LEAST_DISTANCE[level][size]:
            return Shuffle(board, path)


def random_board(size: int, rng: random.Random) -> Board:
    """Return a solvable board whose tiles are in a uniformly random order.

    The gap is in the pocket, as it is on the solved board.
    """
    first, second, *rest = rng.sample(range(1, size**2), size**2 - 1)
    board = Board(size, (first, second, *rest, size**2, GAP))
    # Swapping any two tiles makes an unsolvable order solvable.
    return board if board.is_solvable else Board(size, (second, first, *board.cells[2:]))


def _walk(size: int, moves: int, rng: random.Random) -> str:
    """Return a random sequence of moves that shuffles the solved board.

    The gap leaves the pocket and wanders without turning back until `moves` moves are made. It then
    goes right and down, back to the pocket.
    """
    path, gap = "D", size**2 - 1
    while len(path) < moves:
        ways = exits(size)[gap]
        arrow = rng.choice([arrow for arrow in ways if arrow != reverse(path[-1])])
        path, gap = path + arrow, ways[arrow]
    row, column = divmod(gap, size)
    return path + "L" * (size - 1 - column) + "U" * (size - row)
