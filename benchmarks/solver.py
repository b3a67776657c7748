"""A benchmark of the solver's path lengths, time and memory, beside two solvers from PyPI.

Every solution is replayed. The exit status is 1 if one is wrong, if a claim of "fewest" is false,
or if a target for length or memory is missed. Times depend on the machine, so they never fail it.
"""

import argparse
import asyncio
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
import venv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from benchmarks.coach import show_coach
from bot.engine.solver_pool import Solvers
from bot.puzzle.board import Board
from bot.puzzle.notation import parse_board
from bot.puzzle.shuffles import Level, random_board, shuffle

RIVALS = {"slidingpuzzle": "0.1.5", "fifteen-puzzle-solvers": "2.0.3"}
DATA_FILES = {4: ("korf-4x4.tsv", 1.01), 5: ("korf-felner-5x5.tsv", 1.11)}
MOST_MEGABYTES = 300
# The coach is measured on this many of a suite's boards.
MOST_COACHED = 1000
ROW = "  {:<24}{:>18}{:>9}{:>9}{:>12}{:>9}  {}"


@dataclass(frozen=True)
class Suite:
    """A set of boards, each with the length that its solution is measured against.

    Those lengths are the fewest moves if `is_exact`, and otherwise Manhattan distances. `target` is
    the highest acceptable ratio of the solver's moves to them, if there is one.
    """

    title: str
    cases: list[tuple[Board, int]]
    is_exact: bool
    target: float | None


@dataclass(frozen=True)
class Run:
    """One solver's results on a suite. A length is None where the solver ran out of time."""

    lengths: list[int | None]
    proven: int
    seconds: float
    megabytes: float


def every_3x3() -> list[tuple[Board, int]]:
    """Return every solvable 3×3 board with its fewest moves, in a shuffled order.

    They come from a plain breadth-first search, which shares nothing with the solver's table.
    """
    distances = {Board.solved(3): 0}
    queue = deque(distances)
    while queue:
        board = queue.popleft()
        for arrow in filter(board.tile_for, "LUDR"):
            if (moved := board.play(arrow)) not in distances:
                distances[moved] = distances[board] + 1
                queue.append(moved)
    return random.Random(3).sample(list(distances.items()), len(distances))


def suites(data: Path | None) -> Iterator[Suite]:
    """Yield a suite for each size: published boards if `data` has them, or else generated ones."""
    yield Suite("3×3, all positions", every_3x3(), True, 1)
    for size in (4, 5, 6):
        if data and size in DATA_FILES:
            name, target = DATA_FILES[size]
            rows = [line.split("\t") for line in (data / name).read_text().splitlines()]
            cases = [(parse_board(board), int(fewest)) for _, board, fewest in rows]
            yield Suite(f"{size}×{size}, {name}", cases, True, target)
        else:
            rng = random.Random(2000 + size)
            boards = [random_board(size, rng) for _ in range(20)]
            cases = [(board, board.manhattan) for board in boards]
            yield Suite(f"{size}×{size}, random boards", cases, False, 1.6 if size == 6 else None)


def replay(board: Board, tiles: list[int]) -> bool:
    """Tell whether moving `tiles` in turn is legal, and leaves the board solved."""
    places = {tile: board.place(index) for index, tile in enumerate(board.cells)}
    for tile in tiles:
        (row, column), (gap_row, gap_column) = places[tile], places[0]
        if abs(row - gap_row) + abs(column - gap_column) != 1:
            return False
        places[0], places[tile] = places[tile], places[0]
    return sorted(places, key=lambda tile: places[tile]) == [*range(1, len(places)), 0]


def run(python: str, name: str, suite: Suite, cap: float = 0) -> Run:
    """Run the named solver on a suite in a process of its own, and exit if an answer is wrong.

    `cap` is the most CPU seconds for one board, or 0 for no limit.
    """
    output = subprocess.run(
        [python, "-m", "benchmarks.solver_runner", name, str(cap)],
        input="".join(json.dumps(board.cells) + "\n" for board, _ in suite.cases),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        cwd=Path(__file__).parents[1],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    *answers, megabytes = map(json.loads, output.stdout.splitlines())
    for (board, known), (tiles, is_fewest, _) in zip(suite.cases, answers, strict=True):
        if tiles is not None and not replay(board, tiles):
            sys.exit(f"{name} gave a wrong solution for {board}")
        if is_fewest and suite.is_exact and len(tiles) != known:
            sys.exit(f"{name} called {len(tiles)} moves the fewest for {board}, not {known}")
    solutions, claims, seconds = zip(*answers, strict=True)
    lengths = [None if tiles is None else len(tiles) for tiles in solutions]
    return Run(lengths, sum(claims), fmean(seconds), megabytes)


def ratio(suite: Suite, lengths: list[int | None], among: list[int]) -> float:
    """Return a solver's total moves divided by the suite's, over the boards indexed by `among`."""
    return sum(lengths[index] or 0 for index in among) / sum(
        suite.cases[index][1] for index in among
    )


def answered(result: Run) -> list[int]:
    """Return the indexes of the boards that a solver solved in time."""
    return [index for index, length in enumerate(result.lengths) if length is not None]


def show(name: str, suite: Suite, result: Run, note: str = "") -> None:
    """Print one solver's row of a suite's table."""
    among = answered(result)
    print(
        ROW.format(
            name,
            f"{len(among)} of {len(result.lengths)}",
            f"{ratio(suite, result.lengths, among):.4f}" if among else "-",
            result.proven if name not in RIVALS else "-",
            f"{result.seconds * 1000:.2f} ms",
            f"{result.megabytes:.0f} MB",
            note,
        ).rstrip(),
        flush=True,
    )


def compare(suite: Suite, rivals_python: str | None, rival_boards: int, cap: float) -> bool:
    """Run the solvers on one suite, print its table, and tell whether our targets are met."""
    print(f"\n{suite.title}: total moves ÷ {'fewest' if suite.is_exact else 'Manhattan distance'}")
    print(ROW.format("", "solved", "ratio", "proven", "mean CPU", "peak", "").rstrip())
    ours = run(sys.executable, "slidebot", suite)
    is_short = not suite.target or ratio(suite, ours.lengths, answered(ours)) <= suite.target
    is_met = is_short and ours.megabytes <= MOST_MEGABYTES
    target = f"{MOST_MEGABYTES} MB"
    if suite.target:
        target = f"ratio {suite.target}, {target}"
    show("slidebot", suite, ours, f"target {target}: {'met' if is_met else 'MISSED'}")
    if suite.cases[0][0].size > 3:
        show("slidebot, quick", suite, run(sys.executable, "slidebot, quick", suite))
    is_met &= show_coach(suite.cases[:MOST_COACHED], suite.is_exact)
    if not rivals_python:
        return is_met
    for name in RIVALS:
        theirs = run(rivals_python, name, replace(suite, cases=suite.cases[:rival_boards]), cap)
        among = answered(theirs)
        note = f"slidebot on those: {ratio(suite, ours.lengths, among):.4f}" if among else ""
        show(name, suite, theirs, note)
    return is_met


def show_easy_deals() -> None:
    """Print how long the solver's solutions of easy deals are, for each size above 3×3."""
    print("\nEasy deals: total moves ÷ Manhattan distance")
    for size in (4, 5, 6):
        rng = random.Random(1000 + size)
        boards = [shuffle(size, Level.EASY, rng).board for _ in range(50)]
        suite = Suite("", [(board, board.manhattan) for board in boards], False, None)
        show(f"slidebot, {size}×{size}", suite, run(sys.executable, "slidebot", suite))


async def show_a_rush_of_hints() -> None:
    """Print how long twenty 6×6 hints at once take, and the event loop's longest pause."""
    solvers, rng, start = Solvers(), random.Random(6), time.perf_counter()
    hints = [asyncio.create_task(solvers.hint(random_board(6, rng))) for _ in range(20)]
    longest_tick = 0.0
    while not all(hint.done() for hint in hints):
        before = time.perf_counter()
        await asyncio.sleep(0.001)
        longest_tick = max(longest_tick, time.perf_counter() - before)
    await asyncio.gather(*hints)
    solvers.close()
    print(
        f"\nTwenty 6×6 hints at once, workers not yet started: {time.perf_counter() - start:.1f} s;"
        f" the event loop paused for {longest_tick * 1000:.0f} ms at most."
    )


def install_rivals(folder: str) -> str | None:
    """Install the PyPI solvers in a new environment, and return its Python, or None if pip fails.

    They need an environment of their own, because they need an older NumPy than ours.
    """
    venv.create(folder, with_pip=True)
    python = str(Path(folder, "bin", "python"))
    pins = [f"{name}=={version}" for name, version in RIVALS.items()]
    pip = subprocess.run([python, "-m", "pip", "install", *pins], capture_output=True, text=True)
    if pip.returncode:
        print(f"The PyPI solvers are left out, as pip failed:\n{pip.stderr[-500:]}")
    return None if pip.returncode else python


def main() -> int:
    """Run every suite, print the results, and return the exit status."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solver", description=__doc__)
    names = [name for name, _ in DATA_FILES.values()]
    parser.add_argument("--data", type=Path, metavar="DIR", help=f"holds {' and '.join(names)}")
    parser.add_argument("--quick", action="store_true", help="a few boards of each size")
    options = parser.parse_args()
    if options.data and not all((options.data / name).is_file() for name in names):
        parser.error(f"{options.data} must hold {' and '.join(names)}")
    rival_boards, cap = (2, 1) if options.quick else (5, 5)
    print(f"Python {platform.python_version()} on {platform.machine()}. Times include building")
    print(f"tables. The PyPI solvers get the first {rival_boards} boards and {cap} s of CPU each.")
    met = []
    with tempfile.TemporaryDirectory() as folder:
        rivals_python = install_rivals(folder)
        for suite in suites(options.data):
            if options.quick:
                cases = suite.cases[: max(5, len(suite.cases) // 100)]
                suite = replace(suite, title=f"{suite.title} (a sample)", cases=cases)
            met.append(compare(suite, rivals_python, rival_boards, cap))
    show_easy_deals()
    asyncio.run(show_a_rush_of_hints())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
