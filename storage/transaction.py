"""Reading and writing rows by their columns' values.

Statements are built once and kept: building one costs more than running it. The keywords that name
columns are type-checked, by mypy_plugin.py.

A look-up by the value None matches no row, as in SQL, so an optional id can be passed as it is.
To find the rows in which a column is empty, pass `NULL`.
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
from storage.tables import R, Row

Filter = tuple[tuple[str, bool], ...]  # each column's name, and whether it is to be null

FEW_ROWS = 10


class Null(Enum):
    """The type of `NULL`, which asks for the rows in which a column is empty."""

    NULL = "NULL"


NULL: Final = Null.NULL


class Change:
    """Something that a transaction did, which the database's listeners are told of.

    A transaction may be rolled back or run again, so it must not change anything in memory. It
    emits a change instead, and a listener in `Database.after_commit` acts on that.
    """


class Transaction:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.changes: list[Change] = []

    def emit(self, change: Change) -> None:
        self.changes.append(change)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Let an exception take back what is done and emitted inside, so the rest can go on.

        Savepoints nest. They share a name, which SQL takes to mean the innermost that is open.
        """
        prepared.execute(self.connection, "SAVEPOINT attempt")
        emitted = len(self.changes)
        try:
            yield
        except sa.exc.DBAPIError:
            raise  # The driver may have ended the whole transaction, savepoint and all.
        except Exception:
            del self.changes[emitted:]
            prepared.execute(self.connection, "ROLLBACK TO attempt")
            prepared.execute(self.connection, "RELEASE attempt")
            raise
        prepared.execute(self.connection, "RELEASE attempt")

    def get(self, row_type: type[R], row_id: int) -> R:
        """The row with this id, which must exist."""
        (row,) = self.all(row_type, id=row_id)
        return row

    def find(self, row_type: type[R], **where: Any) -> R | None:
        """The newest row with these values."""
        return next(reversed(self.all(row_type, **where)), None)

    def lock(self, row_type: type[R], **where: Any) -> R | None:
        """Like `find`, and no one else may change the row until this transaction ends."""
        if None in where.values():
            return None
        rows = self.prepared_rows(
            row_type, _select(row_type.table, _filter(where), True), _bound(where)
        )
        return next(reversed(rows), None)

    def all(self, row_type: type[R], **where: Any) -> list[R]:
        """The rows with these values, oldest first."""
        if None in where.values():
            return []
        rows = self.prepared_rows(
            row_type, _select(row_type.table, _filter(where), False), _bound(where)
        )
        return sorted(rows, key=lambda row: row.id)

    def rows(
        self, row_type: type[R], query: sa.Executable, values: dict[str, Any] | None = None
    ) -> list[R]:
        names = _names(row_type.table)
        found = self.connection.execute(query, values).all()
        return [_row(row_type, zip(names, row, strict=True)) for row in found]

    def prepared_rows(self, row_type: type[R], query: Statement, values: Values) -> list[R]:
        """Like `rows`, and quicker, for a query that was built once."""
        names = _names(row_type.table)
        return [_row(row_type, zip(names, row, strict=True)) for row in self.run(query, values)]

    def run(self, statement: Statement, values: Values) -> list[Sequence[Any]]:
        return prepared.run(self.connection, statement, values)

    def add(self, row: R) -> R:
        ((row_id,),) = self.run(_insert(row.table), _values(row))
        return _row(type(row), vars(row) | {"id": row_id})

    def add_all(self, rows: Sequence[Row]) -> None:
        """Rows of one type, in order. Many are sent together."""
        if len(rows) <= FEW_ROWS:
            for row in rows:
                self.run(_insert_many(row.table), _values(row))
        else:
            self.connection.execute(_insert_many(rows[0].table), list(map(_values, rows)))

    def add_if_new(self, row: Row) -> bool:
        """Add `row` unless its unique columns are taken, even by a transaction under way."""
        statement = _insert_if_new(row.table, self.connection.dialect.name)
        return bool(self.run(statement, _values(row)))

    def ensure(self, row: R, *keys: str) -> R:
        """The stored row that agrees with `row` on its unique `keys`, added if need be; locked."""
        where = {key: getattr(row, key) for key in keys}
        while (stored := self.lock(type(row), **where)) is None:
            self.add_if_new(row)
        return stored

    def change(self, row: R, **changes: Any) -> R:
        self.run(_update(row.table), {"where_id": row.id, **changes})
        return _row(type(row), vars(row) | changes)

    def remove(self, row_type: type[Row], **where: Any) -> int:
        """Delete the rows with these values, and count them."""
        if None in where.values():
            return 0
        return len(self.run(_delete(row_type.table, _filter(where)), _bound(where)))


def _row(row_type: type[R], values: dict[str, Any] | Iterable[tuple[str, Any]]) -> R:
    """From a value for every column. A frozen dataclass's own `__init__` is ten times slower."""
    row = object.__new__(row_type)
    vars(row).update(values)
    return row


def _filter(where: dict[str, Any]) -> Filter:
    return tuple((name, value is NULL) for name, value in where.items())


def _bound(where: dict[str, Any]) -> dict[str, Any]:
    return {f"where_{name}": value for name, value in where.items() if value is not NULL}


def _values(row: Row) -> dict[str, Any]:
    return {name: value for name, value in vars(row).items() if name != "id"}


def _conditions(table: sa.Table, where: Filter) -> list[sa.ColumnElement[bool]]:
    return [
        table.c[name] == (None if is_null else sa.bindparam(f"where_{name}"))
        for name, is_null in where
    ]


@cache
def _names(table: sa.Table) -> list[str]:
    # Interned plain strings make the quickest attribute names.
    return [sys.intern(str.__str__(column.key)) for column in table.c]


@cache
def _select(table: sa.Table, where: Filter, is_locking: bool) -> Statement:
    query = sa.select(table).where(*_conditions(table, where))
    # The weaker lock lets others add rows that refer to this one.
    return query.with_for_update(key_share=True) if is_locking else query


@cache
def _insert(table: sa.Table) -> Statement:
    return sa.insert(table).returning(table.c.id)


@cache
def _insert_many(table: sa.Table) -> Statement:
    return sa.insert(table).inline()


@cache
def _insert_if_new(table: sa.Table, dialect: str) -> Statement:
    insert = (sqlite.insert if dialect == "sqlite" else postgresql.insert)(table)
    return insert.on_conflict_do_nothing().returning(table.c.id)


@cache
def _update(table: sa.Table) -> Statement:
    return sa.update(table).where(table.c.id == sa.bindparam("where_id"))


@cache
def _delete(table: sa.Table, where: Filter) -> Statement:
    return sa.delete(table).where(*_conditions(table, where)).returning(table.c.id)
