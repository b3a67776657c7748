from random import Random

import pytest

from bot.puzzle import exact, review
from bot.puzzle.board import Board
from bot.puzzle.shuffles import Level, shuffle
from bot.puzzle.solver import Effort, solve


def wander_home(size, seed, strays):
    """A start, and a path that solves it after some moves at random."""
    rng, path = Random(seed), "D"
    start = shuffle(size, Level.CLASSIC, rng).board
    for _ in range(strays):
        path += rng.choice([arrow for arrow in "LUDR" if start.play(path).tile_for(arrow)])
    return start, path + solve(start.play(path), Effort.QUICK).path


def reviewed(start, path):
    boards = review.checkpoints(start, path).items()
    return review.losses(path, {at: solve(board, Effort.QUICK).path for at, board in boards})


@pytest.mark.parametrize("seed", range(5))
def test_on_3x3_just_the_moves_that_lead_away_are_marked(seed):
    start, path = wander_home(3, seed, 30)
    left = [exact.distance(start.play(path[:at])) for at in range(len(path) + 1)]
    losses = reviewed(start, path)
    assert [loss.at for loss in losses] == [
        at for at in range(len(path)) if left[at + 1] > left[at]
    ]
    assert sum(loss.moves for loss in losses) == len(path) - left[0] > 0
    for at, _, better in losses:
        assert exact.distance(start.play(path[:at] + better)) == left[at] - 1


def test_a_long_solve_of_a_larger_board_is_sampled_within_its_budget():
    start, path = wander_home(4, 1, 150)
    assert len(review.checkpoints(start, path)) <= review.MOST_SEARCHED + 1
    losses = reviewed(start, path)
    assert sum(loss.moves for loss in losses) >= len(path) - len(solve(start, Effort.QUICK).path)
    assert all(
        path[at] != better and start.play(path[:at]).tile_for(better) for at, _, better in losses
    )
    assert not reviewed(Board.solved(4).play("DRD"), "ULU")
