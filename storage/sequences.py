"""Reads and advances the counters from which tables give out ids.

An id must never be given out twice, or a button of an old game could play a new one.
"""

from collections.abc import Iterable, Mapping

import sqlalchemy as sa


def last_ids(connection: sa.Connection, tables: Iterable[str]) -> dict[str, int]:
    """Return the last id that each of these tables gave out, or 0 if it has given none."""
    return {table: _last_id(connection, table) for table in tables}


def skip_to(connection: sa.Connection, ids: Mapping[str, int]) -> None:
    """Advance each table's id counter, so that new rows get ids above the table's value in `ids`.

    A counter is never moved back, and a table that doesn't exist is skipped.
    """
    for table in set(ids) & set(sa.inspect(connection).get_table_names()):
        values = {"table": table, "id": max(ids[table], _last_id(connection, table))}
        if connection.dialect.name == "sqlite":
            connection.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
            connection.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:table, :id)"), values)
        elif values["id"]:
            connection.scalar(sa.select(sa.func.setval(_sequence(connection, table), values["id"])))


def _last_id(connection: sa.Connection, table: str) -> int:
    if connection.dialect.name == "sqlite":
        query = sa.text("SELECT seq FROM sqlite_sequence WHERE name = :table")
        return connection.scalar(query, {"table": table}) or 0
    last = sa.text(f"SELECT last_value FROM {_sequence(connection, table)} WHERE is_called")
    return connection.scalar(last) or 0


def _sequence(connection: sa.Connection, table: str) -> str:
    """Return the name of the PostgreSQL sequence that gives out a table's ids."""
    return str(connection.scalar(sa.select(sa.func.pg_get_serial_sequence(table, "id"))))
