"""A process that runs one solver for benchmarks/solver.py.

Run it as `python -m benchmarks.solver_runner NAME CAP_SECONDS`. Each line of input is a board's
cells as JSON. Each line of output has the tiles to move (null if the time ran out), whether they
are claimed to be the fewest, and the CPU seconds. The last line is the peak memory.

Each solver is imported only when it is chosen, because they live in different environments.
"""

import json
import resource
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from math import isqrt
from pathlib import Path
from unittest.mock import MagicMock

Rows = list[list[int]]
Solver = Callable[[list[int]], tuple[list[int], bool]]


def slidebot(effort: str) -> Solver:
    """Return a function that solves a board with our own solver, at the given effort."""
    from bot.puzzle.board import Board
    from bot.puzzle.notation import tiles_of
    from bot.puzzle.solver import Effort, solve

    def run(cells: list[int]) -> tuple[list[int], bool]:
        board = Board(isqrt(len(cells)), tuple(cells))
        solution = solve(board, Effort(effort))
        return tiles_of(board, solution.path), solution.is_fewest

    return run


def slidingpuzzle() -> Solver:
    """Return a function that solves a board with the PyPI package `slidingpuzzle`."""
    import slidingpuzzle as library

    # Its default, plain A*, is exact but too slow past 3×3; these trade length for an answer.
    settings: dict[int, dict[str, object]]
    settings = {3: {}, 4: {"weight": 2}, 5: {"weight": 5}, 6: {"alg": "greedy"}}

    def run(rows: Rows) -> list[int]:
        board = library.from_rows(*rows)
        result = library.search(board, **settings[len(rows)])
        return list(library.solution_as_tiles(board, result.solution))

    return partial(with_pocket, run)


def fifteen_puzzle_solvers() -> Solver:
    """Return a function that solves a board with the PyPI package `fifteen-puzzle-solvers`."""
    # The package imports its window along with its solver.
    sys.modules["tkinter"] = MagicMock()
    from fifteen_puzzle_solvers.domain import Puzzle
    from fifteen_puzzle_solvers.services.algorithms import AStar

    def run(rows: Rows) -> list[int]:
        steps = [list(chain(*step.position)) for step in AStar(Puzzle(rows)).solve_puzzle()]
        return [after[before.index(0)] for before, after in pairwise(steps)]

    return partial(with_pocket, run)


def with_pocket(solve: Callable[[Rows], list[int]], cells: list[int]) -> tuple[list[int], bool]:
    """Solve a board with a solver of the classic puzzle, and add the pocket's moves."""
    size, last = isqrt(len(cells)), len(cells) - 1
    opening = [last] if cells[-1] == 0 else []
    grid = [0 if tile == last else tile for tile in cells[:-1]]
    rows = [grid[start : start + size] for start in range(0, last, size)]
    return [*opening, *solve(rows), last], False


SOLVERS: dict[str, Callable[[], Solver]] = {
    "slidebot": partial(slidebot, "full"),
    "slidebot, quick": partial(slidebot, "quick"),
    "slidingpuzzle": slidingpuzzle,
    "fifteen-puzzle-solvers": fifteen_puzzle_solvers,
}


def peak_megabytes() -> float:
    """Return the most resident memory that this process has had."""
    if sys.platform == "linux":
        # On Linux, `ru_maxrss` starts from the parent's figure.
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def time_is_up(*_: object) -> None:
    """Interrupt the solver, as the handler of the CPU timer's signal."""
    raise TimeoutError


def main(name: str, cap: float) -> None:
    """Solve each board on standard input within `cap` CPU seconds, and print the results."""
    solve = SOLVERS[name]()
    signal.signal(signal.SIGPROF, time_is_up)
    for line in sys.stdin:
        start = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_PROF, cap)
            tiles, is_fewest = solve(json.loads(line))
            signal.setitimer(signal.ITIMER_PROF, 0)
        except TimeoutError:
            tiles, is_fewest = None, False
        print(json.dumps([tiles, is_fewest, time.process_time() - start]))
    print(peak_megabytes())


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
