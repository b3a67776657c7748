import random
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.puzzle import exact
from bot.puzzle.board import SIZES, Board, cancel, reverse
from bot.puzzle.shuffles import Level, random_board, shuffle
from tests.puzzle.oracles import has_solvable_parity, manhattan

RANDOM_MOVES = {"easy": (10, 20, 30, 40), "classic": (25, 60, 120, 200)}
LEAST_DISTANCE = {"easy": (6, 8, 10, 12), "classic": (12, 16, 25, 36), "hard": (24, 32, 50, 72)}


@pytest.mark.parametrize("level", Level)
@pytest.mark.parametrize("size", SIZES)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(seed=st.integers())
def test_a_deal_is_solvable_far_from_solved_and_undone_by_its_path(size, level, seed):
    deal = shuffle(size, level, random.Random(seed))
    board = deal.board
    assert sorted(board.cells) == list(range(size**2 + 1))
    assert board.gap == board.pocket
    assert has_solvable_parity(board)
    distance = exact.distance(board) if size == 3 else manhattan(board)
    assert distance >= LEAST_DISTANCE[level][size - 3]
    if level == Level.HARD:
        assert deal.path is None
    else:
        assert board.play(reverse(deal.path)).is_solved
        moves = RANDOM_MOVES[level][size - 3]
        assert cancel(deal.path[:moves]) == deal.path[:moves]
        assert re.fullmatch("L*U+", deal.path[moves:])


def test_a_seed_repeats_its_deal():
    deals = [shuffle(4, Level.CLASSIC, random.Random(seed)) for seed in (1, 1, 2)]
    assert deals[0] == deals[1] != deals[2]


def test_a_walk_stays_out_of_the_pocket_until_its_last_move():
    rng = random.Random(0)
    for _ in range(100):
        board = Board.solved(3)
        for arrow in shuffle(3, Level.CLASSIC, rng).path[:-1]:
            board = board.play(arrow)
            assert board.gap != board.pocket


def test_a_random_board_favours_no_cell_for_any_tile():
    rng = random.Random(0)
    seen = Counter(spot for _ in range(4000) for spot in enumerate(random_board(3, rng).cells[:8]))
    assert len(seen) == 64
    assert all(420 < times < 580 for times in seen.values())  # 500, give or take four sigmas
