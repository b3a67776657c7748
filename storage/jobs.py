"""The database's queue of background jobs, which handle deadlines and do slow work.

A job's subject is the id of what it is about, and a subject has at most one job of each kind.

The queue is fair between people. A requester has one job of a kind running at a time, and when that
job ends, their other jobs of that kind go to the back.
"""

from collections.abc import Collection

import sqlalchemy as sa

from storage.schema import Job, JobKind
from storage.transaction import Change, Transaction

# Work that is too long for one transaction is done in steps, this many milliseconds apart.
BETWEEN_STEPS = 100
# No requester has this id. It pads an `IN` list, since an empty list would become a subquery.
_NOBODY = -1
_job = Job.table.c
_ANY = sa.select(_job.kind).where(_job.kind == sa.bindparam("kind")).limit(1)
_EARLIEST = (
    sa.select(Job.table)
    .where(_job.kind == sa.bindparam("kind"))
    .where(_job.requester.is_(None) | _job.requester.not_in(sa.bindparam("busy", expanding=True)))
    .order_by(_job.due_at, _job.id)
    .limit(1)
    .with_for_update(skip_locked=True)
)


class JobAdded(Change):
    """An event that wakes the scheduler, because a job has been added or rescheduled."""


def schedule(tx: Transaction, kind: JobKind, subject: int, due_at: int) -> None:
    """Schedule a background job for `due_at`, replacing any job with this `kind` and `subject`."""
    cancel(tx, kind, subject)
    request(tx, kind, subject, due_at)


def request(
    tx: Transaction, kind: JobKind, subject: int, due_at: int, requester: int | None = None
) -> None:
    """Add a background job, unless one with this `kind` and `subject` already exists."""
    if tx.add_if_new(Job(kind=kind, subject=subject, due_at=due_at, requester=requester)):
        tx.emit(JobAdded())


def cancel(tx: Transaction, kind: JobKind, subject: int) -> None:
    tx.remove(Job, kind=kind, subject=subject)


def earliest(tx: Transaction, kind: JobKind, busy_requesters: Collection[int] = ()) -> Job | None:
    """Lock and return the job of this kind that has the earliest due time, or None if none exists.

    The job need not be due yet. Jobs that another worker has locked are skipped, and so are the
    jobs of `busy_requesters`.
    """
    # Check first whether any job of this kind exists. Usually none does, and this prepared
    # statement is far quicker than the full query.
    if not tx.run(_ANY, {"kind": kind}):
        return None
    found = tx.rows(Job, _EARLIEST, {"kind": kind, "busy": [*busy_requesters, _NOBODY]})
    return found[0] if found else None


def take(tx: Transaction, job: Job) -> bool:
    """Delete a job's row, and tell whether it was still there.

    False means that the job was cancelled, scheduled anew or done by another worker.
    """
    return tx.remove(Job, id=job.id) == 1


def requeue_others(tx: Transaction, done: Job, now: int) -> None:
    """Move a person's waiting jobs to the back of the job queue, when one of their jobs ends.

    `done` is the job that ended. Only the jobs of its kind that are already due are moved.
    """
    if done.requester is not None:
        are_due = (_job.requester == done.requester, _job.kind == done.kind, _job.due_at <= now)
        tx.connection.execute(sa.update(Job.table).where(*are_due).values(due_at=now + 1))
