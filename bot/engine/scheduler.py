"""Runs the background jobs that are stored in the database, each when it falls due.

Any worker may take any job, and only one worker completes it.

A worker claims a job by moving its `due_at` to the end of a lease, and renews the lease while the
job runs. If the job fails or the worker dies, the lease runs out and the job is due again.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from bot.base import logs
from bot.base.clock import SECOND, sleep_unless
from bot.base.tasks import Tasks
from bot.engine.engine import Engine
from bot.play.act import Context
from storage import jobs
from storage.database import StorageError
from storage.schema import Chat, Clearing, Game, Job, JobKind, Question, Scoreboard, Upload
from storage.transaction import Change, Transaction

# The job queue is polled at least this often, to find jobs that another worker added but can't
# run, as when it has died.
LOOK_EVERY = 5 * SECOND

# A row of one of these types is a chat or belongs to one, which `finish` can lock.
InChat = Chat | Game | Scoreboard | Upload | Question | Clearing

RunJob = Callable[[Engine, Job], Awaitable[None]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobHandler:
    """The function that runs one kind of background job, with its concurrency and retry limits."""

    # This must call `finish`, or the job will be run again.
    run: RunJob
    # A worker runs at most this many jobs of the kind at a time.
    at_once: int
    # After a failure or a crash, the job is due again within this time.
    lease: int = 20 * SECOND
    # A job that has been tried this many times is dropped. `inf` retries it for ever.
    most_attempts: float = 5


async def finish(
    engine: Engine,
    job: Job,
    do: Callable[[Context], None],
    in_chats_of: Callable[[Transaction], Iterable[InChat]] = lambda tx: (),
) -> None:
    """Complete a background job: delete its row and call the function `do`, in one transaction.

    `do` is skipped if the job was cancelled, scheduled anew or done by another worker meanwhile.
    The chats of the rows that `in_chats_of` finds are locked first, as they are for a player's
    action. The requester's other jobs of this kind go to the back of the job queue.
    """

    def once(context: Context) -> None:
        rows = in_chats_of(context.tx)
        context.tx.lock_chats(row.id if isinstance(row, Chat) else row.chat_id for row in rows)
        jobs.requeue_others(context.tx, job, context.now)
        if jobs.take(context.tx, job):
            do(context)

    await engine.transact(once)


class Scheduler:
    """A loop that takes background jobs from the database as they fall due, and runs them.

    Each worker has one scheduler, which runs each job in an asyncio task of its own.
    """

    def __init__(self, engine: Engine, handlers: Mapping[JobKind, JobHandler]) -> None:
        self._engine, self._handlers = engine, handlers
        self._woken = asyncio.Event()
        self._tasks = {kind: Tasks(f"The {kind} job") for kind in handlers}
        # These are the jobs that this worker is running, by their ids.
        self._held: dict[int, Job] = {}

    def on_commit(self, changes: list[Change]) -> None:
        """Wake the scheduler if a committed transaction has added a job."""
        if any(isinstance(change, jobs.JobAdded) for change in changes):
            self._woken.set()

    async def run(self) -> None:
        """Keep starting background jobs as they fall due, until this task is cancelled.

        The loop also renews the leases that keep other workers from taking the running jobs.
        """
        while True:
            self._woken.clear()
            free = {
                kind: self._busy_requesters(kind)
                for kind, handler in self._handlers.items()
                if len(self._tasks[kind]) < handler.at_once
            }
            try:
                await self._renew_leases()
                claimed, wait = await self._engine.database.write(partial(self._claim, free))
            except StorageError as error:
                logs.report("Looking for jobs", error)
                self._engine.health.note_interruption()
                claimed, wait = [], LOOK_EVERY
            for job in claimed:
                self._held[job.id] = job
                task = self._tasks[job.kind].start(self._do(job))
                task.add_done_callback(lambda _: self._woken.set())
            await sleep_unless(wait, self._woken)

    async def stop(self) -> None:
        """Cancel the running jobs, and make them due again at once.

        The next start then need not wait for their leases to run out.
        """
        held = list(self._held)
        for tasks in self._tasks.values():
            await tasks.finish()
        if held:
            await self._engine.database.write(partial(self._release, held))

    def _busy_requesters(self, kind: JobKind) -> list[int]:
        """Return the user ids of the people for whom this worker is running a job of this kind."""
        running = (job for job in self._held.values() if job.kind == kind)
        return [job.requester for job in running if job.requester is not None]

    async def _do(self, job: Job) -> None:
        """Run a job's handler, and then drop the job from those that this worker is running.

        The worker then stops renewing the job's lease.
        """
        try:
            await self._handlers[job.kind].run(self._engine, job)
        finally:
            self._held.pop(job.id, None)

    async def _renew_leases(self) -> None:
        """Extend this worker's reservation of each job it is running, so that no other takes the
        job.

        Renewing lets a lease be short, however long its job takes or waits for a solver or a
        decoder.
        """
        for job in list(self._held.values()):
            due_at = self._engine.clock() + self._handlers[job.kind].lease
            # A lease is written only when it would move by this much, since the loop wakes often.
            if abs(due_at - job.due_at) >= LOOK_EVERY:
                renew = partial(Transaction.change, row=job, due_at=due_at)
                renewed = await self._engine.database.write(renew)
                if job.id in self._held:
                    self._held[job.id] = renewed

    def _claim(self, kinds: dict[JobKind, list[int]], tx: Transaction) -> tuple[list[Job], int]:
        """Reserve at most one due job of each kind for this worker to run.

        Return the reserved jobs, and the milliseconds to sleep before looking for more. `kinds`
        maps each kind that has room to the requesters whose jobs must be skipped. A job that has
        used up its attempts is dropped.
        """
        now = self._engine.clock()
        claimed, wait = [], LOOK_EVERY
        for kind, busy_requesters in kinds.items():
            job = jobs.earliest(tx, kind, busy_requesters)
            if job is None:
                continue
            wait = max(0, min(wait, job.due_at - now))
            if job.due_at > now:
                continue
            handler = self._handlers[job.kind]
            if job.attempts < handler.most_attempts:
                claimed.append(
                    tx.change(job, due_at=now + handler.lease, attempts=job.attempts + 1)
                )
            else:
                log.error("A %s job kept failing and was dropped", job.kind)
                jobs.take(tx, job)
        return claimed, wait

    def _release(self, job_ids: list[int], tx: Transaction) -> None:
        """Make interrupted jobs due again at once, without using up one of their retries."""
        for job_id in job_ids:
            if job := tx.lock(Job, id=job_id):
                tx.change(job, due_at=self._engine.clock(), attempts=job.attempts - 1)
