"""Deadlines and slow work: at most one job of a kind for each subject.

Slow work waits in a fair line: one job of each requester runs, and then their others go to the back.
"""

from collections.abc import Collection

import sqlalchemy as sa

from storage.schema import Job, JobKind
from storage.transaction import Change, Transaction

_NOBODY = -1  # an empty list would become a subquery
_job = Job.table.c
_EARLIEST = (
    sa.select(Job.table)
    .where(_job.kind == sa.bindparam("kind"))
    .where(_job.requester.is_(None) | _job.requester.not_in(sa.bindparam("busy", expanding=True)))
    .order_by(_job.due_at, _job.id)
    .limit(1)
    .with_for_update(skip_locked=True)
)


class JobAdded(Change):
    pass


def schedule(tx: Transaction, kind: JobKind, subject: int, due_at: int) -> None:
    """Set a deadline, in place of any earlier one."""
    cancel(tx, kind, subject)
    request(tx, kind, subject, due_at)


def request(
    tx: Transaction, kind: JobKind, subject: int, due_at: int, requester: int | None = None
) -> None:
    """Ask for work, unless it has been asked for already."""
    if tx.add_if_new(Job(kind=kind, subject=subject, due_at=due_at, requester=requester)):
        tx.emit(JobAdded())


def cancel(tx: Transaction, kind: JobKind, subject: int) -> None:
    tx.remove(Job, kind=kind, subject=subject)


def earliest(tx: Transaction, kind: JobKind, busy_requesters: Collection[int] = ()) -> Job | None:
    """The next job of a kind that no other worker is looking at, locked; none of the `busy_requesters`."""
    return next(
        iter(tx.rows(Job, _EARLIEST, {"kind": kind, "busy": [*busy_requesters, _NOBODY]})), None
    )


def take(tx: Transaction, job: Job) -> bool:
    """Strike a job off. False if it was cancelled, set anew or done by someone else."""
    return tx.remove(Job, id=job.id) == 1


def requeue_others(tx: Transaction, done: Job, now: int) -> None:
    """Put the other jobs of its kind and requester behind all that are due."""
    if done.requester is not None:
        are_due = (_job.requester == done.requester, _job.kind == done.kind, _job.due_at <= now)
        tx.connection.execute(sa.update(Job.table).where(*are_due).values(due_at=now + 1))
