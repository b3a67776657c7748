"""Following the coach wins, disturbs nothing that is finished, and does what each step says."""

from collections import deque
from random import Random
from typing import get_args

import pytest

from bot.puzzle import method
from bot.puzzle.board import SIZES, Board
from bot.puzzle.coach import FEW_TO_WIN, Reason, next_step
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.shuffles import random_board
from bot.texts import coaching
from bot.texts.language import languages


def finished(board):
    """Return the tiles of the finished rows and columns, without using the coach's own code."""
    size, found = board.size, set()
    rows = [range(row * size + 1, (row + 1) * size + 1) for row in range(size - 2)]
    columns = [(size * (size - 2) + at, size * (size - 1) + at) for at in range(1, size - 1)]
    for line in [*rows, *columns]:
        if any(board.cells[tile - 1] != tile for tile in line):
            break
        found.update(line)
    return found


def check(board, step):
    """Assert that a step's moves leave what is finished alone, and do what its sentence says."""
    after, size = board, board.size
    for arrow in step.path:
        assert after.tile_for(arrow) not in finished(after), (str(board), step)
        after = after.play(arrow)
    at, moved = after.cells.index, set(tiles_of(board, step.path))
    first, second = step.task.tiles[0], step.task.tiles[-1]
    assert step.path and at(step.tile) == step.cell
    assert step.reason == "quick_win" or not moved & method.settled_tiles(board)
    match step.reason:
        case "park":
            assert at(size**2) == size**2
        case "place":
            assert at(first) == first - 1 and first % size not in (0, size - 1)
        case "wait":
            assert at(first) == second - 1 and next_step(after).reason != "escape"
        case "join":
            beside = 1 if step.stage == "columns" else size
            assert first not in moved and (at(first), at(second)) == (
                second - 1,
                at(first) + beside,
            )
        case "turn_in":
            assert board.play(step.path[:-2]).gap == step.cell
            assert tiles_of(board, step.path)[-2:] == [first, second] and at(second) == second - 1
        case "slip_in":
            assert (at(first), at(second)) == (first - 1, second - 1)
        case "escape":
            assert step.tile == second and step.cell not in step.task.ring
        case "circle":
            assert len(moved) <= 3 and after.with_pocket().play("U").is_solved
        case "unpark" | "quick_win":
            assert after.is_solved and len(step.path) <= FEW_TO_WIN


@pytest.mark.slow
@pytest.mark.parametrize("has_pocket", [True, False])
def test_it_wins_from_every_3x3_position_when_asked_after_each_move(has_pocket):
    goal = Board.solved(3, has_pocket)
    seen, queue, led_from = {goal}, deque([goal]), {}
    while queue:
        board = queue.popleft()
        for moved in {board.play(arrow) for arrow in "LUDR" if board.tile_for(arrow)} - seen:
            seen.add(moved)
            queue.append(moved)
            check(moved, step := next_step(moved))
            led_from.setdefault(moved.play(step.path[0]), []).append(moved)
    winners = [goal]
    for board in winners:
        winners += led_from.get(board, [])
    assert len(winners) == len(seen) >= 181_440


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("has_pocket", [True, False])
def test_it_wins_at_every_size_though_random_moves_are_thrown_in(size, has_pocket):
    rng = Random(size)
    for _ in range(36 // size**2):
        board, strays = random_board(size, rng), 15
        board = board if has_pocket else board.without_pocket()
        for _ in range(20 * size**3):
            if board.is_solved:
                break
            check(board, step := next_step(board))
            if strays and rng.random() < 0.1:
                strays -= 1
                board = board.play(rng.choice([way for way in "LUDR" if board.tile_for(way)]))
            else:
                board = board.play(step.path[0])
        assert board.is_solved


@pytest.mark.parametrize(
    ("position", "stage", "reason", "tile"),
    [
        ("1 2 3 / 4 8 5 / 7 6 9 / _", "pocket", "park", 9),
        ("1 2 3 / 4 5 6 / 7 8 _ / 9", "pocket", "unpark", 9),
        ("1 2 3 / 4 8 5 / 7 6 _", "final_turn", "circle", 5),
        ("1 2 3 / _ 5 6 / 4 7 8", "columns", "quick_win", 4),
        ("1 2 4 3 / 10 15 _ 8 / 11 7 6 14 / 9 12 13 5", "trap", "escape", 4),
        ("1 2 3 4 / 5 6 7 8 / 13 _ 11 12 / 9 14 10 15", "trap", "escape", 13),
        ("1 8 2 / 4 3 _ / 7 6 5", "last_two", "join", 3),
        ("1 2 9 8 / 12 3 _ 6 / 15 14 11 4 / 13 10 5 7", "last_two", "wait", 3),
    ],
)
def test_each_kind_of_position_gets_its_step(position, stage, reason, tile):
    board = read_board(position)
    step = next_step(board)
    assert board.is_solvable and (step.stage, step.reason, step.tile) == (stage, reason, tile)


@pytest.mark.parametrize("say", languages().values(), ids=languages())
def test_every_sentence_names_its_tiles_in_every_language(say):
    rng, said = Random(1), {}
    for _ in range(12):
        board = random_board(4, rng)
        while not board.is_solved:
            step = next_step(board)
            text = said[step.reason] = coaching.sentence(say, step)
            assert step.reason == "quick_win" or all(str(tile) in text for tile in step.named)
            assert coaching.stage_name(say, step)
            board = board.play(step.path)
    assert set(said) == set(get_args(Reason)) and len(set(said.values())) == len(said)
