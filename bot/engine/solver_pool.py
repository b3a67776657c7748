"""The solver, kept off the event loop in at most three low-priority processes.

One searches for a hint in full, one gives quick hints while the first is busy, and one works out
pars and reviews, so no hint ever waits for a par.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from bot.base.processes import Child, NoAnswer
from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, Solution, solve

IDLE_SECONDS = 300
LONGEST_SEARCH_S = 120  # a hundred times the usual, for a busy host
# Enough to yield to the bot. At 19, a busy host starves a worker for many seconds.
_HINT_NICENESS = 5
_PAR_NICENESS = 10


class SolverStopped(RuntimeError):
    """No answer came: the pool was closed, or a worker died twice on one board."""


class Solvers:
    """Workers start on first use and stop when idle. Any event loop may use them, one at a time."""

    def __init__(self, effort: Effort = Effort.FULL) -> None:
        self._effort = effort
        self._hints = _SolverQueue(_HINT_NICENESS)
        self._quick_hints = _SolverQueue(_HINT_NICENESS)
        self._pars = _SolverQueue(_PAR_NICENESS)

    async def hint(self, board: Board) -> Solution:
        if self._hints.is_busy:
            return await self._quick_hints.solve(board, Effort.QUICK)
        return await self._hints.solve(board, self._effort)

    async def par(self, board: Board) -> Solution:
        return await self._pars.solve(board, self._effort)

    async def estimate(self, board: Board) -> Solution:
        """For a review, which takes turns with the pars."""
        return await self._pars.solve(board, Effort.QUICK)

    def close(self) -> None:
        """End the workers at once. Calls still waiting raise `SolverStopped`; new ones work."""
        for queue in (self._hints, self._quick_hints, self._pars):
            queue.stop()


class _SolverQueue:
    """A queue of boards for one worker, which exists only while there has been work lately."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._process: _Process | None = None
        self._waiting = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    @property
    def is_busy(self) -> bool:
        return self._waiting > 0

    async def solve(self, board: Board, effort: Effort) -> Solution:
        if not board.is_solvable:
            raise ValueError(f"not a solvable board: {board}")
        loop = asyncio.get_running_loop()
        if board.size == 3:  # A look-up in the table that dealing has built: not worth a process.
            return await loop.run_in_executor(None, solve, board)
        self._cancel_timer()
        worker = self._process = self._process or _Process(self._niceness)
        self._waiting += 1
        try:
            return await loop.run_in_executor(worker.thread, worker.solve, board, effort)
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
    """A process, and the one thread that talks to it."""

    def __init__(self, niceness: int) -> None:
        self.thread = ThreadPoolExecutor(1, "solver")
        self._child = Child("bot.puzzle.worker", niceness)

    def solve(self, board: Board, effort: Effort) -> Solution:
        request = f"{json.dumps([str(board), effort])}\n".encode()
        for _attempt in range(2):
            with suppress(NoAnswer):
                return Solution(*json.loads(self._child.ask(request, LONGEST_SEARCH_S)))
        raise SolverStopped

    def stop(self) -> None:
        self._child.stop()
        self.thread.submit(self._child.close)
        self.thread.shutdown(wait=False)
