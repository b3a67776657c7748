"""What each kind of job does, but for those that need Telegram, which are the chat's."""

import asyncio
from functools import partial
from math import inf

from bot import play
from bot.base import metrics
from bot.base.clock import HOUR, MINUTE, SECOND
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, finish
from bot.play.act import Context
from bot.play.changes import RightsChanged
from bot.puzzle import review
from bot.puzzle.notation import read_board
from storage import jobs, upkeep
from storage.schema import Chat, Deal, Game, Job, JobKind, Question, Review, Scoreboard
from storage.transaction import Transaction


async def check_turn_deadline(engine: Engine, job: Job) -> None:
    def check(context: Context) -> None:
        play.check_turn_deadline(context, job.subject, engine.health.since)

    await finish(engine, job, check, lambda tx: tx.all(Game, id=job.subject))


async def close_race(engine: Engine, job: Job) -> None:
    def close(context: Context) -> None:
        play.close_race(context, job.subject)

    await finish(engine, job, close, lambda tx: tx.all(Scoreboard, contest_id=job.subject))


async def advance_round(engine: Engine, job: Job) -> None:
    def check(context: Context) -> None:
        play.advance_round(context, job.subject, engine.health.since)

    await finish(engine, job, check, lambda tx: tx.all(Scoreboard, contest_id=job.subject))


async def post_daily(engine: Engine, job: Job) -> None:
    def post(context: Context) -> None:
        if chat := context.tx.find(Chat, id=job.subject):
            engine.refusal_of_chat(context, chat)  # It marks one that is shut out as removed.
            play.post_daily(context, chat.id)

    await finish(engine, job, post, lambda tx: tx.all(Chat, id=job.subject))


async def pay_out_daily(engine: Engine, job: Job) -> None:
    pay_out = partial(play.pay_out_daily, scoreboard_id=job.subject)
    await finish(engine, job, pay_out, lambda tx: tx.all(Scoreboard, id=job.subject))


async def crown(engine: Engine, job: Job) -> None:
    def crown_leaders(context: Context) -> None:
        play.crown(context, job.subject, "week" if job.kind == "week_end" else "month")

    await finish(engine, job, crown_leaders, lambda tx: tx.all(Chat, id=job.subject))


async def close_question(engine: Engine, job: Job) -> None:
    close = partial(play.close_question, question_id=job.subject)
    await finish(engine, job, close, lambda tx: tx.all(Question, id=job.subject))


async def check_rights(engine: Engine, job: Job) -> None:
    await finish(engine, job, lambda context: context.tx.emit(RightsChanged(job.subject)))


async def work_out_plan(engine: Engine, job: Job) -> None:
    seen = await engine.database.read(lambda tx: tx.find(Game, id=job.subject))
    with metrics.SOLVER_TIME.time():
        solution = seen and await engine.solvers.hint(read_board(seen.board))

    def store(context: Context) -> None:
        if seen and solution:
            play.store_plan(context, seen.id, seen.revision, solution.path)

    await finish(engine, job, store, lambda tx: tx.all(Game, id=job.subject))


async def work_out_par(engine: Engine, job: Job) -> None:
    seen = await engine.database.read(lambda tx: tx.find(Deal, id=job.subject))
    with metrics.SOLVER_TIME.time():
        solution = seen and await engine.solvers.par(read_board(seen.board))

    def store(context: Context) -> None:
        if solution:
            play.store_par(context, job.subject, solution)

    await finish(engine, job, store)


async def work_out_losses(engine: Engine, job: Job) -> None:
    def read(tx: Transaction) -> tuple[str, str] | None:
        if (seen := tx.find(Review, id=job.subject)) is None:
            return None
        return tx.get(Deal, tx.get(Game, seen.game_id).deal_id).board, seen.path

    losses = []
    if found := await engine.database.read(read):
        start, path = found
        boards = await asyncio.to_thread(review.checkpoints, read_board(start), path)
        paths = {at: (await engine.solvers.estimate(board)).path for at, board in boards.items()}
        losses = review.losses(path, paths)
    await finish(engine, job, lambda context: play.store_losses(context, job.subject, losses))


async def prune(engine: Engine, job: Job) -> None:
    def prune_some(context: Context) -> None:
        has_more = play.prune(context)
        jobs.request(context.tx, "prune", 0, context.now + (SECOND if has_more else HOUR))
        if not has_more:
            jobs.request(context.tx, "wipe", 0, context.now)

    await finish(engine, job, prune_some)


async def wipe(engine: Engine, job: Job) -> None:
    """Empty SQLite's log. The job ends first, so that a deletion made meanwhile sets another."""
    await finish(engine, job, lambda context: None)
    if not await engine.database.beside_transactions(upkeep.wipe_log):
        again_at = engine.clock() + 10 * SECOND
        await engine.database.write(lambda tx: jobs.request(tx, "wipe", 0, again_at))


JOB_HANDLERS: dict[JobKind, JobHandler] = {
    "turn_clock": JobHandler(check_turn_deadline, at_once=8),
    "race_clock": JobHandler(close_race, at_once=8, most_attempts=inf),
    "plan": JobHandler(work_out_plan, at_once=32, lease=30 * SECOND),
    "par": JobHandler(work_out_par, at_once=1, lease=2 * MINUTE),
    "review": JobHandler(work_out_losses, at_once=2),
    # Pruning schedules its own next run, so a failed run must be retried without end.
    "prune": JobHandler(prune, at_once=1, lease=MINUTE, most_attempts=inf),
    "wipe": JobHandler(wipe, at_once=1),
    "round_clock": JobHandler(advance_round, at_once=8, most_attempts=inf),
    # Thousands of these fall due together. One at a time, they leave the database to live play.
    "daily": JobHandler(post_daily, at_once=1, most_attempts=inf),
    "places": JobHandler(pay_out_daily, at_once=1, most_attempts=inf),
    "week_end": JobHandler(crown, at_once=1, most_attempts=inf),
    "month_end": JobHandler(crown, at_once=1, most_attempts=inf),
    "rights": JobHandler(check_rights, at_once=1),
    "question": JobHandler(close_question, at_once=1),
}
