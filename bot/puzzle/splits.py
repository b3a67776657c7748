"""Splits a played game where each task was first done, and finds the most helpful lesson."""

from collections import Counter
from itertools import pairwise

from bot.puzzle import coach, method
from bot.puzzle.board import GAP, Board
from bot.puzzle.lessons import LessonName
from bot.puzzle.method import Task

# A lesson is suggested only if the coach would have saved at least this many moves there.
LEAST_SAVING = 10
# At most this many of a task's positions are checked for the trap.
MOST_CHECKED = 200


def milestones(start: Board, path: str) -> list[int]:
    """Return how many moves had been made when each of the method's tasks was first done.

    The list ends with the last task that the game got done.
    """
    every, found = method.tasks(start.size), list[int]()
    awaited = every[0].tiles[0]
    for at, cells in enumerate(start.trace(path)):
        # Skip the position unless the next task's first tile is home. This test is quick, and rules
        # out most positions of a long game.
        if cells[awaited - 1] != awaited:
            continue
        while all(task.is_done(cells) for task in reversed(every[: len(found) + 1])):
            found.append(at)
            if len(found) == len(every):
                return found
            awaited = every[len(found)].tiles[0]
    return found


def row_ends(start: Board, path: str) -> list[int]:
    """Return the count of moves at which each row was first finished.

    The last two rows count as one, which ends with the win.
    """
    reached = zip(method.tasks(start.size), milestones(start, path), strict=False)
    ends = [at for task, at in reached if task.kind == "last_two"]
    return [*ends, len(path)] if start.play(path).is_solved else ends


def best_lesson(start: Board, path: str) -> LessonName | None:
    """Return the lesson on the part of a game in which the coach would have saved most moves.

    The result is None if no part has much to save, or if the game was won about as quickly as the
    coach would have won it, by whatever method.
    """
    every = method.tasks(start.size)
    if start.play(path).is_solved and len(path) < _coach_moves(start, len(every)) + LEAST_SAVING:
        return None
    savings: Counter[LessonName] = Counter()
    board, bounds = start, pairwise([0, *milestones(start, path), len(path)])
    for done, (task, (begun, ended)) in enumerate(zip(every, bounds, strict=False), 1):
        moves = path[begun:ended]
        savings[_lesson_on(task, board, moves)] += len(moves) - _coach_moves(board, done)
        board = board.play(moves)
    [(lesson, saving)] = savings.most_common(1)
    return lesson if saving >= LEAST_SAVING else None


def _coach_moves(board: Board, tasks: int) -> int:
    """Count the moves that the coach takes to get the first `tasks` tasks done on a board."""
    moves = 0
    while method.tasks_done(board) < tasks:
        path = coach.next_step(board).path
        board, moves = board.play(path), moves + len(path)
    return moves


def _lesson_on(task: Task, board: Board, moves: str) -> LessonName:
    """Return the lesson that teaches a task, given the moves that a player spent on it."""
    match task.kind:
        case "tile":
            return "tile" if task.tiles == (1,) else "row"
        case "last_two":
            seen = list(board.trace(moves))[:: len(moves) // MOST_CHECKED + 1]
            states = (map(cells.index, (GAP, *task.tiles)) for cells in seen)
            return "trap" if any(task.is_trap(*state) for state in states) else "last_two"
        case "column" | "final_turn":
            return "columns"
