"""Reads and writes rows inside a transaction, finding them by their columns' values.

Statements are built once and cached, since building one costs more than running it. The keywords
that name columns are type-checked by `mypy_plugin.py`.

A look-up by the value None matches no row, as in SQL, so an optional id can be passed as it is.
To find the rows in which a column is empty, pass `NULL`. A text with a NUL character matches no row
either, since PostgreSQL can neither store nor look for one.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from functools import cache
from typing import Any, Final

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from storage import prepared
from storage.prepared import Statement, Values
from storage.schema import Chat
from storage.tables import R, Row

# A filter gives the name of each column in a look-up, and whether that column must be empty.
Filter = tuple[tuple[str, bool], ...]

# `add_all` inserts up to this many rows one by one, and sends any more in bulk.
FEW_ROWS = 10


class Null(Enum):
    """The type of the marker `NULL`, which is passed to a look-up to match an SQL NULL."""

    NULL = "NULL"


NULL: Final = Null.NULL


class Change:
    """The base class of the events that a transaction emits for the database's listeners.

    A transaction may be rolled back or run again, so it must not change anything in memory. It
    emits a change instead, and a listener in `Database.after_commit` acts on that.
    """


class MissingRow(LookupError):
    """The error raised when a row that must exist is not found.

    On PostgreSQL, another transaction can delete a row just after this one has read a reference to
    it. `Database` therefore runs the work once more, and only a second miss is a bug.
    """


class ChatsFirst(Exception):
    """The error raised when a transaction that holds a chat's lock turns out to need others too.

    Waiting for them could deadlock. `Database` runs the work again, with all of the chats in `ids`
    locked first.
    """

    def __init__(self, ids: set[int]) -> None:
        self.ids = ids


class Transaction:
    """An open database transaction, with methods to read and write rows.

    It also collects the events that are emitted for the database's listeners. Rows are immutable
    snapshots. A row that was read earlier doesn't show a later write.
    """

    def __init__(
        self, connection: sa.Connection, may_rerun: bool = False, may_reorder: bool = False
    ) -> None:
        self.connection = connection
        # The work will be run again if it raises MissingRow.
        self.may_rerun = may_rerun
        # The work will be run again if it raises ChatsFirst.
        self._may_reorder = may_reorder
        self.locked_chats: set[int] = set()
        self.changes: list[Change] = []

    def emit(self, change: Change) -> None:
        """Record an event, which the database's listeners get when the transaction commits."""
        self.changes.append(change)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Run a `with` block in a savepoint, so that an exception undoes only that block's work.

        The block's writes and emitted events are dropped, and the transaction stays open.
        Savepoints can nest. They share a name, which SQL takes to mean the innermost open one.
        """
        prepared.execute(self.connection, "SAVEPOINT attempt")
        emitted = len(self.changes)
        try:
            yield
        except sa.exc.DBAPIError:
            # The driver may have ended the whole transaction, and the savepoint with it.
            raise
        except Exception:
            del self.changes[emitted:]
            prepared.execute(self.connection, "ROLLBACK TO attempt")
            prepared.execute(self.connection, "RELEASE attempt")
            raise
        prepared.execute(self.connection, "RELEASE attempt")

    def get(self, row_type: type[R], row_id: int) -> R:
        """Return the row with this id, which must exist."""
        if (row := self.find(row_type, id=row_id)) is None:
            raise MissingRow(row_type.__name__)
        return row

    def find(self, row_type: type[R], **where: Any) -> R | None:
        """Return the newest row that has these column values, or None if there is none."""
        return next(reversed(self.all(row_type, **where)), None)

    def lock(self, row_type: type[R], **where: Any) -> R | None:
        """Lock and return the row that has these column values, or None if there is none.

        No other transaction can change the row until this one ends. The values should pick out one
        row, since the database's order decides among several.
        """
        if _matches_nothing(where):
            return None
        is_chat = row_type.table is Chat.table
        if is_chat and self._may_reorder and self.locked_chats:
            self.lock_chats(row.id for row in self.all(row_type, **where))
        query = _select(row_type.table, _filter(where), is_locking=True)
        rows = self.prepared_rows(row_type, query, _bound(where))
        if is_chat and rows:
            self.locked_chats.add(rows[-1].id)
        return next(reversed(rows), None)

    def lock_chats(self, chat_ids: Iterable[int]) -> None:
        """Lock the rows of these chats, as a transaction must before it changes their games.

        All of a transaction's chats are locked together, in the order of their ids, so that two
        transactions can't deadlock. If this transaction already holds another chat's lock and may
        be restarted, ChatsFirst is raised, and `Database` runs it again with all the locks taken
        first.
        """
        missing = set(chat_ids) - self.locked_chats
        if missing and self.locked_chats and self._may_reorder:
            raise ChatsFirst(missing | self.locked_chats)
        query = _select(Chat.table, (("id", False),), is_locking=True)
        for chat_id in sorted(missing):
            self.run(query, {"where_id": chat_id})
        self.locked_chats |= missing

    def all(self, row_type: type[R], **where: Any) -> list[R]:
        """Return every row that has these column values, oldest first."""
        if _matches_nothing(where):
            return []
        query = _select(row_type.table, _filter(where), is_locking=False)
        rows = self.prepared_rows(row_type, query, _bound(where))
        return sorted(rows, key=lambda row: row.id)

    def latest(self, row_type: type[R], most: int, **where: Any) -> list[R]:
        """Return the newest `most` rows that have these column values, newest first.

        The columns in `where` should make up a whole index. Otherwise the database has to sort
        every matching row.
        """
        if _matches_nothing(where):
            return []
        query = _select_latest(row_type.table, _filter(where))
        return self.prepared_rows(row_type, query, _bound(where) | {"most": most})

    def by_id(self, row_type: type[R], ids: Iterable[int | None]) -> dict[int, R]:
        """Return the rows that have these ids, by id. None and unknown ids are left out."""
        wanted = list(set(filter(None, ids)))
        found = self.rows(row_type, _select_ids(row_type.table), {"ids": wanted}) if wanted else []
        return {row.id: row for row in found}

    def rows(
        self, row_type: type[R], query: sa.Executable, values: dict[str, Any] | None = None
    ) -> list[R]:
        """Run a query that selects every column of `row_type`, and return the rows it finds."""
        names = _names(row_type.table)
        found = self.connection.execute(query, values).all()
        return [_row(row_type, zip(names, row, strict=True)) for row in found]

    def prepared_rows(self, row_type: type[R], query: Statement, values: Values) -> list[R]:
        """Run a query as a prepared statement, and return the rows of `row_type` that it finds.

        This is quicker than `rows`, but the query must be one that is built once and reused.
        """
        names = _names(row_type.table)
        return [_row(row_type, zip(names, row, strict=True)) for row in self.run(query, values)]

    def run(self, statement: Statement, values: Values) -> list[Sequence[Any]]:
        """Run an SQL statement as a prepared statement, and return the raw rows of its result.

        The statement must be one that is built once and reused.
        """
        return prepared.run(self.connection, statement, values)

    def add(self, row: R) -> R:
        """Insert a row, and return a copy of it that has its new id."""
        ((row_id,),) = self.run(_insert(row.table), _values(row))
        return _row(type(row), vars(row) | {"id": row_id})

    def add_all(self, rows: Sequence[Row]) -> None:
        """Insert rows of one type, in order, without reading back their ids."""
        if len(rows) <= FEW_ROWS:
            for row in rows:
                self.run(_insert_many(row.table), _values(row))
        else:
            self.connection.execute(_insert_many(rows[0].table), list(map(_values, rows)))

    def add_if_new(self, row: Row) -> bool:
        """Insert a row unless it would break a unique constraint, and tell whether it was inserted.

        A row that another transaction is inserting at the same moment counts as taken too.
        """
        statement = _insert_if_new(row.table, self.connection.dialect.name)
        added = self.run(statement, _values(row))
        if isinstance(row, Chat):
            # A new chat counts as locked, since no other transaction can see it until the commit.
            self.locked_chats.update(row_id for (row_id,) in added)
        return bool(added)

    def ensure(self, row: R, *keys: str) -> R:
        """Insert `row` unless a matching row exists, and then lock and return the stored row.

        A row matches if it has the same values in the unique columns that `keys` names.
        """
        where = {key: getattr(row, key) for key in keys}
        while (stored := self.lock(type(row), **where)) is None:
            self.add_if_new(row)
        return stored

    def change(self, row: R, **changes: Any) -> R:
        """Update some columns of a stored row, and return a copy of the row with the new values.

        Only the named columns are written. The copy's other values are those of `row`, even if they
        are out of date.
        """
        self.run(_update(row.table), {"where_id": row.id, **changes})
        return _row(type(row), vars(row) | changes)

    def remove(self, row_type: type[Row], **where: Any) -> int:
        """Delete the rows that have these column values, and return how many there were."""
        if _matches_nothing(where):
            return 0
        return len(self.run(_delete(row_type.table, _filter(where)), _bound(where)))


def _row(row_type: type[R], values: dict[str, Any] | Iterable[tuple[str, Any]]) -> R:
    """Build a row from a value for each of its fields.

    This bypasses the frozen dataclass's own `__init__`, which is ten times slower.
    """
    row = object.__new__(row_type)
    vars(row).update(values)
    return row


def _matches_nothing(where: dict[str, Any]) -> bool:
    """Tell whether a look-up has a value that no row can hold."""
    for value in where.values():  # noqa: SIM110, since a plain loop is twice as quick as `any`
        if value is None or (type(value) is str and "\0" in value):
            return True
    return False


def _filter(where: dict[str, Any]) -> Filter:
    """Reduce a look-up's keyword arguments to pairs of (column name, whether it must be NULL).

    The look-up's statement is cached under this key, whatever the values are.
    """
    return tuple((name, value is NULL) for name, value in where.items())


def _bound(where: dict[str, Any]) -> dict[str, Any]:
    """Turn a look-up's keyword arguments into the bind parameters of its SQL statement."""
    return {f"where_{name}": value for name, value in where.items() if value is not NULL}


def _values(row: Row) -> dict[str, Any]:
    """Return a row's values by field name, without its id, for use in an INSERT."""
    return {name: value for name, value in vars(row).items() if name != "id"}


def _conditions(table: sa.Table, where: Filter) -> list[sa.ColumnElement[bool]]:
    """Build a WHERE clause's conditions, in which each column equals a parameter or IS NULL."""
    return [
        table.c[name] == (None if is_null else sa.bindparam(f"where_{name}"))
        for name, is_null in where
    ]


@cache
def _names(table: sa.Table) -> list[str]:
    """Return the field names of a table's rows, in the order of its columns."""
    # Interned plain strings make the quickest attribute names.
    return [sys.intern(str.__str__(column.key)) for column in table.c]


@cache
def _select(table: sa.Table, where: Filter, is_locking: bool) -> Statement:
    query = sa.select(table).where(*_conditions(table, where))
    # `key_share` asks for a weaker lock, under which others can add rows that refer to this one.
    return query.with_for_update(key_share=True) if is_locking else query


@cache
def _select_latest(table: sa.Table, where: Filter) -> Statement:
    query = sa.select(table).where(*_conditions(table, where)).order_by(table.c.id.desc())
    return query.limit(sa.bindparam("most", type_=sa.Integer))


@cache
def _select_ids(table: sa.Table) -> Statement:
    return sa.select(table).where(table.c.id.in_(sa.bindparam("ids", expanding=True)))


@cache
def _insert(table: sa.Table) -> Statement:
    return sa.insert(table).returning(table.c.id)


@cache
def _insert_many(table: sa.Table) -> Statement:
    """Build an INSERT that returns no id, so that it can be run for many rows at once."""
    return sa.insert(table).inline()


@cache
def _insert_if_new(table: sa.Table, dialect: str) -> Statement:
    insert = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    return insert.on_conflict_do_nothing().returning(table.c.id)


@cache
def _update(table: sa.Table) -> Statement:
    return sa.update(table).where(table.c.id == sa.bindparam("where_id"))


@cache
def _delete(table: sa.Table, where: Filter) -> Statement:
    return sa.delete(table).where(*_conditions(table, where)).returning(table.c.id)
