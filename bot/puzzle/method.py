"""The order in which people solve a board, and how far along that order a position is.

The rows are solved from the top. A row's tiles go in one at a time, except its last two, which go
in together as a pair. The bottom two rows are solved by columns from the left, and each column's
two tiles are also a pair. Three tiles then remain, which only have to be rotated into place.

A cell is an index in `Board.cells`, so tile 1 belongs in cell 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from bot.puzzle.board import Board


@dataclass(frozen=True)
class Task:
    """Some tiles that are put in place together, and the cells that are still free for doing it."""

    kind: Literal["tile", "last_two", "column", "final_turn"]
    # This numbers the row or the column that is being solved, from 1.
    line: int
    tiles: tuple[int, ...]
    free: frozenset[int]
    # The ring is the 2×2 block of cells round which a pair of tiles is rotated into place. Its
    # first two cells are the pair's homes, and the third is beside the second. Other tasks have
    # none.
    ring: tuple[int, ...] = ()

    @property
    def homes(self) -> tuple[int, ...]:
        """Return the cell in which each of the tiles belongs."""
        return tuple(tile - 1 for tile in self.tiles)

    def is_done(self, cells: Sequence[int]) -> bool:
        return all(cells[tile - 1] == tile for tile in self.tiles)

    def is_trap(self, gap: int, first: int, second: int) -> bool:
        """Tell whether a pair is in its ring in the wrong order, which rotating can't fix.

        The arguments are the cells of the gap and of the pair's two tiles.
        """
        if first not in self.ring or second not in self.ring:
            return False
        # A gap that is outside can enter the ring only by its last two cells.
        ways_in = [gap] if gap in self.ring else self.ring[2:]
        way_in = next((cell for cell in ways_in if cell not in (first, second)), None)
        if way_in is None:
            return False
        order = [cell for cell in self.ring if cell != way_in]
        return order[order.index(first) - 1] == second


@cache
def tasks(size: int) -> tuple[Task, ...]:
    """Return the tasks that solve a board of some size, in order."""
    found: list[Task] = []
    free = frozenset(range(size**2))

    def add(task: Task) -> frozenset[int]:
        found.append(task)
        return task.free - set(task.homes)

    for row in range(size - 2):
        left, right = row * size + size - 2, row * size + size - 1
        for cell in range(row * size, left):
            free = add(Task("tile", row + 1, (cell + 1,), free))
        ring = (left, right, right + size, left + size)
        free = add(Task("last_two", row + 1, (left + 1, right + 1), free, ring))
    for column in range(size - 2):
        top, bottom = (size - 2) * size + column, (size - 1) * size + column
        ring = (top, bottom, bottom + 1, top + 1)
        free = add(Task("column", column + 1, (top + 1, bottom + 1), free, ring))
    add(Task("final_turn", size - 1, tuple(cell + 1 for cell in sorted(free)[:3]), free))
    return tuple(found)


def tasks_done(board: Board) -> int:
    """Count the tasks that are done on a board, up to the first that is not."""
    every = tasks(board.size)
    return next((at for at, task in enumerate(every) if not task.is_done(board.cells)), len(every))


def settled_tiles(board: Board) -> set[int]:
    """Return the tiles of the tasks that are done, which the method has no need to move again."""
    return {tile for task in tasks(board.size)[: tasks_done(board)] for tile in task.tiles}


def finished_tiles(board: Board) -> set[int]:
    """Return the tiles of a board's finished rows, and of the finished columns under those."""
    done = [task for task in tasks(board.size)[: tasks_done(board)] if task.kind != "final_turn"]
    while done and done[-1].kind == "tile":
        done.pop()
    return {tile for task in done for tile in task.tiles}
