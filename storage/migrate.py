"""Migrates a database to the current schema.

A database that is damaged, too new or another program's is refused, and left untouched.

Alembic takes 10 MB of memory once it is imported, so that happens only when a migration must run.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from storage import sequences
from storage.database import DAMAGED, Database, StorageError, explained, lift_time_limits
from storage.schema import Chat

if TYPE_CHECKING:
    from alembic.config import Config

VERSION_TABLE = "alembic_version"
FOREIGN = (
    "The database holds another program's tables, and was left as it is:"
    " check DATA_DIR and DATABASE_URL, and give slidebot a database of its own."
)

_FOLDER = Path(__file__).parent / "migrations"
# This arbitrary number names the advisory lock that a worker holds while it changes the schema.
_POSTGRES_LOCK = 0x511DE


@cache
def revisions() -> list[str]:
    """Return every revision of the schema that this version knows, oldest first."""
    return sorted(file.stem.partition("_")[0] for file in _FOLDER.glob("versions/*.py"))


def migrate(database: Database) -> None:
    """Check a database and bring its schema up to date, creating the tables if it is empty.

    A SQLite file is also switched to write-ahead logging.
    """
    if examine(database) != revisions()[-1]:
        with alone(database) as connection:
            upgrade(connection)
    if database.is_sqlite:
        with explained(), database.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def examine(database: Database) -> str | None:
    """Check that a database is undamaged and belongs to this bot, and return its schema revision.

    The result is None for an empty database. This reads the whole of a SQLite file, and changes
    nothing.
    """
    with database.transaction(writes=False) as tx:
        revision = stored_revision(tx.connection)
        if database.is_sqlite and tx.connection.scalar(sa.text("PRAGMA quick_check(1)")) != "ok":
            raise StorageError(DAMAGED)
        return revision


def stored_revision(connection: sa.Connection) -> str | None:
    """Return the revision that a database's schema is at, or None if it was never set up.

    StorageError is raised for a database that is damaged, another program's, or too new.
    """
    tables = set(sa.inspect(connection).get_table_names())
    version = sa.text(f"SELECT version_num FROM {VERSION_TABLE}")
    revision: str | None = connection.scalar(version) if VERSION_TABLE in tables else None
    if revision in revisions() and tables >= table_names(revision):
        return revision
    others = tables - {VERSION_TABLE}
    # A new PostgreSQL database often has its hosting provider's tables. A SQLite file never does.
    may_be_providers = connection.dialect.name != "sqlite" and VERSION_TABLE not in tables
    if revision is None and (may_be_providers or not others):
        return None
    if not _look_like_ours(others):
        raise StorageError(FOREIGN)
    if revision is None or revision in revisions():
        raise StorageError(DAMAGED)
    raise StorageError("The database is from a newer version of slidebot: upgrade slidebot.")


def _look_like_ours(tables: set[str]) -> bool:
    """Tell whether a database with these table names appears to belong to this bot.

    It does if it has most of the tables of the first release. Alembic's own table can't tell, since
    every program that uses Alembic has one.
    """
    first = table_names(revisions()[0])
    return len(tables & first) > len(first) / 2


@cache
def table_names(revision: str) -> frozenset[str]:
    """Return the names of the tables that the schema has at a revision.

    For an older revision, they are found by migrating a scratch database in memory.
    """
    if revision == revisions()[-1]:
        return frozenset(Chat.table.metadata.tables)
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as scratch:
        _run_migrations(scratch, revision)
        return frozenset(sa.inspect(scratch).get_table_names()) - {VERSION_TABLE}


@contextmanager
def alone(database: Database) -> Iterator[sa.Connection]:
    """Open a transaction for changing the schema, under a lock that excludes other workers."""
    with explained(), database.engine.connect() as connection:
        if not database.is_sqlite:
            lift_time_limits(connection)
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
            yield connection
            connection.commit()
            return
        # With foreign keys on, rebuilding a table silently deletes the rows that refer to it.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            if has_orphans(connection):
                raise StorageError(DAMAGED)
            connection.commit()
        finally:
            connection.rollback()
            connection.exec_driver_sql("PRAGMA foreign_keys=ON")


def has_orphans(connection: sa.Connection) -> bool:
    """Tell whether any foreign key in a SQLite database points to a missing row.

    On PostgreSQL the answer is always False, since it never allows such a key.
    """
    is_sqlite = connection.dialect.name == "sqlite"
    return is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first() is not None


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    """Migrate the schema to a revision, inside the caller's transaction."""
    before = stored_revision(connection)
    # SQLite changes a table by rebuilding it, and then forgets the ids of its deleted rows.
    last_ids = sequences.last_ids(connection, table_names(before) if before else ())
    _run_migrations(connection, revision)
    sequences.skip_to(connection, last_ids)


def _run_migrations(connection: sa.Connection, revision: str) -> None:
    from alembic import command

    command.upgrade(alembic_config(connection), revision)


def alembic_config(connection: sa.Connection) -> "Config":
    """Return the configuration with which Alembic runs our migrations on this connection."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config
