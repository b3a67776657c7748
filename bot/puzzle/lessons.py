"""The course that teaches the coach's method, one short lesson at a time."""

from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Literal, NamedTuple

from bot.puzzle import coach, method, shuffles
from bot.puzzle.board import Board
from bot.puzzle.coach import Reason, Step

# These names are stored with each player, and appear in links and buttons.
LessonName = Literal["pocket", "tile", "row", "last_two", "trap", "columns", "whole_3", "whole_4"]
# A lesson has this many starting positions. Position 0 is demonstrated and then played with help.
# The others are played without help.
POSITIONS = 50


@dataclass(frozen=True)
class Lesson:
    """A part of the method to practise, and what makes a position suitable for it."""

    size: int
    # These are the indexes, in `method.tasks`, of the tasks to practise. The earlier tasks are
    # already done in a starting position, and the lesson is over once these are done too.
    tasks: range
    # A position is suitable only if the coach's move count for the lesson is in this range.
    moves: range
    # If any reasons are given, the coach's steps must have exactly these reasons, in this order.
    reasons: tuple[Reason, ...] = ()
    # A position begins with these tiles, and the rest are in a random order.
    opening: tuple[int, ...] = ()
    has_pocket: bool = False

    @property
    def lit(self) -> list[int]:
        """Return the tiles that the lesson is about."""
        tiles = [tile for at in self.tasks for tile in method.tasks(self.size)[at].tiles]
        return [*tiles, self.size**2] if self.has_pocket else tiles

    def is_done(self, board: Board) -> bool:
        return board.is_solved if self.has_pocket else method.tasks_done(board) >= self.tasks.stop


_PAIR: tuple[Reason, ...] = ("wait", "join", "turn_in")
COURSE: dict[LessonName, Lesson] = {
    "pocket": Lesson(3, range(3, 4), range(6, 7), has_pocket=True),
    "tile": Lesson(4, range(1), range(10, 16), ("place",)),
    "row": Lesson(4, range(2), range(14, 24), ("place", "place")),
    "last_two": Lesson(4, range(2, 3), range(16, 24), _PAIR, opening=(1, 2)),
    "trap": Lesson(4, range(2, 3), range(17, 26), ("escape", *_PAIR), opening=(1, 2, 4, 3)),
    "columns": Lesson(
        4, range(6, 9), range(24, 40), (*_PAIR, *_PAIR, "circle"), opening=tuple(range(1, 9))
    ),
    "whole_3": Lesson(3, range(4), range(26, 38), has_pocket=True),
    "whole_4": Lesson(4, range(9), range(70, 96), has_pocket=True),
}


class Mistake(NamedTuple):
    """A wrong move in a lesson. `at` is its index in the path, and `tile` is the tile that moved.

    `kind` says why the move was wrong. The tile should have stayed because it was "settled" in its
    place, "parked" in the pocket or "waiting" for its partner. Or it went "astray", which means
    away from the cell that it was being brought to.
    """

    at: int
    kind: Literal["settled", "parked", "waiting", "astray"]
    tile: int


@cache
def position(name: LessonName, number: int) -> Board:
    """Return one of a lesson's positions, by its number below POSITIONS."""
    lesson, rng = COURSE[name], Random(number)
    if name == "pocket":
        return Board.solved(lesson.size).play(shuffles.WARM_UPS[number > 0])
    while not _suits(lesson, board := _random_position(lesson, rng)):
        pass
    return board


def steps(lesson: Lesson, board: Board) -> list[Step]:
    """Return the coach's steps from a board to the end of a lesson."""
    found = []
    while not lesson.is_done(board):
        found.append(coach.next_step(board))
        board = board.play(found[-1].path)
    return found


def first_mistake(board: Board, path: str, since: int) -> Mistake | None:
    """Return the first wrong move in a path from a board, leaving out the first `since` moves.

    A move that the coach would not have made is not wrong unless it undoes something.
    """
    board = board.play(path[:since])
    for at, arrow in enumerate(path[since:], since):
        if board.is_solved:
            break
        after = board.play(arrow)
        if mistake := _judge(board, arrow, at):
            return mistake
        board = after
    return None


def _judge(board: Board, arrow: str, at: int) -> Mistake | None:
    step, tile = coach.next_step(board), board.tile_for(arrow)
    if tile is None or arrow == step.path[0]:
        return None
    if tile == board.pocket:
        return Mistake(at, "parked", tile)
    if tile in method.settled_tiles(board):
        return Mistake(at, "settled", tile)
    if step.reason in ("join", "turn_in") and tile == step.task.tiles[0]:
        return Mistake(at, "waiting", tile)
    is_guided = tile == step.tile and step.reason in ("place", "wait", "join", "turn_in")
    goes_away = board.steps(board.gap, step.cell) > board.steps(board.cells.index(tile), step.cell)
    return Mistake(at, "astray", tile) if is_guided and goes_away else None


def _random_position(lesson: Lesson, rng: Random) -> Board:
    if lesson.has_pocket:
        return shuffles.random_board(lesson.size, rng)
    rest = sorted(set(range(lesson.size**2)) - set(lesson.opening))
    return Board(lesson.size, (*lesson.opening, *rng.sample(rest, len(rest))))


def _suits(lesson: Lesson, board: Board) -> bool:
    if not board.is_solvable or method.tasks_done(board) != lesson.tasks.start:
        return False
    if lesson.reasons and coach.next_step(board).reason != lesson.reasons[0]:
        return False
    found = steps(lesson, board)
    has_reasons = not lesson.reasons or tuple(step.reason for step in found) == lesson.reasons
    return has_reasons and sum(len(step.path) for step in found) in lesson.moves
