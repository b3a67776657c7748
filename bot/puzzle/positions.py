"""Batches of board positions and moves, held in NumPy arrays so that the solver is fast.

Each position carries four totals over its tiles: their Manhattan distance from home, their detours
(extra moves that tiles need to get round each other), a score by which the search ranks the
position, and a hash by which it spots duplicates.

A move changes one tile, so a position's totals are updated from its parent's and never recomputed.
"""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bot.puzzle import patterns
from bot.puzzle.board import GAP
from bot.puzzle.grid import Grid, exit_table
from bot.puzzle.patterns import Ints

# A position's score, where lower is better, is a weighted sum of the Manhattan distance, the
# detours in all partitions, and the tiles' squared straight-line distances from home. The squares
# send far tiles home first; without them a search strands a few tiles behind finished rows. These
# weights were tuned on random boards.
_PER_STEP, _PER_DETOUR, _PER_SQUARE = 4, 4, 3
# Each group's table has room for this many placings.
_PLACINGS = 2**16


@dataclass(frozen=True)
class Tables:
    """The look-up tables that the solver uses to score positions, for one board size.

    A *spot* is a tile in a cell, and is numbered `tile * size**2 + cell`. The module `patterns`
    explains groups, partitions, placings and detours.
    """

    size: int
    # These give each spot's Manhattan distance, its part of the score and its part of the hash.
    steps: Ints
    scores: Ints
    hashes: Ints
    # `groups[partition, tile]` is the number of the tile's group.
    groups: Ints
    # `strides[partition, tile]` is what that group's placing gains when the tile's cell index rises
    # by one.
    strides: Ints
    # `detours[group, placing]` is the group's detour.
    detours: NDArray[np.int8]


@cache
def tables(size: int) -> Tables:
    """Build the solver's look-up tables for a board size."""
    area, partitions = size**2, patterns.partitions(size)
    groups = np.zeros((len(partitions), area), np.int64)
    strides = np.zeros_like(groups)
    numbered = [(number, group) for number, each in enumerate(partitions) for group in each]
    detours = np.zeros((len(numbered), _PLACINGS), np.int8)
    for index, (number, group) in enumerate(numbered):
        groups[number, group.tiles] = index
        strides[number, group.tiles] = area ** np.arange(len(group.tiles))[::-1]
        detours[index, : group.detours.size] = group.detours.ravel()
    # Tile t's home is cell t - 1, and the gap counts for nothing.
    down, across = (
        np.pad(apart[:-1], ((1, 0), (0, 0))).ravel() for apart in patterns.offsets(size)
    )
    scores = _PER_STEP * (down + across) + _PER_SQUARE * (down**2 + across**2)
    rng = random.Random(0)
    hashes = np.array([rng.getrandbits(32) for _ in range(area**2)], np.int64)
    return Tables(size, down + across, scores, hashes, groups, strides, detours)


@dataclass(frozen=True)
class Positions:
    """A batch of board positions in the solver's search, stored as parallel arrays."""

    tables: Tables
    cells: NDArray[np.uint8]
    # `placings[position, group]` says where the group's tiles are.
    placings: NDArray[np.uint16]
    gap: Ints
    # The gap was in this cell before the last move.
    last_gap: Ints
    # `steps` is each position's Manhattan distance from solved.
    steps: Ints
    # `detours[partition, position]` is the sum of the detours of the partition's groups.
    detours: NDArray[np.int8]
    score: Ints
    hash: Ints

    @classmethod
    def of(cls, size: int, grid: Grid) -> "Positions":
        """Return a batch that holds the single position `grid`, from which a search can start.

        The position's score and other totals are computed from scratch.
        """
        known = tables(size)
        places = np.argsort(grid)
        spots = (np.arange(size**2) * size**2 + places)[1:]
        placings = np.zeros(len(known.detours), np.int64)
        np.add.at(placings, known.groups, known.strides * places)
        by_group = known.detours[np.arange(len(placings)), placings]
        detours = np.array([[by_group[np.unique(each[1:])].sum()] for each in known.groups])
        return cls(
            known,
            cells=np.array([grid], np.uint8),
            placings=np.array([placings], np.uint16),
            gap=places[:1],
            last_gap=places[:1],
            steps=known.steps[spots].sum(keepdims=True),
            detours=detours.astype(np.int8),
            score=known.scores[spots].sum(keepdims=True) + _PER_DETOUR * detours.sum(),
            hash=np.bitwise_xor.reduce(known.hashes[spots], keepdims=True),
        )


class Moves:
    """The legal moves from a batch of board positions, which the solver has scored but not made.

    A move that would undo the previous one is left out. Each array has one entry for each move.
    """

    def __init__(self, parents: Positions) -> None:
        known, area = parents.tables, parents.tables.size**2
        sources = exit_table(known.size).take(parents.gap, axis=0)
        legal = np.flatnonzero((sources >= 0) & (sources != parents.last_gap[:, None]))
        self._parents = parents
        # Each position has four arrows, so these are the quotient and remainder of a division by 4.
        self.parent, self.arrow = legal >> 2, legal & 3
        self._source, self._target = sources.take(legal), parents.gap.take(self.parent)
        self._tile = parents.cells.take(self.parent * area + self._source).astype(np.int64)
        old, new = self._tile * area + self._source, self._tile * area + self._target
        change = self._change_in_detours()
        self.detours = parents.detours.take(self.parent, axis=1) + change
        self.steps = parents.steps[self.parent] + known.steps[new] - known.steps[old]
        self.hash = parents.hash[self.parent] ^ known.hashes[new] ^ known.hashes[old]
        self.score = parents.score[self.parent] + known.scores[new] - known.scores[old]
        self.score += _PER_DETOUR * change.sum(axis=0)

    def least_left(self) -> Ints:
        """Return a lower bound on how many moves remain to solve the board after each move."""
        least: Ints = self.steps + self.detours.max(axis=0)
        return least

    def grids(self, chosen: Ints) -> NDArray[np.uint8]:
        """Return the arrangement of tiles that results from each of the `chosen` moves."""
        cells = self._parents.cells.take(self.parent[chosen], axis=0)
        starts = np.arange(0, cells.size, cells.shape[1])
        cells.ravel()[starts + self._target[chosen]] = self._tile[chosen]
        cells.ravel()[starts + self._source[chosen]] = GAP
        return cells

    def make(self, chosen: Ints) -> Positions:
        """Make the `chosen` moves, and return the positions that they lead to."""
        known, tile = self._parents.tables, self._tile[chosen]
        source, target = self._source[chosen], self._target[chosen]
        placings = self._parents.placings.take(self.parent[chosen], axis=0)
        starts, shift = np.arange(0, placings.size, placings.shape[1]), target - source
        for groups, strides in zip(known.groups, known.strides, strict=True):
            # A negative change wraps round in 16 bits, and still gives the right sum.
            placings.ravel()[starts + groups[tile]] += (strides[tile] * shift).astype(np.uint16)
        return Positions(
            known,
            cells=self.grids(chosen),
            placings=placings,
            gap=source,
            last_gap=target,
            steps=self.steps[chosen],
            detours=self.detours.take(chosen, axis=1),
            score=self.score[chosen],
            hash=self.hash[chosen],
        )

    def _change_in_detours(self) -> NDArray[np.int8]:
        """Return how each move changes the estimate of moves lost to tiles blocking each other.

        The result has a row for each partition.
        """
        known, placings = self._parents.tables, self._parents.placings
        starts, shift = self.parent * placings.shape[1], self._target - self._source
        changes = []
        for groups, strides in zip(known.groups, known.strides, strict=True):
            group = groups[self._tile]
            old = group * _PLACINGS + placings.take(starts + group)
            new = old + strides[self._tile] * shift
            changes.append(known.detours.take(new) - known.detours.take(old))
        return np.array(changes)
