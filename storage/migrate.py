"""Brings a database up to date, or refuses it untouched."""

from functools import cache
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from storage.database import Database, StorageError, explained

_FOLDER = Path(__file__).parent / "migrations"
_POSTGRES_LOCK = 0x511DE


@cache
def revisions() -> list[str]:
    """Every revision that this version knows, oldest first."""
    return [script.revision for script in ScriptDirectory(_FOLDER).walk_revisions()][::-1]


def stored_revision(connection: sa.Connection) -> str | None:
    """None for an empty database. Refuses one that this version must not touch."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None and revision not in revisions():
        raise StorageError("The database is from a newer version of slidebot: upgrade slidebot.")
    if revision is None and connection.dialect.name == "sqlite":
        # A PostgreSQL database often comes with a host's own tables; a file never does.
        tables = set(sa.inspect(connection).get_table_names()) - {"alembic_version"}
        if tables:
            raise StorageError("The database file holds tables that are not slidebot's.")
    return revision


def migrate(database: Database) -> None:
    with explained(), database.engine.connect() as connection:
        if stored_revision(connection) != revisions()[-1]:
            _migrate_alone(connection)
        if database.is_sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    """Run migrations inside the caller's transaction."""
    command.upgrade(alembic_config(connection), revision)


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def check_intact(connection: sa.Connection) -> None:
    """Read a whole SQLite file. Too slow for every start; PostgreSQL looks after itself."""
    if connection.dialect.name == "sqlite" and (
        connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok"
        or connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    ):
        raise StorageError("The database is damaged: restore a backup into an empty one.")


def _migrate_alone(connection: sa.Connection) -> None:
    if connection.dialect.name != "sqlite":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
        upgrade(connection)
        connection.commit()
        return
    # With foreign keys on, rebuilding a table silently deletes the rows that refer to it.
    connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        check_intact(connection)
        upgrade(connection)
        check_intact(connection)
        connection.commit()
    finally:
        connection.rollback()
        connection.exec_driver_sql("PRAGMA foreign_keys=ON")
