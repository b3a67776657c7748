import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.puzzle.board import SIZES, Board, NoSuchTile, NothingToSlide, NotInLine, cancel, reverse
from bot.puzzle.notation import read_board
from tests.puzzle.oracles import has_solvable_parity, wander

seeded = settings(derandomize=True, deadline=None, max_examples=60)
walks = st.builds(
    wander, st.sampled_from(SIZES), st.integers(0, 80), st.builds(random.Random, st.integers())
)


def test_the_first_move_can_only_be_the_last_tile_going_down():
    board = Board.solved(3)
    assert [board.tile_for(arrow) for arrow in "LUDR"] == [None, None, 9, None]
    assert str(board.play("D")) == "1 2 3 / 4 5 6 / 7 8 _ / 9"


def test_a_slide_pushes_the_tiles_between_and_the_pocket_is_in_the_last_column():
    assert str(Board.solved(3).slide(3)) == "1 2 _ / 4 5 3 / 7 8 6 / 9"


def test_illegal_moves_say_what_kind_they_are():
    board = Board.solved(3)
    with pytest.raises(NoSuchTile):
        board.slide(10)
    with pytest.raises(NotInLine):
        board.slide(8)
    with pytest.raises(NothingToSlide):
        board.play("R")


def test_manhattan_distance_counts_the_tile_in_the_pocket():
    assert read_board("1 2 3 / 4 5 6 / _ 7 8 / 9").manhattan == 3


@seeded
@given(walks)
def test_a_path_reversed_takes_it_back(walk):
    board, path = walk
    assert board.play(reverse(path)).is_solved


@seeded
@given(walks)
def test_cancelling_keeps_the_destination_and_leaves_nothing_to_cancel(walk):
    board, path = walk
    assert Board.solved(board.size).play(cancel(path)) == board
    assert not any(pair in cancel(path) for pair in ("LR", "RL", "UD", "DU"))


@seeded
@given(walks, st.data())
def test_solvable_agrees_with_an_independent_parity_check(walk, data):
    board, _ = walk
    assert board.is_solvable
    cells = list(board.cells)
    for first, second in data.draw(st.lists(st.tuples(*[st.sampled_from(range(len(cells)))] * 2))):
        cells[first], cells[second] = cells[second], cells[first]
        swapped = Board(board.size, tuple(cells))
        assert swapped.is_solvable == has_solvable_parity(swapped)
