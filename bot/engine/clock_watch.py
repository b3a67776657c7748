"""Notices when the host's clock jumps backward, and corrects the times in the database.

Such a jump, called a step, is noticed even if it happened while the bot was down. Stored deadlines
are moved back by the same amount. A game whose clock was running has its time marked as unknown,
since it would come out too short.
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
# The time is stored this often, so that a step can be noticed after a restart.
STORE_EVERY = 10 * SECOND
# A smaller step is ignored, since times are shown only to a tenth of a second.
LEAST_STEP = SECOND // 10
# Workers' clocks differ, so a stored time may be this far ahead without any step.
WORKERS_DIFFER_BY = 2 * SECOND
PATIENCE_S = 2

log = logging.getLogger(__name__)


class ClockWatch:
    """A watcher that notices when the host's clock jumps backward, and corrects the stored times.

    It compares the clock with the steady clock, which never steps, and with the latest stored time.
    """

    def __init__(
        self, database: Database, clock: Clock, steady_clock: Clock, health: UpdateHealth
    ) -> None:
        self._database, self._health = database, health
        self._clock, self._steady_clock = clock, steady_clock
        # The clock was this far ahead of the steady clock at the last look. It is None until the
        # first look.
        self._lead: int | None = None
        self._looking = asyncio.Lock()

    def check(self) -> None:
        """Raise NotReady to delay a transaction if the host's clock may have jumped backward.

        The transaction runs again once the stored times have been corrected. At start-up it always
        waits, since the clock may have stepped while the bot was down.
        """
        if self._lead is None or self._step():
            raise NotReady(self._look)

    async def run(self) -> None:
        """Keep checking whether the host's clock has jumped backward, until cancelled.

        The time is also stored every few seconds, so that a jump can be noticed after a restart.
        """
        stored_at = self._steady_clock()
        while True:
            # A fault of the database is reported by everything else that uses it.
            with suppress(StorageError):
                await self._look()
                if self._steady_clock() >= stored_at + STORE_EVERY:
                    await self._database.write(self._store_time)
                    stored_at = self._steady_clock()
            await sleep(LOOK_EVERY)

    def _step(self) -> int:
        """Return the milliseconds by which the clock has jumped back since the last check, or 0."""
        if self._lead is None:
            return 0
        # The steady clock is read first, so that a pause between the two is not taken for a step.
        steady_now = self._steady_clock()
        step = steady_now + self._lead - self._clock()
        return step if step >= LEAST_STEP else 0

    async def _look(self) -> None:
        """Check once for a backward jump of the host's clock, and correct the stored times."""
        async with self._looking:
            lead, step = self._clock() - self._steady_clock(), self._step()
            if step or self._lead is None:
                follow = partial(self._follow_step, seen_step=step)
                if await self._database.write(follow, PATIENCE_S):
                    log.warning("The clock has stepped back, so running games have lost their time")
                    self._health.note_interruption()
            self._lead = lead

    def _store_time(self, tx: Transaction) -> None:
        """Store the current time in the database, so that a later jump backward can be noticed.

        All workers share one stored time, which is left alone if it is already later.
        """
        now = self._clock()
        reached = tx.ensure(Timestamp(name="clock", at=now), "name")
        tx.change(reached, at=max(reached.at, now))

    def _follow_step(self, tx: Transaction, seen_step: int) -> bool:
        """Correct the stored times for any backward clock jump, and tell whether there was one.

        `seen_step` is the step that this worker saw, or 0. The stored times can show a step too,
        such as one that happened while the bot was down.
        """
        now = self._clock()
        reached = tx.ensure(Timestamp(name="clock", at=now), "name")
        # The stored clock is set back too, so that only the first worker here rewinds the times.
        must_rewind = reached.at > now + WORKERS_DIFFER_BY
        if must_rewind:
            tx.change(reached, at=now)
            _rewind(tx, now, max(reached.at - now, seen_step))
        if not (must_rewind or seen_step or upkeep.was_played_after(tx, now + WORKERS_DIFFER_BY)):
            return False
        upkeep.lose_running_times(tx)
        return True


def _rewind(tx: Transaction, now: int, step: int) -> None:
    """Move the stored deadlines earlier by `step`, after the host's clock has jumped backward.

    The scheduler is woken and the scoreboards of races are redrawn, since their times have moved.
    """
    upkeep.rewind(tx, now, step)
    tx.emit(jobs.JobAdded())
    for job in (*tx.all(Job, kind="race_clock"), *tx.all(Job, kind="round_clock")):
        for scoreboard in tx.all(Scoreboard, contest_id=job.subject):
            # A race's scoreboard shows when the race ends, and that time has moved.
            tx.emit(ScoreboardChanged(scoreboard.id))
