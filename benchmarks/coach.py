"""A benchmark of the coach: how many moves its method takes, and how long one step takes."""

import time
from statistics import fmean

from bot.puzzle.board import Board
from bot.puzzle.coach import next_step

# On Korf's 4×4 boards the coach must average at most this many moves.
MOST_MOVES = 120


def follow(board: Board, seconds: list[float]) -> int:
    """Follow the coach to the win and count the moves. Add each step's CPU time to `seconds`."""
    moves = 0
    while not board.is_solved:
        began = time.process_time()
        path = next_step(board).path
        seconds.append(time.process_time() - began)
        board, moves = board.play(path), moves + len(path)
    return moves


def show_coach(cases: list[tuple[Board, int]], is_exact: bool) -> bool:
    """Print the coach's figures on some boards, and tell whether it meets its target for moves.

    Each board comes with its fewest moves if `is_exact`, and otherwise its Manhattan distance.
    """
    seconds: list[float] = []
    moves = fmean(follow(board, seconds) for board, _ in cases)
    is_met = moves <= MOST_MOVES or cases[0][0].size != 4 or not is_exact
    print(
        f"  The coach: {moves:.1f} moves, beside {fmean(known for _, known in cases):.1f}"
        f" {'at the fewest' if is_exact else 'of Manhattan distance'}."
        f" A step takes {fmean(seconds) * 1000:.2f} ms, and {max(seconds) * 1000:.1f} ms at most."
        + ("" if is_met else f" Target {MOST_MOVES} moves: MISSED")
    )
    return is_met
