"""Saves a database to a backup file, and restores one, a few rows at a time.

A backup made on SQLite can be restored on PostgreSQL, and the other way round. Tables are read as
they are in the database and not as `schema.py` declares them, so any revision can be saved.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from storage import backup_file, migrate, sequences
from storage.backup_file import BadBackup, Heading
from storage.database import Database, StorageError, lift_time_limits

# Such a function is told how many rows are done, and how many there are in all.
Progress = Callable[[int, int], None]

# One INSERT restores about this much of the file.
BATCH_BYTES = 1 << 20
# A restored table skips this many ids. Chats still hold the buttons of games that began after the
# backup was made, and those must not match any new game.
ID_GAP = 1_000_000


def save(database: Database, path: Path, progress: Progress = lambda *_: None) -> int:
    """Write a backup of the database to `path`, and return the number of rows saved.

    The rows are a snapshot of one moment, and the bot can go on running meanwhile.
    """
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
    """Load a backup into an unused database, and return the number of rows loaded.

    The rows are loaded at the backup's revision and then migrated. If any step fails, none is kept.
    """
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
    """Tell whether a file may be overwritten, because it is empty or is an earlier backup."""
    return path.stat().st_size == 0 or backup_file.is_backup(path)


def _clear_if_unused(connection: sa.Connection) -> None:
    """Drop the tables of an unused database, or raise StorageError if it holds any data.

    Rows that the bot writes merely by starting, such as jobs, don't count as data.
    """
    if revision := migrate.stored_revision(connection):
        tables = _tables(connection, revision)
        used = tables.keys() - {"jobs", "profile_parts", "timestamps"}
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
    """Insert a backup's rows into empty tables, raising BadBackup if any are wrong or missing."""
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
    """Check a backup's rows, and yield them in batches that each belong to one table."""
    current, size = "", 0
    rows: list[dict[str, Any]] = []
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
    """Read our tables' definitions from the database, with each table after those it refers to."""
    metadata = sa.MetaData()
    metadata.reflect(connection, only=sorted(migrate.table_names(revision)))
    return {str(table.name): table for table in metadata.sorted_tables}


def _count(connection: sa.Connection, table: sa.Table) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


def _rows(connection: sa.Connection, table: sa.Table) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield (table name, column values) for each row of a table, fetching a few rows at a time."""
    has_pictures = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
    query = sa.select(table).order_by(table.c.id)
    query = query.execution_options(yield_per=10 if has_pictures else 1000)
    with connection.execute(query) as found:
        for row in found.mappings():
            yield table.name, dict(row)


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    """Turn an OSError raised in a `with` block into a StorageError that names the file."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path} can't be used: {error.strerror}.") from None
