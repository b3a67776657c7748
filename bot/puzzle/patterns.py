"""Pattern tables: how many extra moves a few tiles cost by being in one another's way.

A group's table has an entry for every placing of its tiles. It holds the fewest moves *of those
tiles* that bring them home, less their Manhattan distance: their detour. A move belongs to one
group only, so over a partition of the tiles the detours add up and never overestimate.
"""

from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.grid import exit_table

# Tiles whose homes share a letter form a group. Each layout is also used mirrored in the diagonal.
# Groups are as large as lets a placing fit in 16 bits.
_LAYOUTS = {
    4: ("aaaa bbbb cccc ddd_", "aaab abbb cccd cdd_"),
    5: ("aaabb cccdb eeedd fffgg hhhg_", "aabbc adbcc ddeff geehf gghh_"),
    6: ("aaabbb cccddd eeefff ggghhh iiijjj kkkll_", "aabccd abbcdd eefggh effghh iijkkl ijjkl_"),
}

Ints = NDArray[np.int64]
Masks = NDArray[np.uint64]  # Sets of cells, one bit each.


@dataclass(frozen=True)
class Group:
    """`detours[a, b, c]` is for `tiles[0]` in cell a, `tiles[1]` in b and `tiles[2]` in c."""

    tiles: tuple[int, ...]
    detours: NDArray[np.int8]


def partitions(size: int) -> list[list[Group]]:
    """Several ways to split the tiles into groups, each of which sees conflicts the others miss."""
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
    """How many rows, and how many columns, lie between each cell and each other cell."""
    rows, columns = np.divmod(np.arange(size**2), size)
    return abs(rows[:, None] - rows), abs(columns[:, None] - columns)


def _mirrored(size: int, group: Group) -> Group:
    mirror = np.arange(size**2).reshape(size, size).T.ravel()
    tiles = tuple(int(mirror[tile - 1]) + 1 for tile in group.tiles)
    return Group(tiles, group.detours[np.ix_(*[mirror] * len(tiles))])


def _group(size: int, homes: list[int]) -> Group:
    shape = (size**2,) * len(homes)
    places = np.indices(shape).reshape(len(homes), -1)
    steps = np.add(*offsets(size))
    manhattan = sum(steps[home][cells] for home, cells in zip(homes, places, strict=True))
    detours = _fewest_moves(size, homes, places) - manhattan
    return Group(tuple(home + 1 for home in homes), detours.astype(np.int8).reshape(shape))


def _fewest_moves(size: int, homes: list[int], places: Ints) -> Ints:
    """Search outward from home. Other tiles move for free, so the gap is a set of cells."""
    strides = (size**2) ** np.arange(len(homes))[::-1]
    free = ~np.bitwise_or.reduce(_bit(places)) & np.uint64(2**size**2 - 1)
    fewest = np.zeros(len(free), np.int64)
    seen, reached = np.zeros_like(free), np.zeros_like(free)
    reached[strides @ homes] = 1 << size**2 - 1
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
                # A wall becomes bit 63, which is no cell.
                able = np.flatnonzero(gaps & _bit(way & 63)[cells])
                start = cells[able]
                reached[front[able] + (way[start] - start) * stride] |= _bit(start)
    return fewest


def _flood(size: int, gaps: Masks, free: Masks) -> Masks:
    """Every free cell that the gap can walk to."""
    left_edge = sum(1 << row * size for row in range(size))
    off_left, off_right = ~np.uint64(left_edge), ~np.uint64(left_edge << size - 1)
    cell, row = np.uint64(1), np.uint64(size)
    while True:
        sideways = (gaps & off_left) >> cell | (gaps & off_right) << cell
        wider = (gaps | sideways | gaps << row | gaps >> row) & free
        if np.array_equal(wider, gaps):
            return gaps
        gaps = wider


def _bit(cells: Ints) -> Masks:
    return np.uint64(1) << cells.astype(np.uint64)
