"""A table of how many moves the shortest solution of each 3×3 position takes.

It is used both to shuffle boards and to solve them.

A grid is looked up by its gap's cell and by its rank: the place of its eight tiles' order in the
sorted list of all orders. Ranks 2k and 2k + 1 differ by one swap, so only one of them is solvable
and the two can share an entry.
"""

from functools import cache
from itertools import count, permutations
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.board import GAP, Board
from bot.puzzle.grid import Grid, closing_move, exits, open_grid

# Eight tiles have 8! / 2 solvable orders.
_ORDERS = 20_160
_UNSEEN = 255
_building = Lock()


def warm() -> None:
    """Build the table that solves 3×3 boards ahead of time, so that no later call waits for it."""
    table()


def table() -> bytes:
    """Return the table of the shortest solution's length for every 3×3 position.

    The table is built on first use. A grid's entry is at `gap * 20_160 + rank // 2`.
    """
    with _building:
        return _build()


def distance(board: Board) -> int:
    """Return the number of moves in the shortest solution of a solvable 3×3 board."""
    _check(board)
    if board.is_solved:
        return 0
    opening, grid = open_grid(board)
    return len(opening) + table()[_index(grid)] + len(closing_move(board))


def solve(board: Board) -> str:
    """Return a shortest path that solves a solvable 3×3 board."""
    _check(board)
    if board.is_solved:
        return ""
    distances = table()
    path, grid = open_grid(board)
    for left in reversed(range(distances[_index(grid)])):
        arrow, grid = next(step for step in _steps(grid) if distances[_index(step[1])] == left)
        path += arrow
    return path + closing_move(board)


def _check(board: Board) -> None:
    """Raise `ValueError` unless the board is 3×3 and solvable."""
    if board.size != 3 or not board.is_solvable:
        raise ValueError(f"not a solvable 3×3 board: {board}")


def _steps(grid: Grid) -> list[tuple[str, Grid]]:
    """Return each legal move on a 3×3 grid, as its direction and the grid that results."""
    gap, steps = grid.index(GAP), []
    for arrow, source in exits(3)[gap].items():
        cells = list(grid)
        cells[gap], cells[source] = cells[source], GAP
        steps.append((arrow, tuple(cells)))
    return steps


def _index(grid: Grid) -> int:
    """Return the index of a 3×3 position in the table of solution lengths."""
    unused, rank = [1, 2, 3, 4, 5, 6, 7, 8], 0
    for tile in grid:
        if tile != GAP:
            rank = rank * len(unused) + unused.index(tile)
            unused.remove(tile)
    return grid.index(GAP) * _ORDERS + rank // 2


@cache
def _build() -> bytes:
    """Compute the shortest solution's length for every 3×3 position.

    The search is breadth-first, outward from the solved grid.
    """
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
    """Return a table that lists, for every 3×3 position, the positions one move away.

    Positions are given by their `_index`. Each row has four entries. A position with fewer than
    four moves fills the rest with its own index.
    """
    orders = np.frombuffer(b"".join(map(bytes, permutations(range(8)))), np.uint8).reshape(-1, 8)
    # An order's eight bytes are read as one number, so that a binary search finds its rank.
    keys = orders.view(">u8").ravel().astype(np.uint64)
    inversions = sum(orders[:, i] > orders[:, j] for j in range(8) for i in range(j))
    solvable = orders[inversions % 2 == 0]
    neighbours = np.arange(9 * _ORDERS, dtype=np.int32).repeat(4).reshape(9, _ORDERS, 4)
    for gap, ways in enumerate(exits(3)):
        for way, source in enumerate(ways.values()):
            # An order leaves out the gap, so a tile after the gap is one slot before its cell.
            old_slot = source - 1 if source > gap else source
            new_slot = gap - 1 if gap > source else gap
            slots = list(range(8))
            slots.insert(new_slot, slots.pop(old_slot))
            moved = solvable.take(slots, axis=1).view(">u8").ravel()
            neighbours[gap, :, way] = source * _ORDERS + keys.searchsorted(moved) // 2
    return neighbours.reshape(-1, 4)
