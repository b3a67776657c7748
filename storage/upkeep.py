"""Database maintenance: testing writes, emptying SQLite's log, and correcting for clock jumps."""

import secrets

import sqlalchemy as sa

from storage.database import Database, explained
from storage.schema import (
    Chat,
    Contest,
    Entrant,
    Game,
    Job,
    Member,
    OutboxMessage,
    PhotoCopy,
    StoredPicture,
    Timestamp,
)
from storage.tables import Row
from storage.transaction import Transaction

_chat, _game = Chat.table.c, Game.table.c
# A test write is this large, which is more than a slide needs.
_PROBE_BYTES = 16_000
# Jobs of these kinds are due at a date and time of day, which a step of the clock doesn't move.
_BY_CALENDAR = ("daily", "places", "week_end", "month_end")
# These stored times are waited for or measured from, so they must follow a clock that steps back.
# Each entry gives a table, its columns, and the condition that picks the rows. A daily puzzle's
# times are left out, since they go by the calendar.
_TIMES: list[tuple[type[Row], str, sa.ColumnElement[bool]]] = [
    (Chat, "steady_at paused_until slow_until lease_until no_animations_until", sa.true()),
    (OutboxMessage, "due_at spare_at expires_at", sa.true()),
    (Entrant, "joined_at", sa.true()),
    (Member, "present_at", sa.true()),
    (PhotoCopy, "sent_at", PhotoCopy.table.c.telegram_id.is_(None)),
    (Job, "due_at", Job.table.c.kind.not_in(_BY_CALENDAR)),
    (Timestamp, "at", Timestamp.table.c.name == "profile"),
    (Contest, "opens_at last_call_at ends_at", Contest.table.c.day.is_(None)),
    (
        Game,
        "created_at started_at touched_at turn_shown_at panel_until",
        _game.status == "playing",
    ),
]


def try_writing(tx: Transaction) -> None:
    """Test that the database can be written to, by adding a row and deleting it again.

    Nothing is left behind, but a full or read-only database fails the transaction.
    """
    probe = tx.add(StoredPicture(hash=secrets.token_hex(), square=bytes(_PROBE_BYTES)))
    tx.remove(StoredPicture, id=probe.id)


def try_creating(tx: Transaction) -> None:
    """Test that an empty database can be written to, by creating a table and dropping it again."""
    tx.connection.exec_driver_sql("CREATE TABLE slidebot_probe (id INTEGER)")
    tx.connection.exec_driver_sql("DROP TABLE slidebot_probe")


def wipe_log(database: Database) -> bool:
    """Empty SQLite's write-ahead log, and tell whether that succeeded.

    The log keeps old copies of pages, and so of deleted data. It can't be emptied while a backup
    still reads it. On PostgreSQL this does nothing, and returns True.
    """
    if not database.is_sqlite:
        return True
    with explained(), database.engine.connect() as connection:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


def rewind(tx: Transaction, now: int, step: int) -> None:
    """Move stored future times earlier by `step`, after the host's clock has jumped backward.

    A future time is one that is later than `now`. Only the times in `_TIMES` and the painter's
    `extras_at` are moved.
    """
    for row_type, names, applies in _TIMES:
        for name in names.split():
            column = row_type.table.c[name]
            ahead = sa.update(row_type.table).where(applies, column > now)
            tx.connection.execute(ahead.values({column: column - step}))
    for chat_id, extras_at in tx.connection.execute(sa.select(_chat.id, _chat.extras_at)).all():
        if max(extras_at, default=0) > now:
            tx.change(tx.get(Chat, chat_id), extras_at=[at - step for at in extras_at])


def was_played_after(tx: Transaction, time: int) -> bool:
    """Tell whether any game in progress was played or resumed later than `time`."""
    is_later = sa.exists().where(_game.status == "playing", _game.touched_at > time)
    return tx.connection.execute(sa.select(is_later)).scalar_one()


def lose_running_times(tx: Transaction) -> None:
    """Mark the elapsed time of every game in progress as unknown, after the host's clock jumps.

    That covers each game whose clock has started and which can still be won, even if it is stopped.
    """
    has_started = _game.started_at.is_not(None) | _game.contest_id.is_not(None)
    running = sa.update(Game.table).where(_game.status.in_(("playing", "stopped")), has_started)
    tx.connection.execute(running.values(is_time_unknown=True))
