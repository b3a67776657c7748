"""Copies a database to a file and back, a few rows at a time, between SQLite and PostgreSQL too.

Tables are read as they are in the database, not as schema.py has them, so any revision will do.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from storage import backup_file, migrate, sequences
from storage.backup_file import BadBackup, Heading
from storage.database import Database, StorageError, lift_time_limits

Progress = Callable[[int, int], None]  # rows done, and rows in all

BATCH_BYTES = 1 << 20
# Buttons of games that began after the backup are still out there, and must match no new game.
ID_GAP = 1_000_000


def save(database: Database, path: Path, progress: Progress = lambda *_: None) -> int:
    """Returns the number of rows. They are of one moment, and the bot need not wait."""
    with _file_errors(path), database.transaction(writes=False) as tx:
        connection = tx.connection
        if path.exists() and not (path.is_file() and _may_replace(path)):
            raise StorageError(f"{path} exists and is not a backup: choose another name.")
        if not database.is_sqlite:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            lift_time_limits(connection)
        if (revision := migrate.stored_revision(connection)) is None:
            raise StorageError("There is nothing to back up: check DATA_DIR and DATABASE_URL.")
        tables = _tables(connection, revision)
        total = sum(_count(connection, table) for table in tables.values())

        def rows() -> Iterator[tuple[str, dict[str, Any]]]:
            every_row = (row for table in tables.values() for row in _rows(connection, table))
            for done, row in enumerate(every_row, 1):
                yield row
                progress(done, total)

        last_ids = sequences.last_ids(connection, tables)
        backup_file.write(path, Heading(backup_file.FORMAT, revision, total, last_ids), rows())
    return total


def restore(database: Database, path: Path, progress: Progress = lambda *_: None) -> int:
    """Load at the backup's revision and then migrate, all or nothing. Returns the row count."""
    with _file_errors(path), closing(backup_file.read(path)) as lines:
        heading = backup_file.heading_of(lines)
        is_known = heading.revision in migrate.revisions()
        if heading.slidebot_backup != backup_file.FORMAT or not is_known:
            raise StorageError("That backup is from a newer version of slidebot: upgrade slidebot.")
        with migrate.alone(database) as connection:
            _clear_if_unused(connection)
            migrate.upgrade(connection, heading.revision)
            _load(connection, heading, lines, progress)
            migrate.upgrade(connection)
    return heading.rows


def _may_replace(path: Path) -> bool:
    return path.stat().st_size == 0 or backup_file.is_backup(path)


def _clear_if_unused(connection: sa.Connection) -> None:
    """A bot that was started and never spoken to has left only its tables, jobs and the time."""
    if revision := migrate.stored_revision(connection):
        tables = _tables(connection, revision)
        used = tables.keys() - {"jobs", "timestamps"}
        if any(_count(connection, tables[name]) for name in used):
            raise StorageError("The database already has data: restore into an empty one.")
        for table in (*reversed(tables.values()), sa.Table(migrate.VERSION_TABLE, sa.MetaData())):
            table.drop(connection)


def _load(
    connection: sa.Connection,
    heading: Heading,
    lines: Iterator[tuple[Any, int]],
    progress: Progress,
) -> None:
    tables, done = _tables(connection, heading.revision), 0
    for table, rows in _batches(tables, lines):
        try:
            connection.execute(sa.insert(table), rows)
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise BadBackup from None
        done += len(rows)
        progress(done, heading.rows)
    is_whole = done == heading.rows and heading.last_ids.keys() == tables.keys()
    if not is_whole or migrate.has_orphans(connection):
        raise BadBackup
    sequences.skip_to(connection, {name: id + ID_GAP for name, id in heading.last_ids.items()})


def _batches(
    tables: dict[str, sa.Table], lines: Iterator[tuple[Any, int]]
) -> Iterator[tuple[sa.Table, list[dict[str, Any]]]]:
    current, rows, size = "", list[dict[str, Any]](), 0
    for line, length in lines:
        match line:
            case [str(name), dict(values)] if name in tables:
                if rows and (name != current or size > BATCH_BYTES):
                    yield tables[current], rows
                    rows, size = [], 0
                rows.append(backup_file.checked_row(tables[name], values))
                current, size = name, size + length
            case _:
                raise BadBackup
    if rows:
        yield tables[current], rows


def _tables(connection: sa.Connection, revision: str) -> dict[str, sa.Table]:
    """Each comes after those that it refers to."""
    metadata = sa.MetaData()
    metadata.reflect(connection, only=sorted(migrate.table_names(revision)))
    return {str(table.name): table for table in metadata.sorted_tables}


def _count(connection: sa.Connection, table: sa.Table) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


def _rows(connection: sa.Connection, table: sa.Table) -> Iterator[tuple[str, dict[str, Any]]]:
    has_pictures = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
    query = sa.select(table).order_by(table.c.id)
    query = query.execution_options(yield_per=10 if has_pictures else 1000)
    with connection.execute(query) as found:
        for row in found.mappings():
            yield table.name, dict(row)


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path} can't be used: {error.strerror}.") from None
