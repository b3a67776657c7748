"""What each kind of job does."""

from collections.abc import Callable
from math import inf
from random import Random

from bot.base import metrics
from bot.base.clock import HOUR, MINUTE, SECOND
from bot.chat.features import photos
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler
from bot.play import contests, hints, kinds, queue, retention
from bot.puzzle.notation import read_board
from storage import jobs
from storage.schema import Card, Chat, Contest, Deal, Game, Job
from storage.transaction import Transaction


async def _finish_for_game(
    engine: Engine, job: Job, do: Callable[[Transaction, Game], None]
) -> None:
    def finish(tx: Transaction, _: Random) -> None:
        if game := tx.find(Game, id=job.subject):
            tx.lock(Chat, id=game.chat_id)
        # Read again: the game may have changed while we waited for its chat.
        if jobs.take(tx, job) and (game := tx.find(Game, id=job.subject)):
            do(tx, game)

    await engine.transact(finish)


async def ring_turn_clock(engine: Engine, job: Job) -> None:
    await _finish_for_game(
        engine, job, lambda tx, game: queue.on_alarm(tx, game, engine.clock(), engine.health.since)
    )


async def close_race(engine: Engine, job: Job) -> None:
    def close(tx: Transaction, _: Random) -> None:
        for card in tx.all(Card, contest_id=job.subject):
            tx.lock(Chat, id=card.chat_id)
        if jobs.take(tx, job) and (race := tx.find(Contest, id=job.subject)):
            contests.close_race(tx, race, engine.clock())

    await engine.transact(close)


async def work_out_plan(engine: Engine, job: Job) -> None:
    seen = await engine.database.read(lambda tx: tx.find(Game, id=job.subject))
    with metrics.SOLVER_TIME.time():
        path = (await engine.solvers.hint(read_board(seen.board))).path if seen else ""
    revision = seen.revision if seen else 0
    await _finish_for_game(
        engine, job, lambda tx, game: hints.store_plan(tx, game, revision, path, engine.clock())
    )


async def work_out_par(engine: Engine, job: Job) -> None:
    seen = await engine.database.read(lambda tx: tx.find(Deal, id=job.subject))
    with metrics.SOLVER_TIME.time():
        solution = await engine.solvers.par(read_board(seen.board)) if seen else None

    def store(tx: Transaction, _: Random) -> None:
        if jobs.take(tx, job) and solution and (deal := tx.find(Deal, id=job.subject)):
            hints.store_par(tx, deal, solution, engine.clock())

    await engine.transact(store)


async def prune(engine: Engine, job: Job) -> None:
    def prune_some(tx: Transaction, rng: Random) -> None:
        if jobs.take(tx, job):
            now = engine.clock()
            has_more = retention.prune(tx, engine.gallery, rng, now)
            jobs.request(tx, kinds.PRUNE, 0, now + (SECOND if has_more else HOUR))

    await engine.transact(prune_some)


JOB_HANDLERS = {
    kinds.TURN_CLOCK: JobHandler(ring_turn_clock, at_once=8),
    kinds.RACE_CLOCK: JobHandler(close_race, at_once=8),
    kinds.PLAN: JobHandler(work_out_plan, at_once=32, lease=30 * SECOND),
    kinds.PAR: JobHandler(work_out_par, at_once=1, lease=2 * MINUTE),
    # Each holds a file of up to 20 MB; they are decoded one at a time.
    kinds.PHOTO: JobHandler(photos.fetch_and_deal, at_once=3, lease=2 * MINUTE),
    # Each round sets the next, so to drop one would end them all.
    kinds.PRUNE: JobHandler(prune, at_once=1, lease=MINUTE, most_attempts=inf),
}
