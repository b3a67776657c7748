"""Beam search: a breadth-first search that keeps only the best positions at each depth."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.grid import ARROWS, Grid
from bot.puzzle.patterns import Ints
from bot.puzzle.positions import Moves, Positions

# A sort key packs a move's score, its 32-bit hash and its index into one integer. This many bits
# for the index are enough for 87,000 positions with three moves each.
_INDEX_BITS = 18
# The table of recently kept positions has room for at least this many full beams.
_DEPTHS_REMEMBERED = 32


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of one beam search for a board's solution.

    `path` is the solution found, or None if the search found none that is short enough. `floor` is
    a proven lower bound on the length of any solution.
    """

    path: str | None
    floor: int


def search(size: int, grid: Grid, width: int, to_beat: int) -> Outcome:
    """Search for a sequence of moves that solves `grid` in fewer than `to_beat` moves.

    The search keeps `width` positions at each depth, so it expands at most `width * to_beat`.

    Any path shorter than the one found must pass through a position that was dropped. So the best
    length that a dropped position could have led to is a lower bound, the `floor`. A path of that
    length is the shortest.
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
    """The part of a beam search that chooses which moves to keep at each depth.

    It records the kept moves, so that the path to a solution can be rebuilt.
    """

    def __init__(self, width: int) -> None:
        self._width = width
        # For each depth, the trail holds every kept move's parent and arrow.
        self._trail: list[tuple[NDArray[np.int32], NDArray[np.uint8]]] = []
        self._recent = np.zeros(1 << (width * _DEPTHS_REMEMBERED).bit_length(), np.uint32)

    def choose(self, moves: Moves, hopeful: Ints) -> tuple[Ints, Ints]:
        """Choose which of the candidate moves the search keeps, and which it drops.

        `hopeful` holds the candidates. It and both results are indexes into `moves`. The kept moves
        are recorded for `path_to`. When several moves reach the same grid, only one is considered.
        The duplicates are in neither result.
        """
        # No two keys are equal, so every CPU's sort agrees on the order.
        keys = np.sort((moves.score[hopeful] << 32 | moves.hash[hopeful]) << _INDEX_BITS | hopeful)
        ranked, marks = keys & ((1 << _INDEX_BITS) - 1), keys >> _INDEX_BITS
        # A twin is a move with the same score and hash as the move before it.
        twins = np.flatnonzero(marks[1:] == marks[:-1]) + 1
        # Different grids can have equal hashes, so a twin is removed only if its grid is equal too.
        differs = moves.grids(ranked[twins]) != moves.grids(ranked[twins - 1])
        ranked = np.delete(ranked, twins[~differs.any(axis=1)] if differs.any() else twins)
        kept, dropped = self._narrow(ranked, moves.hash[ranked])
        self._trail.append(
            (moves.parent[kept].astype(np.int32), moves.arrow[kept].astype(np.uint8))
        )
        return kept, dropped

    def path_to(self, moves: Moves, last: int) -> str:
        """Rebuild the sequence of moves that the search took to reach a chosen move.

        `last` is that move's index in `moves`. The result ends with that move.
        """
        parent, arrows = moves.parent[last], [moves.arrow[last]]
        for parents, arrows_taken in reversed(self._trail):
            arrows.append(arrows_taken[parent])
            parent = parents[parent]
        return "".join(ARROWS[arrow] for arrow in reversed(arrows))

    def _narrow(self, ranked: Ints, hashes: Ints) -> tuple[Ints, Ints]:
        """Keep the best candidate moves, up to the search's limit per depth, and drop the rest.

        `ranked` is sorted best first, and the result is the kept moves and the dropped ones. When
        not all fit, a move to a position that was kept recently is dropped. Otherwise a narrow beam
        would go round in circles.
        """
        if len(ranked) <= self._width:
            return ranked, ranked[:0]
        slots = hashes & (len(self._recent) - 1)
        best = np.flatnonzero(self._recent[slots] != hashes)[: self._width]
        # When two hashes share a slot, NumPy does not promise which is written last. Clearing the
        # slot and then taking the maximum gives the same result on every machine.
        self._recent[slots[best]] = 0
        np.maximum.at(self._recent, slots[best], hashes[best].astype(np.uint32))
        return ranked[best], np.delete(ranked, best)
