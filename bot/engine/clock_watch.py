"""Notices that the clock has stepped back, also while the bot was down, and deals with that.

Whatever is waited for is moved back as far. Games whose clock was running lose their time, as it
would come out short.
"""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from bot.base.clock import SECOND, Clock, sleep
from bot.engine.health import UpdateHealth
from bot.play.act import NotReady
from bot.play.changes import ScoreboardChanged
from storage import jobs, upkeep
from storage.database import Database, StorageError
from storage.schema import Job, Scoreboard, Timestamp
from storage.transaction import Transaction

LOOK_EVERY = SECOND
STORE_EVERY = 10 * SECOND
LEAST_STEP = SECOND // 10  # Times are shown to a tenth of a second.
WORKERS_DIFFER_BY = 2 * SECOND  # A stored time may be this far ahead with no step at all.
PATIENCE_S = 2

log = logging.getLogger(__name__)


class ClockWatch:
    def __init__(
        self, database: Database, clock: Clock, steady_clock: Clock, health: UpdateHealth
    ) -> None:
        self._database, self._health = database, health
        self._clock, self._steady_clock = clock, steady_clock
        # How far the clock was ahead of the steady clock at the last look. None before the first.
        self._lead: int | None = None
        self._looking = asyncio.Lock()

    def check(self) -> None:
        """Keep a transaction from running until any step has been dealt with."""
        if self._lead is None or self._step():
            raise NotReady(self._look)

    async def run(self) -> None:
        """Look for steps, and store the time, so that the next start can tell of one."""
        stored_at = self._steady_clock()
        while True:
            with suppress(StorageError):  # Everything else that meets this fault reports it.
                await self._look()
                if self._steady_clock() >= stored_at + STORE_EVERY:
                    await self._database.write(self._store_time)
                    stored_at = self._steady_clock()
            await sleep(LOOK_EVERY)

    def _step(self) -> int:
        """Return how far the clock has stepped back since the last look, or 0 if it has not."""
        # The steady clock is read first, so that a pause between the two is not taken for a step.
        steady_now = self._steady_clock()
        step = 0 if self._lead is None else steady_now + self._lead - self._clock()
        return step if step >= LEAST_STEP else 0

    async def _look(self) -> None:
        async with self._looking:
            lead, step = self._clock() - self._steady_clock(), self._step()
            if step or self._lead is None:
                follow = partial(self._follow_step, seen_step=step)
                if await self._database.write(follow, PATIENCE_S):
                    log.warning("The clock has stepped back, so running games have lost their time")
                    self._health.note_interruption()
            self._lead = lead

    def _store_time(self, tx: Transaction) -> None:
        now = self._clock()
        reached = tx.ensure(Timestamp(name="clock", at=now), "name")
        tx.change(reached, at=max(reached.at, now))

    def _follow_step(self, tx: Transaction, seen_step: int) -> bool:
        """Deal with a step that was seen, or that the stored times show. False if there is none."""
        now = self._clock()
        reached = tx.ensure(Timestamp(name="clock", at=now), "name")
        # The stored time goes back with the others, so only one worker moves them.
        if must_rewind := reached.at > now + WORKERS_DIFFER_BY:
            tx.change(reached, at=now)
            _rewind(tx, now, max(reached.at - now, seen_step))
        if not (must_rewind or seen_step or upkeep.was_played_after(tx, now + WORKERS_DIFFER_BY)):
            return False
        upkeep.lose_running_times(tx)
        return True


def _rewind(tx: Transaction, now: int, step: int) -> None:
    upkeep.rewind(tx, now, step)
    tx.emit(jobs.JobAdded())
    for job in (*tx.all(Job, kind="race_clock"), *tx.all(Job, kind="round_clock")):
        for scoreboard in tx.all(Scoreboard, contest_id=job.subject):
            tx.emit(ScoreboardChanged(scoreboard.id))  # It shows when the race ends.
