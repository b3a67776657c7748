"""What each kind of job does."""

from collections.abc import Callable
from math import inf
from random import Random

from bot.base import metrics
from bot.base.clock import HOUR, MINUTE, SECOND
from bot.chat.features import photos
from bot.engine.engine import Setup
from bot.engine.scheduler import Work
from bot.play import contests, hints, kinds, queue, retention
from bot.puzzle.notation import read_board
from storage import jobs
from storage.schema import Card, Chat, Contest, Deal, Game, Job
from storage.transaction import Transaction


async def _finish_for_game(setup: Setup, job: Job, do: Callable[[Transaction, Game], None]) -> None:
    def finish(tx: Transaction, _: Random) -> None:
        if game := tx.find(Game, id=job.subject):
            tx.lock(Chat, id=game.chat_id)
        # Read again: the game may have changed while we waited for its chat.
        if jobs.take(tx, job) and (game := tx.find(Game, id=job.subject)):
            do(tx, game)

    await setup.transact(finish)


async def ring_turn_clock(setup: Setup, job: Job) -> None:
    await _finish_for_game(
        setup, job, lambda tx, game: queue.on_alarm(tx, game, setup.clock(), setup.hearing.since)
    )


async def close_race(setup: Setup, job: Job) -> None:
    def close(tx: Transaction, _: Random) -> None:
        for card in tx.all(Card, contest_id=job.subject):
            tx.lock(Chat, id=card.chat_id)
        if jobs.take(tx, job) and (race := tx.find(Contest, id=job.subject)):
            contests.close_race(tx, race, setup.clock())

    await setup.transact(close)


async def work_out_plan(setup: Setup, job: Job) -> None:
    seen = await setup.database.read(lambda tx: tx.find(Game, id=job.subject))
    with metrics.SOLVER_TIME.time():
        path = (await setup.solvers.hint(read_board(seen.board))).path if seen else ""
    revision = seen.revision if seen else 0
    await _finish_for_game(
        setup, job, lambda tx, game: hints.store_plan(tx, game, revision, path, setup.clock())
    )


async def work_out_par(setup: Setup, job: Job) -> None:
    seen = await setup.database.read(lambda tx: tx.find(Deal, id=job.subject))
    with metrics.SOLVER_TIME.time():
        solution = await setup.solvers.par(read_board(seen.board)) if seen else None

    def store(tx: Transaction, _: Random) -> None:
        if jobs.take(tx, job) and solution and (deal := tx.find(Deal, id=job.subject)):
            hints.store_par(tx, deal, solution, setup.clock())

    await setup.transact(store)


async def prune(setup: Setup, job: Job) -> None:
    def prune_some(tx: Transaction, rng: Random) -> None:
        if jobs.take(tx, job):
            now = setup.clock()
            has_more = retention.prune(tx, setup.gallery, rng, now)
            jobs.request(tx, kinds.PRUNE, 0, now + (SECOND if has_more else HOUR))

    await setup.transact(prune_some)


WORKS = {
    kinds.TURN_CLOCK: Work(ring_turn_clock, at_once=8),
    kinds.RACE_CLOCK: Work(close_race, at_once=8),
    kinds.PLAN: Work(work_out_plan, at_once=32, lease=30 * SECOND),
    kinds.PAR: Work(work_out_par, at_once=1, lease=2 * MINUTE),
    # Each holds a file of up to 20 MB; they are decoded one at a time.
    kinds.PHOTO: Work(photos.fetch_and_deal, at_once=3, lease=2 * MINUTE),
    # Each round sets the next, so to drop one would end them all.
    kinds.PRUNE: Work(prune, at_once=1, lease=MINUTE, most_attempts=inf),
}
