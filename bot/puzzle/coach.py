"""The coach, which gives the next step of the method in `method.py` from any solvable position.

The coach keeps no state between calls. Following it still ends in a win, even if it is asked again
after every move: each move brings the step's goal one move nearer, and reaching that goal leads to
a later step.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Literal

from bot.puzzle import method
from bot.puzzle.board import Arrow, Board
from bot.puzzle.method import Task
from bot.puzzle.routes import Routes, State, state_of

# If the board can be won in at most FEW_TO_WIN moves, the coach gives those moves as one step. It
# does the same for a pair of tiles that can be put in place in at most FEW_TO_TURN_IN moves.
FEW_TO_WIN = 6
FEW_TO_TURN_IN = 4

Stage = Literal["pocket", "row", "last_two", "trap", "columns", "final_turn"]
# A reason says what a step does:
#   park       The last tile goes down into the pocket.
#   place      A tile goes to its own cell.
#   wait       A pair's first tile goes to the cell of the second, which is in a corner.
#   join       The second goes next to it.
#   turn_in    Both go from there to their own cells.
#   slip_in    Both go to their own cells from any other place that is near enough.
#   escape     The second leaves the trap, in which the two could only go in swapped.
#   circle     The last three tiles go round to their own cells.
#   unpark     The last tile comes back up.
#   quick_win  A few moves win.
Reason = Literal[
    "park", "place", "wait", "join", "turn_in", "slip_in", "escape", "circle", "unpark", "quick_win"
]
_STAGES: dict[str, Stage] = {
    "tile": "row",
    "last_two": "last_two",
    "column": "columns",
    "final_turn": "final_turn",
}


@dataclass(frozen=True)
class Step:
    """One step of the method. The moves in `path` take `tile` to `cell`, and `reason` says why."""

    stage: Stage
    reason: Reason
    task: Task
    tile: int
    cell: int
    path: str

    @property
    def named(self) -> tuple[int, ...]:
        """Return the tiles that the step is about, of which `tile` is one."""
        return (self.tile,) if self.reason in ("park", "unpark", "quick_win") else self.task.tiles


def next_step(board: Board) -> Step:
    """Return the next step on a board, which must be solvable and not yet solved."""
    every, last = method.tasks(board.size), board.pocket
    done = method.tasks_done(board)
    task = every[min(done, len(every) - 1)]
    if board.gap == board.pocket:
        return Step("pocket", "park", task, last, board.pocket, "D")
    if done == len(every):
        return Step("pocket", "unpark", task, last, last - 1, "U")
    if task.kind != "final_turn" and (path := _quick_win(board)):
        tile = next(tile for tile in task.tiles if board.cells[tile - 1] != tile)
        return Step(_STAGES[task.kind], "quick_win", task, tile, tile - 1, path)
    board = board.without_pocket()
    if task.ring:
        return _step_of_pair(board, task)
    reason: Reason = "place" if task.kind == "tile" else "circle"
    path = _routes_home(board.size, task).path(board)
    return Step(_STAGES[task.kind], reason, task, task.tiles[0], task.homes[0], path)


def _step_of_pair(board: Board, task: Task) -> Step:
    """Return the next step in putting a row's last two tiles in place, or a column's two."""
    size, (first, second), (_, corner, beside, _) = board.size, task.tiles, task.ring
    gap, first_at, second_at = state_of(board, task.tiles)
    step = Step(_STAGES[task.kind], "turn_in", task, first, first - 1, path="")
    if task.is_trap(gap, first_at, second_at):
        path = _routes_out_of_trap(size, task).path(board)
        cell = board.play(path).cells.index(second)
        return Step("trap", "escape", task, second, cell, path)
    home = _routes_home(size, task)
    if (first_at, second_at) == (corner, beside):
        return replace(step, path=home.path(board))
    if first_at == corner:
        path = _routes_to_join(size, task).path(board)
        return replace(step, reason="join", tile=second, cell=beside, path=path)
    if home.distance(board) <= FEW_TO_TURN_IN:
        tile = second if first_at == first - 1 else first
        return replace(step, reason="slip_in", tile=tile, cell=tile - 1, path=home.path(board))
    return replace(step, reason="wait", cell=corner, path=_routes_to_wait(size, task).path(board))


@cache
def _routes_home(size: int, task: Task) -> Routes:
    goals = [(gap, *task.homes) for gap in task.free - set(task.homes)]
    return Routes.to(goals, size, task.tiles, task.free, _traps(task))


@cache
def _routes_to_wait(size: int, task: Task) -> Routes:
    """Return the routes that bring a pair's first tile to the corner, without trapping the second.

    No route passes through a state in which both tiles are home, since it would then move them out.
    """
    corner = task.ring[1]
    goals = [(gap, corner, second) for gap, second in product(task.free - {corner}, repeat=2)]
    finished = [(gap, *task.homes) for gap in task.free]
    return Routes.to(goals, size, task.tiles, task.free, [*_traps(task), *finished])


@cache
def _routes_to_join(size: int, task: Task) -> Routes:
    _, corner, beside, _ = task.ring
    free = task.free - {corner}
    goals = [(gap, corner, beside) for gap in free - {beside}]
    return Routes.to(goals, size, task.tiles, free)


@cache
def _routes_out_of_trap(size: int, task: Task) -> Routes:
    """Return the routes that take a pair's second tile out of the ring, while the first stays."""
    outside = task.free - set(task.ring)
    goals = list(product(task.ring, task.ring, outside))
    strayed = list(product(task.ring, outside, task.ring))
    return Routes.to(goals, size, task.tiles, task.free, strayed)


def _traps(task: Task) -> list[State]:
    return [state for state in product(task.free, task.ring, task.ring) if _is_trap(task, state)]


def _is_trap(task: Task, state: State) -> bool:
    return len(set(state)) == len(state) and task.is_trap(*state)


def _quick_win(board: Board) -> str | None:
    """Return a shortest win of at most FEW_TO_WIN moves that disturbs nothing finished, if any."""
    paths = (_win_within(board, most) for most in range(board.manhattan, FEW_TO_WIN + 1, 2))
    return next(filter(None, paths), None)


def _win_within(board: Board, most: int) -> str | None:
    if board.manhattan > most:
        return None
    if board.is_solved:
        return ""
    finished = method.finished_tiles(board)
    for arrow in Arrow:
        tile = board.tile_for(arrow)
        if tile is None or tile in finished:
            continue
        if (rest := _win_within(board.play(arrow), most - 1)) is not None:
            return arrow.value + rest
    return None
