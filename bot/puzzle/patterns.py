"""The solver's pattern databases: tables of the extra moves needed when tiles block each other.

A *placing* says which cell each tile of a group is in, and the group's table has an entry for every
placing. The entry is the group's *detour*: the fewest moves of its own tiles that bring them home,
less their Manhattan distance. A *partition* splits all the tiles into groups. Each move belongs to
only one group of a partition, so the groups' detours can be added up and never overestimate.
"""

from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.grid import exit_table

# Each layout is a partition, written row by row: tiles whose homes share a letter form a group.
# Each is also used mirrored in the diagonal. A placing must fit in 16 bits, which limits the size
# of a group.
_LAYOUTS = {
    4: ("aaaa bbbb cccc ddd_", "aaab abbb cccd cdd_"),
    5: ("aaabb cccdb eeedd fffgg hhhg_", "aabbc adbcc ddeff geehf gghh_"),
    6: ("aaabbb cccddd eeefff ggghhh iiijjj kkkll_", "aabccd abbcdd eefggh effghh iijkkl ijjkl_"),
}

Ints = NDArray[np.int64]
# A mask is a set of cells, with one bit for each cell.
Masks = NDArray[np.uint64]


@dataclass(frozen=True)
class Group:
    """A small set of tiles, with a table of the extra moves needed when they block each other.

    `detours[a, b, c]` is the entry for `tiles[0]` in cell a, `tiles[1]` in b and `tiles[2]` in c.
    """

    tiles: tuple[int, ...]
    detours: NDArray[np.int8]


def partitions(size: int) -> list[list[Group]]:
    """Return several ways to split a board's tiles into small sets, for the solver's estimates.

    Each set comes with its table of extra moves. Each split sees conflicts between tiles that the
    others miss.
    """
    found = []
    for layout in _LAYOUTS[size]:
        letters = layout.replace(" ", "")
        groups = [
            _group(size, [home for home, letter in enumerate(letters) if letter == name])
            for name in sorted(set(letters) - {"_"})
        ]
        found += [groups, [_mirrored(size, group) for group in groups]]
    return found


@cache
def offsets(size: int) -> tuple[Ints, Ints]:
    """Return two tables, of the row distance and the column distance between any two cells."""
    rows, columns = np.divmod(np.arange(size**2), size)
    return abs(rows[:, None] - rows), abs(columns[:, None] - columns)


def _mirrored(size: int, group: Group) -> Group:
    """Return the mirror image of a set of tiles, with the board's rows and columns swapped.

    The set's table of extra moves is mirrored too, so no new search is needed.
    """
    mirror = np.arange(size**2).reshape(size, size).T.ravel()
    tiles = tuple(int(mirror[tile - 1]) + 1 for tile in group.tiles)
    return Group(tiles, group.detours[np.ix_(*[mirror] * len(tiles))])


def _group(size: int, homes: list[int]) -> Group:
    """Build a table of the moves that a set of tiles needs beyond their Manhattan distance.

    `homes` are the cells that those tiles have on the solved board.
    """
    shape = (size**2,) * len(homes)
    places = np.indices(shape).reshape(len(homes), -1)
    steps = np.add(*offsets(size))
    manhattan = sum(steps[home][cells] for home, cells in zip(homes, places, strict=True))
    detours = _fewest_moves(size, homes, places) - manhattan
    return Group(tuple(home + 1 for home in homes), detours.astype(np.int8).reshape(shape))


def _fewest_moves(size: int, homes: list[int], places: Ints) -> Ints:
    """For every arrangement of a small set of tiles, count the moves that solve those tiles.

    `homes` are the tiles' solved cells, and the result has an entry for each placing in `places`.
    The search is breadth-first, outward from the solved placing. Moves of other tiles cost nothing,
    so the gap is tracked as the set of cells that it can reach.
    """
    strides = (size**2) ** np.arange(len(homes))[::-1]
    free = ~np.bitwise_or.reduce(_bit(places)) & np.uint64(2**size**2 - 1)
    fewest = np.zeros(len(free), np.int64)
    seen, reached = np.zeros_like(free), np.zeros_like(free)
    reached[strides @ homes] = 1 << (size**2 - 1)
    for moves in count():
        reached &= ~seen
        front = np.flatnonzero(reached)
        if not front.size:
            break
        gaps = _flood(size, reached[front], free[front])
        fewest[front[seen[front] == 0]] = moves
        seen[front] |= gaps
        for stride, cells in zip(strides, places[:, front], strict=True):
            for way in exit_table(size).T:
                # The -1 of an illegal move becomes bit 63, which belongs to no cell.
                able = np.flatnonzero(gaps & _bit(way & 63)[cells])
                start = cells[able]
                reached[front[able] + (way[start] - start) * stride] |= _bit(start)
    return fewest


def _flood(size: int, gaps: Masks, free: Masks) -> Masks:
    """Return the cells that the gap can reach by moving only through `free` cells.

    Each entry of `gaps` is a separate case: a mask of the cells where the gap may start.
    """
    left_edge = sum(1 << (row * size) for row in range(size))
    off_left, off_right = ~np.uint64(left_edge), ~np.uint64(left_edge << (size - 1))
    cell, row = np.uint64(1), np.uint64(size)
    while True:
        sideways = (gaps & off_left) >> cell | (gaps & off_right) << cell
        wider = (gaps | sideways | gaps << row | gaps >> row) & free
        if np.array_equal(wider, gaps):
            return gaps
        gaps = wider


def _bit(cells: Ints) -> Masks:
    """Convert each cell index to a bit mask in which only that cell's bit is set."""
    return np.uint64(1) << cells.astype(np.uint64)
