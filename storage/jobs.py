"""Deadlines and slow work: at most one job of a kind for each subject."""

import sqlalchemy as sa

from storage.schema import Job, JobKind
from storage.transaction import Change, Transaction

_j = Job.table.c
_EARLIEST = (
    sa.select(Job.table)
    .where(_j.kind == sa.bindparam("kind"))
    .order_by(_j.due_at)
    .limit(1)
    .with_for_update(skip_locked=True)
)


class JobAdded(Change):
    pass


def schedule(tx: Transaction, kind: JobKind, subject: int, due_at: int) -> None:
    """Set a deadline, in place of any earlier one."""
    cancel(tx, kind, subject)
    request(tx, kind, subject, due_at)


def request(tx: Transaction, kind: JobKind, subject: int, due_at: int) -> None:
    """Ask for work, unless it has been asked for already."""
    if tx.add_if_new(Job(kind=kind, subject=subject, due_at=due_at)):
        tx.emit(JobAdded())


def cancel(tx: Transaction, kind: JobKind, subject: int) -> None:
    tx.remove(Job, kind=kind, subject=subject)


def earliest(tx: Transaction, kind: JobKind) -> Job | None:
    """The next job of a kind that no other worker is looking at, locked."""
    return next(iter(tx.rows(Job, _EARLIEST, {"kind": kind})), None)


def take(tx: Transaction, job: Job) -> bool:
    """Strike a job off. False if it was cancelled, set anew or done by someone else."""
    return tx.remove(Job, id=job.id) == 1
