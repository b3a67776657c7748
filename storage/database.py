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
from storage.transaction import Change, Transaction

T = TypeVar("T")

SQLITE_TIMEOUT_S = 0.5
OLDEST_SQLITE = (3, 35)  # the first with RETURNING
POSTGRES_THREADS = 4
DAMAGED = "The database is damaged: move it away, and restore a backup with `slidebot restore`."
SILENT = "The database can't be used: it does not answer."

# FULL syncs the log at each commit, so that a power cut loses nothing that was answered. On macOS
# only fullfsync makes a sync reach the disk itself.
_SQLITE_PRAGMAS = ("foreign_keys=ON", "synchronous=FULL", "fullfsync=ON", "secure_delete=ON")
# A server may be set to answer a commit before it is on the disk. Any stricter setting is kept.
_POSTGRES_DURABLE = (
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'"
)
# A server that vanishes without a word must not hold a thread for good.
_POSTGRES_OPTIONS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 5,
    "keepalives_interval": 5,
    "client_encoding": "utf8",
}
# Nor may a worker that freezes in mid-transaction hold its chat's lock, and so everyone's threads.
_POSTGRES_LIMITS = {"lock_timeout": "1500ms", "idle_in_transaction_session_timeout": "15s"}


class StorageError(Exception):
    """The database can't be used. The text is one sentence for the operator, with no secrets."""


class Conflict(StorageError):
    """Another transaction got in the way. Nothing was changed, and trying again should work."""


class InDoubt(StorageError):
    """A commit was begun and not confirmed, so the transaction may or may not be stored."""


class Database:
    def __init__(self, where: str | Path) -> None:
        """`where` is an address, or the path of an SQLite file."""
        self.engine = _create_engine(where)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # Listeners to a write's changes. What the first kind stores is committed with them.
        self.before_commit: list[Callable[[Transaction], None]] = []
        self.after_commit: list[Callable[[list[Change]], None]] = []
        # SQLite takes one writer at a time, and a queue is fairer than its retries.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else POSTGRES_THREADS, "database")
        self._batches = Batches(self._threads, self._begin, _is_fatal)
        self._written_at = -inf  # by the event loop's clock
        self._failures = 0

    async def write(
        self,
        work: Callable[[Transaction], T],
        patience_s: float | None = None,
        is_bulk: bool = False,
    ) -> T:
        """Run `work` in a transaction, and return its result once that is on the disk.

        It is given up after `patience_s`, unless the database is merely busy with others. After
        any error but InDoubt, nothing of it has been stored or will be.
        """
        return await self._run(work, writes=True, patience_s=patience_s, is_bulk=is_bulk)

    async def beside_transactions(self, work: Callable[["Database"], T]) -> T:
        """For what can't be done in one. On SQLite, none of ours is open meanwhile."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, self)

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await self._run(work, writes=False)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Transaction]:
        """For code that is already off the event loop."""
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
        # Whoever takes this lock first decides: the thread that it commits, or we that it doesn't.
        decision = Lock()

        def run(connection: sa.Connection) -> tuple[list[Change], T]:
            with explained():
                tx = Transaction(connection)
                value = work(tx)
                self._call_before_commit(tx)
            if not decision.acquire(blocking=False):
                raise Conflict(SILENT)
            return tx.changes, value

        result = self._submit(run, writes, is_bulk)
        if writes:
            result.add_done_callback(self._announce_commit)
        try:
            await self._wait(result, patience_s)
        finally:
            is_withdrawn = not result.done() and decision.acquire(blocking=False)
            if is_withdrawn:
                result.cancel()
        if is_withdrawn:
            raise StorageError(SILENT)
        if not result.done():  # Its commit is under way.
            await asyncio.wait([result], timeout=patience_s)
        if not result.done():
            raise InDoubt(SILENT)
        return result.result()[1]

    async def _wait(self, result: asyncio.Future[T], patience_s: float | None) -> None:
        """Wait for a transaction, while others get through at least once in each `patience_s`."""
        if patience_s is None:
            await asyncio.wait([result])
            return
        left_s, failures = patience_s, self._failures
        while left_s > 0 and self._failures == failures and not result.done():
            await asyncio.wait([result], timeout=left_s)
            left_s = self._written_at + patience_s - result.get_loop().time()

    def _announce_commit(self, result: asyncio.Future[tuple[list[Change], T]]) -> None:
        """Tell the listeners of a write that was committed, even if its caller has given up."""
        if not result.cancelled() and result.exception() is None:
            self._written_at = result.get_loop().time()
            for listener in self.after_commit:
                listener(result.result()[0])

    def _submit(
        self, work: Callable[[sa.Connection], T], writes: bool, is_bulk: bool
    ) -> asyncio.Future[T]:
        def alone() -> T:
            with self._begin(writes) as connection:
                return work(connection)

        if self.is_sqlite:
            return self._batches.submit(work, writes, is_bulk)
        return asyncio.get_running_loop().run_in_executor(self._threads, alone)

    @contextmanager
    def _begin(self, writes: bool) -> Iterator[sa.Connection]:
        is_committing = False
        try:
            with explained(), self.engine.begin() as connection:
                if self.is_sqlite:
                    # A reader that later turns writer fails at once instead of waiting its turn.
                    prepared.execute(connection, "BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
                is_committing = writes
        except StorageError as error:
            self._failures += _is_fatal(error)
            if is_committing and not _was_commit_refused(error):
                raise InDoubt(str(error)) from error.__cause__
            raise

    def _call_before_commit(self, tx: Transaction) -> None:
        for listener in self.before_commit if tx.changes else ():
            listener(tx)


@contextmanager
def explained() -> Iterator[None]:
    """Turn the drivers' errors into ours."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        if _is_about_a_value(error):
            raise
        if getattr(error.orig, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise StorageError(DAMAGED) from error
        # Later lines may quote the row.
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
    return isinstance(error, StorageError) and not isinstance(error, Conflict)


def _was_commit_refused(error: StorageError) -> bool:
    """Tell whether a failed commit certainly stored nothing.

    One that ends in a lost connection or a failed sync may have been stored all the same.
    """
    driver_error = getattr(error.__cause__, "orig", None)
    is_full = getattr(driver_error, "sqlite_errorname", "") == "SQLITE_FULL"
    return is_full or isinstance(error, Conflict)


def _is_about_a_value(error: sa.exc.DBAPIError) -> bool:
    """One of the wrong type or size. The database is well, and trying later would not help."""
    is_mistyped = getattr(error.orig, "sqlstate", None) in (None, "42804", "42846", "42883")
    is_in_statement = isinstance(error, sa.exc.ProgrammingError) and error.statement is not None
    return isinstance(error, sa.exc.DataError) or (is_in_statement and is_mistyped)


def lift_time_limits(connection: sa.Connection) -> None:
    """For one long transaction on PostgreSQL."""
    for limit in (*_POSTGRES_LIMITS, "statement_timeout"):
        connection.exec_driver_sql(f"SET LOCAL {limit} = 0")


def _create_engine(where: str | Path) -> sa.Engine:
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
    """SQLite gives the files that it adds later the database's own permissions."""
    with suppress(OSError):  # whatever is wrong, opening it will say
        path.touch(0o600, exist_ok=False)
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):
            if file.is_file():
                file.chmod(file.stat().st_mode & stat.S_IRWXU)


def _postgres_engine(url: sa.URL) -> sa.Engine:
    if "@" in (url.host or ""):  # the driver's error would quote the end of the password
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
