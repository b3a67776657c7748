import random
from dataclasses import replace
from zlib import crc32

import numpy as np
import pytest

from bot.puzzle import beam, lines, positions
from bot.puzzle.board import SIZES, Board, cancel
from bot.puzzle.grid import open_grid
from bot.puzzle.shuffles import Level, random_board, shuffle
from bot.puzzle.solver import Effort, Solution, solve
from tests.puzzle.oracles import fewest_moves, manhattan, wander

LARGER = (4, 5, 6)


@pytest.fixture(scope="module")
def known():
    """Boards with the fewest moves for each, by an independent search."""
    rng = random.Random(0)
    boards = [wander(size, 15, rng, turns_back=False)[0] for size in LARGER for _ in range(3)]
    # Going round and round one block puts tiles in each other's way, which walks seldom do.
    boards += [Board.solved(size).play("DRDRDLURULDLURDL") for size in LARGER]
    return {board: fewest_moves(board) for board in boards}


@pytest.mark.parametrize("size", SIZES)
def test_boards_at_or_next_to_the_win(size):
    for path, solution in (("", ""), ("D", "U"), ("DR", "LU")):
        assert solve(Board.solved(size).play(path)) == Solution(solution, is_fewest=True)


@pytest.mark.parametrize("level", Level)
@pytest.mark.parametrize("size", SIZES)
def test_a_quick_solution_solves_a_deal_and_a_game_in_progress(size, level):
    deal = shuffle(size, level, random.Random(size)).board
    for board in (deal, deal.play("DRRD")):
        path = solve(board, Effort.QUICK).path
        assert board.play(path).is_solved
        assert cancel(path) == path


@pytest.mark.parametrize("size", LARGER)
def test_easy_deals_are_solved_in_the_fewest_moves(size):
    rng = random.Random(1)
    for _ in range(5):
        deal = shuffle(size, Level.EASY, rng)
        solution = solve(deal.board)
        assert solution.is_fewest
        assert deal.board.play(solution.path).is_solved
        assert len(solution.path) <= len(cancel(deal.path))


def test_near_boards_take_as_many_moves_as_an_independent_search(known):
    for board, fewest in known.items():
        solution = solve(board)
        assert (len(solution.path), solution.is_fewest) == (fewest, True)


def test_a_beam_too_narrow_to_find_the_shortest_path_never_claims_it():
    rng, longer = random.Random(2), 0
    for _ in range(12):
        board = wander(4, 30, rng, turns_back=False)[0]
        opening, grid = open_grid(board)
        fewest = len(solve(board).path) - len(opening) - 1
        for width in (1, 8):
            outcome = beam.search(4, grid, width, to_beat=60)
            assert outcome.floor <= fewest
            longer += outcome.path is None or len(outcome.path) > fewest
    assert longer > 5


def test_colliding_hashes_cannot_spoil_a_proof(known, monkeypatch):
    real = positions.tables
    monkeypatch.setattr(
        positions, "tables", lambda size: replace(real(size), hashes=real(size).hashes * 0)
    )
    for board, fewest in known.items():
        opening, grid = open_grid(board)
        in_grid = fewest - len(opening) - 1
        outcome = beam.search(board.size, grid, 10_000, to_beat=in_grid + 2)
        assert len(outcome.path) == outcome.floor == in_grid


@pytest.mark.parametrize("size", LARGER)
def test_running_totals_equal_a_fresh_count_and_never_overestimate(size):
    rng = random.Random(size)
    here = positions.Positions.of(size, open_grid(Board.solved(size))[1])
    for depth in range(1, 150):
        moves = positions.Moves(here)
        assert moves.least_left().max() <= depth
        here = moves.make(np.array([rng.randrange(len(moves.parent))]))
    fresh = positions.Positions.of(size, tuple(here.cells[0]))
    for total in ("placings", "gap", "steps", "detours", "score", "hash"):
        assert np.array_equal(getattr(here, total), getattr(fresh, total))


@pytest.mark.slow
def test_a_full_search_is_short_on_the_largest_board():
    board = random_board(6, random.Random(0))
    solution = solve(board)
    assert board.play(solution.path).is_solved
    assert len(solution.path) <= 1.6 * manhattan(board)
    assert not solution.is_fewest


@pytest.mark.parametrize(("size", "checksum"), [(4, 982840275), (5, 1465245933), (6, 3918586032)])
def test_a_board_has_the_same_solution_on_every_machine(size, checksum):
    """These change whenever the search is tuned, and must not change otherwise."""
    board = Board(size, (*range(3, size**2), 1, 2, size**2, 0)).play("DRDR")
    assert crc32(solve(board, Effort.QUICK).path.encode()) == checksum


@pytest.mark.parametrize("size", LARGER)
def test_the_fallback_solves_any_board(size):
    rng = random.Random(size)
    last = size**2
    # The last two tiles of the top row, or of the left column, swapped: the awkward cases.
    awkward = []
    for first, second in ((size - 1, size), (last - 2 * size + 1, last - size + 1)):
        swaps = {first: second, second: first, last - 1: last - 2, last - 2: last - 1}
        awkward.append(Board(size, tuple(swaps.get(t, t) for t in Board.solved(size).cells)))
    for board in [Board.solved(size), *awkward, *(random_board(size, rng) for _ in range(15))]:
        assert board.play(lines.solve(board)).is_solved


def test_when_every_beam_misses_the_fallback_answers(monkeypatch):
    monkeypatch.setattr(beam, "search", lambda *_, **__: beam.Outcome(None, floor=0))
    board = random_board(5, random.Random(0))
    solution = solve(board)
    assert board.play(solution.path).is_solved
    assert not solution.is_fewest


def test_an_unsolvable_board_is_refused():
    with pytest.raises(ValueError, match="not a solvable board"):
        solve(Board(4, (2, 1, *range(3, 17), 0)))
