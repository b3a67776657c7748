"""The lessons' positions and mistakes, and the splits of a played game."""

from random import Random

import pytest

from bot.puzzle import lessons, method, splits
from bot.puzzle.board import reverse
from bot.puzzle.lessons import COURSE, POSITIONS, Mistake, first_mistake, position
from bot.puzzle.notation import read_board
from bot.puzzle.shuffles import random_board
from bot.puzzle.solver import Effort, solve


def coached(board, name="whole_4"):
    return "".join(step.path for step in lessons.steps(COURSE[name], board))


@pytest.mark.parametrize("name", COURSE)
def test_every_position_can_be_done_by_the_coach_with_no_mistake(name):
    lesson = COURSE[name]
    for number in range(POSITIONS):
        board = position(name, number)
        assert board.is_solvable and method.tasks_done(board) == lesson.tasks.start
        assert number == 0 or board != position(name, 0)
    path = coached(board, name)
    assert lesson.is_done(board.play(path)) and first_mistake(board, path, 0) is None


@pytest.mark.parametrize(
    ("board", "path", "mistake"),
    [
        ("1 2 3 / 4 8 5 / 7 6 9 / _", "DU", Mistake(1, "parked", 9)),
        ("1 2 3 / 4 8 5 / 7 6 9 / _", "DDD", Mistake(2, "settled", 3)),
        ("1 2 3 / 4 8 5 / 7 6 9 / _", "DD", None),
        ("1 8 2 / 4 5 _ / 7 3 6", "D", Mistake(0, "waiting", 2)),
        ("8 1 _ / 4 5 2 / 7 3 6", "R", Mistake(0, "astray", 1)),
        ("8 1 _ / 4 5 2 / 7 3 6", "UUR", None),
    ],
)
def test_a_move_is_wrong_only_if_it_undoes_something(board, path, mistake):
    assert first_mistake(read_board(board), path, 0) == mistake
    assert first_mistake(read_board(board), path, len(path)) is None


def test_a_game_is_split_where_each_row_was_first_finished():
    start = random_board(5, Random(1))
    path = coached(start)
    *rows, last = splits.row_ends(start, path)
    assert len(rows) == 3 and last == len(path)
    for count, end in enumerate(rows, 1):
        tiles = tuple(range(1, 5 * count + 1))
        is_finished = [start.play(path[:at]).cells[: len(tiles)] == tiles for at in (end - 1, end)]
        assert is_finished == [False, True]
    assert splits.row_ends(start, path[: rows[1] + 3]) == rows[:2]


@pytest.mark.parametrize("name", ["tile", "last_two", "trap", "columns"])
def test_the_lesson_that_is_suggested_is_on_the_part_where_moves_were_wasted(name):
    start = position(name, 0)
    path = coached(start)
    dithering = (path[0] + reverse(path[0])) * 25
    assert splits.best_lesson(start, dithering + path) == name
    assert splits.best_lesson(start, dithering) == name
    assert splits.best_lesson(start, path) is None and splits.best_lesson(start, "") is None


def test_a_quick_win_by_another_method_needs_no_lesson():
    start = random_board(4, Random(2))
    assert splits.best_lesson(start, solve(start, Effort.QUICK).path) is None
