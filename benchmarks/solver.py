"""The solver's lengths, time and memory, beside two solvers from PyPI.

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

from bot.engine.solver_pool import Solvers
from bot.puzzle.board import Board
from bot.puzzle.notation import parse_board
from bot.puzzle.shuffles import Level, random_board, shuffle

RIVALS = {"slidingpuzzle": "0.1.5", "fifteen-puzzle-solvers": "2.0.3"}
DATA_FILES = {4: ("korf-4x4.tsv", 1.01), 5: ("korf-felner-5x5.tsv", 1.11)}
MOST_MEGABYTES = 300
ROW = "  {:<24}{:>18}{:>9}{:>9}{:>12}{:>9}  {}"


@dataclass(frozen=True)
class Suite:
    """Boards, each with the length that its solution is measured against."""

    title: str
    cases: list[tuple[Board, int]]
    is_exact: bool  # The lengths are the fewest moves, not Manhattan distances.
    target: float | None


@dataclass(frozen=True)
class Run:
    lengths: list[int | None]
    proven: int
    seconds: float
    megabytes: float


def every_3x3() -> list[tuple[Board, int]]:
    """A plain breadth-first search, which shares nothing with the solver's table."""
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
    """Whether each tile in turn is beside the gap, and the board ends solved."""
    places = {tile: board.place(index) for index, tile in enumerate(board.cells)}
    for tile in tiles:
        (row, column), (gap_row, gap_column) = places[tile], places[0]
        if abs(row - gap_row) + abs(column - gap_column) != 1:
            return False
        places[0], places[tile] = places[tile], places[0]
    return sorted(places, key=lambda tile: places[tile]) == [*range(1, len(places)), 0]


def run(python: str, name: str, suite: Suite, cap: float = 0) -> Run:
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
    return sum(lengths[index] or 0 for index in among) / sum(
        suite.cases[index][1] for index in among
    )


def answered(result: Run) -> list[int]:
    return [index for index, length in enumerate(result.lengths) if length is not None]


def show(name: str, suite: Suite, result: Run, note: str = "") -> None:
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
    """Print one suite's table, and say whether its targets are met."""
    print(f"\n{suite.title}: total moves ÷ {'fewest' if suite.is_exact else 'Manhattan distance'}")
    print(ROW.format("", "solved", "ratio", "proven", "mean CPU", "peak", "").rstrip())
    ours = run(sys.executable, "slidebot", suite)
    is_short = not suite.target or ratio(suite, ours.lengths, answered(ours)) <= suite.target
    is_met = is_short and ours.megabytes <= MOST_MEGABYTES
    target = f"ratio {suite.target}, " * bool(suite.target) + f"{MOST_MEGABYTES} MB"
    show("slidebot", suite, ours, f"target {target}: {'met' if is_met else 'MISSED'}")
    if suite.cases[0][0].size > 3:
        show("slidebot, quick", suite, run(sys.executable, "slidebot, quick", suite))
    for name in RIVALS if rivals_python else ():
        assert rivals_python
        theirs = run(rivals_python, name, replace(suite, cases=suite.cases[:rival_boards]), cap)
        among = answered(theirs)
        note = f"slidebot on those: {ratio(suite, ours.lengths, among):.4f}" if among else ""
        show(name, suite, theirs, note)
    return is_met


def show_easy_deals() -> None:
    print("\nEasy deals: total moves ÷ Manhattan distance")
    for size in (4, 5, 6):
        rng = random.Random(1000 + size)
        boards = [shuffle(size, Level.EASY, rng).board for _ in range(50)]
        suite = Suite("", [(board, board.manhattan) for board in boards], False, None)
        show(f"slidebot, {size}×{size}", suite, run(sys.executable, "slidebot", suite))


async def show_a_rush_of_hints() -> None:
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
    """The Python of a new environment that has them; they need a NumPy older than ours."""
    venv.create(folder, with_pip=True)
    python = str(Path(folder, "bin", "python"))
    pins = [f"{name}=={version}" for name, version in RIVALS.items()]
    pip = subprocess.run([python, "-m", "pip", "install", *pins], capture_output=True, text=True)
    if pip.returncode:
        print(f"The PyPI solvers are left out, as pip failed:\n{pip.stderr[-500:]}")
    return None if pip.returncode else python


def main() -> int:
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
