"""The handlers of the background jobs that make no calls to Telegram.

The handlers of the other jobs are in `bot/chat/`. `JobKind` in `storage/schema.py` lists every kind
of job, and says what its subject is.
"""

import asyncio
from collections.abc import Callable, Iterable
from math import inf

from bot import play
from bot.base import metrics
from bot.base.clock import HOUR, MINUTE, SECOND
from bot.engine.engine import Engine
from bot.engine.scheduler import InChat, JobHandler, RunJob, finish
from bot.play.act import Context
from bot.play.changes import RightsChanged
from bot.puzzle import review
from bot.puzzle.notation import read_board
from storage import jobs, upkeep
from storage.schema import Chat, Clearing, Deal, Game, Job, JobKind, Question, Review, Scoreboard
from storage.transaction import Transaction

# A `Deadline` function does the work of a job that has fallen due, such as closing a race. It runs
# inside a transaction, and its last argument is the job's subject: the id of the row to act on.
Deadline = Callable[[Engine, Context, int], None]


def _deadline(
    in_chats_of: Callable[[Transaction, int], Iterable[InChat]],
) -> Callable[[Deadline], RunJob]:
    """Return a decorator that wraps a function as a job handler that runs in one transaction.

    `in_chats_of` is given the job's subject, and finds the rows whose chats must be locked first.
    """

    def decorate(do: Deadline) -> RunJob:
        async def run(engine: Engine, job: Job) -> None:
            await finish(
                engine,
                job,
                lambda context: do(engine, context, job.subject),
                lambda tx: in_chats_of(tx, job.subject),
            )

        return run

    return decorate


@_deadline(lambda tx, game_id: tx.all(Game, id=game_id))
def check_turn_deadline(engine: Engine, context: Context, game_id: int) -> None:
    """Remind or skip the player whose turn it is on a shared board, if their time is up."""
    play.check_turn_deadline(context, game_id, engine.health.since)


@_deadline(lambda tx, race_id: tx.all(Scoreboard, contest_id=race_id))
def close_race(engine: Engine, context: Context, race_id: int) -> None:
    """Close a race and award its points, if its time is up."""
    play.close_race(context, race_id)


@_deadline(lambda tx, race_id: tx.all(Scoreboard, contest_id=race_id))
def advance_round(engine: Engine, context: Context, race_id: int) -> None:
    """Move a round of a match on when its time comes, by announcing, opening or ending it."""
    play.advance_round(context, race_id, engine.health.since)


@_deadline(lambda tx, chat_id: tx.all(Chat, id=chat_id))
def post_daily(engine: Engine, context: Context, chat_id: int) -> None:
    """Post the daily puzzle in a group, or send a reminder of the puzzle to a private chat."""
    if chat := context.tx.find(Chat, id=chat_id):
        # This marks a chat that ALLOWED_CHATS shuts out as removed, which stops its posts.
        engine.refusal_of_chat(context, chat)
        play.post_daily(context, chat.id)


@_deadline(lambda tx, scoreboard_id: tx.all(Scoreboard, id=scoreboard_id))
def pay_places(engine: Engine, context: Context, scoreboard_id: int) -> None:
    """Award the next batch of points for a contest's final places, in one scoreboard's chat."""
    play.pay_places(context, scoreboard_id)


@_deadline(lambda tx, scoreboard_id: tx.all(Scoreboard, id=scoreboard_id))
def pay_early_wins(engine: Engine, context: Context, scoreboard_id: int) -> None:
    """Pay a batch of the members who solved a daily puzzle before their group had a scoreboard."""
    play.pay_early_wins(context, scoreboard_id)


@_deadline(lambda tx, chat_id: tx.all(Chat, id=chat_id))
def crown_week(engine: Engine, context: Context, chat_id: int) -> None:
    """Name a group's champions: the players with the most points in the week just ended."""
    play.crown(context, chat_id, "week")


@_deadline(lambda tx, chat_id: tx.all(Chat, id=chat_id))
def crown_month(engine: Engine, context: Context, chat_id: int) -> None:
    """Name a group's champions: the players with the most points in the month just ended."""
    play.crown(context, chat_id, "month")


@_deadline(lambda tx, question_id: tx.all(Question, id=question_id))
def close_question(engine: Engine, context: Context, question_id: int) -> None:
    """Close an "are you sure?" prompt that nobody has answered in time."""
    play.close_question(context, question_id)


async def continue_forgetting(engine: Engine, job: Job) -> None:
    """Delete some more of the long history of a player who has sent /forgetme."""

    def step(context: Context) -> None:
        # The job has no requester if another /forgetme has already finished deleting the player.
        if job.requester:
            play.continue_forgetting(context, job.subject, job.requester)

    await finish(engine, job, step, lambda tx: tx.all(Clearing, id=job.subject))


async def check_rights(engine: Engine, job: Job) -> None:
    """Make a person's open Mini App pages check again whether that person still has access.

    This follows a bar by the operator, which is made in another process, whose events this
    process's listeners don't hear.
    """
    await finish(engine, job, lambda context: context.tx.emit(RightsChanged(job.subject)))


async def work_out_plan(engine: Engine, job: Job) -> None:
    """Solve a game's current board, and store the solution for the game's hints to follow."""
    seen = await engine.database.read(lambda tx: tx.find(Game, id=job.subject))
    with metrics.SOLVER_TIME.time():
        solution = await engine.solvers.hint(read_board(seen.board)) if seen else None

    def store(context: Context) -> None:
        if seen and solution:
            play.store_plan(context, seen.id, seen.revision, solution.path)

    await finish(engine, job, store, lambda tx: tx.all(Game, id=job.subject))


async def work_out_par(engine: Engine, job: Job) -> None:
    """Solve a deal's starting board, and store the solution and its length, which is the par."""
    seen = await engine.database.read(lambda tx: tx.find(Deal, id=job.subject))
    with metrics.SOLVER_TIME.time():
        solution = await engine.solvers.par(read_board(seen.board)) if seen else None

    def store(context: Context) -> None:
        if solution:
            play.store_par(context, job.subject, solution)

    await finish(engine, job, store)


async def work_out_losses(engine: Engine, job: Job) -> None:
    """Use the solver to find where a player wasted moves, and store that in the game's review."""

    def read(tx: Transaction) -> tuple[str, str] | None:
        """Load the starting board and the moves of the game that this job reviews.

        The result is None if the review has been deleted.
        """
        if (seen := tx.find(Review, id=job.subject)) is None:
            return None
        game = tx.get(Game, seen.game_id)
        return tx.get(Deal, game.deal_id).board, seen.path

    losses = []
    if found := await engine.database.read(read):
        start, path = found
        boards = await asyncio.to_thread(review.checkpoints, read_board(start), path)
        paths = {at: (await engine.solvers.estimate(board)).path for at, board in boards.items()}
        losses = review.losses(path, paths)
    await finish(engine, job, lambda context: play.store_losses(context, job.subject, losses))


async def prune(engine: Engine, job: Job) -> None:
    """Delete one batch of expired data, and schedule the next run.

    Once nothing is left to delete, SQLite's log is wiped too.
    """

    def prune_some(context: Context) -> None:
        has_more = play.prune(context)
        jobs.request(context.tx, "prune", 0, context.now + (SECOND if has_more else HOUR))
        if not has_more:
            jobs.request(context.tx, "wipe", 0, context.now)

    await finish(engine, job, prune_some)


async def wipe(engine: Engine, job: Job) -> None:
    """Empty SQLite's write-ahead log, so that it keeps no copies of deleted data.

    If a backup is still reading the log, the job is scheduled again. The job's row is deleted
    first, so that a deletion made in the meantime can request another.
    """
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
    # Thousands of jobs of the next four kinds fall due together. They run one at a time, so that
    # live play still gets its share of the database.
    "daily": JobHandler(post_daily, at_once=1, most_attempts=inf),
    "places": JobHandler(pay_places, at_once=1, most_attempts=inf),
    "week_end": JobHandler(crown_week, at_once=1, most_attempts=inf),
    "month_end": JobHandler(crown_month, at_once=1, most_attempts=inf),
    "early_wins": JobHandler(pay_early_wins, at_once=1, most_attempts=inf),
    "forget": JobHandler(continue_forgetting, at_once=1, most_attempts=inf),
    "rights": JobHandler(check_rights, at_once=1),
    "question": JobHandler(close_question, at_once=1),
}
