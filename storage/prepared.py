"""Runs a statement that was built once straight on the driver, which saves most of its overhead.

SQLAlchemy still writes the SQL and converts the values. It takes no `IN` list.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

Statement = sa.Select[*tuple[Any, ...]] | sa.Insert | sa.Update | sa.Delete
Values = dict[str, Any]


def run(connection: sa.Connection, statement: Statement, values: Values) -> list[Sequence[Any]]:
    """The rows that it selects or returns."""
    key = statement, connection.dialect.name, *values
    if (prepared := _prepared.get(key)) is None:
        prepared = _prepared[key] = _Prepared(statement, connection.dialect, tuple(values))
    bound = prepared.constants | values
    for name, convert in prepared.writers:
        bound[name] = convert(bound[name])
    rows = execute(connection, prepared.sql, bound)
    if prepared.readers:
        rows = list(map(prepared.read, rows))
    return rows


def execute(
    connection: sa.Connection, sql: str, values: Values | None = None
) -> list[Sequence[Any]]:
    dialect, driver = connection.dialect, connection.connection.driver_connection
    assert driver is not None
    try:
        cursor = driver.execute(sql, values or ())
        return cursor.fetchall() if cursor.description else []
    except dialect.loaded_dbapi.Error as error:
        base = dialect.loaded_dbapi.Error
        raise sa.exc.DBAPIError.instance(sql, None, error, base, dialect=dialect) from error


class _Prepared:
    def __init__(self, statement: Statement, dialect: sa.Dialect, names: tuple[str, ...]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self.sql = compiled.string
        self.constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        self.writers = [
            (name, convert)
            for name, bind in binds.items()
            if (convert := bind.type.dialect_impl(dialect).bind_processor(dialect))
        ]
        self.readers = [
            (index, convert)
            for index, column in enumerate(statement.exported_columns)
            if (convert := column.type.dialect_impl(dialect).result_processor(dialect, None))
        ]

    def read(self, row: Sequence[Any]) -> Sequence[Any]:
        converted = list(row)
        for index, convert in self.readers:
            converted[index] = convert(row[index])
        return converted


_prepared: dict[tuple[object, ...], _Prepared] = {}  # as many as the source has statements
