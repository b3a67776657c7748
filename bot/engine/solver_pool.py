"""Runs the solver off the event loop, in at most three low-priority child processes.

The first process searches for a hint with full effort, and the second gives quick hints while the
first is busy. The third works out pars and reviews, so no hint ever waits for a par.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from bot.base.processes import Child, NoAnswer
from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, Solution, solve

# A process is stopped when it has had no work for this long.
IDLE_SECONDS = 300
# A search times out after this long. That is a hundred times the usual, to allow for a busy host.
LONGEST_SEARCH_S = 120
# The processes are just nice enough to yield to the bot. At a niceness of 19, a busy host starves
# one for many seconds.
_HINT_NICENESS = 5
_PAR_NICENESS = 10


class SolverStopped(RuntimeError):
    """The error raised when the solver gives no answer.

    Either the pool was closed, or a process failed twice on one board.
    """


class Solvers:
    """The pool of solver processes, each of which starts on first use and stops when idle.

    Any event loop may use the pool, but only one at a time.
    """

    def __init__(self, effort: Effort = Effort.FULL) -> None:
        self._effort = effort
        self._hints = _SolverQueue(_HINT_NICENESS)
        self._quick_hints = _SolverQueue(_HINT_NICENESS)
        self._pars = _SolverQueue(_PAR_NICENESS)

    async def hint(self, board: Board) -> Solution:
        """Solve a board so that a player can be given a hint.

        If another hint is already being solved, a quicker and less thorough search is used.
        """
        if self._hints.is_busy:
            return await self._quick_hints.solve(board, Effort.QUICK)
        return await self._hints.solve(board, self._effort)

    async def par(self, board: Board) -> Solution:
        """Solve a deal's starting board to find its par, the move count that players aim for.

        The search runs in a process that hints don't use, so that it never delays a hint.
        """
        return await self._pars.solve(board, self._effort)

    async def estimate(self, board: Board) -> Solution:
        """Solve a board with a quick search, to estimate its remaining moves for a game's review.

        The search shares a process with the searches for par.
        """
        return await self._pars.solve(board, Effort.QUICK)

    def close(self) -> None:
        """Stop the solver processes at once, so that any waiting call raises `SolverStopped`.

        The pool can still be used afterwards, and then starts new processes.
        """
        for queue in (self._hints, self._quick_hints, self._pars):
            queue.stop()


class _SolverQueue:
    """A queue of boards that wait to be solved by one child process.

    The process is started when it is needed, and stopped after `IDLE_SECONDS` without work.
    """

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._process: _Process | None = None
        self._waiting = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    @property
    def is_busy(self) -> bool:
        return self._waiting > 0

    async def solve(self, board: Board, effort: Effort) -> Solution:
        """Queue a board for the solver process, and return its solution.

        The process is started if it is not running.
        """
        if not board.is_solvable:
            raise ValueError(f"not a solvable board: {board}")
        loop = asyncio.get_running_loop()
        # A 3×3 board needs no process, as it is looked up in the table that dealing has built.
        if board.size == 3:
            return await loop.run_in_executor(None, solve, board)
        self._cancel_timer()
        if self._process is None:
            self._process = _Process(self._niceness)
        process = self._process
        self._waiting += 1
        try:
            return await loop.run_in_executor(process.thread, process.solve, board, effort)
        finally:
            self._waiting -= 1
            if self._process and not self._waiting and not loop.is_closed():
                self._idle_timer = loop.call_later(IDLE_SECONDS, self.stop)

    def stop(self) -> None:
        self._cancel_timer()
        if self._process:
            self._process.stop()
            self._process = None

    def _cancel_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
            self._idle_timer = None


class _Process:
    """A solver's child process, and the one thread that talks to it."""

    def __init__(self, niceness: int) -> None:
        self.thread = ThreadPoolExecutor(1, "solver")
        self._child = Child("bot.puzzle.worker", niceness)

    def solve(self, board: Board, effort: Effort) -> Solution:
        """Ask the child process to solve a board, and block until it answers.

        If the process dies or times out, the board is tried once more.
        """
        request = f"{json.dumps([str(board), effort])}\n".encode()
        for _attempt in range(2):
            with suppress(NoAnswer):
                return Solution(*json.loads(self._child.ask(request, LONGEST_SEARCH_S)))
        raise SolverStopped

    def stop(self) -> None:
        """Kill the child process, and have its thread clean up and end."""
        self._child.stop()
        self.thread.submit(self._child.close)
        self.thread.shutdown(wait=False)
