"""The fewest moves from every 3×3 position: one table, for dealing and for solving.

A grid is looked up by its gap and by the rank of its eight tiles' order. Ranks 2k and 2k + 1
differ by one swap, so just one of them is solvable and the two can share an entry.
"""

from functools import cache
from itertools import count, permutations
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.board import GAP, Board
from bot.puzzle.grid import Grid, exits, open_grid

_ORDERS = 20_160  # 8! / 2
_UNSEEN = 255
_building = Lock()


def warm() -> None:
    """Build the table now, so that no later call has to."""
    table()


def table() -> bytes:
    """The fewest moves that solve each grid, at `gap * 20_160 + rank // 2`."""
    with _building:
        return _build()


def distance(board: Board) -> int:
    """The fewest moves that solve a solvable 3×3 board."""
    _check(board)
    if board.is_solved:
        return 0
    opening, grid = open_grid(board)
    return len(opening) + table()[_index(grid)] + board.has_pocket


def solve(board: Board) -> str:
    """A shortest path that solves a solvable 3×3 board."""
    _check(board)
    if board.is_solved:
        return ""
    distances = table()
    path, grid = open_grid(board)
    for left in reversed(range(distances[_index(grid)])):
        arrow, grid = next(step for step in _steps(grid) if distances[_index(step[1])] == left)
        path += arrow
    return path + "U" * board.has_pocket


def _check(board: Board) -> None:
    if board.size != 3 or not board.is_solvable:
        raise ValueError(f"not a solvable 3×3 board: {board}")


def _steps(grid: Grid) -> list[tuple[str, Grid]]:
    gap, steps = grid.index(GAP), []
    for arrow, source in exits(3)[gap].items():
        cells = list(grid)
        cells[gap], cells[source] = cells[source], GAP
        steps.append((arrow, tuple(cells)))
    return steps


def _index(grid: Grid) -> int:
    unused, rank = [1, 2, 3, 4, 5, 6, 7, 8], 0
    for tile in grid:
        if tile != GAP:
            rank = rank * len(unused) + unused.index(tile)
            unused.remove(tile)
    return grid.index(GAP) * _ORDERS + rank // 2


@cache
def _build() -> bytes:
    neighbours = _neighbours()
    distances = np.full(len(neighbours), _UNSEEN, np.uint8)
    distances[_index((1, 2, 3, 4, 5, 6, 7, 8, GAP))] = 0
    for depth in count():
        reached = neighbours[distances == depth].ravel()
        if not reached.size:
            break
        distances[reached[distances[reached] == _UNSEEN]] = depth + 1
    return distances.tobytes()


def _neighbours() -> NDArray[np.int32]:
    """For each index, the indexes one move away; its own where a move is missing."""
    orders = np.frombuffer(b"".join(map(bytes, permutations(range(8)))), np.uint8).reshape(-1, 8)
    keys = orders.view(">u8").ravel().astype(np.uint64)
    inversions = sum(orders[:, i] > orders[:, j] for j in range(8) for i in range(j))
    solvable = orders[inversions % 2 == 0]
    neighbours = np.arange(9 * _ORDERS, dtype=np.int32).repeat(4).reshape(9, _ORDERS, 4)
    for gap, ways in enumerate(exits(3)):
        for way, source in enumerate(ways.values()):
            slots = list(range(8))
            slots.insert(gap - (gap > source), slots.pop(source - (source > gap)))
            moved = solvable.take(slots, axis=1).view(">u8").ravel()
            neighbours[gap, :, way] = source * _ORDERS + keys.searchsorted(moved) // 2
    return neighbours.reshape(-1, 4)
