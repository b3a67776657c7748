"""Notices that the clock has stepped back, also while the bot was down, and moves what waits."""

import logging
from contextlib import suppress
from functools import partial

from bot.base.clock import SECOND, sleep
from bot.engine.engine import Engine
from bot.play.act import Context
from bot.play.changes import CardChanged
from storage import jobs, upkeep
from storage.database import StorageError
from storage.schema import Card, Job, Timestamp

LOOK_EVERY = SECOND
STORE_EVERY = 10 * SECOND
LEAST_STEP = 2 * SECOND  # workers' clocks may differ by less

log = logging.getLogger(__name__)


async def run(engine: Engine) -> None:
    """Rewind only at the start, or when this clock steps: a lagging worker would do so for ever."""
    latest, stored_at, may_rewind = 0, 0, True
    while True:
        now = engine.clock()
        may_rewind |= now < latest - LEAST_STEP
        latest = max(latest, now)
        if may_rewind or now >= stored_at + STORE_EVERY:
            with suppress(StorageError):  # which is reported by all else that meets it
                note = partial(_note, latest=latest, may_rewind=may_rewind)
                if step := await engine.transact(note):
                    log.warning("The clock has stepped back by about %d s", step // SECOND)
                    engine.health.note_interruption()
                latest, stored_at, may_rewind = now, now, False
        await sleep(LOOK_EVERY)


def _note(context: Context, latest: int, may_rewind: bool) -> int:
    """Store the time. Returns the step that it has rewound by, if any."""
    tx, now = context.tx, context.now
    reached = tx.ensure(Timestamp(name="clock", at=now), "name")
    if not (may_rewind and now < reached.at - LEAST_STEP):
        tx.change(reached, at=max(reached.at, now))
        return 0
    tx.change(reached, at=now)
    step = max(reached.at, latest) - now
    upkeep.rewind(tx, now, step)
    tx.emit(jobs.JobAdded())
    for job in (*tx.all(Job, kind="race_clock"), *tx.all(Job, kind="round_clock")):
        for card in tx.all(Card, contest_id=job.subject):
            tx.emit(CardChanged(card.id))  # it shows when the race ends
    return step
