"""Helpers that look into a whole database, break one, or pretend that a later version exists."""

import math
import shutil
import sqlite3
import threading
from contextlib import closing, contextmanager
from unittest import mock

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite.base import SQLiteDialect
from sqlalchemy.engine.default import DefaultDialect

from storage import migrate
from storage.database import Database, StorageError
from storage.schema import Chat, Deal, Game, Player, Slide, StoredPicture
from tests.support.virtual_time import time_passes_during_jobs

# This migration rebuilds a table that others refer to, and changes the rows that are in it.
LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "{head}"

def upgrade():
    with op.batch_alter_table("games", table_kwargs=dict(sqlite_autoincrement=True)) as games:
        games.alter_column("moves", new_column_name="steps")
    op.execute("UPDATE games SET steps = steps + 100")
    op.execute("{last_step}")
"""


def contents(url):
    """Return every row of a database as a dictionary, in a list for each table's name."""
    with closing(Database(url)) as database, database.engine.connect() as connection:
        metadata = sa.MetaData()
        metadata.reflect(connection)
        return {
            name: [
                row._asdict()
                for row in connection.execute(table.select().order_by(*table.primary_key))
            ]
            for name, table in metadata.tables.items()
        }


def drop_tables(url):
    with closing(Database(url)) as database, database.transaction(writes=True) as tx:
        metadata = sa.MetaData()
        metadata.reflect(tx.connection)
        metadata.drop_all(tx.connection)


def execute(url, statement):
    with closing(Database(url)) as database, database.transaction(writes=True) as tx:
        tx.connection.exec_driver_sql(statement)


def fill(url):
    """Add rows that between them have every type of column.

    Game 2 is added and then deleted, so that a test can check that its id is never used again.
    """
    with closing(Database(url)) as database, database.transaction(writes=True) as tx:
        chat = tx.add(
            Chat(telegram_id=-(2**52), is_group=True, detected_language="ru", extras_at=[2**41])
        )
        player = tx.add(Player(telegram_id=2**52, name="🦊 '); --\\ \u2028 %s"))
        picture = tx.add(StoredPicture(hash="h", square=bytes(range(256))))
        shown = {"picture_id": picture.id, "picture_hash": "h", "picture_name": None}
        deal = tx.add(Deal(**shown, size=3, level="easy", board="board", path=None))
        place = {"chat_id": chat.id, "topic": 0, "deal_id": deal.id}
        game = Game(**place, board="board", moves=1, created_at=1, touched_at=2)
        kept, deleted = tx.add(game), tx.add(game)
        tx.remove(Game, id=deleted.id)
        slide = {"revision": 1, "path": "D", "is_undo": False, "previous": 0, "at": 2}
        tx.add(Slide(game_id=kept.id, player_id=player.id, **slide))


def next_game_id(url):
    """Return the id that a new game would get, without storing one."""
    with closing(Database(url)) as database, database.engine.connect() as connection:
        games = sa.Table("games", sa.MetaData(), autoload_with=connection)
        row = connection.execute(games.select()).first()._asdict()
        del row["id"]
        return connection.scalar(games.insert().returning(games.c.id), row)


def unreachable():
    """Make every `read` and `write` of a database fail in this block."""
    failure = StorageError("The database can't be used: the test says so.")
    return mock.patch.object(Database, "_run", side_effect=failure)


@contextmanager
def failing_commits(*, lands, times=math.inf):
    """Make SQLite fail each commit that stores an update, at most `times` times in this block.

    With `lands`, the commit is stored all the same, as after a failed sync. Without it, the commit
    is refused as if the disk were full. The block is given the list of the errors raised.
    """
    commit, failures = SQLiteDialect.do_commit, []

    def count_updates(connection):
        return connection.execute("SELECT count(*) FROM updates").fetchone()

    def do_commit(dialect, connection):
        file = connection.execute("PRAGMA database_list").fetchone()[2]
        with closing(sqlite3.connect(file)) as other:
            stores_update = count_updates(connection) != count_updates(other)
        if not stores_update or len(failures) >= times:
            return commit(dialect, connection)
        failures.append(error := sqlite3.OperationalError("the test says so"))
        error.sqlite_errorname = "SQLITE_IOERR_FSYNC" if lands else "SQLITE_FULL"
        (connection.commit if lands else connection.rollback)()
        raise error

    with mock.patch.object(SQLiteDialect, "do_commit", do_commit):
        yield failures


@contextmanager
def frozen(at="begin"):
    """Block the database's thread at "begin" or "commit", and yield an event that is set then."""
    stopped, thawed = threading.Event(), threading.Event()
    name = f"do_{at}"
    go_on = getattr(DefaultDialect, name)

    def stand_still(*arguments):
        stopped.set()
        thawed.wait()
        go_on(*arguments)

    try:
        with mock.patch.object(DefaultDialect, name, stand_still), time_passes_during_jobs():
            yield stopped
    finally:
        thawed.set()


@contextmanager
def read_only():
    """Keep every SQLite connection from writing in this block.

    File permissions would not do that for root.
    """
    listeners = {
        "checkout": lambda connection, *_: connection.execute("PRAGMA query_only = ON"),
        "checkin": lambda connection, *_: connection.execute("PRAGMA query_only = OFF"),
    }
    for event, listener in listeners.items():
        sa.event.listen(sa.Pool, event, listener)
    try:
        yield
    finally:
        for event, listener in listeners.items():
            sa.event.remove(sa.Pool, event, listener)


@contextmanager
def later_version(folder, last_step="SELECT 1"):
    """Add a migration after the newest one for this block, as a later version of the bot would.

    The migration's last SQL statement is `last_step`, by which a test can make it fail.
    """
    copy = shutil.copytree(migrate._FOLDER, folder / "migrations")
    script = LATER_MIGRATION.format(head=migrate.revisions()[-1], last_step=last_step)
    (copy / "versions" / "later.py").write_text(script)
    with mock.patch.object(migrate, "_FOLDER", copy):
        migrate.revisions.cache_clear()
        try:
            yield
        finally:
            migrate.revisions.cache_clear()
