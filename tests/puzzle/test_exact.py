import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from math import factorial

import numpy as np
import pytest

from bot.puzzle import exact
from bot.puzzle.board import Board
from tests.puzzle.oracles import wander

WITH_THE_GAP_IN_THE_POCKET = {
    0: 1, 6: 2, 8: 8, 10: 26, 12: 48, 14: 138, 16: 364, 18: 834,
    20: 1852, 22: 3337, 24: 4738, 26: 4904, 28: 3009, 30: 854, 32: 45,
}  # fmt: skip


@pytest.fixture(scope="module")
def searched():
    """Every position and its distance, by a search that knows only how cells touch."""
    board = Board.solved(3)
    beside = [[other for other in range(10) if board.steps(cell, other) == 1] for cell in range(10)]
    distances = {bytes(board.cells): 0}
    queue = list(distances)
    for cells in queue:
        gap = cells.index(0)
        for source in beside[gap]:
            moved = bytearray(cells)
            moved[gap], moved[source] = cells[source], 0
            if (moved := bytes(moved)) not in distances:
                distances[moved] = distances[cells] + 1
                queue.append(moved)
    return distances


def test_a_search_of_the_board_gives_the_known_values(searched):
    assert len(searched) == 201_600
    at_rest = Counter(distance for cells, distance in searched.items() if cells[9] == 0)
    assert at_rest == WITH_THE_GAP_IN_THE_POCKET


def test_the_table_is_exact_for_every_position(searched):
    cells = np.frombuffer(b"".join(searched), np.uint8).reshape(-1, 10)
    tiles = cells[(cells != 0) & (cells != 9)].reshape(-1, 8)
    rank = sum((tiles[:, i:] < tiles[:, [i]]).sum(axis=1) * factorial(7 - i) for i in range(8))
    gap = cells.argmin(axis=1)
    in_grid = np.frombuffer(exact.table(), np.uint8)[np.minimum(gap, 8) * 20_160 + rank // 2]
    with_pocket = in_grid + 1 + (gap == 9)
    assert with_pocket[1:].tolist() == list(searched.values())[1:]  # The first is the solved board.


def test_distances_and_solutions_match_the_search(searched):
    positions = list(searched)
    for cells in positions[:50] + positions[::200] + positions[-50:]:
        board = Board(3, tuple(cells))
        path = exact.solve(board)
        assert board.play(path).is_solved
        assert len(path) == exact.distance(board) == searched[cells]


def test_solvable_means_reachable(searched):
    for order in permutations((0, 1, 2, 8, 9)):
        cells = (*order[:2], 3, 4, 5, 6, 7, *order[2:])
        assert Board(3, cells).is_solvable == (bytes(cells) in searched)


def test_threads_that_ask_at_once_share_one_table():
    exact._build.cache_clear()
    with ThreadPoolExecutor(4) as threads:
        tables = list(threads.map(lambda _: exact.table(), range(4)))
    assert len({id(table) for table in tables}) == 1


@pytest.mark.parametrize("ask", [exact.distance, exact.solve])
def test_other_boards_are_refused(ask):
    for board in (Board(3, (2, 1, 3, 4, 5, 6, 7, 8, 9, 0)), wander(4, 9, random.Random(0))[0]):
        with pytest.raises(ValueError, match="not a solvable 3×3"):
            ask(board)
