"""Opens SQLite or PostgreSQL, and runs each transaction as one function off the event loop."""

import asyncio
import sqlite3
import stat
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import sqlalchemy as sa

from storage import prepared
from storage.batching import Batches
from storage.transaction import Change, ChatsFirst, MissingRow, Transaction

T = TypeVar("T")

# SQLite waits this long for another process's lock before it fails.
SQLITE_TIMEOUT_S = 0.5
# This is the first version that has RETURNING.
OLDEST_SQLITE = (3, 35)
POSTGRES_THREADS = 4
# A transaction is restarted at most this many times so that it can lock its chats in the order of
# their ids. After that it locks them out of order, and PostgreSQL breaks any deadlock.
MOST_REORDERS = 5
DAMAGED = "The database is damaged: move it away, and restore a backup with `slidebot restore`."
SILENT = "The database can't be used: it does not answer."

# FULL syncs the log at each commit, so that a power cut loses nothing that was answered. On macOS
# only fullfsync makes a sync reach the disk itself.
_SQLITE_PRAGMAS = ("foreign_keys=ON", "synchronous=FULL", "fullfsync=ON", "secure_delete=ON")
# A server may be set to confirm a commit before it is on the disk. This switches that off for our
# connections, and keeps any stricter setting.
_POSTGRES_DURABLE = (
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'"
)
# These timeouts keep a server that stops answering from blocking a thread for ever.
_POSTGRES_OPTIONS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 5,
    "keepalives_interval": 5,
    "client_encoding": "utf8",
}
# A worker that freezes in mid-transaction must not keep its chat's lock, since the other workers'
# threads would all end up waiting for it.
_POSTGRES_LIMITS = {"lock_timeout": "1500ms", "idle_in_transaction_session_timeout": "15s"}


class StorageError(Exception):
    """A failure to use the database. Its text is a sentence for the operator, with no secrets."""


class Conflict(StorageError):
    """The error raised when a transaction clashes with another one and is rolled back.

    Nothing was changed, and a retry should work.
    """


class InDoubt(StorageError):
    """The error raised when a commit was not confirmed, so the data may or may not be stored."""


class Database:
    """A SQLite or PostgreSQL database, with the threads that run its transactions."""

    def __init__(self, where: str | Path) -> None:
        """Prepare to connect to `where`, which is a database URL or the path of a SQLite file."""
        self.engine = _create_engine(where)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # These listeners are called inside a transaction that has emitted changes. Whatever they
        # store is committed with it.
        self.before_commit: list[Callable[[Transaction], None]] = []
        # These listeners are called on the event loop, with the changes of each `write` that has
        # committed or whose commit is in doubt. They see the context variables of the write's
        # caller.
        self.after_commit: list[Callable[[list[Change]], None]] = []
        # SQLite gets one thread. It allows only one writer at a time, and our write queue is fairer
        # than its own retries.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else POSTGRES_THREADS, "database")
        self._batches = Batches(self._threads, self._begin, _is_fatal)
        # The latest write committed at this time, by the event loop's clock.
        self._written_at = -inf
        # This counts the faults of the database itself, so that `_wait` can notice a new one.
        self._failures = 0

    async def write(
        self,
        work: Callable[[Transaction], T],
        patience_s: float | None = None,
        is_bulk: bool = False,
    ) -> T:
        """Run a function in a transaction, and return its result once the commit is on the disk.

        With `patience_s`, give up when no write at all has committed for that many seconds. A
        database that is merely busy with other writes is waited for. On SQLite, `is_bulk` puts the
        work in a write queue of its own, so that a crowd of such writes can't delay the rest.

        After any error but InDoubt, nothing of the work has been stored or will be.
        """
        return await self._run(work, writes=True, patience_s=patience_s, is_bulk=is_bulk)

    async def beside_transactions(self, work: Callable[["Database"], T]) -> T:
        """Run a function on a database thread, outside any transaction, and return its result.

        This is for SQL that can't run inside a transaction. SQLite has only one database thread, so
        no `read` or `write` is open in the meantime.
        """
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, self)

    async def read(self, work: Callable[[Transaction], T], is_bulk: bool = False) -> T:
        """Run a function in a transaction that only reads, and return its result.

        On SQLite, `is_bulk` puts the work in a separate queue for bulk transactions, so that a
        large number of them can't delay the ordinary ones.
        """
        return await self._run(work, writes=False, is_bulk=is_bulk)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Transaction]:
        """Open a transaction in the calling thread, for code that is already off the event loop.

        The listeners in `before_commit` are called, but those in `after_commit` are not.
        """
        with self._begin(writes) as connection:
            tx = Transaction(connection)
            yield tx
            self._call_before_commit(tx)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.engine.dispose()

    async def _run(
        self,
        work: Callable[[Transaction], T],
        writes: bool,
        patience_s: float | None = None,
        is_bulk: bool = False,
    ) -> T:
        """Hand a function to a database thread as one transaction, and wait for its result.

        A thread can't be interrupted, so a caller that gives up has to keep the work from
        committing later. The two sides race for the flag `decision`. The thread claims it when the
        work is done and ready to commit, and the caller claims it on giving up.

        - If the caller is first, the work is skipped or rolled back. StorageError is raised, and it
          is certain that nothing was stored.
        - If the thread is first, the commit goes ahead. A caller who was about to give up waits for
          another `patience_s`, and raises InDoubt if the commit is still not confirmed.

        No StorageError is retried here. `Engine.transact` and `Engine.run` do that.
        """
        # This lock is a flag that can be claimed only once. It is never waited for or released.
        decision = Lock()
        changes: list[Change] = []

        def run(tx: Transaction) -> T:
            with explained():
                value = work(tx)
                self._call_before_commit(tx)
            if not decision.acquire(blocking=False):
                # The caller has given up, so the exception is only there to roll the work back.
                raise Conflict(SILENT)
            changes.extend(tx.changes)
            return value

        result = self._submit(run, writes, is_bulk)
        if writes:
            result.add_done_callback(lambda _: self._announce_commit(result, changes))
        try:
            await self._wait(result, patience_s)
        finally:
            # This also runs if the caller is cancelled, which withdraws the work in the same way.
            is_withdrawn = not result.done() and decision.acquire(blocking=False)
            if is_withdrawn:
                result.cancel()
        if is_withdrawn:
            raise StorageError(SILENT)
        if not result.done():
            # The thread claimed the flag first, so the commit is under way and can't be stopped.
            await asyncio.wait([result], timeout=patience_s)
        if not result.done():
            raise InDoubt(SILENT)
        return result.result()

    async def _wait(self, result: asyncio.Future[T], patience_s: float | None) -> None:
        """Wait until a transaction ends, or until the database seems to be stuck.

        The first wait lasts `patience_s`. It is then extended to `patience_s` after the latest
        commit of any write, unless the database has failed in the meantime. With None, there is no
        limit. The caller must check `result` to learn how the wait ended.
        """
        if patience_s is None:
            await asyncio.wait([result])
            return
        left_s, failures = patience_s, self._failures
        while left_s > 0 and self._failures == failures and not result.done():
            await asyncio.wait([result], timeout=left_s)
            left_s = self._written_at + patience_s - result.get_loop().time()

    def _announce_commit(self, result: asyncio.Future[T], changes: list[Change]) -> None:
        """Pass a finished write's events to the `after_commit` listeners, unless it was not stored.

        The listeners are called even if the write's caller has given up waiting. They are also
        called for a commit that is in doubt, since it may have been stored and they would not hear
        of it otherwise.
        """
        if result.cancelled():
            return
        if result.exception() is None:
            self._written_at = result.get_loop().time()
        elif not isinstance(result.exception(), InDoubt):
            return
        for listener in self.after_commit:
            listener(changes)

    def _submit(
        self, work: Callable[[Transaction], T], writes: bool, is_bulk: bool
    ) -> asyncio.Future[T]:
        """Queue a function for a database thread, and return the future of its result.

        SQLite runs the function in a batch with others. PostgreSQL gives it a transaction of its
        own, and runs it again if it raises ChatsFirst, or the first time that it raises MissingRow.
        """

        def alone() -> T:
            chat_ids: set[int] = set()
            may_rerun, reorders_left = True, MOST_REORDERS
            while True:
                try:
                    with self._begin(writes) as connection:
                        tx = Transaction(connection, may_rerun, may_reorder=reorders_left > 0)
                        tx.lock_chats(chat_ids)
                        return work(tx)
                except ChatsFirst as needed:
                    chat_ids, reorders_left = needed.ids, reorders_left - 1
                except MissingRow:
                    if not may_rerun:
                        raise
                    may_rerun = False

        if self.is_sqlite:
            return self._batches.submit(lambda shared: work(Transaction(shared)), writes, is_bulk)
        return asyncio.get_running_loop().run_in_executor(self._threads, alone)

    @contextmanager
    def _begin(self, writes: bool) -> Iterator[sa.Connection]:
        """Open a connection and begin a transaction, which commits when the block ends.

        A write whose commit fails raises InDoubt, unless it is certain that nothing was stored.
        """
        is_committing = False
        try:
            with explained(), self.engine.begin() as connection:
                if self.is_sqlite:
                    # A write takes SQLite's lock at the start. If it began as a reader and asked
                    # for the lock later, it could fail at once instead of waiting its turn.
                    prepared.execute(connection, "BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
                is_committing = writes
        except StorageError as error:
            if _is_fatal(error):
                self._failures += 1
            if is_committing and not _was_commit_refused(error):
                raise InDoubt(str(error)) from error.__cause__
            raise

    def _call_before_commit(self, tx: Transaction) -> None:
        if tx.changes:
            for listener in self.before_commit:
                listener(tx)


@contextmanager
def explained() -> Iterator[None]:
    """Turn a database driver's error into a StorageError whose text an operator can act on.

    An error about a bad value is a bug of ours, and is let through as it is.
    """
    try:
        yield
    except sa.exc.DBAPIError as error:
        if _is_about_a_value(error):
            raise
        if getattr(error.orig, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise StorageError(DAMAGED) from error
        # Only the first line of the driver's text is kept, since later lines may quote a row.
        cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
        is_deadlock = getattr(error.orig, "sqlstate", None) == "40P01"
        is_conflict = is_deadlock or isinstance(error, sa.exc.IntegrityError)
        error_type = Conflict if is_conflict else StorageError
        raise error_type(f"The database can't be used: {cause}.") from error
    except sa.exc.PendingRollbackError as error:
        raise StorageError("The database can't be used: the connection was lost.") from error
    except sa.exc.TimeoutError as error:
        raise StorageError("The database can't be used: every connection is busy.") from error


def _is_fatal(error: Exception) -> bool:
    """Tell whether an error means that the database has failed, and not just one transaction."""
    return isinstance(error, StorageError) and not isinstance(error, Conflict)


def _was_commit_refused(error: StorageError) -> bool:
    """Tell whether a commit's error proves that nothing was stored.

    A commit that ends in a lost connection or a failed sync may have been stored all the same.
    """
    driver_error = getattr(error.__cause__, "orig", None)
    is_full = getattr(driver_error, "sqlite_errorname", "") == "SQLITE_FULL"
    return is_full or isinstance(error, Conflict)


def _is_about_a_value(error: sa.exc.DBAPIError) -> bool:
    """Tell whether an error was caused by a value of the wrong type or size.

    The database is then healthy, and a retry would not help.
    """
    # These are PostgreSQL's codes for mismatched types. An error has no code if the driver itself
    # rejected the value.
    is_mistyped = getattr(error.orig, "sqlstate", None) in (None, "42804", "42846", "42883")
    is_in_statement = isinstance(error, sa.exc.ProgrammingError) and error.statement is not None
    return isinstance(error, sa.exc.DataError) or (is_in_statement and is_mistyped)


def lift_time_limits(connection: sa.Connection) -> None:
    """Switch off PostgreSQL's timeouts for the rest of the connection's current transaction."""
    for limit in (*_POSTGRES_LIMITS, "statement_timeout"):
        connection.exec_driver_sql(f"SET LOCAL {limit} = 0")


def _create_engine(where: str | Path) -> sa.Engine:
    """Create SQLAlchemy's engine for a database URL or a SQLite file, or refuse a bad URL."""
    if isinstance(where, Path):
        return _sqlite_engine(sa.URL.create("sqlite", database=str(where)))
    try:
        url = sa.make_url(where)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return _postgres_engine(url)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite_engine(url)
    raise StorageError(
        "DATABASE_URL must be postgresql://user:password@host/name or sqlite:///FILE."
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            "This Python's SQLite is older than 3.35: install a newer Python or SQLite,"
            " or set DATABASE_URL to use PostgreSQL."
        )
    _keep_private(Path(url.database or ""))
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=url.database),
        paramstyle="named",
        hide_parameters=True,
        connect_args={"timeout": SQLITE_TIMEOUT_S, "isolation_level": None},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _keep_private(path: Path) -> None:
    """Restrict the SQLite file and its log files to their owner, creating the file if need be.

    SQLite gives any file that it adds later the same permissions as the database.
    """
    # Errors are ignored here, since opening the database reports whatever is wrong.
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):
            if file.is_file():
                file.chmod(file.stat().st_mode & stat.S_IRWXU)


def _postgres_engine(url: sa.URL) -> sa.Engine:
    # An @ in the password puts the rest of the password into the host, which the driver's error
    # would then quote.
    if "@" in (url.host or ""):
        raise StorageError("DATABASE_URL must have %40 in place of any @ in its password.")
    options = {name: value for name, value in _POSTGRES_OPTIONS.items() if name not in url.query}
    try:
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_size=POSTGRES_THREADS + 2,
            connect_args=options,
        )
    except ImportError:
        raise StorageError(
            "PostgreSQL needs its driver: in the project's folder, run"
            " .venv/bin/pip install -r requirements/postgres.txt."
        ) from None

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for limit, value in _POSTGRES_LIMITS.items():
            connection.execute(f"SET {limit} = '{value}'")
        connection.execute(_POSTGRES_DURABLE)
        connection.commit()

    return engine
