import asyncio
import random
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from bot.base import processes as processes_module
from bot.engine.solver_pool import IDLE_SECONDS, Solvers, SolverStopped
from bot.puzzle.board import Board
from bot.puzzle.shuffles import random_board
from bot.puzzle.solver import Effort, Solution, solve
from tests.support.virtual_time import VirtualTimeLoop

ROOT = Path(__file__).parents[2]
NEAR, ANSWER = Board.solved(4).play("DR"), Solution("LU", is_fewest=True)


@pytest.fixture
def started(monkeypatch):
    """The processes that pools start during the test."""
    processes = []

    def start(*args, **kwargs):
        processes.append(subprocess.Popen(*args, **kwargs))
        return processes[-1]

    monkeypatch.setattr(processes_module, "Popen", start)
    return processes


@pytest.fixture
def solvers(started):
    solvers = Solvers()
    yield solvers
    solvers.close()


async def test_small_boards_need_no_process(solvers, started):
    board = random_board(3, random.Random(0))
    assert await solvers.hint(board) == await solvers.par(board) == solve(board)
    assert started == []


@pytest.mark.slow
async def test_in_a_rush_one_hint_is_full_the_rest_quick_and_pars_wait_apart(solvers, started):
    board = random_board(4, random.Random(4))
    full, quick = solve(board), solve(board, Effort.QUICK)
    assert full != quick
    pars = [solvers.par(board), solvers.par(NEAR)]
    answers = await asyncio.gather(*pars, *(solvers.hint(board) for _ in range(20)))
    assert answers == [full, ANSWER, full, *[quick] * 19]
    base = psutil.Process().nice()
    niceness = sorted(psutil.Process(process.pid).nice() for process in started)
    assert niceness == [min(base + extra, 19) for extra in (5, 5, 10)]


@pytest.mark.real_time
@pytest.mark.slow
async def test_a_hint_does_not_wait_for_a_par(solvers, started):
    await solvers.par(NEAR)
    started[0].send_signal(signal.SIGSTOP)
    stuck = [asyncio.create_task(solvers.par(NEAR)) for _ in range(2)]
    assert await solvers.hint(NEAR) == ANSWER
    assert not any(par.done() for par in stuck)

    solvers.close()
    for par in stuck:
        with pytest.raises(SolverStopped):
            await par
    assert [process.wait(30) for process in started] == [-signal.SIGKILL] * 2


@pytest.mark.slow
async def test_a_worker_stops_when_idle_and_starts_again(solvers, started):
    for _ in range(3):
        await solvers.hint(NEAR)
        await asyncio.sleep(IDLE_SECONDS - 1)
    assert [process.poll() for process in started] == [None]
    await asyncio.sleep(2)
    assert started[0].wait(30) == -signal.SIGKILL
    assert await solvers.hint(NEAR) == ANSWER


@pytest.mark.slow
async def test_a_worker_ignores_ctrl_c_and_is_replaced_after_a_crash(solvers, started):
    await solvers.hint(NEAR)
    started[0].send_signal(signal.SIGINT)
    assert await solvers.hint(NEAR) == ANSWER
    assert len(started) == 1
    started[0].kill()
    assert await solvers.hint(NEAR) == ANSWER


async def test_a_worker_that_always_dies_is_given_up_on(solvers, started, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(SolverStopped):
        await solvers.hint(NEAR)
    assert len(started) == 2


async def test_an_unsolvable_board_never_reaches_a_worker(solvers, started):
    with pytest.raises(ValueError, match="not a solvable board"):
        await solvers.hint(Board(4, (2, 1, *range(3, 17), 0)))
    assert started == []


@pytest.mark.slow
def test_one_pool_serves_one_loop_after_another_and_works_after_closing(solvers, started):
    def ask():
        with asyncio.Runner(loop_factory=VirtualTimeLoop) as runner:
            return runner.run(solvers.hint(NEAR))

    assert ask() == ask() == ANSWER
    assert len(started) == 1
    solvers.close()
    assert ask() == ANSWER


@pytest.mark.slow
def test_a_worker_ends_quietly_when_its_parent_is_killed():
    script = """
import asyncio, os, signal
from bot.engine.solver_pool import Solvers
from bot.puzzle.board import Board
solvers = Solvers()
print(asyncio.run(solvers.hint(Board.solved(4).play("D"))).path, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    # The worker shares the parent's stderr, so this returns only once both have gone.
    parent = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=60
    )
    assert (parent.returncode, parent.stdout, parent.stderr) == (-signal.SIGKILL, b"U\n", b"")


def test_a_worker_imports_nothing_of_the_bot_but_the_puzzle():
    script = "import sys, bot.puzzle.worker; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    ours = {name for name in modules if name.startswith(("bot.", "storage"))}
    assert {name.split(".")[1] for name in ours} == {"puzzle"}
