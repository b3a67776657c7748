"""Brings a database up to date, or refuses it untouched."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from storage import sequences
from storage.database import DAMAGED, Database, StorageError, explained, lift_time_limits

VERSION_TABLE = "alembic_version"

_FOLDER = Path(__file__).parent / "migrations"
_POSTGRES_LOCK = 0x511DE


@cache
def revisions() -> list[str]:
    """Every revision that this version knows, oldest first."""
    return [script.revision for script in ScriptDirectory(_FOLDER).walk_revisions()][::-1]


def migrate(database: Database) -> None:
    if examine(database) != revisions()[-1]:
        with alone(database) as connection:
            upgrade(connection)
    if database.is_sqlite:
        with explained(), database.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def examine(database: Database) -> str | None:
    """The revision of a sound database. It reads a whole SQLite file, and changes nothing."""
    with database.transaction(writes=False) as tx:
        revision = stored_revision(tx.connection)
        if database.is_sqlite and tx.connection.scalar(sa.text("PRAGMA quick_check(1)")) != "ok":
            raise StorageError(DAMAGED)
        return revision


def stored_revision(connection: sa.Connection) -> str | None:
    """None for an empty database. Refuses one that this version must not touch."""
    revision = MigrationContext.configure(connection).get_current_revision()
    tables = set(sa.inspect(connection).get_table_names()) - {VERSION_TABLE}
    if revision is None:
        # A PostgreSQL database often comes with a host's own tables; a file never does.
        if tables and connection.dialect.name == "sqlite":
            raise StorageError("The database file holds tables that are not slidebot's.")
    elif revision not in revisions():
        raise StorageError("The database is from a newer version of slidebot: upgrade slidebot.")
    elif not tables >= table_names(revision):
        raise StorageError(DAMAGED)
    return revision


@cache
def table_names(revision: str) -> frozenset[str]:
    """Our tables as they were at a revision."""
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as scratch:
        command.upgrade(alembic_config(scratch), revision)
        return frozenset(sa.inspect(scratch).get_table_names()) - {VERSION_TABLE}


@contextmanager
def alone(database: Database) -> Iterator[sa.Connection]:
    """A transaction that may change the schema. Workers that start together take turns at it."""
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
    """Whether a row refers to one that is missing, which PostgreSQL never allows."""
    is_sqlite = connection.dialect.name == "sqlite"
    return is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first() is not None


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    """Run migrations inside the caller's transaction."""
    before = stored_revision(connection)
    # SQLite changes a table by rebuilding it, and then forgets the ids of its deleted rows.
    last_ids = sequences.last_ids(connection, table_names(before) if before else ())
    command.upgrade(alembic_config(connection), revision)
    sequences.skip_to(connection, last_ids)


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config
