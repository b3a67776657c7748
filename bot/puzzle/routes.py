"""Finds the shortest way to bring a few tiles to given cells, ignoring where the other tiles go.

Only the gap and those tiles are followed, so every state fits in a small table of distances.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.puzzle.board import Arrow, Board

# A state is the gap's cell, and then the cell of each tile that is followed.
State = tuple[int, ...]

# In a table of distances, these values mark a state from which no goal can be reached, and a state
# that routes must avoid.
_UNREACHED, _AVOIDED = 254, 255


def state_of(board: Board, tiles: tuple[int, ...]) -> State:
    return (board.gap, *map(board.cells.index, tiles))


@dataclass(frozen=True)
class Routes:
    """A table of how many moves it takes to reach the nearest goal, from each state of `tiles`."""

    tiles: tuple[int, ...]
    distances: NDArray[np.uint8]

    @classmethod
    def to(
        cls,
        goals: Iterable[State],
        size: int,
        tiles: tuple[int, ...],
        free: frozenset[int],
        avoided: Iterable[State] = (),
    ) -> "Routes":
        """Work out the distances by searching back from the goals.

        The gap keeps to the `free` cells, and no route passes through an `avoided` state.
        """
        distances = np.full((size**2,) * (len(tiles) + 1), _UNREACHED, np.uint8)
        for states, mark in ((goals, 0), (avoided, _AVOIDED)):
            distances[tuple(np.array(list(states), int).reshape(-1, distances.ndim).T)] = mark
        flat, neighbours, distance = distances.reshape(-1), _neighbours(size, free), 0
        while (frontier := np.flatnonzero(flat == distance)).size:
            gap, *cells = np.unravel_index(frontier, distances.shape)
            new_gap = neighbours[:, gap]
            moved = [np.where(cell == new_gap, gap, cell) for cell in cells]
            reached = np.ravel_multi_index((new_gap, *moved), distances.shape)
            distance += 1
            flat[reached[flat[reached] == _UNREACHED]] = distance
        return cls(tiles, distances)

    def distance(self, board: Board) -> int:
        """Return how many moves a board with no pocket is from a goal."""
        return int(self.distances[state_of(board, self.tiles)])

    def path(self, board: Board) -> str:
        """Return a shortest path to a goal, for a board with no pocket.

        Among equally short routes, it prefers a move that brings the moved tile nearer its home.
        """
        path = ""
        while left := self.distance(board):
            gains = {
                arrow.value: board.steps(board.cells.index(tile), tile - 1)
                - board.steps(board.gap, tile - 1)
                for arrow in Arrow
                if (tile := board.tile_for(arrow)) and self.distance(board.play(arrow)) < left
            }
            path += max(gains, key=gains.__getitem__)
            board = board.play(path[-1])
        return path


def _neighbours(size: int, free: frozenset[int]) -> NDArray[np.intp]:
    """Return the cell that the gap goes to from each cell, for each of the four directions.

    If a move would leave the board or the `free` cells, the entry is the gap's own cell.
    """
    cells = np.arange(size**2)
    rows = (cells // size + np.array([[0], [0], [-1], [1]])).clip(0, size - 1)
    columns = (cells % size + np.array([[-1], [1], [0], [0]])).clip(0, size - 1)
    reached = rows * size + columns
    return np.where(np.isin(reached, list(free)), reached, cells)
