"""Runs stored jobs when they fall due. Any worker may take any job, and one of them does."""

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

LOOK_EVERY = 5 * SECOND  # for jobs that another worker set and can no longer do

InChat = Chat | Game | Scoreboard | Upload | Question | Clearing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobHandler:
    run: Callable[[Engine, Job], Awaitable[None]]  # it must end with `finish`
    at_once: int
    lease: int = 20 * SECOND  # renewed while it runs; after a failure or a crash, it is due again
    most_attempts: float = 5


async def finish(
    engine: Engine,
    job: Job,
    do: Callable[[Context], None],
    in_chats_of: Callable[[Transaction], Iterable[InChat]] = lambda tx: (),
) -> None:
    """Lock the chats of these rows, and do the job unless it was cancelled or done meanwhile."""

    def once(context: Context) -> None:
        for row in in_chats_of(context.tx):
            context.tx.lock(Chat, id=row.id if isinstance(row, Chat) else row.chat_id)
        jobs.requeue_others(context.tx, job, context.now)
        if jobs.take(context.tx, job):
            do(context)

    await engine.transact(once)


class Scheduler:
    def __init__(self, engine: Engine, handlers: Mapping[JobKind, JobHandler]) -> None:
        self._engine, self._handlers = engine, handlers
        self._woken = asyncio.Event()
        self._tasks = {kind: Tasks(f"The {kind} job") for kind in handlers}
        self._held: dict[int, Job] = {}

    def on_commit(self, changes: list[Change]) -> None:
        if any(isinstance(change, jobs.JobAdded) for change in changes):
            self._woken.set()

    async def run(self) -> None:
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
        """Hand back what is unfinished, so that the next start need not wait for its lease."""
        held = list(self._held)
        for tasks in self._tasks.values():
            await tasks.finish()
        if held:
            await self._engine.database.write(partial(self._release, held))

    def _busy_requesters(self, kind: JobKind) -> list[int]:
        running = (job for job in self._held.values() if job.kind == kind)
        return [job.requester for job in running if job.requester is not None]

    async def _do(self, job: Job) -> None:
        try:
            await self._handlers[job.kind].run(self._engine, job)
        finally:
            self._held.pop(job.id, None)

    async def _renew_leases(self) -> None:
        """So that a lease can be short, however long its job runs or waits in line."""
        for job in list(self._held.values()):
            due_at = self._engine.clock() + self._handlers[job.kind].lease
            if abs(due_at - job.due_at) >= LOOK_EVERY:
                renew = partial(Transaction.change, row=job, due_at=due_at)
                renewed = await self._engine.database.write(renew)
                if job.id in self._held:
                    self._held[job.id] = renewed

    def _claim(self, kinds: dict[JobKind, list[int]], tx: Transaction) -> tuple[list[Job], int]:
        """At most one due job of each kind, and how long until it is worth looking again."""
        now = self._engine.clock()
        claimed, wait = [], LOOK_EVERY
        for job in filter(None, (jobs.earliest(tx, *each) for each in kinds.items())):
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
        for job in filter(None, (tx.lock(Job, id=job_id) for job_id in job_ids)):
            tx.change(job, due_at=self._engine.clock(), attempts=job.attempts - 1)
