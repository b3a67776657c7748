"""Beam search: breadth-first, but keeping only the most promising positions at each depth."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.grid import ARROWS, Grid
from bot.puzzle.patterns import Ints
from bot.puzzle.positions import Moves, Positions

# A sort key is a move's score, then its 32-bit hash, then its index, which allows for the three
# moves each of 87,000 positions.
_INDEX_BITS = 18
_DEPTHS_REMEMBERED = 32


@dataclass(frozen=True, slots=True)
class Outcome:
    """The path found, if any, and a length that is proven to be at most the shortest path's."""

    path: str | None
    floor: int


def search(size: int, grid: Grid, width: int, to_beat: int) -> Outcome:
    """Look for a path shorter than `to_beat`, expanding at most `width * to_beat` positions.

    A shorter path than the one found must pass through a position that was dropped. So the least
    that any of those could have achieved is a floor, and a path that meets it is the shortest.
    """
    positions = Positions.of(size, grid)
    if not positions.steps[0]:
        return Outcome("" if to_beat else None, 0)
    beam, floor = _Beam(width), to_beat
    for depth in count(1):
        moves = Moves(positions)
        least_left = moves.least_left()
        hopeful = np.flatnonzero(least_left < to_beat - depth)
        if not hopeful.size:
            break
        if not least_left.all():
            return Outcome(beam.path_to(moves, int(least_left.argmin())), min(floor, depth))
        kept, dropped = beam.choose(moves, hopeful)
        if dropped.size:
            floor = min(floor, depth + int(least_left[dropped].min()))
        positions = moves.make(kept)
    return Outcome(None, floor)


class _Beam:
    """Chooses the moves to keep, and remembers them."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._trail: list[tuple[NDArray[np.int32], NDArray[np.uint8]]] = []
        self._recent = np.zeros(1 << (width * _DEPTHS_REMEMBERED).bit_length(), np.uint32)

    def choose(self, moves: Moves, hopeful: Ints) -> tuple[Ints, Ints]:
        """The moves to keep, and those to drop. Of several that reach one grid, one stands in."""
        # No two keys are equal, so every CPU's sort agrees on the order.
        keys = np.sort((moves.score[hopeful] << 32 | moves.hash[hopeful]) << _INDEX_BITS | hopeful)
        ranked, marks = keys & (1 << _INDEX_BITS) - 1, keys >> _INDEX_BITS
        twins = np.flatnonzero(marks[1:] == marks[:-1]) + 1
        # Equal hashes are not proof of equal grids.
        differs = moves.grids(ranked[twins]) != moves.grids(ranked[twins - 1])
        ranked = np.delete(ranked, twins[~differs.any(axis=1)] if differs.any() else twins)
        kept, dropped = self._narrow(ranked, moves.hash[ranked])
        self._trail.append(
            (moves.parent[kept].astype(np.int32), moves.arrow[kept].astype(np.uint8))
        )
        return kept, dropped

    def path_to(self, moves: Moves, last: int) -> str:
        parent, arrows = moves.parent[last], [moves.arrow[last]]
        for parents, arrows_taken in reversed(self._trail):
            arrows.append(arrows_taken[parent])
            parent = parents[parent]
        return "".join(ARROWS[arrow] for arrow in reversed(arrows))

    def _narrow(self, ranked: Ints, hashes: Ints) -> tuple[Ints, Ints]:
        """Keep the best, but not those kept lately: a narrow beam would go round in circles."""
        if len(ranked) <= self._width:
            return ranked, ranked[:0]
        slots = hashes & len(self._recent) - 1
        best = np.flatnonzero(self._recent[slots] != hashes)[: self._width]
        # Where two share a slot, NumPy does not promise which is written last; so clear, then max.
        self._recent[slots[best]] = 0
        np.maximum.at(self._recent, slots[best], hashes[best].astype(np.uint32))
        return ranked[best], np.delete(ranked, best)
