"""Runs reusable statements directly on the database driver, to save SQLAlchemy's overhead.

SQLAlchemy still writes the SQL and supplies the functions that convert values. A statement can't
have a parameter that is an `IN` list, since its SQL would then vary.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

Statement = sa.Select[*tuple[Any, ...]] | sa.Insert | sa.Update | sa.Delete
Values = dict[str, Any]


def run(connection: sa.Connection, statement: Statement, values: Values) -> list[Sequence[Any]]:
    """Run a statement with these values, and return the rows that it selects or returns.

    The statement is compiled on first use and cached for good, so it must be built only once.
    """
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
    """Run SQL text on the driver and return any rows, raising errors as SQLAlchemy would."""
    dialect, driver = connection.dialect, connection.connection.driver_connection
    assert driver is not None
    try:
        cursor = driver.execute(sql, values or ())
        return cursor.fetchall() if cursor.description else []
    except dialect.loaded_dbapi.Error as error:
        base = dialect.loaded_dbapi.Error
        raise sa.exc.DBAPIError.instance(sql, None, error, base, dialect=dialect) from error


class _Prepared:
    """A statement compiled to SQL, with the functions that convert its values and results."""

    def __init__(self, statement: Statement, dialect: sa.Dialect, names: tuple[str, ...]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self.sql = compiled.string
        # These parameters got their values when the statement was built.
        self.constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        # Each of these converts one parameter for the driver, such as a list to JSON.
        self.writers = [
            (name, convert)
            for name, bind in binds.items()
            if (convert := bind.type.dialect_impl(dialect).bind_processor(dialect))
        ]
        # Each of these converts one column of the result back.
        self.readers = [
            (index, convert)
            for index, column in enumerate(statement.exported_columns)
            if (convert := column.type.dialect_impl(dialect).result_processor(dialect, None))
        ]

    def read(self, row: Sequence[Any]) -> Sequence[Any]:
        """Convert a row's values from the driver's types to Python's."""
        converted = list(row)
        for index, convert in self.readers:
            converted[index] = convert(row[index])
        return converted


# This cache needs no limit, since it grows only with the number of statements in the source.
_prepared: dict[tuple[object, ...], _Prepared] = {}
